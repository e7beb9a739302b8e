// SPDX-License-Identifier: GPL-2.0
#include "cli/render/text_parts.h"

#include "cli/render/answer.h"
#include "lib/levels/idle_ages.h"
#include "lib/util.h"

/* So many fit the screen beside the longest name of a window. */
#define MAX_COLUMNS 5
/* Nearly any program reads and writes a few pages; the total has those. */
#define MINOR_PERCENT 1
#define AGE_COLUMNS 15

enum statistic {
	LAST,
	MEDIAN,
	STEADY_MEDIAN, /* over the windows that the answer is of */
	PEAK,
	LAST_LOW,
	LAST_HIGH,
	LAST_PAGES
};

struct column {
	const char *title;
	enum wset_part part;
	enum statistic statistic;
	int gap;
};

/* The first column's part decides which levels have a row. */
static const struct layout {
	const char *title;
	bool unless_minor;
	struct column columns[MAX_COLUMNS + 1];
} layouts[] = {
	{ "Used of the touched pages, going by the huge pages that were split:",
	  false,
	  { { "BOUND", WSET_PART_USED, LAST_PAGES, 0 },
	    { "USED: LAST", WSET_PART_USED, LAST, 1 },
	    { "95%: FROM", WSET_PART_USED, LAST_LOW, 0 },
	    { "TO", WSET_PART_USED, LAST_HIGH, 0 },
	    { "MEDIAN", WSET_PART_USED, MEDIAN, 0 } } },
	{ "Page cache used through read() and its kin, and its sum with the touched pages:",
	  true,
	  { { "CACHE: LAST", WSET_PART_CACHE, LAST, 1 },
	    { "MEDIAN", WSET_PART_CACHE, MEDIAN, 0 },
	    { "PEAK", WSET_PART_CACHE, PEAK, 0 },
	    { "SUM: MEDIAN", WSET_PART_SUM, MEDIAN, 2 },
	    { "PEAK", WSET_PART_SUM, PEAK, 0 } } },
	{ "Page cache that was only written, which is in no other figure:",
	  true,
	  { { "LAST", WSET_PART_WRITTEN, LAST, 0 },
	    { "MEDIAN", WSET_PART_WRITTEN, MEDIAN, 0 },
	    { "PEAK", WSET_PART_WRITTEN, PEAK, 0 } } },
	{ "Resident at a window's end, and touched in it (live) or not (cold):",
	  false,
	  { { "LIVE: LAST", WSET_PART_LIVE, LAST, 0 },
	    { "MEDIAN", WSET_PART_LIVE, STEADY_MEDIAN, 0 },
	    { "PEAK", WSET_PART_LIVE, PEAK, 0 },
	    { "COLD: LAST", WSET_PART_COLD, LAST, 2 },
	    { "MEDIAN", WSET_PART_COLD, STEADY_MEDIAN, 0 } } },
};

static bool pick_steady(const struct wset_answer *answer,
			const struct wset_series *series, enum wset_part part,
			uint64_t *pages, const char **mark)
{
	enum wset_quantity quantity = part == WSET_PART_COLD ?
					      WSET_QUANTITY_COLD :
					      WSET_QUANTITY_LIVE;
	struct wset_typical median =
		wset_answer_median(answer, series, quantity);

	*pages = median.figure.value;
	*mark = answer_mark(&median, quantity);
	return median.windows && series->level.number != WSET_LEVEL_TOTAL;
}

/* False if the cell has no figure. */
static bool pick(const struct table *table, const struct wset_series *series,
		 const struct column *column, uint64_t *pages,
		 const char **mark)
{
	const struct wset_part_stats *stats =
		&series->stats.parts[column->part];
	uint32_t kind = stats->last.kind, flags = stats->last_flags;

	switch (column->statistic) {
	case STEADY_MEDIAN:
		return pick_steady(table->answer, series, column->part, pages,
				   mark);
	case LAST_LOW:
		*pages = stats->last.low;
		return true;
	case LAST_HIGH:
		*pages = stats->last.high;
		return *pages != WSET_UNBOUNDED;
	case LAST:
		*pages = stats->last.value;
		break;
	case LAST_PAGES:
		*pages = stats->last_pages.value;
		kind = stats->last_pages.kind;
		break;
	case MEDIAN:
		if (!stats->regular || series->level.number == WSET_LEVEL_TOTAL)
			return false;
		*pages = stats->ranks.median;
		kind = stats->ranks.regular_kind;
		flags = stats->flags;
		break;
	default:
		*pages = stats->max;
		kind = stats->ranks.kind;
		flags = stats->flags;
	}
	*mark = format_part_mark(stats, column->part, kind, flags);
	return true;
}

