// SPDX-License-Identifier: GPL-2.0
/*
 * Picks the least sampling that keeps a target within its budget.
 *
 * The cost of a tick swings with the levels that it closes, so steering by the
 * last tick's cost would oscillate. This predicts the mean cost of each shift
 * from the sizes of the levels instead, and measures only the price of a bit.
 */

#include <linux/minmax.h>

#include "count/budget.h"

/* Fewer bits a tick than this, 8 MiB of small pages, are never sampled. */
#define ALWAYS_EXACT_BITS 2048
/*
 * Level 0 keeps this many touched pages in its sample, for a median error of 4%
 * at most. Past that, fixed costs dominate. A budget under the default's 400 us
 * a tick lowers the floor in proportion.
 */
#define FLOOR_BITS 256
#define FLOOR_ALLOWANCE_NS 400000
#define LOWEST_FLOOR_BITS 16
/* After this many quiet ticks, no peak is remembered. */
#define FORGET_TICKS 128

/* The shift for a tick whose highest closing level is @level. */
unsigned int wset_budget_shift(const struct wset_budget *budget,
			       unsigned int step, unsigned int level)
{
	return budget->shift - min(budget->shift, step * level);
}

u64 wset_budget_allowance(const struct wset_budget *budget, u64 elapsed_ns)
{
	return elapsed_ns / 1000 * budget->ppm / 1000;
}

static u64 sampled_bits(u64 small, u64 huge, unsigned int shift)
{
	return (small >> shift) +
	       (huge >> (shift - min_t(unsigned int, shift, WSET_NODE_SHIFT)));
}

static u64 small_pages(const struct wset_sample *sample)
{
	return sample->pages - wset_sample_huge(sample);
}

/* The mean number of bits that a tick would clear at @shift. */
static u64 bits_per_tick(const struct wset_budget *budget,
			 const struct wset_windows *windows, unsigned int shift)
{
	u64 small = budget->small, huge = budget->huge, sum = 0;
	unsigned int level, step = windows->step;

	for (level = 0; level < WSET_WINDOWS; level++) {
		const struct wset_sample *last =
			wset_windows_last(windows, level);
		u64 bits;

		/* An old sample may not fit what the finer levels show now. */
		if (level && last) {
			small = clamp(small_pages(last), small, small << step);
			huge = clamp((u64)last->huge_nodes, huge, huge << step);
		}
		bits = sampled_bits(small, huge, shift) >> step * level;
		if (!shift || level + 1 == WSET_WINDOWS)
			return sum + bits;
		/* One close in 2^step is paid for by the next level's visit. */
		sum += bits - (bits >> step);
		shift -= min(shift, step);
	}
	return sum;
}

static unsigned int choose_shift(const struct wset_budget *budget,
				 const struct wset_windows *windows,
				 const struct wset_spending *spent)
{
	u64 tick_ns = windows->period_ns ?: spent->elapsed_ns;
	u64 allowance = wset_budget_allowance(budget, tick_ns);
	u64 price = spent->reset_ns + budget->scan_ns / (budget->cleared + 1);
	u64 floor = clamp_t(u64, allowance / (FLOOR_ALLOWANCE_NS / FLOOR_BITS),
			    LOWEST_FLOOR_BITS, FLOOR_BITS);
	u64 affordable = (allowance - min(allowance, spent->flush_ns)) /
			 (price ?: 1);
	unsigned int shift;

	if (budget->small + budget->huge < ALWAYS_EXACT_BITS)
		return 0;
	for (shift = 0; shift < WSET_SHIFT_MAX; shift++) {
		/* Going denser needs a margin, or the shift would flicker. */
		u64 margin = shift < budget->shift ? affordable / 4 : 0;

		if (bits_per_tick(budget, windows, shift) <=
			    affordable - margin ||
		    sampled_bits(budget->small, budget->huge, shift + 1) <
			    floor)
			break;
	}
	return shift;
}

static void decay_peak(struct wset_budget *budget)
{
	budget->small = budget->small * 3 / 4;
	budget->huge = budget->huge * 3 / 4;
}

/* Call it after each tick that scanned, with snapshots on. */
void wset_budget_update(struct wset_budget *budget,
			const struct wset_windows *windows,
			const struct wset_spending *spent)
{
	const struct wset_sample *last = wset_windows_last(windows, 0);
	u64 small = small_pages(last), huge = last->huge_nodes;

	if (budget->ppm == WSET_BUDGET_EXACT)
		return;
	if (spent->files_whole)
		small -= min(small, (u64)last->file + last->shared);
	/* A slow stream does not become a large one because a tick was late. */
	if ((small + huge) / spent->ticks < ALWAYS_EXACT_BITS) {
		small /= spent->ticks;
		huge /= spent->ticks;
	}
	decay_peak(budget);
	budget->small = max(budget->small, small);
	budget->huge = max(budget->huge, huge);
	budget->scan_ns += spent->scan_ns - budget->scan_ns / 16;
	budget->cleared += spent->cleared - budget->cleared / 16;
	budget->shift = choose_shift(budget, windows, spent);
}

/* Call it for ticks in which the target did not run. */
void wset_budget_rest(struct wset_budget *budget, u64 ticks)
{
	if (budget->ppm == WSET_BUDGET_EXACT)
		return;
	for (ticks = min_t(u64, ticks, FORGET_TICKS); ticks; ticks--)
		decay_peak(budget);
	if (budget->small + budget->huge < ALWAYS_EXACT_BITS)
		budget->shift = 0;
}
