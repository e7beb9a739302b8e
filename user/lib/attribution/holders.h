/* SPDX-License-Identifier: GPL-2.0 */
/* Replays the log of allocations: who holds what in each process, and since when. */
#ifndef WSET_LIB_ATTRIBUTION_HOLDERS_H
#define WSET_LIB_ATTRIBUTION_HOLDERS_H

#include "lib/attribution/extents.h"
#include "lib/attribution/tally.h"

/* Addresses that @owner held for a part of the open window, and has given up. */
struct wset_tenancy {
	uint64_t start, end, ns;
	struct wset_tally *owner;
};

/* One address space. If it ends in a window, it stays until that is closed. */
struct wset_holder {
	struct wset_extents *extents;
	GArray *tenancies;
	pid_t pid;
	uint64_t start_ns, end_ns; /* the latter is UINT64_MAX while it runs */
	struct wset_holder *previous; /* of that PID */
	bool changed; /* in the open window */
};

struct wset_holders;

struct wset_holders *wset_holders_new(const struct wset_owners *owners,
				      struct wset_tallies *tallies);
void wset_holders_free(struct wset_holders *holders);

/* Applies the events up to @time_ns. */
void wset_holders_advance(struct wset_holders *holders, uint64_t time_ns);
void wset_holders_exit(struct wset_holders *holders, pid_t pid,
		       uint64_t time_ns);

/* Between these two, what is freed is remembered. */
void wset_holders_open_window(struct wset_holders *holders, uint64_t start_ns);
void wset_holders_close_window(struct wset_holders *holders);

/* NULL if @pid has allocated nothing. */
struct wset_holder *wset_holders_find(const struct wset_holders *holders,
				      pid_t pid, uint64_t time_ns);
/* Those with an event in the open window. */
const GPtrArray *wset_holders_changed(const struct wset_holders *holders);

#endif /* WSET_LIB_ATTRIBUTION_HOLDERS_H */
