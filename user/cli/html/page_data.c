// SPDX-License-Identifier: GPL-2.0
#include "cli/html/page_data.h"

#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/report/files.h"
#include "cli/report/tables.h"
#include "lib/util.h"

/* About one for every two pixels, however long the recording is. */
#define MAX_POINTS 500
#define MAX_FILES 100

struct point {
	uint64_t time_ns, bytes;
};

double page_seconds(const struct wset_recording *recording, uint64_t time_ns)
{
	uint64_t start_ns = recording->info.start_ns;

	return time_ns > start_ns ?
		       (double)(time_ns - start_ns) / NSEC_PER_SEC :
		       0;
}

static void add_point(GArray *points, uint64_t time_ns, uint64_t bytes)
{
	struct point point = { time_ns, bytes };

	g_array_append_val(points, point);
}

/* Each point that is kept is the highest of those it stands for. */
static json_t *thinned(const struct wset_recording *recording,
		       const GArray *all)
{
	const struct point *points = (const struct point *)all->data;
	size_t count = all->len, kept = MIN(count, MAX_POINTS);
	json_t *array = json_array();

	for (size_t i = 0; i < kept; i++) {
		size_t from = i * count / kept, to = (i + 1) * count / kept;
		uint64_t most = 0;

		for (size_t j = from; j < to; j++)
			most = MAX(most, points[j].bytes);
		json_push(array, json_pack("{s:f, s:f}", "x",
					   page_seconds(recording,
							points[to - 1].time_ns),
					   "y", (double)most));
	}
	return array;
}

static json_t *pages_over_time(const struct wset_recording *recording,
			       const struct wset_series *series,
			       bool with_cache)
{
	g_autoptr(GArray)
		points = g_array_new(false, false, sizeof(struct point));

	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];
		uint64_t bytes = (sample->pages.value +
				  (with_cache ? sample->cache.value : 0)) *
				 WSET_PAGE_SIZE;

		/* A step is drawn back from its window's end, so it needs a start. */
		if (!i)
			add_point(points, sample->start_ns, bytes);
		add_point(points, sample->end_ns, bytes);
	}
	return thinned(recording, points);
}

static json_t *rss_over_time(const struct wset_recording *recording)
{
	g_autoptr(GArray)
		points = g_array_new(false, false, sizeof(struct point));

	for (size_t i = 0; i < recording->rss_count; i++)
		add_point(points, recording->rss[i].time_ns,
			  recording->rss[i].bytes);
	return thinned(recording, points);
}

static json_t *figure_of(const struct wset_series *series, enum wset_unit unit)
{
	const struct wset_unit_stats *stats = &series->stats.units[unit];
	const struct wset_sample *last = &series->level.last;
	const struct wset_figure *total = wset_sample_figure(last, unit);
	double size = wset_unit_bytes(unit);

	if (series->level.number == WSET_LEVEL_TOTAL)
		return json_pack("{s:s, s:f, s:f}", "mark",
				 format_mark(total->kind, last->flags),
				 "median", size * (double)total->value, "p95",
				 size * (double)total->value);
	if (!series->stats.regular)
		return json_null();
	return json_pack("{s:s, s:f, s:f}", "mark",
			 format_mark(stats->regular_kind,
				     series->stats.regular_flags),
			 "median", size * (double)stats->median, "p95",
			 size * (double)stats->p95);
}

static json_t *part_of(const struct wset_series *series, enum wset_part part)
{
	const struct wset_part_stats *residence = &series->stats.parts[part];
	const struct wset_unit_stats *ranks = &residence->ranks;
	bool total = series->level.number == WSET_LEVEL_TOTAL;
	double last = WSET_PAGE_SIZE * (double)residence->last.value;

	if (total && residence->known && part >= WSET_PART_CACHE)
		return json_pack("{s:s, s:f, s:f}", "mark",
				 format_mark(residence->last.kind,
					     residence->last_flags),
				 "median", last, "p95", last);
	if (!residence->regular || total)
		return json_null();
	return json_pack("{s:s, s:f, s:f}", "mark",
			 format_part_mark(residence, part, ranks->regular_kind,
					  residence->flags),
			 "median", WSET_PAGE_SIZE * (double)ranks->median,
			 "p95", WSET_PAGE_SIZE * (double)ranks->p95);
}

/* In ticks if the period is manual, and else in ms. The total's is the run's. */
static double window_length(const struct wset_recording *recording,
			    unsigned int level)
{
	const struct wset_target *target = &recording->report.target;
	bool is_total = level == WSET_LEVEL_TOTAL;

	if (target->period_ns == WSET_PERIOD_MANUAL)
		return (double)(is_total ? target->ticks + 1 :
					   wset_window_ticks(target, level));
	return (is_total ? (double)wset_recording_stretch_ns(recording) :
			   wset_window_ns(target, level)) /
	       NSEC_PER_MSEC;
}

static json_t *level_of(const struct wset_recording *recording, unsigned int k)
{
	const struct wset_report *report = &recording->report;
	const struct wset_series *series = &report->series[k];
	json_t *level = json_object();

	json_put_integer(level, "level", k);
	json_put(level, "window",
		 json_text(format_window(&report->target, k).text));
	json_put(level, "length", json_real(window_length(recording, k)));
	json_put(level, "pages", figure_of(series, WSET_UNIT_PAGES));
	json_put(level, "lines",
		 wset_report_has_hints(report) ?
			 figure_of(series, WSET_UNIT_LINES) :
			 json_null());
	for (enum wset_part part = 0; part < WSET_PARTS; part++)
		json_put(level, format_part_name(part), part_of(series, part));
	json_put(level, "series", pages_over_time(recording, series, false));
	json_put(level, "sum_series",
		 wset_report_total(report)->cache.value ?
			 pages_over_time(recording, series, true) :
			 json_null());
	return level;
}

