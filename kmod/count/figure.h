/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_FIGURE_H
#define _WSET_FIGURE_H

#include <linux/minmax.h>

#include "count/levels.h"

/* One closed window. */
struct wset_sample {
	u64 start_ns;
	u64 end_ns;
	u64 pages;
	u64 hinted;
	u64 lines;
	u64 unsure;
	u64 recounted;
	u64 live;
	u64 resident; /* at its end */
	u32 file; /* these three stop at 16 TiB */
	u32 shared;
	u32 unidentified; /* of live and resident, the most that is there twice */
	u32 huge_nodes; /* in units of 512 pages, to keep a series small */
	u32 live_huge_nodes;
	u16 flags; /* enum wset_sample_flag */
	u8 shift;
	u8 thinning : 6; /* resident is from one table in 2^thinning */
	u8 lags : 1; /* more is resident */
	u8 has_live : 1;
};

#define WSET_FIGURE_UNBOUNDED (~0ULL)

/* A size, and how far it can be trusted. */
struct wset_figure {
	enum wset_kind kind;
	u64 value;
	u64 low;
	u64 high; /* or WSET_FIGURE_UNBOUNDED */
};

static inline u64 wset_sample_huge(const struct wset_sample *sample)
{
	u64 huge = (u64)sample->huge_nodes << WSET_NODE_SHIFT;

	/* A group can have part of a huge page, which was rounded up. */
	return min(huge, sample->pages);
}

/* Scaling up a sample can overshoot what is known to be there. */
static inline u64 wset_sample_live(const struct wset_sample *sample)
{
	return min(sample->live, sample->resident);
}

/* What was missed may have been resident too. */
static inline bool
wset_sample_may_lack_resident(const struct wset_sample *sample)
{
	return sample->lags ||
	       sample->flags & (WSET_SAMPLE_INCOMPLETE | WSET_SAMPLE_LIMITED);
}

/* The lines, taking each page without hints as full. */
static inline u64 wset_sample_most_lines(const struct wset_sample *sample)
{
	return sample->lines +
	       (sample->pages - sample->hinted) * WSET_PAGE_LINES;
}

struct wset_figure wset_figure_scaled(u64 pages, unsigned int shift);
struct wset_figure wset_figure_pages(const struct wset_sample *sample);
struct wset_figure wset_figure_lines(const struct wset_sample *sample);
struct wset_figure wset_figure_live(const struct wset_sample *sample);
struct wset_figure wset_figure_cold(const struct wset_sample *sample);

#endif /* _WSET_FIGURE_H */
