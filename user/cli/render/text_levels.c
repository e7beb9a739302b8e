// SPDX-License-Identifier: GPL-2.0
/* A target's levels, as tables of pages and of lines, and its totals. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/launch/producers.h"
#include "cli/render/answer.h"
#include "cli/render/format.h"
#include "cli/render/notes.h"
#include "cli/render/table.h"
#include "cli/render/text.h"
#include "cli/render/text_parts.h"
#include "lib/engine/engine.h"
#include "lib/levels/cost.h"
#include "lib/util.h"

/* These follow a sample's last column, and never fill their first. */
#define COUNT_CELL "%7s"
#define HINT_CELLS "%10s %8s"
/* Long names of windows take their room from the history. */
#define WINDOW_AND_HISTORY_COLUMNS 20

static void print_size(struct table *table, uint64_t count, enum wset_unit unit,
		       uint32_t kind, uint32_t flags)
{
	table_size(table, format_mark(kind, flags), count, unit);
}

/* A cell, and a last column for its '*'. */
static void print_sample(struct table *table, const struct wset_level *level,
			 const struct wset_sample *sample, enum wset_unit unit)
{
	const struct wset_figure *figure = wset_sample_figure(sample, unit);
	/* The total has no window that could be short or long. */
	bool irregular = level->has_last && level->number != WSET_LEVEL_TOTAL &&
			 sample->flags & WSET_SAMPLE_IRREGULAR;

	if (level->has_last)
		print_size(table, figure->value, unit, figure->kind,
			   sample->flags);
	else
		fprintf(table->out, CELL, "-");
	fputc(irregular ? '*' : ' ', table->out);
	table->irregular |= irregular;
}

static void print_figures(struct table *table, const struct wset_series *series,
			  enum wset_unit unit)
{
	const struct wset_unit_stats *stats = &series->stats.units[unit];
	const struct wset_level *level = &series->level;
	uint32_t flags = series->stats.regular_flags;

	print_sample(table, level, &level->last, unit);
	if (series->stats.regular && level->number != WSET_LEVEL_TOTAL) {
		print_size(table, stats->median, unit, stats->regular_kind,
			   flags);
		print_size(table, stats->p95, unit, stats->regular_kind, flags);
	} else {
		fprintf(table->out, CELL CELL, "-", "-");
	}
	print_sample(table, level, wset_level_peak(level, unit), unit);
}

/* Means over the kept windows: the last one is often just the exit. */
static void print_hints(FILE *out, const struct wset_series *series)
{
	const struct wset_sample *last = &series->level.last;
	const struct wset_stats *stats = &series->stats;
	double pages = (double)stats->hinted_pages;
	double lines = (double)stats->hinted_lines;
	double unhinted = (double)stats->unhinted_pages;
	const char *mark = stats->sampled ? "~" : "";

	if (series->level.number == WSET_LEVEL_TOTAL) {
		pages = (double)last->hinted_pages;
		lines = (double)last->hinted_lines;
		unhinted = (double)wset_sample_unhinted(last);
	} else if (series->count) {
		unhinted /= (double)series->count;
	}
	fprintf(out, HINT_CELLS,
		pages ? format_label("%s%.1f", mark, lines / pages).text : "-",
		series->level.has_last ?
			format_label("%s%.0f", mark, unhinted).text :
			"-");
}

static void print_row(struct table *table, unsigned int k, enum wset_unit unit)
{
	const struct wset_series *series = &table->report->series[k];
	FILE *out = table->out;

	table_begin_row(table, k);
	print_figures(table, series, unit);
	if (unit == WSET_UNIT_LINES) {
		print_hints(out, series);
	} else {
		fprintf(out, COUNT_CELL "%s",
			format_label("%zu", series->count).text,
			series->count ? " " : "");
		print_sparkline(out, series,
				WINDOW_AND_HISTORY_COLUMNS -
					table->window_columns);
	}
	fputc('\n', out);
}

static void print_table(struct table *table, enum wset_unit unit)
{
	bool snapshots =
		!(table->report->target.options & WSET_OPT_NO_SNAPSHOTS);
	bool pages = unit == WSET_UNIT_PAGES;

	fprintf(table->out, "\n%s\n" LABEL_CELLS CELL " " CELL CELL CELL " ",
		pages ? "Touched pages (4 KiB):" : "Touched lines (64 bytes):",
		"LEVEL", table->window_columns, "WINDOW", "LAST", "MEDIAN",
		"P95", "PEAK");
	if (pages)
		fprintf(table->out, COUNT_CELL " HISTORY\n", "SAMPLES");
	else
		fprintf(table->out, HINT_CELLS "\n", "LINES/PAGE", "UNHINTED");
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (k == WSET_LEVEL_TOTAL ||
		    (snapshots && table_has_row(table, k)))
			print_row(table, k, unit);
}

void text_name(FILE *out, const struct wset_target *target)
{
	if (target->cgroup[0]) {
		fputs("Cgroup ", out);
		print_escaped(out, target->cgroup);
		return;
	}
	fprintf(out, "PID %d (", target->pid);
	print_escaped(out, target->comm);
	fputs(target->processes > 1 ? ") and its children" : ")", out);
}

void text_heading(FILE *out, const struct wset_target *target, int status)
{
	text_name(out, target);
	fprintf(out, ", %s, tracked for %s", format_state(target->state),
		format_duration((double)(target->end_ns - target->start_ns))
			.text);
	if (target->engine != WSET_ENGINE_MODULE)
		fprintf(out, " by the %s engine",
			wset_engine_name(target->engine));
	if (status)
		fprintf(out, "; exit status %d", status);
	fputc('\n', out);
}

