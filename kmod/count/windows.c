// SPDX-License-Identifier: GPL-2.0
/*
 * Which levels a tick closes, and the samples that come of it.
 *
 * Wherever it is a parameter, @levels is the current address space's, or NULL
 * if there is none.
 */

#include <linux/errno.h>
#include <linux/math.h>
#include <linux/minmax.h>

#include "count/windows.h"

int wset_windows_init(struct wset_windows *windows, u64 period_ns,
		      unsigned int step, bool snapshots,
		      struct wset_windows_ext *ext,
		      struct wset_account *account)
{
	unsigned int level;

	*windows = (struct wset_windows){};
	windows->period_ns = period_ns;
	windows->step = step;
	windows->snapshots = snapshots;
	windows->ext = ext;
	for (level = snapshots ? 0 : WSET_LEVEL_TOTAL; level < WSET_LEVELS;
	     level++) {
		if (wset_series_init(&windows->series[level], level, ext,
				     account)) {
			wset_windows_destroy(windows);
			*windows = (struct wset_windows){};
			return -ENOMEM;
		}
	}
	return 0;
}

void wset_windows_destroy(struct wset_windows *windows)
{
	unsigned int level;

	for (level = 0; level < WSET_LEVELS; level++)
		wset_series_destroy(&windows->series[level]);
}

static struct wset_sample make_sample(const struct wset_windows *windows,
				      const struct wset_window *window,
				      u64 end_ns)
{
	const struct wset_residence *now = &windows->residence;
	struct wset_sample sample = {
		.start_ns = window->start_ns,
		.end_ns = end_ns,
		.pages = window->carry.pages,
		.hinted = window->carry.hinted,
		.lines = window->carry.lines,
		.unsure = window->carry.unsure,
		.recounted = min(window->carry.recounted, window->carry.pages),
		.file = min_t(u64, window->carry.file, ~0U),
		.shared = min_t(u64, window->carry.shared, ~0U),
		.huge_nodes = DIV_ROUND_UP(window->carry.huge, WSET_NODE_PAGES),
		.flags = window->flags |
			 (window->carry.unsure ? WSET_SAMPLE_WIDENED : 0),
		.shift = window->shift,
	};
	u64 unidentified;

	if (!windows->is_read)
		return sample;
	sample.has_live = true;
	sample.lags = windows->lags;
	sample.live = window->carry.live;
	sample.live_huge_nodes =
		DIV_ROUND_UP(window->carry.live_huge, WSET_NODE_PAGES);
	sample.thinning = windows->thinning;
	sample.resident = now->pages << windows->thinning;
	/* Samples are drawn by address, and a file can be at several. */
	unidentified = now->unidentified +
		       (window->flags & WSET_SAMPLE_THINNED ? now->shared : 0);
	sample.unidentified =
		min_t(u64, unidentified << windows->thinning, ~0U);
	return sample;
}

static void update_total(struct wset_windows *windows,
			 const struct wset_levels *levels, u64 time_ns)
{
	struct wset_window so_far = windows->lifetime;

	if (levels)
		wset_count_add(&so_far.carry, &levels->total);
	so_far.carry.live = windows->residence.live << windows->thinning;
	so_far.carry.live_huge = windows->residence.live_huge
				 << windows->thinning;
	/* A member can start after its target's tick has begun. */
	windows->total =
		make_sample(windows, &so_far, max(time_ns, so_far.start_ns));
	if (windows->ext)
		wset_ext_take(windows->ext, WSET_LEVEL_TOTAL, &windows->total,
			      &windows->ext->total);
}

void wset_windows_start(struct wset_windows *windows, u64 time_ns)
{
	unsigned int level;

	for (level = 0; level < WSET_WINDOWS; level++)
		windows->open[level].start_ns = time_ns;
	windows->lifetime.start_ns = time_ns;
	update_total(windows, NULL, time_ns);
}

/* Starts a member's zeroed windows, to close in step with its @target's. */
void wset_windows_join(struct wset_windows *windows,
		       const struct wset_windows *target, u32 capacity,
		       u64 time_ns)
{
	struct wset_account *account = target->series[WSET_LEVEL_TOTAL].account;
	unsigned int level;

	windows->period_ns = target->period_ns;
	windows->step = target->step;
	windows->snapshots = target->snapshots;
	windows->tick = target->tick;
	for (level = 0; level < WSET_WINDOWS; level++)
		windows->open[level].shift = target->open[level].shift;
	for (level = 0; level < WSET_LEVELS; level++)
		wset_series_init_small(&windows->series[level], capacity,
				       account);
	wset_windows_start(windows, time_ns);
}

