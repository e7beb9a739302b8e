/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SERIES_H
#define _WSET_SERIES_H

#include "count/sample_ext.h"

struct wset_account;

/* The newest samples of one level. The target's lock guards it. */
struct wset_series {
	struct wset_sample *ring; /* sample i is at i % size */
	struct wset_account *account;
	u32 size; /* a power of two, which doubles up to capacity */
	u32 capacity : 31;
	u32 extended : 1; /* a ring of struct wset_sample_ext follows it */
	u64 taken;
	u64 dropped; /* so also the index of the oldest sample */
	u64 grow_from; /* after a failure to grow, when to try again */
	u64 peak_live;
	struct wset_sample peak_pages;
	struct wset_sample peak_lines;
	struct wset_sample only; /* the ring, while its size is 1 */
};

/* @index is at least series->dropped, and less than series->taken. */
static inline const struct wset_sample *
wset_series_at(const struct wset_series *series, u64 index)
{
	return &series->ring[index & (series->size - 1)];
}

/* Likewise, if the series is extended. */
static inline struct wset_sample_ext *
wset_series_ext_at(const struct wset_series *series, u64 index)
{
	return (struct wset_sample_ext *)(series->ring + series->size) +
	       (index & (series->size - 1));
}

int wset_series_init(struct wset_series *series, unsigned int level,
		     bool extended, struct wset_account *account);
void wset_series_init_small(struct wset_series *series, u32 capacity,
			    struct wset_account *account);
void wset_series_destroy(struct wset_series *series);
void wset_series_add(struct wset_series *series,
		     const struct wset_sample *sample);
u64 wset_series_make_room(struct wset_series *series, u64 coming);

#endif /* _WSET_SERIES_H */
