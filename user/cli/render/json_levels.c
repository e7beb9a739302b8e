// SPDX-License-Identifier: GPL-2.0
/* Targets, their levels and their samples, as JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/render/notes.h"
#include "lib/engine/engine.h"
#include "lib/levels/cost.h"
#include "lib/levels/idle_ages.h"
#include "lib/util.h"

static json_t *ratio(uint64_t dividend, uint64_t divisor)
{
	return divisor ? json_number((double)dividend / (double)divisor) :
			 json_null();
}

static void put_comm(json_t *object, const char *comm)
{
	char hex[2 * WSET_COMM_SIZE] = "";

	for (size_t i = 0; comm[i]; i++)
		snprintf(hex + 2 * i, 3, "%02x", (unsigned char)comm[i]);
	json_put(object, "comm", json_text(comm));
	json_put(object, "comm_hex", json_string(hex));
}

json_t *json_kind(uint32_t kind)
{
	if (kind == WSET_KIND_EXACT)
		return json_string("exact");
	return json_string(kind == WSET_KIND_BOUND ? "bound" : "estimate");
}

static json_t *producer_name(uint32_t producer)
{
	if (producer == WSET_PRODUCER_NONE)
		return json_null();
	return json_string(producer == WSET_PRODUCER_VALGRIND ? "valgrind" :
								"runtime");
}

static json_t *window_ms(const struct wset_target *target, unsigned int level)
{
	if (level == WSET_LEVEL_TOTAL ||
	    target->period_ns == WSET_PERIOD_MANUAL)
		return json_null();
	return json_number(wset_window_ns(target, level) / NSEC_PER_MSEC);
}

static json_t *flag_names(uint32_t flags)
{
	json_t *names = json_array();

	for (unsigned int bit = 0; format_flag(bit); bit++)
		if (flags & (1U << bit))
			json_push(names, json_string(format_flag(bit)));
	return names;
}

static void put_interval(json_t *object, const struct wset_figure *figure,
			 bool known, uint32_t flags)
{
	json_put(object, "low", json_integer_if(known, figure->low));
	json_put(object, "high",
		 json_integer_if(known && figure->high != WSET_UNBOUNDED,
				 figure->high));
	json_put(object, "may_be_low",
		 json_boolean(flags & WSET_SAMPLE_MAY_BE_LOW));
}

json_t *json_figure(const struct wset_figure *figure, uint32_t flags)
{
	json_t *object = json_object();

	json_put(object, "kind", json_kind(figure->kind));
	json_put_integer(object, "value", figure->value);
	put_interval(object, figure, true, flags);
	return object;
}

/* A sample's flags speak of its pages; a part has only its own ends. */
static uint32_t flags_of_part(const struct wset_figure *figure)
{
	return figure->high == WSET_UNBOUNDED ? WSET_SAMPLE_MAY_BE_LOW : 0;
}

void json_put_parts(json_t *object, const struct wset_sample *sample)
{
	for (enum wset_part part = 0; part < WSET_PARTS; part++) {
		struct wset_figure figure = wset_sample_part(sample, part);

		json_put(object, format_part_name(part),
			 wset_sample_has(sample, part) ?
				 json_figure(&figure, flags_of_part(&figure)) :
				 json_null());
	}
}

static void put_sample_details(json_t *object, const struct wset_sample *sample,
			       bool known)
{
	json_put(object, "flags", flag_names(sample->flags));
	json_put(object, "sample_shift", json_integer_if(known, sample->shift));
	json_put(object, "huge_bytes",
		 json_integer_if(known, sample->huge_pages * WSET_PAGE_SIZE));
	json_put(object, "recounted_pages",
		 json_integer_if(known, sample->recounted_pages));
	json_put(object, "hinted_pages",
		 json_integer_if(known, sample->hinted_pages));
	json_put(object, "hinted_lines",
		 json_integer_if(known, sample->hinted_lines));
	json_put(object, "unhinted_pages",
		 json_integer_if(known, wset_sample_unhinted(sample)));
	json_put(object, "lines_per_page",
		 ratio(sample->hinted_lines, sample->hinted_pages));
}

