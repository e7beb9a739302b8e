// SPDX-License-Identifier: GPL-2.0
/* A level's history: a ring that grows with use, and its peaks. */

#include <linux/errno.h>

#include "quota.h"
#include "count/series.h"

#define FIRST_SIZE 16

static const u32 capacities[WSET_LEVELS] = {
	32768, 16384, 8192, 4096, 4096, 4096, 4096, 4096,
};

static size_t ring_bytes(const struct wset_series *series, u32 size)
{
	return size * (sizeof(struct wset_sample) +
		       (series->extended ? sizeof(struct wset_sample_ext) : 0));
}

static bool resize(struct wset_series *series, u32 size)
{
	struct wset_sample_ext *exts;
	struct wset_sample *ring;
	u64 i;

	ring = wset_quota_alloc_series(series->account,
				       ring_bytes(series, size), !series->ring);
	if (!ring)
		return false;
	exts = (struct wset_sample_ext *)(ring + size);
	for (i = series->dropped; i < series->taken; i++) {
		ring[i & (size - 1)] = *wset_series_at(series, i);
		if (series->extended)
			exts[i & (size - 1)] = *wset_series_ext_at(series, i);
	}
	wset_series_destroy(series);
	series->ring = ring;
	series->size = size;
	return true;
}

int wset_series_init(struct wset_series *series, unsigned int level,
		     bool extended, struct wset_account *account)
{
	*series = (struct wset_series){
		.account = account,
		.capacity = capacities[level],
		.extended = extended,
	};
	return resize(series, FIRST_SIZE) ? 0 : -ENOMEM;
}

/* Allocates nothing until the second sample, which most processes never get. */
void wset_series_init_small(struct wset_series *series, u32 capacity,
			    struct wset_account *account)
{
	*series = (struct wset_series){
		.ring = &series->only,
		.account = account,
		.size = 1,
		.capacity = capacity,
	};
}

/* Also takes a zeroed series, or one whose init failed. */
void wset_series_destroy(struct wset_series *series)
{
	if (series->size > 1)
		wset_quota_free_series(series->account, series->ring,
				       ring_bytes(series, series->size));
}

static bool grow(struct wset_series *series)
{
	if (series->size == series->capacity ||
	    series->taken < series->grow_from)
		return false;
	if (resize(series, 2 * series->size))
		return true;
	series->grow_from = series->taken + series->size;
	return false;
}

void wset_series_add(struct wset_series *series,
		     const struct wset_sample *sample)
{
	if (!series->taken || sample->pages > series->peak_pages.pages)
		series->peak_pages = *sample;
	if (!series->taken ||
	    wset_sample_most_lines(sample) >
		    wset_sample_most_lines(&series->peak_lines))
		series->peak_lines = *sample;
	series->peak_live = max(series->peak_live, wset_sample_live(sample));

	if (series->taken - series->dropped == series->size && !grow(series))
		series->dropped++;
	series->ring[series->taken++ & (series->size - 1)] = *sample;
}

/*
 * Of @coming samples that set no peak, drops at once those that the rest would
 * push out, and returns how many. The caller adds the rest.
 */
u64 wset_series_make_room(struct wset_series *series, u64 coming)
{
	if (coming <= series->capacity)
		return 0;
	series->taken += coming - series->capacity;
	series->dropped = series->taken;
	return coming - series->capacity;
}
