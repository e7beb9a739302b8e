// SPDX-License-Identifier: GPL-2.0
/* report --maps: touched against resident bytes, by mapping and by variable. */
#include <string.h>

#include "cli/errors.h"
#include "cli/render/json.h"
#include "cli/render/referenced.h"
#include "cli/report/tables.h"
#include "lib/recording/referenced.h"
#include "lib/util.h"

typedef struct wset_table *make_table_fn(const struct wset_owners *owners,
					 unsigned int level);

static const struct subject {
	const char *key, *title, *column;
	make_table_fn *make;
} subjects[] = {
	{ "maps", "Mappings", "MAPPING", wset_table_of_mappings },
	{ "globals", "Global variables", "VARIABLE", wset_table_of_globals },
};

/* One row of text: a row of @main, and its like at each level. */
struct line {
	const struct wset_row *row;
	struct wset_usage main, levels[WSET_LEVELS];
	size_t namesakes; /* variables of that name in the main table */
};

struct matrix {
	const struct wset_table *main; /* gives the resident and cold bytes */
	struct wset_table *levels[WSET_LEVELS]; /* NULL if not shown */
	GPtrArray *lines;
};

static const struct option_spec options[] = {
	{ "maps", NULL, "touched and resident bytes by mapping and variable",
	  .flag = &table_request.maps },
	{}
};

static enum section_mode mode(void)
{
	return table_request.maps ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return recording->has_levels;
}

static void add_usage(struct wset_usage *sum, const struct wset_usage *usage)
{
	sum->touched += usage->touched;
	sum->huge += usage->huge;
	sum->unproven += usage->unproven;
	sum->resident += usage->resident;
	sum->cold += usage->cold;
}

static void add_to_lines(struct matrix *matrix, GHashTable *by_name,
			 const struct wset_table *table)
{
	for (unsigned int i = 0; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];
		char *key = g_strconcat(row->symbol, "\n", row->object, NULL);
		struct line *line = g_hash_table_lookup(by_name, key);

		if (!line) {
			line = g_new0(struct line, 1);
			line->row = row;
			g_ptr_array_add(matrix->lines, line);
		}
		g_hash_table_insert(by_name, key, line);
		add_usage(&line->levels[table->level], &row->usage);
		if (table == matrix->main) {
			add_usage(&line->main, &row->usage);
			line->namesakes++;
		}
	}
}

static int largest_first(const void *left, const void *right)
{
	const struct wset_usage *a = &(*(struct line *const *)left)->main;
	const struct wset_usage *b = &(*(struct line *const *)right)->main;

	if (table_request.cold)
		return WSET_ORDER(b->cold, a->cold);
	return WSET_ORDER(b->resident, a->resident);
}

static void make_lines(struct matrix *matrix)
{
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (int level = WSET_LEVEL_TOTAL; level >= 0; level--)
		if (matrix->levels[level])
			add_to_lines(matrix, by_name, matrix->levels[level]);
	g_ptr_array_sort(matrix->lines, largest_first);
}

/* A level with only partial windows would repeat the total. */
static void make_matrix(struct matrix *matrix, const struct subject *subject,
			const struct wset_owners *owners,
			const struct view *view)
{
	unsigned int main = table_level(view);

	*matrix = (struct matrix){ 0 };
	matrix->lines = g_ptr_array_new_with_free_func(g_free);
	for (unsigned int level = 0; level < WSET_LEVELS; level++) {
		struct wset_table *table;

		if (view->has_level && level != main)
			continue;
		table = subject->make(owners, level);
		if (level == main || (table->windows->len && !table->irregular))
			matrix->levels[level] = table;
		else
			wset_table_free(table);
	}
	matrix->main = matrix->levels[main];
	make_lines(matrix);
}

static void release_matrix(struct matrix *matrix)
{
	g_ptr_array_unref(matrix->lines);
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		if (matrix->levels[level])
			wset_table_free(matrix->levels[level]);
}

static void print_heading(FILE *out, const struct matrix *matrix,
			  const struct subject *subject,
			  const struct view *view)
{
	fprintf(out,
		"%s: mean bytes touched per window\n" TABLE_CELL TABLE_CELL,
		subject->title, "RESIDENT", "COLD");
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		if (matrix->levels[level])
			fprintf(out, TABLE_CELL,
				format_window(&view->recording->report.target,
					      level)
					.text);
	fprintf(out, "  %s\n", subject->column);
}

/* What is unproven is not said to be touched, and may be cold. */
static struct label cell_of(const struct wset_table *table,
			    const struct wset_usage *usage, size_t figure)
{
	struct label cell = table_cell(table, usage, figure, true);

	if (!usage->unproven)
		return cell;
	if (figure == WSET_USAGE(touched) && usage->unproven == usage->touched)
		return format_label("?");
	if (figure == WSET_USAGE(cold) && *cell.text == '~')
		return format_label(">%s", cell.text);
	if (!g_ascii_isdigit(*cell.text))
		return cell;
	return format_label(
		"%s%s", figure == WSET_USAGE(cold) ? ">=" : "<=", cell.text);
}

static void print_figures(FILE *out, const struct matrix *matrix,
			  const struct line *line)
{
	fprintf(out, TABLE_CELL TABLE_CELL,
		table_cell(matrix->main, &line->main, WSET_USAGE(resident),
			   true)
			.text,
		cell_of(matrix->main, &line->main, WSET_USAGE(cold)).text);
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		if (matrix->levels[level])
			fprintf(out, TABLE_CELL,
				cell_of(matrix->levels[level],
					&line->levels[level],
					WSET_USAGE(touched))
					.text);
	fputs("  ", out);
}