/* Only a group's memory is split. Each key begins with @prefix. */
static void put_split(json_t *object, const char *prefix,
		      const struct wset_sample *sample, bool known)
{
	const struct {
		const char *name;
		uint64_t pages;
	} parts[] = {
		{ "anonymous", wset_sample_anonymous(sample) },
		{ "file", sample->file_pages },
		{ "shared", sample->shared_pages },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		json_put(object,
			 format_label("%s%s_bytes", prefix, parts[i].name).text,
			 json_integer_if(known,
					 parts[i].pages * WSET_PAGE_SIZE));
}

static json_t *sample_array(const struct wset_report *report, unsigned int k)
{
	const struct wset_series *series = &report->series[k];
	json_t *array = json_array();

	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];
		json_t *object = json_object();

		json_put_integer(object, "index", sample->index);
		json_put_integer(object, "start_ns", sample->start_ns);
		json_put_integer(object, "end_ns", sample->end_ns);
		json_put(object, "pages",
			 json_figure(&sample->pages, sample->flags));
		json_put(object, "lines",
			 json_figure(&sample->lines, sample->flags));
		json_put_parts(object, sample);
		put_sample_details(object, sample, true);
		put_split(object, "", sample,
			  wset_target_has_split(&report->target, k));
		json_push(array, object);
	}
	return array;
}

static json_t *unit_object(const struct wset_series *series,
			   enum wset_unit unit)
{
	const struct wset_unit_stats *stats = &series->stats.units[unit];
	const struct wset_level *level = &series->level;
	const struct wset_figure *last = wset_sample_figure(&level->last, unit);
	const struct wset_figure *peak =
		wset_sample_figure(wset_level_peak(level, unit), unit);
	json_t *object = json_object();

	json_put(object, "kind",
		 level->has_last ? json_kind(stats->kind) : json_null());
	json_put(object, "last", json_integer_if(level->has_last, last->value));
	put_interval(object, last, level->has_last, series->stats.flags);
	json_put(object, "median",
		 json_integer_if(series->stats.regular, stats->median));
	json_put(object, "p95",
		 json_integer_if(series->stats.regular, stats->p95));
	json_put(object, "max", json_integer_if(level->has_last, peak->value));
	return object;
}

static json_t *part_object(const struct wset_part_stats *stats)
{
	bool known = stats->known;
	json_t *object = json_object();

	json_put(object, "kind",
		 known ? json_kind(stats->ranks.kind) : json_null());
	json_put(object, "last", json_integer_if(known, stats->last.value));
	put_interval(object, &stats->last, known,
		     stats->unbounded ? WSET_SAMPLE_MAY_BE_LOW : 0);
	json_put(object, "median",
		 json_integer_if(stats->regular, stats->ranks.median));
	json_put(object, "p95",
		 json_integer_if(stats->regular, stats->ranks.p95));
	json_put(object, "max", json_integer_if(known, stats->max));
	return object;
}

/* A level that only waits for its first sample has keys, as for its pages. */
static bool is_measured(const struct wset_report *report, unsigned int k,
			enum wset_part part)
{
	return part == WSET_PART_LIVE || part == WSET_PART_COLD ||
	       report->series[k].stats.parts[part].known ||
	       wset_sample_has(wset_report_total(report), part);
}

static json_t *flag_counts(const struct wset_stats *stats)
{
	json_t *counts = json_object();

	for (unsigned int bit = 0; format_flag(bit); bit++)
		json_put_integer(counts, format_flag(bit),
				 stats->flag_counts[bit]);
	return counts;
}

static void put_window(json_t *object, const struct wset_target *target,
		       unsigned int level)
{
	json_put_integer(object, "level", level);
	json_put(object, "period_ms", window_ms(target, level));
	json_put(object, "period_ticks",
		 json_integer_if(level != WSET_LEVEL_TOTAL,
				 wset_window_ticks(target, level)));
}