static void print_settings(FILE *out, const struct wset_target *target)
{
	fprintf(out, "Period %s, step %u, %s",
		target->period_ns == WSET_PERIOD_MANUAL &&
				!target->tick_instructions ?
			"manual" :
			format_window(target, 0).text,
		target->step,
		format_count(target->ticks, target->engine == WSET_ENGINE_PROC ?
						    "reading" :
						    "tick")
			.text);
	if (target->missed_ticks)
		fprintf(out, " (%" PRIu64 " missed)", target->missed_ticks);
	fprintf(out, "; RSS %s, peak RSS %s\n",
		format_bytes(target->rss_bytes).text,
		format_bytes(target->peak_rss_bytes).text);
	if (target->cgroup[0] || target->processes > 1)
		fprintf(out, "%s, %" PRIu64 " running\n",
			format_processes(target->processes).text,
			target->running);
}

static void print_total(FILE *out, const struct wset_sample *total,
			enum wset_unit unit)
{
	const struct wset_figure *figure = wset_sample_figure(total, unit);
	const char *mark = format_mark(figure->kind, total->flags);

	fprintf(out, "%s%s%s (%s%s)",
		unit == WSET_UNIT_PAGES ? "Total: " : "       ", mark,
		format_count(figure->value,
			     unit == WSET_UNIT_PAGES ? "page" : "line")
			.text,
		mark, format_units(figure->value, unit).text);
	if (figure->low < figure->value)
		fprintf(out, ", at least %" PRIu64, figure->low);
	if (unit == WSET_UNIT_PAGES && total->huge_pages)
		fprintf(out, "; %s huge-mapped",
			format_units(total->huge_pages, unit).text);
	if (unit == WSET_UNIT_LINES && wset_sample_unhinted(total))
		fprintf(out, "; %s had no hints",
			format_count(wset_sample_unhinted(total), "page").text);
	fputc('\n', out);
}

static void print_cost(FILE *out, const struct wset_target *target)
{
	double events = wset_cost_percent(target, WSET_COST_EVENT);

	if (target->engine == WSET_ENGINE_HINTS) {
		fprintf(out,
			"Cost:  %.2f%% of a CPU in sweeps, beside the program's own hints\n",
			wset_cost_percent(target, WSET_COST_SCAN));
		return;
	}
	fprintf(out, "Cost:  ~%.2f%% of a CPU: %.2f%% in scans,",
		wset_cost_percent(target, WSET_COST_ALL),
		wset_cost_percent(target, WSET_COST_SCAN));
	/* An old recording has no such figure, which is not to say 0. */
	if (events > 0)
		fprintf(out, " %.2f%% at fork, exec, unmap and exit,", events);
	fprintf(out, "\n       ~%.2f%% to set accessed bits",
		wset_target_percent(target, target->reset_ns));
	if (target->flush_ns)
		fprintf(out, ", ~%.2f%% for TLB flushes",
			wset_target_percent(target, target->flush_ns));
	if (target->budget_ppm == WSET_BUDGET_EXACT)
		fputs("; no budget\n", out);
	else
		fprintf(out, "; budget %g%%\n",
			target->budget_ppm / PPM_PER_PERCENT);
}

static void print_notes(const struct table *table)
{
	char *notes = notes_of_report(table->report, table->verbose);

	for (char *rest = notes; rest;)
		print_wrapped(table->out, strsep(&rest, "\n"));
	free(notes);
}

static void print_totals(const struct table *table)
{
	const struct wset_report *report = table->report;
	const struct wset_sample *total = wset_report_total(report);
	FILE *out = table->out;

	print_total(out, total, WSET_UNIT_PAGES);
	if (table->verbose || wset_report_has_hints(report))
		print_total(out, total, WSET_UNIT_LINES);
	if (table->verbose &&
	    wset_target_has_split(&report->target, WSET_LEVEL_TOTAL)) {
		fputs("Split: ", out);
		text_split_line(out, total);
	}
	text_cache_total(table);
}

void text_levels(FILE *out, const struct wset_report *report,
		 const struct wset_answer *answer, bool verbose)
{
	struct table table = table_new(out, report);

	table.answer = answer;
	table.verbose = verbose;
	print_table(&table, WSET_UNIT_PAGES);
	if (wset_report_has_hints(report))
		print_table(&table, WSET_UNIT_LINES);
	text_parts(&table);
	if (verbose && report->target.processes > 1 &&
	    !(report->target.options & WSET_OPT_NO_SNAPSHOTS))
		text_split(out, report);
	table_legend(&table);
	fputc('\n', out);
	print_totals(&table);
	print_settings(out, &report->target);
	if (verbose)
		print_cost(out, &report->target);
	print_notes(&table);
}

void text_report(FILE *out, const struct wset_report *report, int status,
		 char *next_command, const char *purpose, bool verbose)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	struct wset_answer answer =
		wset_answer_of(report, WSET_ANY_LEVEL, false);

	answer_add_sizes(lines, report, &answer);
	answer_add_phases(lines, report, &answer, report->target.start_ns);
	answer_add_next(lines, next_command, purpose);
	text_heading(out, &report->target, status);
	answer_print(out, lines);
	text_levels(out, report, &answer, verbose);
}

void text_hints_advice(FILE *out)
{
	fputs("Without hints, lines are only bounded: 1 to 64 a page. To count them, use\n"
	      "  'wsetctl run --lines', or build with 'cc $(pkg-config --cflags --libs wset)'.\n",
	      out);
	print_missing_producers(out);
}
