// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/sweep.h"

#include "lib/recording/ceiling.h"
#include "lib/recording/ranges.h"
#include "lib/util.h"

struct resident_range {
	uint64_t address; /* first, as the key */
	uint64_t bitmap[WSET_RANGE_WORDS];
};

struct resident {
	const struct wset_census *census;
	/* The census's, until wset_sweep_absorb() adds to it. */
	uint64_t time_ns, pages;
	GHashTable *ranges;
};

static void free_resident(void *resident)
{
	g_hash_table_unref(((struct resident *)resident)->ranges);
	g_free(resident);
}

static struct resident *resident_of(const struct wset_sweep *sweep, pid_t pid)
{
	return g_hash_table_lookup(sweep->residents, GINT_TO_POINTER(pid));
}

static void forget(struct wset_sweep *sweep, pid_t pid)
{
	const struct resident *resident = resident_of(sweep, pid);

	if (!resident)
		return;
	sweep->pages -= resident->pages;
	sweep->overhead_bytes -= wset_overhead_of(sweep->overheads, pid);
	g_hash_table_remove(sweep->residents, GINT_TO_POINTER(pid));
}

static void add_ranges(struct wset_sweep *sweep, struct resident *resident,
		       struct wset_ranges ranges)
{
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next)) {
		struct resident_range *range = g_hash_table_lookup(
			resident->ranges, &next.range.address);
		unsigned int added;

		if (!range) {
			range = g_new0(struct resident_range, 1);
			range->address = next.range.address;
			g_hash_table_add(resident->ranges, range);
		}
		for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++) {
			next.range.bitmap[i] &= ~range->bitmap[i];
			range->bitmap[i] |= next.range.bitmap[i];
		}
		added = wset_bitmap_count(next.range.bitmap);
		resident->pages += added;
		sweep->pages += added;
	}
}

static void take_census(struct wset_sweep *sweep,
			const struct wset_census *census)
{
	struct resident *resident = g_new0(struct resident, 1);

	resident->census = census;
	resident->time_ns = census->time_ns;
	resident->ranges = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						 g_free, NULL);
	forget(sweep, census->pid);
	g_hash_table_insert(sweep->residents, GINT_TO_POINTER(census->pid),
			    resident);
	sweep->overhead_bytes +=
		wset_overhead_of(sweep->overheads, census->pid);
	add_ranges(sweep, resident, census->ranges);
}

static void take_censuses(struct wset_sweep *sweep, uint64_t until_ns)
{
	const struct wset_recording *recording = sweep->recording;

	while (sweep->next_census < recording->census_count &&
	       recording->censuses[sweep->next_census].time_ns <= until_ns)
		take_census(sweep, &recording->censuses[sweep->next_census++]);
}

static void drop_leavers(struct wset_sweep *sweep, uint64_t before_ns)
{
	for (; sweep->next_leaver < sweep->recording->leaver_count;
	     sweep->next_leaver++) {
		const struct wset_leaver *leaver =
			&sweep->recording->leavers[sweep->next_leaver];

		if (leaver->end_ns >= before_ns)
			return;
		take_censuses(sweep, leaver->end_ns);
		forget(sweep, leaver->pid);
	}
}

void wset_sweep_advance(struct wset_sweep *sweep,
			const struct wset_window *window)
{
	uint64_t end_ns = window->sample->end_ns;

	drop_leavers(sweep,
		     wset_leavers_until(sweep->recording, window->sample));
	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++)
		end_ns = MAX(end_ns, run->time_ns);
	take_censuses(sweep, end_ns);
}

static uint64_t count_touched(const struct resident *resident,
			      const struct wset_run *run)
{
	struct wset_ranges ranges = wset_ranges_of(run, 1);
	struct wset_unpacked next;
	uint64_t pages = 0;

	while (wset_ranges_next(&ranges, &next)) {
		const struct resident_range *range = g_hash_table_lookup(
			resident->ranges, &next.range.address);

		if (!range)
			continue;
		for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++)
			next.range.bitmap[i] &= range->bitmap[i];
		pages += wset_bitmap_count(next.range.bitmap);
	}
	return pages;
}

void wset_cold_limit(struct wset_cold *cold, uint64_t resident_bytes)
{
	uint64_t gone = cold->resident_bytes -
			MIN(cold->resident_bytes, resident_bytes);

	cold->resident_bytes -= gone;
	cold->cold_bytes -= MIN(cold->cold_bytes, gone);
}

bool wset_sweep_measure(const struct wset_sweep *sweep,
			const struct wset_window *window,
			struct wset_cold *cold)
{
	const struct wset_sample *sample = window->sample;
	uint64_t touched = 0;

	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++) {
		const struct resident *resident = resident_of(sweep, run->pid);

		if (!resident || resident->census->execs > run->execs)
			continue;
		if (resident->time_ns < run->time_ns)
			return false;
		touched += count_touched(resident, run);
	}
	*cold = (struct wset_cold){
		.window_ns = sample->end_ns - sample->start_ns,
		.resident_bytes = sweep->pages * WSET_PAGE_SIZE,
		.cold_bytes = (sweep->pages - MIN(touched, sweep->pages)) *
			      WSET_PAGE_SIZE,
		.overhead_bytes = sweep->overhead_bytes,
		.partial = sample->flags & WSET_SAMPLE_IRREGULAR,
		.processes = g_hash_table_size(sweep->residents),
	};
	cold->exact = cold->processes == 1 &&
		      sample->pages.kind == WSET_KIND_EXACT;
	/* Those of the last tick may have run one after another. */
	if (cold->processes > 1)
		wset_cold_limit(cold, wset_ceiling_peak(sweep->recording));
	return sweep->pages;
}

void wset_sweep_absorb(struct wset_sweep *sweep,
		       const struct wset_window *window)
{
	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++) {
		struct resident *resident = resident_of(sweep, run->pid);

		if (!resident || resident->census->execs != run->execs ||
		    resident->census->time_ns >= run->time_ns)
			continue;
		add_ranges(sweep, resident, wset_ranges_of(run, 1));
		resident->time_ns = MAX(resident->time_ns, run->time_ns);
	}
}

struct wset_sweep wset_sweep_begin(const struct wset_recording *recording)
{
	return (struct wset_sweep){
		.recording = recording,
		.residents =
			g_hash_table_new_full(NULL, NULL, NULL, free_resident),
		.overheads = wset_overheads_new(recording),
	};
}

void wset_sweep_end(struct wset_sweep *sweep)
{
	g_hash_table_unref(sweep->residents);
	g_hash_table_unref(sweep->overheads);
}