static json_t *level_object(const struct wset_report *report, unsigned int k)
{
	const struct wset_series *series = &report->series[k];
	const struct wset_stats *stats = &series->stats;
	const struct wset_level *level = &series->level;
	bool is_split = level->has_last &&
			wset_target_has_split(&report->target, k);
	json_t *object = json_object();

	put_window(object, &report->target, k);
	json_put_integer(object, "samples", series->count);
	json_put_integer(object, "dropped", level->dropped);
	json_put(object, "pages", unit_object(series, WSET_UNIT_PAGES));
	json_put(object, "lines", unit_object(series, WSET_UNIT_LINES));
	for (enum wset_part part = 0; part < WSET_PARTS; part++)
		json_put(object, format_part_name(part),
			 is_measured(report, k, part) ?
				 part_object(&stats->parts[part]) :
				 json_null());
	put_sample_details(object, &level->last, level->has_last);
	put_split(object, "", &level->last, is_split);
	put_split(object, "peak_", &level->peak_pages, is_split);
	json_put(object, "peak_huge_bytes",
		 json_integer_if(level->has_last, level->peak_pages.huge_pages *
							  WSET_PAGE_SIZE));
	json_put(object, "mean_lines_per_page",
		 ratio(stats->hinted_lines, stats->hinted_pages));
	json_put(object, "mean_unhinted_pages",
		 ratio(stats->unhinted_pages, series->count));
	json_put_integer(object, "regular_samples", stats->regular);
	json_put_integer(object, "sampled_samples", stats->sampled);
	json_put(object, "flag_counts", flag_counts(stats));
	return object;
}

static void put_settings(json_t *object, const struct wset_target *target)
{
	json_put(object, "period_ms", window_ms(target, 0));
	json_put_integer(object, "step", target->step);
	json_put(object, "snapshots",
		 json_boolean(!(target->options & WSET_OPT_NO_SNAPSHOTS)));
	json_put(object, "idle_skip",
		 json_boolean(!(target->options & WSET_OPT_NO_IDLE_SKIP)));
	json_put(object, "max_overhead_percent",
		 target->budget_ppm == WSET_BUDGET_EXACT ?
			 json_null() :
			 json_number(target->budget_ppm / PPM_PER_PERCENT));
	json_put_integer(object, "sample_shift", target->shift);
	/* A string, since many parsers round a number of 64 bits. */
	json_put(object, "seed", json_sprintf("%" PRIu64, target->seed));
}

/* What it looks at beyond accessed bits, and what it is known to miss there. */
static void put_sight(json_t *object, const struct wset_target *target)
{
	json_put(object, "no_cache",
		 json_boolean(target->options & WSET_OPT_NO_CACHE));
	json_put(object, "split_huge",
		 json_boolean(target->options & WSET_OPT_SPLIT_HUGE));
	json_put(object, "unseen_reads",
		 json_boolean(target->unseen & WSET_UNSEEN_READS));
	json_put(object, "unseen_in_tlb",
		 json_boolean(target->unseen & WSET_UNSEEN_IN_TLB));
	json_put(object, "unseen_tmpfs",
		 json_boolean(target->unseen & WSET_UNSEEN_TMPFS));
}

static void put_counter(json_t *object, const struct wset_counter *counter,
			const struct wset_target *target)
{
	uint64_t value = wset_counter_value(counter, target);
	struct label share;

	json_put_integer(object, counter->key, value);
	if (counter->cost == WSET_COST_NONE)
		return;
	share = format_label("%.*s_percent", wset_counter_stem(counter),
			     counter->key);
	json_put(object, share.text,
		 json_number(wset_target_percent(target, value)));
}

static void put_cost(json_t *object, const struct wset_target *target)
{
	for (size_t i = 0; i < WSET_COUNTER_COUNT; i++)
		put_counter(object, &wset_counters[i], target);
	json_put(object, "cost_percent",
		 json_number(wset_cost_percent(target, WSET_COST_ALL)));
	json_put_integer(object, "node_bytes", target->node_bytes);
	json_put_integer(object, "series_bytes", target->series_bytes);
}

static void put_identity(json_t *object, const struct wset_target *target)
{
	json_put(object, "pid",
		 json_integer_if(!target->cgroup[0], target->pid));
	put_comm(object, target->comm);
	json_put(object, "cgroup",
		 json_text(target->cgroup[0] ? target->cgroup : NULL));
}

static void put_group(json_t *object, const struct wset_target *target)
{
	const char *group = target->cgroup[0] ? "cgroup" : "tree";
	bool alone = !target->is_group;

	json_put(object, "kind", json_string(alone ? "process" : group));
	json_put_integer(object, "processes", alone ? 1 : target->processes);
	json_put_integer(object, "running_processes",
			 alone ? target->state == WSET_STATE_RUNNING :
				 target->running);
}

