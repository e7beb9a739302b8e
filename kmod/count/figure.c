// SPDX-License-Identifier: GPL-2.0
/* From a sample's counts to figures that say how they were got. */

#include <linux/math.h>
#include <linux/minmax.h>

#include "count/figure.h"

#define GIGANTIC_PAGES (WSET_NODE_PAGES * WSET_NODE_PAGES)

/*
 * The interval of two standard deviations around @value, which was scaled up
 * from one unit in 2^@shift, each unit worth at most @unit. Taking one unit of
 * each run has a variance of at most truth * spread, so the ends are the roots
 * of (value - truth)^2 = 4 * truth * spread. That also holds up near zero.
 */
static struct wset_figure interval(u64 value, unsigned int shift, u64 unit)
{
	struct wset_figure figure = { WSET_KIND_EXACT, value, value, value };
	u64 spread = unit * ((1ULL << shift) - 1);
	u64 centre = value + 2 * spread;
	u64 reach;

	if (!shift)
		return figure;
	/* Two roots, each with 4 more bits, since the product can overflow. */
	reach = (int_sqrt64(spread << 8) + 1ULL) *
		(int_sqrt64((value + spread) << 8) + 1ULL) / 128;
	figure.kind = WSET_KIND_ESTIMATE;
	figure.low = centre - min(centre, reach);
	figure.high = centre + reach;
	return figure;
}

/* What @pages in the sample at @shift stand for. */
struct wset_figure wset_figure_scaled(u64 pages, unsigned int shift)
{
	return interval(pages << shift, shift, 1);
}

static struct wset_figure seen_pages(const struct wset_sample *sample)
{
	u64 huge = wset_sample_huge(sample);
	unsigned int shift = sample->shift;
	struct wset_figure figure, inside;
	u64 per_bit = WSET_NODE_PAGES;

	figure = interval(sample->pages - huge, shift, 1);
	if (!huge)
		return figure;

	/* A huge page is one unit, so only runs longer than it leave any out. */
	inside = interval(huge, shift - min_t(u32, shift, WSET_NODE_SHIFT),
			  WSET_NODE_PAGES);
	if (sample->flags & WSET_SAMPLE_GIGANTIC)
		per_bit = GIGANTIC_PAGES;
	figure.value += huge;
	figure.low += DIV_ROUND_UP(inside.low, per_bit);
	figure.high += inside.high;
	if (!shift) {
		figure.kind = WSET_KIND_BOUND;
		figure.low = max(figure.low, sample->hinted);
	}
	return figure;
}

static u64 less(u64 from, u64 amount)
{
	return from - min(from, amount);
}

static struct wset_figure allow_for_recount(struct wset_figure figure,
					    u64 recounted)
{
	figure.low = less(figure.low, recounted);
	if (figure.kind == WSET_KIND_EXACT && figure.low < figure.value)
		figure.kind = WSET_KIND_BOUND;
	return figure;
}

static struct wset_figure allow_for_loss(const struct wset_sample *sample,
					 struct wset_figure figure,
					 u64 per_page)
{
	figure = allow_for_recount(figure, sample->recounted * per_page);
	/* Each page that is left has a line at least. */
	if (sample->recounted)
		figure.low = max(figure.low, less(seen_pages(sample).low,
						  sample->recounted));
	if (sample->unsure) {
		figure.high += per_page *
			       interval(sample->unsure, sample->shift, 1).high;
		/* The value stays what was seen, unless it was a bound on lines. */
		if (figure.kind == WSET_KIND_BOUND && per_page > 1)
			figure.value = figure.high;
		else
			figure.kind = WSET_KIND_ESTIMATE;
	}
	if (sample->flags & WSET_SAMPLE_SHARED_TABLES)
		figure.low = 0;
	if (sample->flags & WSET_SAMPLE_MAY_BE_LOW) {
		figure.kind = WSET_KIND_ESTIMATE;
		figure.high = WSET_FIGURE_UNBOUNDED;
	}
	return figure;
}

struct wset_figure wset_figure_pages(const struct wset_sample *sample)
{
	return allow_for_loss(sample, seen_pages(sample), 1);
}

struct wset_figure wset_figure_lines(const struct wset_sample *sample)
{
	struct wset_figure pages = seen_pages(sample);
	struct wset_figure lines;

	lines = interval(sample->lines, sample->shift, WSET_PAGE_LINES);
	if (sample->hinted == sample->pages)
		return allow_for_loss(sample, lines, WSET_PAGE_LINES);

	/* Each page without hints holds between one line and all of them. */
	lines.kind = WSET_KIND_BOUND;
	if (sample->shift) {
		struct wset_figure most =
			interval(wset_sample_most_lines(sample), sample->shift,
				 WSET_PAGE_LINES);

		lines.low = max(lines.low, pages.low);
		lines.high = min(most.high, pages.high * WSET_PAGE_LINES);
	} else {
		lines.low += pages.low - sample->hinted;
		lines.high = wset_sample_most_lines(sample);
	}
	lines.value = lines.high;
	return allow_for_loss(sample, lines, WSET_PAGE_LINES);
}

static struct wset_figure resident_pages(const struct wset_sample *sample)
{
	struct wset_figure figure =
		interval(sample->resident, sample->thinning, WSET_NODE_PAGES);

	/* A sampled scan sees new memory only where it finds a page of that. */
	figure.high += interval(0, sample->shift, 1).high;
	return allow_for_recount(figure, sample->unidentified);
}

/* This and the next need has_live. */
struct wset_figure wset_figure_live(const struct wset_sample *sample)
{
	struct wset_figure resident = resident_pages(sample), figure;
	const struct wset_sample live = {
		.pages = sample->live,
		.unsure = sample->unsure,
		.recounted = sample->unidentified,
		.huge_nodes = sample->live_huge_nodes,
		.flags = sample->flags,
		.shift = sample->shift,
	};

	figure = wset_figure_pages(&live);
	figure.value = wset_sample_live(sample);
	figure.low = min(figure.low, figure.value);
	if (figure.high != WSET_FIGURE_UNBOUNDED && !sample->lags)
		figure.high = min(figure.high, resident.high);
	return figure;
}

struct wset_figure wset_figure_cold(const struct wset_sample *sample)
{
	struct wset_figure resident = resident_pages(sample);
	struct wset_figure live = wset_figure_live(sample);
	struct wset_figure cold = {
		.value = resident.value - live.value,
		.low = less(resident.low, live.high),
		.high = resident.high - live.low,
	};

	if (wset_sample_may_lack_resident(sample))
		cold.high = WSET_FIGURE_UNBOUNDED;
	cold.kind = cold.low == cold.high ? WSET_KIND_EXACT :
					    WSET_KIND_ESTIMATE;
	return cold;
}
