// SPDX-License-Identifier: GPL-2.0
/*
 * Taking the mmap read lock with a timeout.
 *
 * A trylock never succeeds while the lock has waiters, so a busy process would
 * starve us. But a worker that queues cannot be called back, and a process can
 * keep its own lock for ever, say in a fault on a stalled FUSE file. So a
 * stand-in queues, and hands the lock over if it is still wanted.
 */

#include <linux/kref.h>
#include <linux/mmap_lock.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "memory.h"
#include "ticket.h"

/* How soon a waiter notices that it should give up. */
#define POLL_JIFFIES DIV_ROUND_UP(HZ, 100)

struct wset_ticket {
	struct kref refs; /* its watch, and the stand-in */
	struct mm_struct *mm; /* holds mm_count */
	struct work_struct stand_in;

	wait_queue_head_t wait; /* its lock guards the rest */
	bool queued; /* the stand-in is on its way, or waiting */
	bool wanted;
	bool granted; /* the mmap lock is held, for the waiter to take over */
};

/* Apart, so that stand-ins that are stuck can delay nothing else. */
static struct workqueue_struct *stand_ins;

static void free_ticket(struct kref *refs)
{
	struct wset_ticket *ticket =
		container_of(refs, struct wset_ticket, refs);

	mmdrop(ticket->mm);
	kfree(ticket);
}

void wset_ticket_put(struct wset_ticket *ticket)
{
	if (ticket)
		kref_put(&ticket->refs, free_ticket);
}

static void stand_in(struct work_struct *work)
{
	struct wset_ticket *ticket =
		container_of(work, struct wset_ticket, stand_in);
	struct mm_struct *mm = ticket->mm;
	/* Killable only so that a long wait is not taken for a hung task. */
	bool locked = !mmap_read_lock_killable(mm), granted;

	spin_lock(&ticket->wait.lock);
	granted = locked && ticket->wanted;
	WRITE_ONCE(ticket->granted, granted);
	ticket->queued = false;
	if (granted) {
		rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
		wake_up_locked(&ticket->wait);
	}
	spin_unlock(&ticket->wait.lock);

	if (locked && !granted)
		mmap_read_unlock(mm);
	wset_ticket_put(ticket);
}

struct wset_ticket *wset_ticket_create(struct mm_struct *mm)
{
	struct wset_ticket *ticket = kzalloc(sizeof(*ticket), WSET_GFP);

	if (!ticket)
		return NULL;
	kref_init(&ticket->refs);
	mmgrab(mm);
	ticket->mm = mm;
	INIT_WORK(&ticket->stand_in, stand_in);
	init_waitqueue_head(&ticket->wait);
	return ticket;
}

/* Returns true with the read lock held. One caller at a time. */
bool wset_ticket_lock(struct wset_ticket *ticket, u64 timeout_ns,
		      const bool *give_up)
{
	unsigned long deadline = jiffies + nsecs_to_jiffies(timeout_ns);
	bool granted;

	spin_lock(&ticket->wait.lock);
	ticket->wanted = true;
	if (!ticket->queued) {
		ticket->queued = true;
		kref_get(&ticket->refs);
		queue_work(stand_ins, &ticket->stand_in);
	}
	spin_unlock(&ticket->wait.lock);

	while (!wait_event_timeout(ticket->wait, READ_ONCE(ticket->granted),
				   POLL_JIFFIES) &&
	       !READ_ONCE(*give_up) && time_before(jiffies, deadline))
		;

	spin_lock(&ticket->wait.lock);
	granted = ticket->granted;
	ticket->granted = false;
	ticket->wanted = false;
	spin_unlock(&ticket->wait.lock);

	/* To lockdep, this was a trylock: it cannot wait for ever. */
	if (granted)
		rwsem_acquire_read(&ticket->mm->mmap_lock.dep_map, 0, 1,
				   _RET_IP_);
	return granted;
}

int __init wset_ticket_init(void)
{
	stand_ins = alloc_workqueue("wset_wait", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return stand_ins ? 0 : -ENOMEM;
}

/* The one place that waits for as long as a process keeps its lock. */
void wset_ticket_exit(void)
{
	destroy_workqueue(stand_ins);
}
