// SPDX-License-Identifier: GPL-2.0
/* A table of stacks as text, and as folded lines. */
#include <inttypes.h>
#include <string.h>

#include "cli/report/stacks.h"
#include "lib/symbols/standard.h"
#include "lib/util.h"

static bool is_of_faults(const struct stacks *stacks)
{
	return stacks->owners.heap.origin == WSET_HEAP_FAULTS;
}

static bool ranks_resident(const struct stacks *stacks)
{
	return stacks->figure == WSET_USAGE(resident_cold);
}

static void print_frame(FILE *out, const struct wset_frame *frame)
{
	const char *object = wset_base_name(frame->object);

	fputs("      ", out);
	print_escaped(out, *frame->function ? frame->function : "?");
	fputs("  ", out);
	if (frame->line) {
		print_escaped(out, wset_base_name(frame->file));
		fprintf(out, ":%u", frame->line);
	} else if (*frame->function && !frame->address) {
		print_escaped(out, *frame->file ? wset_base_name(frame->file) :
						  object);
	} else {
		print_escaped(out, object);
		fprintf(out, "%s%#" PRIx64, *object ? "+" : "", frame->address);
	}
	fputs(frame->inlined ? " (inlined)" : "", out);
	fputs(frame->incomplete ? " (debug information is missing)" : "", out);
}

/* How many frames after number @first are as nameless, and in the same object. */
static size_t count_alike(const struct wset_row *row, size_t first)
{
	const struct wset_frame *frame = row->frames[first];
	size_t next = first;

	while (next < row->depth && !*row->frames[next]->function &&
	       !strcmp(row->frames[next]->object, frame->object))
		next++;
	return next > first ? next - first - 1 : 0;
}

/* How many from number @first on are the standard library's. The site is not. */
static size_t count_standard(const struct wset_row *row, size_t first,
			     size_t site)
{
	size_t next = first;

	while (next < row->depth && next != site &&
	       wset_frame_is_standard(row->frames[next]))
		next++;
	return next - first;
}

static void print_frames(FILE *out, const struct wset_row *row, uint32_t shown)
{
	size_t site = wset_row_site(row), callers = 0, i;
	bool folds = shown != STACKS_ALL_FRAMES;

	for (i = 0; i < row->depth; i++) {
		size_t alike = folds ? count_alike(row, i) : 0;
		size_t standard = folds ? count_standard(row, i, site) : 0;

		if (callers >= shown && i + 1 < row->depth)
			break;
		if (standard > 1) {
			fprintf(out,
				"      ... %zu frames of the standard library\n",
				standard);
			i += standard - 1;
			continue;
		}
		callers += i >= site;
		print_frame(out, row->frames[i]);
		/* In a wholly stripped program, they are all that tells rows apart. */
		if (alike > 1 && *row->frames[site]->function) {
			fprintf(out, ", and %zu more there", alike);
			i += alike;
		}
		fputc('\n', out);
	}
	if (i < row->depth)
		fprintf(out, "      ... %zu more frames (see --frames)\n",
			row->depth - i);
	if (row->cut)
		fputs("      [cut] the outermost frames are missing\n", out);
}

static void print_owner(FILE *out, const struct stacks *stacks,
			const struct wset_row *row)
{
	g_autoptr(GString) name = g_string_new(NULL);

	if (row->depth)
		wset_frame_append_name(name, row->frames[wset_row_site(row)]);
	else
		g_string_printf(name, "%s%s%s", wset_row_heading(row),
				*row->object ? " " : "",
				wset_base_name(row->object));
	print_escaped(out, name->str);
	fputc('\n', out);
	print_frames(out, row, stacks->callers);
}

static void print_cell(FILE *out, const struct stacks *stacks,
		       const struct wset_row *row, size_t figure)
{
	bool from_census = row->kind != WSET_ROW_STACK || is_of_faults(stacks);
	struct wset_usage usage = row->usage;

	if (figure == WSET_USAGE(cold) && stacks->table->has_resident) {
		usage.cold = usage.resident_cold;
		from_census = true;
	}
	fprintf(out, TABLE_CELL,
		table_cell(stacks->table, &usage, figure, from_census).text);
}

/* A row that is a @sum of others has no median or peak. */
static void print_figures(FILE *out, const struct stacks *stacks,
			  const struct wset_row *row, uint64_t whole, bool sum)
{
	const struct wset_table *table = stacks->table;

	fprintf(out, "%6s",
		table_share(wset_row_figure(row, stacks->figure), whole).text);
	if (table->windows->len)
		print_cell(out, stacks, row, WSET_USAGE(touched));
	else
		fprintf(out, " %10" PRIu64, row->usage.allocations);
	if (sum)
		fprintf(out, TABLE_CELL, "");
	else
		print_cell(out, stacks, row,
			   table->windows->len ? WSET_USAGE(median) :
						 WSET_USAGE(peak));
	if (table->has_hints)
		print_cell(out, stacks, row, WSET_USAGE(lines));
	if (table->windows->len) {
		print_cell(out, stacks, row, WSET_USAGE(cold));
		print_cell(out, stacks, row, WSET_USAGE(held));
	}
	if (row->usage.allocations)
		print_cell(out, stacks, row, WSET_USAGE(allocated));
	else
		fprintf(out, TABLE_CELL, "-");
	fputs("  ", out);
}

