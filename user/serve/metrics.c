// SPDX-License-Identifier: GPL-2.0
#include "serve/metrics.h"

#include <math.h>

#include "cli/options/options_serve.h"
#include "lib/levels/cost.h"
#include "lib/levels/idle_ages.h"
#include "lib/levels/live.h"
#include "lib/levels/report.h"
#include "lib/util.h"
#include "serve/labels.h"
#include "serve/overlap.h"

enum metric {
	UP,
	WORKING_SET,
	LOWER_BOUND,
	UPPER_BOUND,
	PEAK,
	BY_TYPE,
	LIVE,
	LIVE_LOWER_BOUND,
	LIVE_UPPER_BOUND,
	COLD,
	IDLE_AGE,
	IDLE,
	CACHE,
	CACHE_LOWER_BOUND,
	CACHE_UPPER_BOUND,
	CACHE_PEAK,
	SUM,
	SUM_PEAK,
	WRITTEN,
	CACHE_UNSEEN,
	USED,
	USED_LOWER_BOUND,
	USED_UPPER_BOUND,
	RESIDENT,
	EXCLUDED,
	PROCESSES,
	OVERLAPPED,
	TICKS,
	MISSED_TICKS,
	TARGETS,
	TARGET_LIMIT,
	MEMORY,
	MEMORY_LIMIT,
	REFUSALS,
	COUNTERS, /* the first of wset_counters; only costs have series */
	METRICS = COUNTERS + WSET_COUNTER_COUNT,
};

/* Those that end in _total are counters, and all others but IDLE_AGE gauges. */
static const struct {
	const char *name, *help;
} metrics[COUNTERS] = {
	[UP] = { "wset_up", "Whether the wset module answered." },
	[WORKING_SET] = { "wset_working_set_bytes",
			  "Memory touched in the last window; exact where its bounds are equal." },
	[LOWER_BOUND] = { "wset_working_set_lower_bound_bytes",
			  "The least that the working set can be; at 95% if it was sampled." },
	[UPPER_BOUND] = { "wset_working_set_upper_bound_bytes",
			  "The most that the working set can be; +Inf if accesses may have been missed." },
	[PEAK] = { "wset_working_set_peak_bytes",
		   "The largest working set of any window so far." },
	[BY_TYPE] = { "wset_working_set_by_type_bytes",
		      "A group's working set, split into anonymous, file and shared memory." },
	[LIVE] = { "wset_live_bytes",
		   "Memory touched in the last window and still resident at its end." },
	[LIVE_LOWER_BOUND] = { "wset_live_lower_bound_bytes",
			       "The least that live memory can be; at 95% if it was sampled." },
	[LIVE_UPPER_BOUND] = { "wset_live_upper_bound_bytes",
			       "The most that live memory can be; +Inf if accesses may have been missed." },
	[COLD] = { "wset_cold_lower_bound_bytes",
		   "At least this much was resident at the end of the last window, and not touched in it." },
	[IDLE_AGE] = { "wset_idle_age_seconds",
		       "Bytes that are mapped and resident now, by how long they are known to have gone untouched." },
	[IDLE] = { "wset_idle_lower_bound_bytes",
		   "At least this much is mapped and resident, and has gone untouched for that age." },
	[CACHE] = { "wset_cache_bytes",
		    "Page cache used through read() and its kin in the last window, and not in the working set." },
	[CACHE_LOWER_BOUND] = { "wset_cache_lower_bound_bytes",
				"The least that this page cache can be." },
	[CACHE_UPPER_BOUND] = { "wset_cache_upper_bound_bytes",
				"The most that this page cache can be; +Inf if reads may have been missed." },
	[CACHE_PEAK] = { "wset_cache_peak_bytes",
			 "The most page cache of any window so far." },
	[SUM] = { "wset_working_set_and_cache_bytes",
		  "The working set plus the page cache; its bounds are the sums of theirs." },
	[SUM_PEAK] = { "wset_working_set_and_cache_peak_bytes",
		       "The largest such sum of any window so far." },
	[WRITTEN] = { "wset_written_bytes",
		      "Page cache turned dirty in the last window, and neither mapped nor read; low if the cache may be." },
	[CACHE_UNSEEN] = { "wset_cache_unseen",
			   "1 if the target reads files whose pages are in no figure, so that it may need more." },
	[USED] = { "wset_used_bytes",
		   "An estimate of the working set in which a huge page is worth the small ones touched in it." },
	[USED_LOWER_BOUND] = { "wset_used_lower_bound_bytes",
			       "The low end of that estimate's 95% interval." },
	[USED_UPPER_BOUND] = { "wset_used_upper_bound_bytes",
			       "The high end of that estimate's 95% interval." },
	[RESIDENT] = { "wset_resident_bytes",
		       "Memory that is mapped and resident; a shared page counts once at most." },
	[EXCLUDED] = { "wset_excluded_bytes",
		       "Resident memory that is in no working set, because its process says that it is a runtime's." },
	[PROCESSES] = { "wset_processes",
			"Processes that run in the target now." },
	[OVERLAPPED] = { "wset_overlapped",
			 "1 if a sum over targets must leave this one out, to count no process twice." },
	[TICKS] = { "wset_ticks_total", "Ticks, missed ones included." },
	[MISSED_TICKS] = { "wset_missed_ticks_total",
			   "Ticks that did not happen, which stretches a window." },
	[TARGETS] = { "wset_module_targets", "Running targets." },
	[TARGET_LIMIT] = { "wset_module_targets_limit",
			   "The most running targets that the module allows." },
	[MEMORY] = { "wset_module_memory_bytes",
		     "Memory that the module uses." },
	[MEMORY_LIMIT] = { "wset_module_memory_limit_bytes",
			   "The most memory that the module may use." },
	[REFUSALS] = { "wset_module_refused_allocations_total",
		       "Allocations refused at a memory limit of the module." },
};