static json_t *levels_of(const struct wset_recording *recording)
{
	json_t *levels = json_array();

	for (unsigned int k = 0; recording->has_levels && k < WSET_LEVELS; k++)
		if (k == WSET_LEVEL_TOTAL ||
		    recording->report.series[k].stats.regular)
			json_push(levels, level_of(recording, k));
	return levels;
}

static json_t *caches_of(const struct wset_info *info)
{
	json_t *caches = json_array();

	for (size_t i = 0; i < info->cache_count; i++)
		json_push(caches,
			  json_pack("{s:I, s:f}", "level",
				    (json_int_t)info->caches[i].level, "bytes",
				    (double)info->caches[i].bytes));
	return caches;
}

/* @numbers gives each name its place in @names, which all the levels share. */
static json_t *flame_rows(const struct wset_table *table, json_t *names,
			  GHashTable *numbers)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];
		uint64_t bytes = table->windows->len ? row->usage.touched :
						       row->usage.allocated;
		uint64_t cold = table->windows->len ? row->usage.cold : 0;
		void *number;
		char *name;

		if (!bytes && !cold)
			continue;
		name = wset_row_name(row);
		if (!g_hash_table_lookup_extended(numbers, name, NULL,
						  &number)) {
			number = GSIZE_TO_POINTER(json_array_size(names));
			json_push(names, json_text(name));
		}
		g_hash_table_insert(numbers, name, number);
		json_push(rows, json_pack("[I, f, f]",
					  (json_int_t)GPOINTER_TO_SIZE(number),
					  (double)bytes, (double)cold));
	}
	return rows;
}

/* With no exact window at any level, the one flame is of what was allocated. */
static json_t *flames_of(const struct wset_owners *owners,
			 const struct view *view)
{
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct wset_recording *recording = owners->recording;
	json_t *names = json_array(), *levels = json_array();
	bool has_stacks = owners->heap.origin != WSET_HEAP_NONE;

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		bool is_last_chance = k == WSET_LEVEL_TOTAL &&
				      !json_array_size(levels);
		struct wset_table *table;

		if (k != WSET_LEVEL_TOTAL &&
		    !recording->report.series[k].stats.regular)
			continue;
		table = has_stacks ? wset_table_of_stacks(owners, k) :
				     wset_table_of_mappings(owners, k);
		if (table->windows->len || (is_last_chance && has_stacks))
			json_push(
				levels,
				json_pack(
					"{s:i, s:s, s:s, s:b, s:o}", "level", k,
					"window",
					format_window(&recording->report.target,
						      k)
						.text,
					"mark",
					format_mark(table->kind, table->flags),
					"allocated", !table->windows->len,
					"rows",
					flame_rows(table, names, numbers)));
		wset_table_free(table);
	}
	return json_pack("{s:b, s:i, s:o, s:o}", "has_stacks", has_stacks,
			 "level", table_level(view), "names", names, "levels",
			 levels);
}

static bool put_owners(json_t *run, const struct view *view)
{
	struct wset_owners owners;

	if (!table_owners(&owners, view, true))
		return false;
	json_put(run, "heat", page_heat(&owners));
	json_put(run, "flames", flames_of(&owners, view));
	wset_owners_release(&owners);
	return true;
}

static bool put_files(json_t *run, const struct view *view)
{
	struct view every_level = *view;
	struct file_list list;

	if (!files_section.has_data(view->recording))
		return true;
	every_level.has_level = false;
	if (!file_list_load(&list, &every_level, MAX_FILES))
		return false;
	json_put(run, "files", json_of_files(&list));
	file_list_release(&list);
	return true;
}

static bool put_section(json_t *run, const struct section *section,
			const struct view *view)
{
	return !section->has_data(view->recording) || section->json(run, view);
}

json_t *page_run(const struct view *view)
{
	g_autoptr(GPtrArray) summary = report_summary(view);
	const struct wset_recording *recording = view->recording;
	const struct wset_target *target = &recording->report.target;
	json_t *run = json_object();

	json_put(run, "path", json_text(view->path));
	json_put(run, "command", json_text(recording->info.command));
	json_put(run, "cpu", json_text(recording->info.cpu));
	json_put(run, "kernel", json_text(recording->info.kernel));
	json_put_integer(run, "unix_time", recording->info.unix_time);
	json_put_integer(run, "run_ns", wset_recording_run_ns(recording));
	json_put(run, "manual",
		 json_boolean(recording->has_levels &&
			      target->period_ns == WSET_PERIOD_MANUAL));
	json_put(run, "summary", json_of_sentences(summary));
	json_put_integer(run, "peak_rss", target->peak_rss_bytes);
	json_put(run, "rss", rss_over_time(recording));
	json_put(run, "caches", caches_of(&recording->info));
	json_put(run, "levels", levels_of(recording));
	if (put_owners(run, view) && put_files(run, view) &&
	    put_section(run, &curve_section, view) &&
	    put_section(run, &fields_section, view) &&
	    put_section(run, &sizes_section, view))
		return run;
	json_decref(run);
	return NULL;
}
