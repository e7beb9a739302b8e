/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MMAP_LOCK_H
#define _WSET_MMAP_LOCK_H

#include <linux/mm_types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "count/resched.h"

/* How long a scan waits in all, besides a share of the work that it did. */
#define WSET_PATIENCE_NS NSEC_PER_SEC
/* A tick comes again, but a request to track would have to be made again. */
#define WSET_REQUEST_PATIENCE_NS (60 * NSEC_PER_SEC)

/* A worker that queues on one mmap lock in our place. */
struct wset_mmap_waiter {
	struct mm_struct *mm;
	struct work_struct work;

	wait_queue_head_t wait; /* its lock guards the rest */
	u64 since_ns; /* or 0 if the worker is not out */
	bool wanted;
	bool granted;
};

/* One scan's use of an mmap lock. It needs the source's lock, and the tables. */
struct wset_mmap_ctl {
	struct mm_struct *mm;
	struct wset_mmap_waiter *waiter;
	const bool *give_up; /* if it turns true, no more locks are taken */
	/* The source's, if the current task asked: that can be killed instead. */
	const struct list_head *subscribers;
	struct wset_slice slice;

	u64 since_ns; /* when the lock was taken */
	u64 quantum_ns; /* how long it is kept from a writer this time */
	u64 held_ns;
	u64 longest_ns;
	u64 blocked_ns;
	unsigned int steps;
};

/* A read lock can change hands, but lockdep has to be told. */
static inline void wset_mmap_disown(struct mm_struct *mm)
{
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
}

static inline void wset_mmap_adopt(struct mm_struct *mm)
{
	/* As a trylock, since we cannot have waited for ever. */
	rwsem_acquire_read(&mm->mmap_lock.dep_map, 0, 1, _RET_IP_);
}

void wset_mmap_waiter_init(struct wset_mmap_waiter *waiter,
			   struct mm_struct *mm);
int wset_mmap_lock(struct wset_mmap_ctl *mmap);
void wset_mmap_unlock(struct wset_mmap_ctl *mmap);
bool wset_mmap_should_yield(struct wset_mmap_ctl *mmap);

/* Deals with @addr, which lies in @vma. Returns where to go on, or the following. */
typedef unsigned long wset_step_fn(void *context, struct vm_area_struct *vma,
				   unsigned long addr);
#define WSET_STEP_WAIT 0 /* it needs another lock, which is taken */

int wset_mmap_walk(struct wset_mmap_ctl *mmap, unsigned long addr,
		   unsigned long end, wset_step_fn *step, void *context);

#endif /* _WSET_MMAP_LOCK_H */