/* Gives a target the flags of a @member's open windows. */
void wset_windows_inherit(struct wset_windows *windows,
			  const struct wset_windows *member)
{
	unsigned int level;

	for (level = 0; level < WSET_WINDOWS; level++)
		windows->open[level].flags |= member->open[level].flags;
	windows->lifetime.flags |= member->lifetime.flags;
}

void wset_windows_flag(struct wset_windows *windows, unsigned int window_flags,
		       unsigned int total_flags)
{
	unsigned int level;

	for (level = 0; window_flags && level < WSET_WINDOWS; level++)
		windows->open[level].flags |= window_flags;
	windows->lifetime.flags |= total_flags;
}

/*
 * From now on only tables with a page in the sample at @shift are watched; with 0,
 * all. The open windows get no denser than that, and the total loses the rest.
 */
void wset_windows_thin(struct wset_windows *windows, unsigned int shift)
{
	unsigned int level;

	windows->thinning = shift ? shift - WSET_NODE_SHIFT : 0;
	if (!shift)
		return;
	for (level = 0; level < WSET_WINDOWS; level++)
		windows->open[level].shift =
			max_t(unsigned int, windows->open[level].shift, shift);
	wset_windows_flag(windows, WSET_SAMPLE_THINNED, WSET_SAMPLE_LIMITED);
}

/* How many of @level's boundaries lie after the last tick, up to @tick. */
static u64 boundaries(const struct wset_windows *windows, unsigned int level,
		      u64 tick)
{
	unsigned int shift = windows->step * level;

	return (tick >> shift) - (windows->tick >> shift);
}

/* The highest level that @tick, which is after the last one, closes. */
unsigned int wset_windows_top(const struct wset_windows *windows, u64 tick)
{
	unsigned int level = 0;

	while (level + 1 < WSET_WINDOWS && boundaries(windows, level + 1, tick))
		level++;
	return level;
}

static unsigned int length_flags(u64 length_ns, u64 nominal_ns)
{
	if (!nominal_ns)
		return 0;
	if (length_ns < nominal_ns)
		return nominal_ns - length_ns > nominal_ns / 4 ?
			       WSET_SAMPLE_PARTIAL :
			       0;
	return length_ns - nominal_ns > nominal_ns / 4 ? WSET_SAMPLE_STRETCHED :
							 0;
}

static void close_window(struct wset_windows *windows,
			 struct wset_levels *levels, unsigned int level,
			 u64 time_ns, unsigned int shift)
{
	struct wset_window *window = &windows->open[level];
	struct wset_series *series = &windows->series[level];
	struct wset_sample sample;

	if (!windows->snapshots)
		return;
	/* Only a page that was visited at both ends says what happened between. */
	window->shift = max_t(unsigned int, window->shift, shift);
	if (levels)
		wset_levels_close(levels, level, window->shift, &window->carry);
	time_ns = max(time_ns, window->start_ns);
	window->flags |= length_flags(time_ns - window->start_ns,
				      wset_windows_length(windows, level));
	if (!level && window->flags & WSET_SAMPLE_MAY_BE_LOW)
		windows->missed_ns = time_ns;
	sample = make_sample(windows, window, time_ns);
	wset_series_add(series, &sample);
	if (windows->ext)
		wset_ext_take(windows->ext, level, &sample,
			      wset_series_ext_at(series, series->taken - 1));
	*window = (struct wset_window){ .start_ns = time_ns, .shift = shift };
}

static void sample_total(struct wset_windows *windows)
{
	struct wset_series *series = &windows->series[WSET_LEVEL_TOTAL];

	wset_series_add(series, &windows->total);
	if (windows->ext)
		*wset_series_ext_at(series, series->taken - 1) =
			windows->ext->total;
}

