/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_WATCH_H
#define _WSET_WATCH_H

#include <linux/mmu_notifier.h>
#include <linux/workqueue.h>

#include "canary.h"
#include "census.h"
#include "commit.h"
#include "scan.h"
#include "windows.h"

struct wset_watch;

/* Whoever a watch works for. It outlives its watches. */
struct wset_watcher {
	struct wset_account *account;
	struct wset_ticket *ticket;
	u64 seed;
	u32 options; /* enum wset_option */
	bool in_group;
	bool starting; /* for a request; guarded by the target's lock */
	bool stopping; /* ends scans early; set without a lock */

	/* The address space is being torn down, and can be scanned once more. */
	void (*released)(struct wset_watcher *watcher,
			 struct wset_watch *watch);
	/* A watch is gone. Both calls may sleep. */
	void (*freed)(struct wset_watcher *watcher);
};

/* What scans have cost. */
struct wset_cost {
	u64 scan_ns;
	u64 flushes;
	u64 flushed_cpus;
	u64 tables;
	u64 cleared;
	u64 stranded;
	u64 lock_max_ns;
};

/* One address space under observation. It pins the mm, but not its memory. */
struct wset_watch {
	struct mmu_notifier notifier;
	atomic_t claimed; /* by the first target that registered it */
	struct wset_watcher *watcher; /* set once, when the space is ready */
	struct wset_space space;
	struct work_struct free_work;

	/* Guarded by the target's lock; callbacks peek at silent_age. */
	struct wset_commit commit;
	struct wset_canary canary;
	bool armed; /* the canaries were set, if they could be */
	unsigned long silent_age; /* see wset_silent_aging() */
	unsigned long sweep;
	unsigned long inspections;
	u32 unseen; /* enum wset_unseen */
};

static inline struct mm_struct *wset_watch_mm(const struct wset_watch *watch)
{
	return watch->notifier.mm;
}

struct wset_watch *wset_watch_create(struct mm_struct *mm,
				     struct wset_watcher *watcher);
void wset_watch_arm(struct wset_watch *watch);
void wset_watch_destroy(struct wset_watch *watch);
int wset_watch_baseline(struct wset_watch *watch, struct wset_cost *cost);
int wset_watch_tick(struct wset_watch *watch, struct wset_windows *windows,
		    const struct wset_visit *visit, struct wset_cost *cost);
void wset_watch_last(struct wset_watch *watch, struct wset_windows *windows,
		     struct wset_cost *cost);
int wset_watch_census(struct wset_watch *watch,
		      const struct wset_census *census, struct wset_cost *cost);
void wset_cost_add(struct wset_cost *to, const struct wset_cost *from);
void wset_watch_drain(void);

#endif /* _WSET_WATCH_H */
