/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TARGET_H
#define _WSET_TARGET_H

#include <linux/kref.h>
#include <linux/mutex.h>

#include "budget.h"
#include "clock.h"
#include "watch.h"

struct wset_config {
	u64 period_ns;
	u64 seed;
	u32 step;
	u32 options;
	u32 budget_ppm;
	u32 shift;
};

/*
 * A tracked process. Locks nest in this order:
 *
 *   target->lock
 *     clocks_lock, a clock's parked_lock, its awake_lock
 *     hooks_lock, task_lock()
 *     mmap lock, i_mmap lock, one page-table lock, the space's spinlock
 *
 * The release callback takes target->lock, so no holder may wait for MMU
 * notifiers or call mmput(). The other callbacks take only the spinlock.
 */
struct wset_target {
	struct kref refs; /* the registry, each watch, and requests */
	u64 id;
	struct wset_config config;
	struct wset_watcher watcher;
	struct wset_process process;
	struct work_struct work; /* follows an exec; ticks if one is due */
	struct work_struct *exited; /* queued when the process has exited */

	/* Guards the rest. The registry peeks at state and end_ns. */
	struct mutex lock;
	enum wset_state state;
	u64 end_ns;
	struct wset_watch *watch; /* NULL if the mm could not be watched */
	bool awaits_exec; /* WSET_OPT_FROM_EXEC: the watch counts for nothing */
	struct wset_beat beat;
	struct wset_windows windows;
	struct wset_budget budget;

	u64 settled_stamp; /* while the process's is this, no bit is young */
	u64 last_scan_ns; /* when it began */
	u64 last_scan_cost_ns;
	u64 rest_until_ns;

	struct wset_cost cost;
	u64 scans;
	u64 reset_ns;
	u64 missed_ticks;
	u64 execs;
	u64 retired_zero_pages;
	unsigned long resident;
	unsigned long peak_resident;
	enum wset_producer producer;
};

struct wset_target *wset_target_create(struct pid *pid,
				       const struct wset_config *config,
				       struct work_struct *exited);
int wset_target_start(struct wset_target *target);
void wset_target_stop(struct wset_target *target);
void wset_target_put(struct wset_target *target);
int wset_target_tick(struct wset_target *target);
int wset_target_read_begin(struct wset_target *target);
void wset_target_read_end(struct wset_target *target);
u64 wset_target_zero_pages(const struct wset_target *target);

#endif /* _WSET_TARGET_H */
