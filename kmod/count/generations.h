/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_GENERATIONS_H
#define _WSET_GENERATIONS_H

#include <uapi/wset_netlink.h>

#include "count/plane.h"

/*
 * A stamp is a time in these, which last for 17 years. The boot is two days past
 * stamp 0, so that one is older than any age that is asked about.
 */
#define WSET_STAMPS_PER_SEC 8
#define WSET_STAMP_NS (1000000000ULL / WSET_STAMPS_PER_SEC)
#define WSET_BOOT_STAMP (2 * 86400 * WSET_STAMPS_PER_SEC)

struct wset_generation_table;
struct wset_pool;

/* The last touch of some pages was in one of these stamps, or between them. */
struct wset_span {
	u32 oldest; /* 0 if it may have been any time before */
	u32 newest;
};

/* When each page of a node was last touched. Pages with one span are a generation. */
struct wset_generations {
	struct wset_span only; /* while there is no table */
	struct wset_generation_table *table;
};

/* Pages that have been idle for each of WSET_IDLE_SECONDS at least. */
struct wset_idle_count {
	u64 surely[WSET_IDLE_AGES];
	u64 perhaps[WSET_IDLE_AGES]; /* those too */
};

extern const u32 wset_idle_seconds[WSET_IDLE_AGES];

static inline u32 wset_stamp(u64 time_ns)
{
	return WSET_BOOT_STAMP + time_ns / WSET_STAMP_NS;
}

/* Is all of @stamp at least @seconds before all of @now? */
static inline bool wset_stamp_has_age(u32 stamp, u32 now, u32 seconds)
{
	return !seconds || stamp + seconds * WSET_STAMPS_PER_SEC < now;
}

void wset_generations_add(struct wset_generations *generations,
			  struct wset_pool *pool,
			  const struct wset_plane *pages,
			  const struct wset_plane *kept, struct wset_span span);
bool wset_generations_get(const struct wset_generations *generations,
			  unsigned int number, struct wset_plane *pages,
			  struct wset_span *span);
void wset_generations_count(const struct wset_generations *generations,
			    const struct wset_plane *pages, u32 now,
			    struct wset_idle_count *count);
void wset_generations_free(struct wset_generations *generations,
			   struct wset_pool *pool);

#endif /* _WSET_GENERATIONS_H */
