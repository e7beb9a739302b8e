/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's arithmetic, fed from pretend page tables in the way that a scan
 * feeds it: accessed bits stay set until a visit's sample takes them.
 */
#ifndef _RIG_H
#define _RIG_H

#include <stdlib.h>

#include "count/budget.h"

#define RIG_PERIOD_NS 20000000ULL
#define RIG_ORIGIN_NS 1234567890ULL
/* What a scan pays to clear a bit, and the target to set it again. */
#define RIG_SCAN_NS 50
#define RIG_RESET_NS 150

struct rig_table {
	struct wset_node node;
	struct wset_plane young;
	bool young_huge;
	u64 *hints; /* a word per page, or NULL */
};

struct rig {
	struct wset_windows windows;
	struct wset_levels levels;
	struct wset_budget budget; /* exact, with a fixed shift, until changed */
	struct rig_table *tables;
	unsigned int nr_tables;
	u64 flush_ns; /* what each tick's flush costs */
	u64 cleared; /* accessed bits, in all */
};

static inline unsigned long random_below(unsigned long limit)
{
	return random() % limit;
}

static inline u64 random_word(void)
{
	return (u64)random() << 42 ^ (u64)random() << 21 ^ random();
}

static inline u64 rig_time_of(u64 tick)
{
	return RIG_ORIGIN_NS + tick * RIG_PERIOD_NS;
}

/* The seed of its sample comes from random(). */
struct rig *rig_new(unsigned int pages, unsigned int step, bool snapshots);
void rig_free(struct rig *rig);

/* @lines are the page's hints, or zero. */
void rig_touch(struct rig *rig, unsigned int page, u64 lines);
void rig_touch_first(struct rig *rig, unsigned int pages);
void rig_touch_huge(struct rig *rig, unsigned int table);
/* Another monitor clears its accessed bit, and says so. */
void rig_steal(struct rig *rig, unsigned int page);

/* Takes every accessed bit between two ticks, as an unmap does. */
void rig_harvest(struct rig *rig);
void rig_tick_at(struct rig *rig, u64 tick, u64 time_ns);
void rig_tick(struct rig *rig);
/* Ends the address space, and begins an empty one. */
void rig_retire(struct rig *rig);

#endif /* _RIG_H */
