// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for an mmap lock with a timeout.
 *
 * A trylock never succeeds while the lock has waiters, so a busy process would
 * starve us. But a worker that queues cannot be called back, and a process can
 * keep its own lock for ever, say in a fault on a stalled FUSE file. So a
 * stand-in queues, and hands over what it got if that is still wanted. A target
 * has one at a time and so has an mm, so retries cannot pile them up.
 */

#include <linux/kref.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "memory.h"
#include "ticket.h"

#define TRY_JIFFIES DIV_ROUND_UP(HZ, 50)

struct wset_ticket {
	struct kref refs; /* its target, and the stand-in */
	struct work_struct stand_in;
	struct list_head busy_link;

	wait_queue_head_t wait; /* its lock guards the rest */
	const struct wset_errand *errand; /* NULL if the stand-in is free */
	struct mm_struct *mm; /* the stand-in holds mm_count */
	bool wanted;
	void *result;
};

/* Apart, so that stand-ins that are stuck can delay nothing else. */
static struct workqueue_struct *stand_ins;

/* The tickets whose stand-ins are out. The lock nests inside a ticket's. */
static DEFINE_SPINLOCK(busy_lock);
static LIST_HEAD(busy);

static bool claim_mm(struct wset_ticket *ticket, struct mm_struct *mm)
{
	struct wset_ticket *other;
	bool free = true;

	spin_lock(&busy_lock);
	list_for_each_entry(other, &busy, busy_link)
		free &= other->mm != mm;
	if (free) {
		ticket->mm = mm;
		list_add(&ticket->busy_link, &busy);
	}
	spin_unlock(&busy_lock);
	return free;
}

static void free_ticket(struct kref *refs)
{
	kfree(container_of(refs, struct wset_ticket, refs));
}

void wset_ticket_put(struct wset_ticket *ticket)
{
	kref_put(&ticket->refs, free_ticket);
}

static void stand_in(struct work_struct *work)
{
	struct wset_ticket *ticket =
		container_of(work, struct wset_ticket, stand_in);
	/* Neither changes until we clear the errand. */
	const struct wset_errand *errand = ticket->errand;
	struct mm_struct *mm = ticket->mm;
	void *result = errand->get(mm);
	bool wanted;

	spin_lock(&ticket->wait.lock);
	spin_lock(&busy_lock);
	list_del(&ticket->busy_link);
	spin_unlock(&busy_lock);
	wanted = ticket->wanted;
	ticket->errand = NULL;
	if (wanted) {
		WRITE_ONCE(ticket->result, result);
		wake_up_locked(&ticket->wait);
	}
	spin_unlock(&ticket->wait.lock);

	if (!wanted)
		errand->drop(result);
	mmdrop(mm);
	wset_ticket_put(ticket);
}

struct wset_ticket *wset_ticket_create(void)
{
	struct wset_ticket *ticket = kzalloc(sizeof(*ticket), WSET_GFP);

	if (!ticket)
		return NULL;
	kref_init(&ticket->refs);
	INIT_WORK(&ticket->stand_in, stand_in);
	init_waitqueue_head(&ticket->wait);
	return ticket;
}

/*
 * Waits a moment for @errand's result; NULL if it has not come. The place in the
 * queue is kept for the next try. One caller at a time.
 */
void *wset_ticket_try(struct wset_ticket *ticket,
		      const struct wset_errand *errand, struct mm_struct *mm)
{
	void *result;

	spin_lock(&ticket->wait.lock);
	if (!ticket->errand && claim_mm(ticket, mm)) {
		ticket->errand = errand;
		mmgrab(mm);
		kref_get(&ticket->refs);
		queue_work(stand_ins, &ticket->stand_in);
	}
	ticket->wanted = ticket->errand == errand && ticket->mm == mm;
	spin_unlock(&ticket->wait.lock);

	wait_event_timeout(ticket->wait, READ_ONCE(ticket->result),
			   TRY_JIFFIES);

	spin_lock(&ticket->wait.lock);
	result = ticket->result;
	ticket->result = NULL;
	ticket->wanted = false;
	spin_unlock(&ticket->wait.lock);
	return result;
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