static void print_name(FILE *out, const struct line *line)
{
	g_autofree char *name = wset_row_name(line->row);
	const struct wset_row *row = line->row;

	print_escaped(out, name);
	if (row->kind == WSET_ROW_GLOBAL) {
		if (line->namesakes > 1)
			fprintf(out, " (%zu of that name, ", line->namesakes);
		else
			fprintf(out, " (%s, ", format_bytes(row->size).text);
		print_escaped(out, wset_base_name(row->object));
		fputc(')', out);
	}
	fputc('\n', out);
}

static void print_sum(FILE *out, const struct matrix *matrix, size_t first,
		      const char *name)
{
	struct line sum = { 0 };

	for (size_t i = first; i < matrix->lines->len; i++) {
		const struct line *line = matrix->lines->pdata[i];

		add_usage(&sum.main, &line->main);
		for (unsigned int level = 0; level < WSET_LEVELS; level++)
			add_usage(&sum.levels[level], &line->levels[level]);
	}
	print_figures(out, matrix, &sum);
	fprintf(out, "%s\n", name);
}

static void print_matrix(FILE *out, const struct matrix *matrix,
			 const struct subject *subject, const struct view *view)
{
	size_t count = matrix->lines->len,
	       shown = MIN(count, table_request.top);

	if (!count) {
		fprintf(out, "%s: none is known in resident memory.\n",
			subject->title);
		return;
	}
	print_heading(out, matrix, subject, view);
	for (size_t i = 0; i < shown; i++) {
		const struct line *line = matrix->lines->pdata[i];

		print_figures(out, matrix, line);
		print_name(out, line);
	}
	if (shown < count)
		print_sum(out, matrix, shown,
			  format_label("%zu more (see --top)", count - shown)
				  .text);
	print_sum(out, matrix, 0, "in all");
}

static void print_notes(FILE *out, const struct matrix *matrix,
			const struct view *view)
{
	const struct wset_series *series = view->recording->report.series;

	fprintf(out, "\nResident and cold are %s.\n",
		table_scope(matrix->main, view).text);
	print_wrapped(
		out,
		"A variable counts where its pages were touched, even if by a neighbour. One smaller than a page has ? there, unless hints show that its cache line was used.");
	table_print_residence(out, matrix->main, view);
	table_print_notes(out, matrix->main);
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++)
		if (!view->has_level && level != matrix->main->level &&
		    series[level].stats.sampled)
			fprintf(out,
				"Left out, as sampled to fit the budget: %s of level %u.\n",
				format_count(series[level].stats.sampled,
					     "window")
					.text,
				level);
}

static bool is_by_proc(const struct view *view)
{
	return view->recording->report.target.engine == WSET_ENGINE_PROC;
}

/* Into @out or @document. That engine has sizes by mapping, and no addresses. */
static bool show_referenced(FILE *out, json_t *document,
			    const struct view *view)
{
	g_autoptr(GArray) rows = wset_referenced_load(view->recording);

	if (!rows)
		complain(
			"%s is corrupt: its mappings are malformed. Copy or record it again.",
			view->path);
	else if (document)
		json_put(document, "mappings", json_of_referenced(rows));
	else
		referenced_print(out, &view->recording->report.target, rows,
				 table_request.top);
	return rows;
}

static bool text(FILE *out, const struct view *view)
{
	struct matrix matrices[G_N_ELEMENTS(subjects)];
	struct wset_owners owners;
	bool ok;

	if (is_by_proc(view))
		return show_referenced(out, NULL, view);
	if (!table_owners(&owners, view, false))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
		make_matrix(&matrices[i], &subjects[i], &owners, view);
	ok = table_has_windows(matrices->main, view);
	for (size_t i = 0; ok && i < G_N_ELEMENTS(subjects); i++) {
		fputs(i ? "\n" : "", out);
		print_matrix(out, &matrices[i], &subjects[i], view);
	}
	if (ok)
		print_notes(out, matrices, view);
	for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
		release_matrix(&matrices[i]);
	wset_owners_release(&owners);
	return ok;
}

static bool put_subject(json_t *document, const struct subject *subject,
			const struct wset_owners *owners,
			const struct view *view)
{
	json_t *tables = json_array();
	bool ok = true;

	for (unsigned int level = 0; ok && level < WSET_LEVELS; level++) {
		struct wset_table *table;

		if (view->has_level && level != view->level)
			continue;
		table = subject->make(owners, level);
		if (table_request.maps && level == table_level(view))
			ok = table_has_windows(table, view);
		if (table_request.cold)
			wset_table_rank(table, WSET_USAGE(cold));
		if (table->windows->len)
			json_push(tables, json_of_table(table, false));
		wset_table_free(table);
	}
	json_put(document, subject->key, tables);
	return ok;
}

static bool json(json_t *document, const struct view *view)
{
	struct wset_owners owners;
	bool ok = true;

	if (is_by_proc(view))
		return show_referenced(NULL, document, view);
	if (!table_owners(&owners, view, false))
		return false;
	for (size_t i = 0; ok && i < G_N_ELEMENTS(subjects); i++)
		ok = put_subject(document, &subjects[i], &owners, view);
	wset_owners_release(&owners);
	return ok;
}

const struct section maps_section = {
	.options = options,
	.parts = WSET_LOAD_OWNERS,
	.is_steady = true,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
};