/* The series of one metric must stand together, so each gathers its own. */
struct page {
	GString *series[METRICS];
};

static void append_name(GString *out, enum metric metric)
{
	const struct wset_counter *counter;

	if (metric < COUNTERS) {
		g_string_append(out, metrics[metric].name);
		return;
	}
	counter = &wset_counters[metric - COUNTERS];
	g_string_append_printf(out, "wset_%.*s_seconds_total",
			       wset_counter_stem(counter), counter->key);
}

static void add_suffixed(struct page *page, enum metric metric,
			 const char *suffix, const char *labels, double value)
{
	GString *out = page->series[metric];

	append_name(out, metric);
	g_string_append(out, suffix);
	if (labels)
		g_string_append_printf(out, "{%s}", labels);
	if (isinf(value))
		g_string_append(out, " +Inf\n");
	else
		g_string_append_printf(out, " %.16g\n", value);
}

static void add(struct page *page, enum metric metric, const char *labels,
		double value)
{
	add_suffixed(page, metric, "", labels, value);
}

static double bytes_of(uint64_t pages)
{
	return pages == WSET_UNBOUNDED ? INFINITY :
					 (double)pages * WSET_PAGE_SIZE;
}

static void add_type(struct page *page, const char *labels, const char *type,
		     uint64_t pages)
{
	g_autofree char *typed =
		g_strdup_printf("%s,type=\"%s\"", labels, type);

	add(page, BY_TYPE, typed, bytes_of(pages));
}

static void add_types(struct page *page, const char *labels,
		      const struct wset_sample *sample)
{
	add_type(page, labels, "anonymous", wset_sample_anonymous(sample));
	add_type(page, labels, "file", sample->file_pages);
	add_type(page, labels, "shared", sample->shared_pages);
}

/* The two metrics that follow @metric are its bounds. */
static void add_figure(struct page *page, enum metric metric,
		       const char *labels, const struct wset_figure *figure)
{
	add(page, metric, labels, bytes_of(figure->value));
	add(page, metric + 1, labels, bytes_of(figure->low));
	add(page, metric + 2, labels, bytes_of(figure->high));
}

static void add_cache(struct page *page, const char *labels,
		      const struct wset_level *level)
{
	const struct wset_sample *last = &level->last;
	uint64_t sum = wset_sample_part(last, WSET_PART_SUM).value;

	add_figure(page, CACHE, labels, &last->cache);
	add(page, CACHE_PEAK, labels, bytes_of(level->peak_cache));
	add(page, SUM, labels, bytes_of(sum));
	add(page, SUM_PEAK, labels, bytes_of(level->peak_sum));
	add(page, WRITTEN, labels, bytes_of(last->written.value));
}

static void add_level(struct page *page, const struct wset_live *live,
		      unsigned int number, const char *target_labels)
{
	g_autofree char *labels =
		labels_of_level(target_labels, &live->target, number);
	const struct wset_level *level = &live->levels[number];
	uint64_t cold;

	add_figure(page, WORKING_SET, labels, &level->last.pages);
	add(page, PEAK, labels, bytes_of(level->peak_pages.pages.value));
	if (live->target.is_group)
		add_types(page, labels, &level->last);
	if (level->last.has_live)
		add_figure(page, LIVE, labels, &level->last.live);
	if (level->last.has_cache)
		add_cache(page, labels, level);
	if (level->last.has_used)
		add_figure(page, USED, labels, &level->last.used);
	if (wset_live_cold(live, number, &cold))
		add(page, COLD, labels, (double)cold);
}

static void add_bucket(struct page *page, const char *labels, double seconds,
		       uint64_t pages)
{
	g_autofree char *bounded =
		isinf(seconds) ?
			g_strdup_printf("%s,le=\"+Inf\"", labels) :
			g_strdup_printf("%s,le=\"%g\"", labels, seconds);

	add_suffixed(page, IDLE_AGE, "_bucket", bounded, bytes_of(pages));
}