static void print_row(struct table *table, const struct layout *layout,
		      unsigned int level)
{
	table_begin_row(table, level);
	for (const struct column *at = layout->columns; at->title; at++) {
		const char *mark = "";
		uint64_t pages;

		fprintf(table->out, "%*s", at->gap, "");
		if (pick(table, &table->report->series[level], at, &pages,
			 &mark))
			table_size(table, mark, pages, WSET_UNIT_PAGES);
		else
			fprintf(table->out, CELL, "-");
	}
	fputc('\n', table->out);
}

static bool says_something(const struct layout *layout,
			   const struct wset_report *report)
{
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		const struct wset_series *series = &report->series[k];
		const struct wset_part_stats *stats =
			&series->stats.parts[layout->columns->part];
		uint64_t touched = series->level.peak_pages.pages.value;

		if (stats->known &&
		    (!layout->unless_minor ||
		     100 * stats->max > MINOR_PERCENT * touched))
			return true;
	}
	return false;
}

static void print_table(struct table *table, const struct layout *layout)
{
	const struct wset_series *series = table->report->series;

	fprintf(table->out, "\n%s\n" LABEL_CELLS, layout->title, "LEVEL",
		table->window_columns, "WINDOW");
	for (const struct column *at = layout->columns; at->title; at++)
		fprintf(table->out, "%*s", at->gap + CELL_COLUMNS, at->title);
	fputc('\n', table->out);
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (series[k].stats.parts[layout->columns->part].known &&
		    table_has_row(table, k))
			print_row(table, layout, k);
	if (layout->columns->part == WSET_PART_LIVE &&
	    table->answer->scope == WSET_SCOPE_PHASE)
		fputs("These medians are of the steady phase.\n", table->out);
}

static void print_idle(struct table *table)
{
	const struct wset_idle_ages *idle = &table->report->idle;
	size_t count = wset_idle_ages_covered(idle, &table->report->target);

	if (count < 2)
		return;
	fprintf(table->out,
		"\nMapped and resident now, by how long it has gone untouched:\n%*s" CELL
			CELL "\n",
		AGE_COLUMNS, "AT LEAST", "IDLE", "UP TO");
	for (size_t i = 0; i < count; i++) {
		const struct wset_figure *pages = &idle->ages[i].pages;

		fprintf(table->out, "%*s", AGE_COLUMNS,
			i ? format_age(idle->ages[i].seconds).text : "all");
		table_size(table, format_idle_mark(pages), pages->value,
			   WSET_UNIT_PAGES);
		if (pages->high == WSET_UNBOUNDED)
			fprintf(table->out, CELL, "-");
		else
			table_size(table, "", pages->high, WSET_UNIT_PAGES);
		fputc('\n', table->out);
	}
}

void text_parts(struct table *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if ((table->verbose ||
		     layouts[i].columns->part != WSET_PART_WRITTEN) &&
		    says_something(&layouts[i], table->report))
			print_table(table, &layouts[i]);
	print_idle(table);
}

void text_cache_total(const struct table *table)
{
	const struct wset_report *report = table->report;
	FILE *out = table->out;
	const struct wset_sample *total = wset_report_total(report);

	if (table->verbose && !total->has_cache &&
	    wset_target_reads_unseen(&report->target))
		fputs("Cache: not seen. It reads files, and no figure here has those pages\n",
		      out);
	if (!total->cache.high && !total->written.value)
		return;
	fprintf(out, "Cache: %s read",
		format_part(total, WSET_PART_CACHE).text);
	if (!wset_bound_outweighs_reads(total))
		fprintf(out, ", so %s with the total",
			format_part(total, WSET_PART_SUM).text);
	if (total->written.value)
		fprintf(out, "; %s only written",
			format_part(total, WSET_PART_WRITTEN).text);
	fputc('\n', out);
}
