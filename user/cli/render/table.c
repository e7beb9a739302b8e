// SPDX-License-Identifier: GPL-2.0
#include "cli/render/table.h"

#include <string.h>

#include "lib/util.h"

#define MIN_WINDOW_COLUMNS 9

static int window_columns(const struct wset_target *target)
{
	size_t columns = MIN_WINDOW_COLUMNS;

	if (target->options & WSET_OPT_NO_SNAPSHOTS)
		return MIN_WINDOW_COLUMNS;
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		size_t length = strlen(format_window(target, k).text);

		if (length > columns)
			columns = length;
	}
	return (int)columns;
}

struct table table_new(FILE *out, const struct wset_report *report)
{
	return (struct table){
		.out = out,
		.report = report,
		.window_columns = window_columns(&report->target),
	};
}

bool table_has_row(const struct table *table, unsigned int level)
{
	const struct wset_series *series = &table->report->series[level];

	return table->verbose || level == WSET_LEVEL_TOTAL ||
	       series->stats.regular || series->count > 1;
}

void table_begin_row(const struct table *table, unsigned int level)
{
	fprintf(table->out, LABEL_CELLS, format_label("%u", level).text,
		table->window_columns,
		format_window(&table->report->target, level).text);
}

void table_size(struct table *table, const char *mark, uint64_t count,
		enum wset_unit unit)
{
	table->estimate |= !strcmp(mark, "~");
	table->bound |= !strcmp(mark, "<=");
	table->lower_bound |= !strcmp(mark, ">=");
	table->may_be_low |= !strcmp(mark, ">~");
	table->may_be_high |= !strcmp(mark, "<~");
	fprintf(table->out, CELL,
		format_label("%s%s", mark, format_units(count, unit).text).text);
}

void table_legend(const struct table *table)
{
	const struct {
		bool used;
		const char *text;
	} marks[] = {
		{ table->estimate, "~ estimate" },
		{ table->bound, "<= upper bound" },
		{ table->lower_bound, ">= lower bound" },
		{ table->may_be_low, ">~ may be low" },
		{ table->may_be_high, "<~ may be high" },
		{ table->irregular, "* partial or stretched window" },
	};
	size_t column = 0;

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		size_t length = strlen(marks[i].text) + strlen(", ");
		bool wraps = column + length > SCREEN_COLUMNS;

		if (!marks[i].used)
			continue;
		if (column)
			fputs(wraps ? ",\n " : ", ", table->out);
		fprintf(table->out, "%s%s", column ? "" : "(", marks[i].text);
		column = (wraps ? 0 : column) + length;
	}
	if (column)
		fputs(")\n", table->out);
}