/* Every target has every bucket, or a sum over targets would be no histogram. */
static void add_idle(struct page *page, const struct wset_live *live,
		     const char *labels)
{
	size_t covered = wset_idle_ages_covered(&live->idle, &live->target);
	const struct wset_idle_age *ages = live->idle.ages;
	uint64_t all = ages->pages.value;

	if (!live->idle.count)
		return;
	for (size_t i = 1; i < live->idle.count; i++) {
		g_autofree char *aged = g_strdup_printf(
			"%s,age_seconds=\"%u\"", labels, ages[i].seconds);

		add_bucket(page, labels, ages[i].seconds,
			   all - ages[i].pages.value);
		if (i < covered)
			add(page, IDLE, aged, bytes_of(ages[i].pages.low));
	}
	add_bucket(page, labels, INFINITY, all);
	add_suffixed(page, IDLE_AGE, "_count", labels, bytes_of(all));
}

static void add_costs(struct page *page, const struct wset_target *target,
		      const char *labels)
{
	for (unsigned int i = 0; i < WSET_COUNTER_COUNT; i++) {
		uint64_t ns = wset_counter_value(&wset_counters[i], target);

		if (wset_counters[i].cost != WSET_COST_NONE)
			add(page, COUNTERS + i, labels,
			    (double)ns / NSEC_PER_SEC);
	}
}

static void add_target(struct page *page, const struct wset_live *live,
		       const char *labels)
{
	const struct wset_target *target = &live->target;

	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		if (live->levels[level].has_last)
			add_level(page, live, level, labels);
	add_idle(page, live, labels);
	add(page, CACHE_UNSEEN, labels, wset_target_reads_unseen(target));
	add(page, RESIDENT, labels, (double)live->resident_bytes);
	add(page, EXCLUDED, labels, (double)target->excluded_bytes);
	add(page, PROCESSES, labels,
	    target->is_group ? (double)target->running : 1);
	add(page, TICKS, labels, (double)target->ticks);
	add(page, MISSED_TICKS, labels, (double)target->missed_ticks);
	add_costs(page, target, labels);
}

/* Two names can give one label. A repeated series would spoil the scrape. */
static void add_targets(struct page *page, struct wset_client *client,
			const GArray *lives)
{
	g_autoptr(GHashTable) left_out = overlap_find(client, lives);
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct wset_node *node = wset_node_read(serve_settings.node_root);

	for (size_t i = lives->len; i--;) {
		const struct wset_live *live =
			&g_array_index(lives, struct wset_live, i);
		char *labels = labels_of_target(&live->target, node);

		if (g_hash_table_add(seen, labels)) {
			add_target(page, live, labels);
			add(page, OVERLAPPED, labels,
			    g_hash_table_contains(left_out, live));
		}
	}
	wset_node_free(node);
}

static void add_status(struct page *page, const struct wset_status *status)
{
	add(page, TARGETS, NULL, (double)status->running);
	add(page, TARGET_LIMIT, NULL, (double)status->max_targets);
	add(page, MEMORY, NULL, (double)status->memory_bytes);
	add(page, MEMORY_LIMIT, NULL, (double)status->max_memory_bytes);
	add(page, REFUSALS, NULL, (double)status->limit_hits);
}

static bool add_module(struct page *page)
{
	g_autoptr(GArray) lives = NULL;
	struct wset_client *client;
	struct wset_status status;
	bool answered = !wset_client_open(&client) &&
			!wset_client_status(client, &status) &&
			!wset_live_fetch(client, &lives);

	if (answered) {
		add_targets(page, client, lives);
		add_status(page, &status);
	}
	wset_client_close(client);
	return answered;
}

static const char *type_of(enum metric metric, const char *name)
{
	if (metric == IDLE_AGE)
		return "histogram";
	return g_str_has_suffix(name, "_total") ? "counter" : "gauge";
}

static void append_metric(GString *text, enum metric metric,
			  const GString *series)
{
	g_autoptr(GString) name = NULL;

	if (!series->len)
		return;
	name = g_string_new(NULL);
	append_name(name, metric);
	g_string_append_printf(text, "# HELP %s ", name->str);
	if (metric < COUNTERS)
		g_string_append(text, metrics[metric].help);
	else
		g_string_append_printf(
			text, "A cost of tracking: %s.",
			wset_counters[metric - COUNTERS].description);
	g_string_append_printf(text, "\n# TYPE %s %s\n%s", name->str,
			       type_of(metric, name->str), series->str);
}

GString *metrics_collect(void)
{
	GString *text = g_string_new(NULL);
	struct page page;

	for (enum metric metric = 0; metric < METRICS; metric++)
		page.series[metric] = g_string_new(NULL);
	add(&page, UP, NULL, add_module(&page));
	for (enum metric metric = 0; metric < METRICS; metric++) {
		append_metric(text, metric, page.series[metric]);
		g_string_free(page.series[metric], true);
	}
	return text;
}
