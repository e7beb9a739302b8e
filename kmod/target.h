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
 * What has levels: a process, a group (group.h), or a process that is a group's
 * member (member.h). Locks nest in this order:
 *
 *   a group's round_lock
 *     the lock of a group or of a lone process
 *       a member's lock
 *         clocks_lock, a clock's parked_lock, its awake_lock
 *         kin_lock, then a group's members or hooks_lock, then task_lock()
 *         mmap lock, i_mmap lock, one page-table lock, the space's spinlock
 *         a stream's spinlock
 *
 * The release callback takes targets' locks, so no holder may wait for MMU
 * notifiers or call mmput(). The other callbacks take only the space's spinlock.
 */
struct wset_target {
	struct kref refs; /* the registry or group, watches, members, requests */
	const struct wset_target_ops *ops;
	u64 id;
	struct wset_config config;
	struct wset_target *head; /* a member's group, or else this target */
	struct wset_account account; /* these two are used in the head only */
	struct wset_stream stream;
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
	/* A member's mm that has no watch, if any. It is only ever compared. */
	const struct mm_struct *unwatched;
	bool may_borrow; /* its parent is watched as part of the same group */
	bool borrows; /* unwatched is its parent's mm, so nothing is missed */
	bool ending; /* it is to finish as though the process had exited */
	struct wset_beat beat;
	struct wset_windows windows;
	struct wset_budget budget;

	u64 settled_stamp; /* while the process's is this, no bit is young */
	u64 last_scan_ns; /* when it began */
	u64 last_scan_cost_ns;
	u64 rest_until_ns;
	u64 look_ns; /* the time on its ranges: the last tick's, or the end */
	u64 census_from_ns; /* 0 before an address space's first */
	bool census_stale;
	atomic_t forked; /* a census must follow; set without the lock */

	struct wset_cost cost;
	u64 scans;
	u64 reset_ns;
	u64 flush_ns;
	u64 missed_ticks;
	u64 execs;
	u64 retired_zero_pages;
	unsigned long resident;
	unsigned long peak_resident;
	enum wset_producer producer;
	u32 unseen; /* enum wset_unseen */
};

/* Where the three kinds differ. A member gets no request but to be read. */
struct wset_target_ops {
	work_func_t work;
	int (*start)(struct wset_target *target);
	int (*tick)(struct wset_target *target);
	int (*finish)(struct wset_target *target);
	void (*abandon)(struct wset_target *target);
	/* The rest may be NULL. This one is called with wset_target_lock(). */
	void (*locked)(struct wset_target *target);
	/* Frees the target itself, which otherwise goes to kfree(). */
	void (*free)(struct wset_target *target);
};

static inline bool wset_target_is_member(const struct wset_target *target)
{
	return target->head != target;
}

void wset_target_init(struct wset_target *target,
		      const struct wset_target_ops *ops, struct pid *pid,
		      const struct wset_config *config,
		      struct wset_target *head);
int wset_target_equip(struct wset_target *target);
struct wset_target *wset_target_create_lone(struct pid *pid,
					    const struct wset_config *config);
void wset_target_put(struct wset_target *target);

void wset_target_lock(struct wset_target *target);
void wset_target_unlock(struct wset_target *target);
int wset_target_read_begin(struct wset_target *target);
void wset_target_read_end(struct wset_target *target);
pid_t wset_target_pid(const struct wset_target *target);
void wset_target_comm(struct wset_target *target, char comm[TASK_COMM_LEN]);

/* Whether or not this fails, wset_target_abandon() must follow some day. */
static inline int wset_target_start(struct wset_target *target)
{
	return target->ops->start(target);
}

/* A manual tick. -ESRCH: the target has exited. */
static inline int wset_target_tick(struct wset_target *target)
{
	return target->ops->tick(target);
}

/* Ends the tracking, and keeps the figures. */
static inline int wset_target_finish(struct wset_target *target)
{
	return target->ops->finish(target);
}

/* Ends it for good: afterwards only references are left. It may be repeated. */
static inline void wset_target_abandon(struct wset_target *target)
{
	WRITE_ONCE(target->watcher.stopping, true);
	target->ops->abandon(target);
	cancel_work_sync(&target->work);
}

#endif /* _WSET_TARGET_H */
