// SPDX-License-Identifier: GPL-2.0
#include "lib/diff/run_phases.h"

#include "lib/util.h"

/* Longer windows are steadier, and with fewer a phase could hide in one. */
#define ENOUGH_WINDOWS 40

static unsigned int choose_level(const struct wset_report *report)
{
	unsigned int level = WSET_LEVEL_TOTAL - 1;

	while (level && report->series[level].stats.regular < ENOUGH_WINDOWS)
		level--;
	return level;
}

static struct wset_figure size_of(const struct wset_sample *sample)
{
	return sample->has_cache ? wset_sample_part(sample, WSET_PART_SUM) :
				   sample->pages;
}

static int by_value(const void *left, const void *right)
{
	return WSET_ORDER(((const struct wset_figure *)left)->value,
			  ((const struct wset_figure *)right)->value);
}

/* Of the @count @samples, which are not none. */
static struct wset_run_phase phase_of(const struct wset_sample *const *samples,
				      size_t count)
{
	struct wset_figure median, *sizes = g_new(struct wset_figure, count);

	for (size_t i = 0; i < count; i++)
		sizes[i] = size_of(samples[i]);
	qsort(sizes, count, sizeof(*sizes), by_value);
	median = sizes[count / 2];
	g_free(sizes);
	return (struct wset_run_phase){
		.from_ns = samples[0]->start_ns,
		.to_ns = MAX(samples[count - 1]->end_ns, samples[0]->start_ns),
		.pages = median.value,
		.is_exact = median.kind == WSET_KIND_EXACT,
	};
}

static void add_phases(struct wset_run_phases *phases, const GPtrArray *samples,
		       struct wset_window_sizes sizes)
{
	struct wset_phases found = wset_phases_of(&sizes, 1);

	/* The whole run after others says that they cover too little. */
	if (found.count > 1 && wset_phase_is_whole(found.at[found.count - 1]))
		return;
	for (size_t i = 0; i < found.count; i++) {
		struct wset_window_sizes part =
			wset_sizes_in_phase(sizes, found.at[i]);
		const void *first = &samples->pdata[part.at - sizes.at];

		if (part.count)
			phases->at[phases->count++] =
				phase_of(first, part.count);
	}
}

struct wset_run_phases
wset_run_phases_of(const struct wset_recording *recording)
{
	struct wset_run_phases phases = { .level = choose_level(
						  &recording->report) };
	const struct wset_series *series =
		&recording->report.series[phases.level];
	struct wset_window_size *sizes =
		g_new(struct wset_window_size, series->count);
	g_autoptr(GPtrArray) samples = g_ptr_array_new();
	double count = (double)series->count;

	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		if (sample->flags & WSET_SAMPLE_IRREGULAR)
			continue;
		sizes[samples->len] = (struct wset_window_size){
			.place = { (double)i / count, (double)(i + 1) / count },
			.value = (double)size_of(sample).value,
		};
		g_ptr_array_add(samples, (void *)sample);
	}
	if (samples->len)
		add_phases(&phases, samples,
			   (struct wset_window_sizes){ sizes, samples->len });
	g_free(sizes);
	return phases;
}

const struct wset_run_phase *
wset_longest_phase(const struct wset_run_phases *phases)
{
	const struct wset_run_phase *longest = NULL;

	for (size_t i = 0; i < phases->count; i++) {
		const struct wset_run_phase *phase = &phases->at[i];

		if (!longest || phase->to_ns - phase->from_ns >
					longest->to_ns - longest->from_ns)
			longest = phase;
	}
	return longest;
}
