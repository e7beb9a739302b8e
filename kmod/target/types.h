/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TYPES_H
#define _WSET_TYPES_H

#include <linux/kref.h>
#include <linux/mutex.h>

#include "cache/cache.h"
#include "count/budget.h"
#include "mm/source.h"
#include "target/clock.h"
#include "target/shared_set.h"
#include "target/stream.h"
#include "task/process.h"

/*
 * Locks nest in this order:
 *
 *   a target's lock
 *     clocks_lock, a clock's parked_lock, its awake_lock
 *     a source's lock
 *       mmap lock, i_mmap lock, one page-table lock, the tables' spinlock
 *         versions_lock, a target's members
 *       a stream's spinlock
 *       wset_process_lock
 *         task_lock(); sources_lock, the tables' spinlock
 *
 * The lock of a bucket of cache nodes nests inside all of them.
 *
 * A tracked process takes no target's lock. Its release takes its source's, so no
 * holder of that may call mmput(), wait for MMU notifiers or enter reclaim.
 */

struct wset_config {
	u64 period_ns;
	u64 seed;
	u32 step;
	u32 options;
	u32 budget_ppm;
	u32 shift;
};

/* The figures of a target, or of one member. The target's lock guards them. */
struct wset_row {
	struct wset_windows windows;
	struct wset_cost cost;
	struct wset_usage usage;
	u64 zero_pages;
	u64 execs;
	u64 missed_ticks;
	u64 end_ns; /* 0 while it runs; the registry peeks at a target's */
};

/* The turns that a target's huge pages take at being split. */
struct wset_rotation {
	unsigned long round;
	bool watching; /* this round's pages, and they are not yet due */
	bool stopped;
	u64 due_tick; /* for this round to end; with due_ns, the earliest */
	u64 due_ns; /* between rounds, for the next to begin */
	u64 patience_ns; /* until then, that waits for every collapse */
	unsigned long splittable; /* as of its start, as are the next two */
	unsigned long unsplittable;
	u64 huge_pages; /* in the total */
};

/* What dates the pages that a tick finds. All but the last are stamps. */
struct wset_aging {
	u32 visited[WSET_SHIFT_MAX + 1]; /* the sample at each shift, last */
	u32 files_visited; /* all file and shared memory */
	u32 hidden; /* the last touch of a page that others may have by another name */
	unsigned int shift; /* of the tick that runs; 0 between ticks */
};

/* How many pages had been idle for each of WSET_IDLE_SECONDS at least. */
struct wset_idle_ages {
	u64 time_ns; /* of a tick */
	struct wset_figure pages[WSET_IDLE_AGES];
};

/* Marks in a target's members. */
#define WSET_RUNNING XA_MARK_0
#define WSET_CHANGED XA_MARK_1 /* it has news for wset_member_update() */
#define WSET_EXITED XA_MARK_2

/* Levels, a clock, and a rule for who belongs: a process, a tree or a cgroup. */
struct wset_target {
	struct kref refs; /* the registry, and requests */
	u64 id;
	struct wset_config config;
	/* The process or root. For a cgroup, the init of those who may see it. */
	struct pid *pid;
	struct cgroup *cgroup;
	char *path;
	struct sock *owner; /* guarded by registry_lock; readers peek */
	struct wset_observer observer;
	struct wset_stream stream;
	struct work_struct tick_work;
	struct delayed_work update_work;
	struct work_struct *exited; /* queued at its end */
	atomic_t lost; /* sample flags, while a process is missing */
	atomic_t moved; /* bits: a process may have come or gone */
	atomic_t unseen; /* enum wset_unseen, for reads */
	bool sees_cache;
	struct wset_cache cache;
	struct rcu_work free_work;

	/* By number. Probes add to it; only the holder of the lock takes away. */
	struct xarray members;

	/* Guarded by wset_process_lock. Others peek at the counts. */
	struct hlist_node cgroup_link; /* which RCU also guards */
	u64 processes;
	u64 running;
	bool closed; /* it takes no more members */