/* Closes each level whose boundary has passed, once. */
void wset_windows_tick(struct wset_windows *windows, struct wset_levels *levels,
		       const struct wset_plan *plan)
{
	unsigned int level, top = wset_windows_top(windows, plan->tick);

	windows->is_read = true;
	for (level = 0; level <= top; level++)
		close_window(windows, levels, level, plan->time_ns,
			     plan->shift);
	if (plan->whole) {
		update_total(windows, levels, plan->time_ns);
		windows->total.flags |= plan->total_flags;
	}
	if (top >= WSET_TOTAL_SAMPLE_LEVEL)
		sample_total(windows);
	windows->tick = plan->tick;
}

static void idle_level(struct wset_windows *windows, struct wset_levels *levels,
		       unsigned int level, u64 tick, u64 origin_ns)
{
	unsigned int closing = level < WSET_WINDOWS ? level :
						      WSET_TOTAL_SAMPLE_LEVEL;
	u64 length_ns = wset_windows_length(windows, closing);
	u64 number = windows->tick >> windows->step * closing;
	u64 last = number + boundaries(windows, closing, tick);
	bool first = true;

	while (number++ < last) {
		u64 time_ns = origin_ns + number * length_ns;
		u64 skipped;

		if (level < WSET_WINDOWS) {
			close_window(windows, levels, level, time_ns, 0);
		} else {
			update_total(windows, levels, time_ns);
			sample_total(windows);
		}
		if (!first)
			continue;
		/* The rest are alike, so a long sleep costs no more than a ring. */
		first = false;
		skipped = wset_series_make_room(&windows->series[level],
						last - number);
		number += skipped;
		if (skipped && level < WSET_WINDOWS)
			windows->open[level].start_ns += skipped * length_ns;
	}
}

/*
 * Plays every tick up to @tick for a target that touched nothing in them.
 * Tick N is at @origin_ns plus N periods.
 */
void wset_windows_idle(struct wset_windows *windows, struct wset_levels *levels,
		       u64 tick, u64 origin_ns)
{
	unsigned int level = windows->snapshots ? 0 : WSET_LEVEL_TOTAL;

	for (; level < WSET_LEVELS; level++)
		idle_level(windows, levels, level, tick, origin_ns);
	update_total(windows, levels, origin_ns + tick * windows->period_ns);
	windows->tick = tick;
}

/*
 * Takes over from an address space that has ended. Nothing more can be touched
 * in it, so what it adds to each open window is known, and its nodes can go. They
 * must have nothing resident.
 */
void wset_windows_retire(struct wset_windows *windows,
			 struct wset_levels *levels)
{
	unsigned int level;

	for (level = 0; level < WSET_WINDOWS; level++) {
		struct wset_window *window = &windows->open[level];

		wset_levels_close(levels, level, window->shift, &window->carry);
	}
	wset_count_add(&windows->lifetime.carry, &levels->total);
}

/* The same for one node, whose part of the total stays in @levels. */
void wset_windows_retire_node(struct wset_windows *windows,
			      struct wset_levels *levels,
			      struct wset_node *node)
{
	struct wset_retired *retired = &levels->retired;
	unsigned int level;

	for (level = 0; !hlist_unhashed(&node->link); level++) {
		struct wset_window *window = &windows->open[level];
		u64 before = window->carry.pages;

		wset_levels_close_node(levels, node, level, window->shift,
				       &window->carry);
		retired->pages[level] += window->carry.pages - before;
	}
	if (!wset_plane_any(&node->total))
		return;
	retired->pages[WSET_LEVEL_TOTAL] += wset_plane_weight(&node->total);
	wset_retired_add(retired, node->index);
}

/* Closes what is open at the exit. The last address space has been retired. */
void wset_windows_finish(struct wset_windows *windows, u64 time_ns)
{
	unsigned int level;

	windows->is_read = false;
	wset_windows_flag(windows, WSET_SAMPLE_PARTIAL, 0);
	for (level = 0; level < WSET_WINDOWS; level++)
		close_window(windows, NULL, level, time_ns, 0);
	update_total(windows, NULL, time_ns);
	sample_total(windows);
}

/* A window's newest sample, or NULL; for level 7, the total so far. */
const struct wset_sample *wset_windows_last(const struct wset_windows *windows,
					    unsigned int level)
{
	const struct wset_series *series = &windows->series[level];

	if (level == WSET_LEVEL_TOTAL)
		return &windows->total;
	return series->taken ? wset_series_at(series, series->taken - 1) : NULL;
}
