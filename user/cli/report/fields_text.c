// SPDX-License-Identifier: GPL-2.0
/* Draws a struct's layout, and words the advice on it. */
#include <inttypes.h>
#include <string.h>

#include "cli/render/format.h"
#include "cli/report/fields.h"

#define MAX_NAME_COLUMNS 24
#define ADVICE_LINE "%12s %6s  %-7s  %-16s  "

static struct label format_lines(double lines)
{
	return format_label(lines < 100 ? "%.3g" : "%.0f", lines);
}

/* "16 bytes", "3 bits", "2 bytes and 3 bits". */
static struct label format_gap(uint64_t bits)
{
	if (bits % 8 == 0)
		return format_count(bits / 8, "byte");
	if (bits < 8)
		return format_count(bits, "bit");
	return format_label("%s and %s", format_count(bits / 8, "byte").text,
			    format_count(bits % 8, "bit").text);
}

char *struct_advice(const struct struct_row *row)
{
	const struct wset_proposal *proposal = &row->proposal;
	struct label before = format_lines(proposal->now.lines);

	if (proposal->action != WSET_ACTION_NONE)
		return g_strdup_printf(
			"%s: the lines per object that hold hot fields fall from %s to %s, which saves ~%.0f touches of a line.",
			proposal->action == WSET_ACTION_REORDER ?
				"Reorder its fields" :
				"Split off its hot fields",
			before.text, format_lines(proposal->lines_after).text,
			proposal->gain);
	return g_strdup_printf(
		"Leave it: %s. Lines per object that hold hot fields: %s.",
		row->type->flags & LAYOUT_SYSTEM ?
			"a system header declares it" :
			"no order gains much",
		before.text);
}

void struct_print_headings(FILE *out)
{
	fprintf(out, ADVICE_LINE "STRUCT\n", "GAIN", "SHARE", "ADVICE",
		"LINES PER OBJECT");
}

void struct_print_line(FILE *out, const struct struct_row *row, uint64_t total)
{
	const struct wset_proposal *proposal = &row->proposal;
	double percent = 100 * proposal->gain / (double)MAX(total, 1);
	struct label share = format_label("%.1f%%", percent);

	fprintf(out, ADVICE_LINE, format_label("~%.0f", proposal->gain).text,
		percent < 0.05 ? "<0.1%" : share.text,
		proposal->action == WSET_ACTION_REORDER ? "reorder" : "split",
		format_label("%s to %s", format_lines(proposal->now.lines).text,
			     format_lines(proposal->lines_after).text)
			.text);
	print_escaped(out, row->type->name);
	fputc('\n', out);
}

/* Frees @text. */
static void print_item(FILE *out, char *text)
{
	char *item = g_strconcat("- ", text, NULL);

	print_sentence(out, item);
	g_free(item);
	g_free(text);
}

static void print_order(FILE *out, const char *title,
			const struct wset_arrangement *layout)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s (%s, %s %s per object):", title,
			format_count(layout->size, "byte").text,
			format_lines(layout->lines).text,
			layout->lines == 1 ? "line" : "lines");
	for (size_t i = 0; i < layout->count; i++)
		g_string_append_printf(text, "%s %s", i ? "," : "",
				       layout->slots[i].field->name);
	print_item(out, g_string_free(text, FALSE));
}

static void print_advice(FILE *out, const struct struct_row *row)
{
	const struct wset_proposal *proposal = &row->proposal;
	const struct wset_arrangement *part = &proposal->hot_part;

	print_item(out, struct_advice(row));
	if (proposal->action == WSET_ACTION_REORDER)
		print_order(out, "New order", &proposal->reordered);
	if (proposal->action == WSET_ACTION_SPLIT)
		print_order(out, "Keep these in an array of their own", part);
	else if (part->count && part->lines <= proposal->lines_after / 2 &&
		 !(row->type->flags & LAYOUT_SYSTEM))
		print_order(out, "With many objects, split these off", part);
}

static void print_note(FILE *out, const char *what, uint64_t bits)
{
	fprintf(out, "%37s(%s: %s)\n", "", what, format_gap(bits).text);
}

/* A field may run over several boundaries; the last of them is drawn. */
static void print_boundary(FILE *out, uint64_t *line, uint64_t offset)
{
	if (offset / WSET_LINE_BYTES <= *line)
		return;
	*line = offset / WSET_LINE_BYTES;
	fprintf(out, "  ---- cache line %" PRIu64 " begins at %" PRIu64, *line,
		*line * WSET_LINE_BYTES);
	if (offset % WSET_LINE_BYTES)
		fprintf(out, ", %s ago",
			format_count(offset % WSET_LINE_BYTES, "byte").text);
	fputs(" ----\n", out);
}

static void print_field(FILE *out, const struct wset_slot *slot, int columns)
{
	const struct wset_field *field = slot->field;
	struct label offset =
		format_label("%" PRIu64, wset_field_offset(field));
	struct label size = format_label("%" PRIu64, wset_field_size(field));
	size_t length = strlen(field->name);

	if (field->flags & FIELD_BITS) {
		offset = format_label("%s:%d", offset.text,
				      (int)(field->bit_offset % 8));
		size = format_count(field->bits, "bit");
	}
	fprintf(out, "  %8s %8s %13" PRIu64 " %c  ", offset.text, size.text,
		field->count, slot->hot ? '*' : ' ');
	print_escaped(out, field->name);
	fprintf(out, "%*s  ", columns - (int)MIN(length, (size_t)columns), "");
	print_escaped(out, field->type);
	if (field->address_taken)
		fprintf(out, "  (& %" PRIu64 ")", field->address_taken);
	fputc('\n', out);
}

static int name_columns(const struct wset_struct *type)
{
	size_t columns = strlen("field");

	for (size_t i = 0; i < type->field_count; i++)
		columns = MAX(columns, strlen(type->fields[i].name));
	return MIN(columns, MAX_NAME_COLUMNS);
}

static void print_layout(FILE *out, const struct struct_row *row)
{
	const struct wset_struct *type = row->type;
	int columns = name_columns(type);
	uint64_t end = 0, line = 0;

	fprintf(out, "  %8s %8s %13s    %-*s  type\n", "offset", "size",
		"count", columns, "field");
	for (size_t i = 0; i < type->field_count; i++) {
		const struct wset_field *field = &type->fields[i];

		if (field->bit_offset > end)
			print_note(out, "hole", field->bit_offset - end);
		print_boundary(out, &line, wset_field_offset(field));
		print_field(out, &row->proposal.now.slots[i], columns);
		end = MAX(end, field->bit_offset + field->bits);
	}
	if (type->size * 8 > end)
		print_note(out, "padding", type->size * 8 - end);
	if (type->size > (line + 1) * WSET_LINE_BYTES)
		print_boundary(out, &line, (type->size - 1) & -WSET_LINE_BYTES);
}

void struct_print(FILE *out, const struct struct_row *row)
{
	fputs("struct ", out);
	print_escaped(out, row->type->name);
	fputs(", at ", out);
	print_escaped(out, row->type->file);
	fprintf(out,
		":%" PRIu32 "\n  %s, count %" PRIu64 ", ratio %" PRIu64
		"; the hot fields have %.0f%% of the uses\n",
		row->type->line, format_count(row->type->size, "byte").text,
		row->count, row->ratio, 100 * row->proposal.hot_share);
	print_layout(out, row);
	print_advice(out, row);
}