static const char *ranking_of(const struct stacks *stacks)
{
	if (ranks_resident(stacks))
		return "resident but not touched";
	return table_request.cold ? "held but not touched" : "touched";
}

static void print_heading(FILE *out, const struct stacks *stacks)
{
	const struct wset_table *table = stacks->table;
	bool faults = is_of_faults(stacks);

	if (!table->windows->len) {
		fprintf(out, "Stacks by bytes %s\n SHARE" TABLE_CELL TABLE_CELL,
			faults ? "first touched" : "allocated",
			faults ? "FAULTS" : "CALLS", "PEAK");
	} else {
		fprintf(out,
			"Stacks by bytes %s %s\n SHARE" TABLE_CELL TABLE_CELL,
			ranking_of(stacks),
			table_scope(table, stacks->view).text, "TOUCHED",
			"MEDIAN");
		if (table->has_hints)
			fprintf(out, TABLE_CELL, "LINES");
		fprintf(out, TABLE_CELL TABLE_CELL, "COLD", "HELD");
	}
	fprintf(out, TABLE_CELL "  STACK\n", faults ? "FAULTED" : "ALLOCATED");
}

/* Address space that was never used costs nothing, however cold it is. */
static void print_reservation(FILE *out, const struct wset_table *table,
			      const struct wset_usage *usage)
{
	uint64_t unused = wset_excess(usage->cold, usage->resident_cold);

	if (table->has_resident && unused >= 1 << 20 &&
	    unused > usage->resident_cold)
		fprintf(out,
			"      (about %s of what it holds is not resident)\n",
			format_bytes(unused).text);
}

static void print_notes(FILE *out, const struct stacks *stacks)
{
	uint64_t peak_rss =
		stacks->view->recording->report.target.peak_rss_bytes;
	const struct wset_table *table = stacks->table;

	fputc('\n', out);
	if (!table->windows->len) {
		print_wrapped(
			out,
			"What was touched is not known, since this was recorded without the module or hints. PEAK is the most that a stack held at once.");
		return;
	}
	if (is_of_faults(stacks))
		print_wrapped(
			out,
			"A page belongs to the stack that first touched it; HELD is what is resident of those. [before attach] is older than the recording, and [no fault seen] came in beside another page.");
	else
		print_wrapped(
			out,
			"A touched page is divided among its allocations by the bytes that each has there, or by the lines used if it has hints; [no allocation] is the rest. An address with several owners in a window is divided by the time that each held it. ALLOCATED is over the whole recording.");
	if (!is_of_faults(stacks) && peak_rss &&
	    table_sum(table, 0).held > peak_rss)
		print_wrapped(
			out,
			"HELD is more than was ever resident: it has all that was allocated at any time in a window, even if never used or soon freed.");
	table_print_residence(out, table, stacks->view);
	table_print_notes(out, table);
}

void stacks_print_text(FILE *out, const struct stacks *stacks)
{
	const struct wset_table *table = stacks->table;
	size_t count = table->rows->len, shown = MIN(count, table_request.top);
	struct wset_row all = { .usage = table_sum(table, 0) };
	struct wset_row rest = { .usage = table_sum(table, shown) };
	uint64_t whole = wset_row_figure(&all, stacks->figure);

	print_heading(out, stacks);
	for (size_t i = 0; i < shown; i++) {
		const struct wset_row *row = table->rows->pdata[i];

		print_figures(out, stacks, row, whole, false);
		print_owner(out, stacks, row);
		print_reservation(out, table, &row->usage);
	}
	if (shown < count) {
		print_figures(out, stacks, &rest, whole, true);
		fprintf(out, "%zu more (see --top)\n", count - shown);
	}
	print_figures(out, stacks, &all, whole, true);
	fputs("in all\n", out);
	print_notes(out, stacks);
}

void stacks_print_folded(FILE *out, const struct stacks *stacks)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) sums = g_hash_table_new(g_str_hash, g_str_equal);
	const GPtrArray *rows = stacks->table->rows;

	/* The format has no lines, so stacks that differ only in those add up. */
	for (unsigned int i = 0; i < rows->len; i++) {
		char *name = wset_row_name(rows->pdata[i]);
		uint64_t bytes =
			wset_row_figure(rows->pdata[i], stacks->figure);

		bytes += (uintptr_t)g_hash_table_lookup(sums, name);
		if (g_hash_table_insert(sums, name, GSIZE_TO_POINTER(bytes)))
			g_ptr_array_add(names, name);
		else
			g_free(name);
	}
	for (unsigned int i = 0; i < names->len; i++) {
		print_escaped(out, names->pdata[i]);
		fprintf(out, " %" PRIuPTR "\n",
			(uintptr_t)g_hash_table_lookup(sums, names->pdata[i]));
	}
}