json_t *json_of_target(const struct wset_target *target)
{
	json_t *object = json_object();

	put_identity(object, target);
	put_group(object, target);
	json_put_integer(object, "id", target->id);
	json_put(object, "state", json_string(format_state(target->state)));
	put_settings(object, target);
	json_put(object, "producer", producer_name(target->producer));
	json_put_integer(object, "start_ns", target->start_ns);
	json_put_integer(object, "end_ns", target->end_ns);
	json_put_integer(object, "ticks", target->ticks);
	json_put_integer(object, "missed_ticks", target->missed_ticks);
	json_put_integer(object, "execs", target->execs);
	json_put_integer(object, "rss_bytes", target->rss_bytes);
	json_put_integer(object, "peak_rss_bytes", target->peak_rss_bytes);
	json_put_integer(object, "excluded_bytes", target->excluded_bytes);
	json_put_integer(object, "zero_pages", target->zero_pages);
	json_put(object, "virtual_machine",
		 json_boolean(target->unseen & WSET_UNSEEN_GUEST));
	json_put(object, "owned", json_boolean(wset_target_is_owned(target)));
	put_sight(object, target);
	put_cost(object, target);
	json_put(object, "engine",
		 json_string(wset_engine_name(target->engine)));
	json_put(object, "tick_instructions",
		 json_integer_if(target->tick_instructions,
				 target->tick_instructions));
	return object;
}

static json_t *note_array(const struct wset_report *report)
{
	char *notes = notes_of_report(report, true), *rest = notes;
	json_t *array = json_array();

	while (rest && *rest)
		json_push(array, json_string(strsep(&rest, "\n")));
	free(notes);
	return array;
}

json_t *json_of_idle_ages(const struct wset_idle_ages *idle,
			  const struct wset_target *target)
{
	size_t count = wset_idle_ages_covered(idle, target);
	json_t *object = json_object(), *ages = json_array();

	for (size_t i = 0; i < count; i++) {
		const struct wset_figure *pages = &idle->ages[i].pages;
		json_t *age = json_object();

		json_put_integer(age, "age_ns",
				 idle->ages[i].seconds * NSEC_PER_SEC);
		json_put(age, "pages",
			 json_figure(pages, flags_of_part(pages)));
		json_push(ages, age);
	}
	json_put_integer(object, "time_ns", idle->time_ns);
	json_put(object, "ages", ages);
	return object;
}

json_t *json_of_report(const struct wset_report *report, bool samples)
{
	json_t *object = json_of_target(&report->target);
	json_t *levels = json_array();

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		json_t *level = level_object(report, k);

		if (samples)
			json_put(level, "series", sample_array(report, k));
		json_push(levels, level);
	}
	json_put(object, "levels", levels);
	if (report->idle.count)
		json_put(object, "idle",
			 json_of_idle_ages(&report->idle, &report->target));
	json_put(object, "notes", note_array(report));
	return object;
}

void json_print_reports(FILE *out, json_t *targets)
{
	json_t *document = json_document_new();

	json_put(document, "targets", targets);
	json_document_print(out, document);
}

void json_print_series(FILE *out, const struct wset_report *report,
		       unsigned int level)
{
	const struct wset_series *series = &report->series[level];
	json_t *document = json_document_new();

	put_identity(document, &report->target);
	json_put_integer(document, "start_ns", report->target.start_ns);
	put_window(document, &report->target, level);
	json_put_integer(document, "samples", series->count);
	json_put_integer(document, "dropped", series->level.dropped);
	put_sight(document, &report->target);
	json_put(document, "series", sample_array(report, level));
	json_document_print(out, document);
}

static json_t *status_object(const struct wset_status *status)
{
	json_t *object = json_object();

	json_put_integer(object, "running", status->running);
	json_put_integer(object, "max_targets", status->max_targets);
	json_put_integer(object, "exited", status->exited);
	json_put_integer(object, "max_exited", status->max_exited);
	json_put_integer(object, "evicted", status->evicted);
	json_put_integer(object, "memory_bytes", status->memory_bytes);
	json_put_integer(object, "max_memory_bytes", status->max_memory_bytes);
	json_put_integer(object, "max_target_bytes", status->max_target_bytes);
	json_put_integer(object, "limit_hits", status->limit_hits);
	json_put_integer(object, "timers", status->timers);
	return object;
}

void json_print_list(FILE *out, const struct wset_target *targets, size_t count,
		     const struct wset_status *status)
{
	json_t *document = json_document_new(), *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_push(array, json_of_target(&targets[i]));
	json_put(document, "targets", array);
	json_put(document, "status", status_object(status));
	json_document_print(out, document);
}
