/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SAMPLE_EXT_H
#define _WSET_SAMPLE_EXT_H

#include "count/figure.h"

/* How a page of a file was used. The probes see those before MAPPED. */
enum wset_file_use {
	WSET_FILE_READ,
	WSET_FILE_WRITTEN,
	WSET_FILE_MAPPED,
	WSET_FILE_USES,
};

#define WSET_PROBED_USES WSET_FILE_MAPPED

enum wset_cache_flag {
	WSET_CACHE_LOST = 1 << 0, /* some uses went unseen */
	WSET_CACHE_UNIDENTIFIED = 1 << 1, /* any page may be a mapped one too */
};

/* The page cache in an open window: pages read, and pages only written. */
struct wset_cache_count {
	struct {
		u64 pages;
		u64 recounted; /* of those, the most that can be there twice */
		u64 unsure; /* beside those, left out as mapped on a sample's word */
	} of[WSET_PROBED_USES];
	u8 flags; /* enum wset_cache_flag */
};

/* The huge pages that were split for a whole window, and touched in it. */
struct wset_split_count {
	u32 squares; /* of the small pages touched in each, summed */
	u32 unsplittable; /* the most huge pages that are of another kind */
	u32 unsampled; /* and that came after the sample was drawn */
	u16 sum;
	u16 count;
};

/* What a target's sample has, and a member's does not. */
struct wset_sample_ext {
	u64 cache[WSET_PROBED_USES];
	u32 cache_low[WSET_PROBED_USES]; /* these two stop at 16 TiB */
	u32 cache_unsure[WSET_PROBED_USES];
	struct wset_split_count split;
	u8 cache_flags;
};

/* Likewise for its open windows. The target's lock guards it. */
struct wset_windows_ext {
	struct wset_cache_count cache[WSET_LEVELS];
	struct wset_split_count split[WSET_LEVELS];
	struct wset_sample_ext total; /* in step with that of the windows */
	u64 peak_cache[WSET_LEVELS];
	u64 peak_sum[WSET_LEVELS];
};

void wset_ext_take(struct wset_windows_ext *ext, unsigned int level,
		   const struct wset_sample *sample,
		   struct wset_sample_ext *taken);
void wset_ext_flag(struct wset_windows_ext *ext, unsigned int cache_flags);
void wset_split_count_add(struct wset_split_count *count, unsigned int pages);
struct wset_figure wset_figure_cache(const struct wset_sample_ext *ext,
				     enum wset_file_use use);
struct wset_figure wset_figure_used(const struct wset_sample *sample,
				    const struct wset_sample_ext *ext);

#endif /* _WSET_SAMPLE_EXT_H */
