// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/steps.h"

/* A burst must not thin the sample of the whole run: 1 window in this may. */
#define THINNER_SHARE 10

static uint64_t length_ns(const struct wset_window *window)
{
	const struct wset_sample *sample = window->sample;

	return sample->end_ns - MIN(sample->start_ns, sample->end_ns);
}

/* Whether a sampled window has lost ranges cannot be told from its size. */
static bool has_pages(const struct wset_window *window, unsigned int shift)
{
	if (window->sample->has_cache && !window->has_all_file_ranges)
		return false;
	if (!window->sample->shift)
		return window->has_all_ranges;
	return window->lot != WSET_LOT_OMITTED &&
	       window->sample->shift <= shift;
}

static const struct wset_window *window_at(const GArray *list, size_t number)
{
	return g_array_index(list, struct wset_step, number).window;
}

/* Takes @finer over, and puts a window of @level wherever that has a hole. */
static GArray *patch(GArray *finer, const struct wset_recording *recording,
		     unsigned int level, unsigned int shift)
{
	GArray *list = g_array_new(false, false, sizeof(struct wset_step));
	size_t next = 0;

	for (size_t i = 0; i < recording->report.series[level].count; i++) {
		struct wset_step step = { &recording->windows[level][i],
					  level };
		const struct wset_sample *sample = step.window->sample;
		uint64_t covered_ns = 0;
		size_t inside = list->len;

		for (; next < finer->len &&
		       window_at(finer, next)->sample->end_ns <= sample->end_ns;
		     next++) {
			const struct wset_window *part = window_at(finer, next);

			g_array_append_val(list, g_array_index(finer,
							       struct wset_step,
							       next));
			if (part->sample->start_ns < sample->start_ns)
				inside = list->len;
			else if (has_pages(part, shift))
				covered_ns += length_ns(part);
		}
		if (list->len > inside &&
		    (covered_ns >= length_ns(step.window) ||
		     !has_pages(step.window, shift)))
			continue;
		g_array_set_size(list, inside);
		g_array_append_val(list, step);
	}
	if (next < finer->len)
		g_array_append_vals(
			list, &g_array_index(finer, struct wset_step, next),
			finer->len - next);
	g_array_unref(finer);
	return list;
}

static unsigned int usual_shift(const struct wset_series *series)
{
	size_t counts[WSET_SHIFT_MAX + 1] = { 0 }, thinner = series->count;
	unsigned int shift;

	for (size_t i = 0; i < series->count; i++)
		counts[MIN(series->samples[i].shift, WSET_SHIFT_MAX)]++;
	for (shift = 0; shift < WSET_SHIFT_MAX; shift++) {
		thinner -= counts[shift];
		if (thinner <= series->count / THINNER_SHARE)
			break;
	}
	return shift;
}

/* From its second process on, a group's files are not sampled. */
static uint64_t files_whole_from_ns(const struct wset_recording *recording)
{
	const struct wset_spaces *spaces = recording->spaces;

	if (recording->report.target.processes < 2)
		return UINT64_MAX;
	for (size_t i = 1; i < wset_spaces_count(spaces); i++) {
		const struct wset_process *process =
			&wset_spaces_at(spaces, i)->process;

		if (process->pid != wset_spaces_at(spaces, 0)->process.pid)
			return process->time_ns;
	}
	return UINT64_MAX;
}

static void find_shifts(struct wset_steps *steps,
			const struct wset_recording *recording)
{
	uint64_t whole_ns = files_whole_from_ns(recording);

	for (size_t i = 0; i < steps->list->len; i++) {
		const struct wset_window *window = window_at(steps->list, i);
		const struct wset_sample *sample = window->sample;
		unsigned int shift = MIN(sample->shift, WSET_SHIFT_MAX);

		if (window->lot == WSET_LOT_OMITTED)
			continue;
		steps->shift = MAX(steps->shift, shift);
		if (sample->end_ns < whole_ns ||
		    sample->flags & WSET_SAMPLE_THINNED)
			steps->file_shift = MAX(steps->file_shift, shift);
	}
}

static bool is_sure(const struct wset_window *window,
		    const struct wset_target *target)
{
	const struct wset_sample *sample = window->sample;

	return has_pages(window, WSET_SHIFT_MAX) &&
	       sample->cache.high != WSET_UNBOUNDED &&
	       !(sample->shift && target->ranges_lost) &&
	       !(sample->flags &
		 (WSET_SAMPLE_MAY_BE_LOW | WSET_SAMPLE_WIDENED)) &&
	       !(target->unseen & WSET_UNSEEN_GUEST);
}

bool wset_steps_choose(struct wset_steps *steps,
		       const struct wset_recording *recording)
{
	unsigned int shift = usual_shift(&recording->report.series[0]);
	GArray *list = g_array_new(false, false, sizeof(struct wset_step));
	bool any = false;

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		list = patch(list, recording, k, shift);
	*steps = (struct wset_steps){ .list = list };
	if (!list->len)
		return false;
	find_shifts(steps, recording);
	steps->end_ns = wset_step_end_ns(steps, list->len);
	steps->start_ns =
		MIN(window_at(list, 0)->sample->start_ns, steps->end_ns);
	steps->unsure_ns = steps->end_ns - steps->start_ns;
	steps->sees_cache =
		!(recording->report.target.unseen & WSET_UNSEEN_READS);
	for (size_t i = 0; i < list->len; i++) {
		const struct wset_window *window = window_at(list, i);

		steps->sees_cache &= window->sample->has_cache;
		any |= has_pages(window, WSET_SHIFT_MAX);
		if (is_sure(window, &recording->report.target))
			steps->unsure_ns -=
				MIN(length_ns(window), steps->unsure_ns);
	}
	return any && steps->end_ns > steps->start_ns;
}
