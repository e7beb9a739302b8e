/* SPDX-License-Identifier: GPL-2.0 */
/* WSET_COUNTERS as a table, and what its times add up to. */
#ifndef WSET_LIB_LEVELS_COST_H
#define WSET_LIB_LEVELS_COST_H

#include "lib/netlink/client.h"

/* The part of a target's cost that a counter's time belongs to. */
enum wset_cost {
	WSET_COST_NONE = 0,
	WSET_COST_SCAN = 1 << 0,
	WSET_COST_EVENT = 1 << 1, /* fork, exec, unmap and exit */
	WSET_COST_TARGET = 1 << 2, /* estimated: its accesses are slower */
	WSET_COST_ALL = WSET_COST_SCAN | WSET_COST_EVENT | WSET_COST_TARGET,
};

struct wset_counter {
	const char *key, *description;
	enum wset_cost cost;
	size_t offset; /* in struct wset_target */
};

#define WSET_COUNTER_INDEX(NAME, ...) WSET_COUNTER_##NAME,

enum wset_counter_index {
	WSET_COUNTERS(WSET_COUNTER_INDEX) WSET_COUNTER_COUNT
};

extern const struct wset_counter wset_counters[WSET_COUNTER_COUNT];

uint64_t wset_counter_value(const struct wset_counter *counter,
			    const struct wset_target *target);
/* The length of a time's key without its "_ns", for naming it in other units. */
int wset_counter_stem(const struct wset_counter *counter);

/* The sum of the times in @parts, in percent of one CPU. */
double wset_cost_percent(const struct wset_target *target,
			 enum wset_cost parts);

#endif /* WSET_LIB_LEVELS_COST_H */
