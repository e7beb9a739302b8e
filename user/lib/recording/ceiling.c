// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/ceiling.h"

#include "lib/util.h"

/* A change of RSS is written about this long after it, at most. */
#define READING_LAG_NS (50 * NSEC_PER_MSEC)

uint64_t wset_ceiling_peak(const struct wset_recording *recording)
{
	return recording->report.target.peak_rss_bytes ?: WSET_NO_CEILING;
}

uint64_t wset_ceiling_at(const struct wset_recording *recording,
			 uint64_t time_ns)
{
	const struct wset_rss *rss = recording->rss;
	size_t next = 0, high = recording->rss_count;

	if (!recording->rss_count)
		return wset_ceiling_peak(recording);
	while (next < high) {
		size_t middle = (next + high) / 2;

		if (rss[middle].time_ns <= time_ns)
			next = middle + 1;
		else
			high = middle;
	}
	if (!next)
		return rss[0].bytes;
	if (next < recording->rss_count && rss[next - 1].time_ns < time_ns &&
	    rss[next].time_ns - time_ns <= READING_LAG_NS)
		return MIN(rss[next - 1].bytes, rss[next].bytes);
	return rss[next - 1].bytes;
}

static void add_overhead(GHashTable *overheads, GHashTable *last_censuses,
			 pid_t pid, uint64_t rss_bytes)
{
	const struct wset_census *last =
		g_hash_table_lookup(last_censuses, GINT_TO_POINTER(pid));

	if (last && rss_bytes > last->pages * WSET_PAGE_SIZE)
		g_hash_table_insert(overheads, GINT_TO_POINTER(pid),
				    GSIZE_TO_POINTER(rss_bytes -
						     last->pages *
							     WSET_PAGE_SIZE));
}

/* Only at a process's end are its RSS and its census of one moment. */
GHashTable *wset_overheads_new(const struct wset_recording *recording)
{
	g_autoptr(GHashTable) last = g_hash_table_new(NULL, NULL);
	const struct wset_target *target = &recording->report.target;
	GHashTable *overheads = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < recording->census_count; i++)
		g_hash_table_insert(last,
				    GINT_TO_POINTER(recording->censuses[i].pid),
				    &recording->censuses[i]);
	for (size_t i = 0; i < recording->last_rss_count; i++)
		add_overhead(overheads, last, recording->last_rss[i].pid,
			     recording->last_rss[i].bytes);
	if (recording->whole && !target->is_group)
		add_overhead(overheads, last, target->pid, target->rss_bytes);
	return overheads;
}

uint64_t wset_overhead_of(GHashTable *overheads, pid_t pid)
{
	return (uintptr_t)g_hash_table_lookup(overheads, GINT_TO_POINTER(pid));
}

/* Those that leave in the very last tick are what there is at the end. */
uint64_t wset_leavers_until(const struct wset_recording *recording,
			    const struct wset_sample *window)
{
	const struct wset_sample *last =
		&recording->report.series[0].level.last;

	return window->end_ns >= last->end_ns ? last->start_ns : window->end_ns;
}