	/* Guards the rest, and its members. Ticks hold it throughout. */
	struct mutex lock;
	bool started;
	struct wset_row row;
	char comm[TASK_COMM_LEN];
	u32 exited_members;
	struct wset_shared_set shared;
	struct wset_windows_ext ext;
	struct wset_file_levels files;
	struct wset_rotation rotation;
	struct wset_aging aging;
	struct wset_idle_ages idle; /* as last counted */
	u64 idle_due_ns; /* until then, that will do */
	unsigned long largest_peak; /* of any one member's RSS */
	u64 most_node_bytes; /* since it was last thinned */
	struct wset_clock_entry clock;
	struct wset_budget budget;
	u64 last_scan_ns; /* when it began */
	u64 last_scan_cost_ns;
	u64 rest_until_ns;
	u64 tidy_due_ns;
};

/* A process's life in a target. member.c lists the transitions. */
enum wset_member_state {
	WSET_MEMBER_JOINING, /* it needs a baseline; meanwhile figures are flagged */
	WSET_MEMBER_AWAITING_EXEC, /* WSET_OPT_FROM_EXEC */
	WSET_MEMBER_BORROWING, /* in the address space of another, after vfork */
	WSET_MEMBER_COUNTING,
	WSET_MEMBER_EXITED,
};

/* One process of one target. */
struct wset_member {
	struct wset_target *target;
	u64 number;
	struct wset_process process;
	struct work_struct baseline_work;
	struct rcu_head rcu;

	/* Guarded by wset_process_lock. */
	struct list_head incoming; /* spaces of execs not yet seen to */
	s64 program; /* counts execs; -1 while awaiting the first */
	unsigned int missed; /* sample flags, for a failure to subscribe */
	bool reads_tmpfs; /* at the last look; needs no lock */
	u64 exec_ns; /* what the probe took */

	/* Guarded by the target's lock; changed with wset_process_lock too. */
	struct wset_space *space;
	s64 followed; /* the program that it is of */

	/* Guarded by the target's lock, which lends these three to a baseline. */
	bool in_baseline;
	int baseline_err;
	u64 baseline_ns; /* when the last one ended; after a failure, try again */
	enum wset_member_state state;
	const struct mm_struct *borrowed; /* only ever compared */
	bool listed; /* its windows are open, and close with the target's */
	u64 start_ns;
	struct wset_row row;
};

/* One address space of a member. The target's lock guards it. */
struct wset_space {
	struct wset_subscriber subscriber;
	struct wset_member *member;
	struct list_head link;
	s64 program;
	struct wset_levels levels;
	struct wset_vacancy vacancy;
	unsigned int least_shift; /* the observer's, as its nodes have it */
	u64 time_ns; /* the subscriber's, as last collected */
	unsigned long excluded; /* pages, likewise */
	u64 unmap_ns; /* the source's, as last refreshed */
	bool behind; /* the last tick could not read it */
	u64 resident_due_ns; /* 0 before its first resident walk */
	bool resident_stale;
};

static inline struct wset_label wset_space_label(const struct wset_space *space,
						 u64 time_ns)
{
	return (struct wset_label){
		.pid = space->member->process.pid,
		.time_ns = time_ns,
		.execs = space->program,
	};
}

static inline bool wset_target_is_group(const struct wset_target *target)
{
	return target->cgroup || target->config.options & WSET_OPT_CHILDREN;
}

static inline bool wset_member_is_root(const struct wset_member *member)
{
	return member->number == 1 && !member->target->cgroup;
}

/* The highest number of a member that is ready to be looked at. */
static inline u64 wset_target_processes(const struct wset_target *target)
{
	/* Pairs with wset_member_create(). */
	return smp_load_acquire(&target->processes);
}

/* Needs the target's lock. It leaves out later members, so outruns a fork storm. */
#define wset_for_each_member(member, target, mark)                         \
	for (unsigned long at_ = 0, last_ = wset_target_processes(target); \
	     (member = xa_find(&(target)->members, &at_, last_, mark)); at_++)

#endif /* _WSET_TYPES_H */
