// SPDX-License-Identifier: GPL-2.0
/*
 * The mmap read lock, with a time-out: neither we nor the process wait long.
 *
 * A trylock never succeeds while the lock has waiters, so a busy process would
 * starve us. But a task that queues cannot be called back, and a process can
 * keep its own lock for ever, say in a fault on a stalled FUSE file. So a worker
 * queues, and hands the lock over if that is still wanted.
 */

#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "mm/mmap_lock.h"
#include "work.h"

/* A writer waits this long, and for one table; less would starve the scan. */
#define QUANTUM_NS (50 * NSEC_PER_USEC)
/* While nobody waits: reading the clock costs a good part of a step. */
#define STEPS_PER_CLOCK 8
#define PAUSE_US 100
#define TRIES_BEFORE_QUEUEING 4
#define TRY_JIFFIES DIV_ROUND_UP(HZ, 50)
#define PATIENCE_PER_WORK 32

static void queue_on_lock(struct work_struct *work)
{
	struct wset_mmap_waiter *waiter =
		container_of(work, struct wset_mmap_waiter, work);
	/* Killable only so that a long wait is not taken for a hung task. */
	bool locked = !mmap_read_lock_killable(waiter->mm), granted;

	spin_lock(&waiter->wait.lock);
	WRITE_ONCE(waiter->since_ns, 0);
	granted = locked && waiter->wanted;
	if (granted) {
		WRITE_ONCE(waiter->granted, true);
		wake_up_locked(&waiter->wait);
	}
	spin_unlock(&waiter->wait.lock);

	if (granted)
		wset_mmap_disown(waiter->mm);
	else if (locked)
		mmap_read_unlock(waiter->mm);
}

/* Before @waiter or @mm goes, its work must be cancelled. */
void wset_mmap_waiter_init(struct wset_mmap_waiter *waiter,
			   struct mm_struct *mm)
{
	waiter->mm = mm;
	INIT_WORK(&waiter->work, queue_on_lock);
	init_waitqueue_head(&waiter->wait);
}

static bool has_patience(const struct wset_mmap_ctl *mmap)
{
	const struct list_head *all = mmap->subscribers;
	/* Others' ticks cannot wait that long. One may join at any moment. */
	bool alone = all && data_race(list_is_singular(all));
	u64 queued_ns = READ_ONCE(mmap->waiter->since_ns);
	u64 patience_ns = PATIENCE_PER_WORK * mmap->held_ns +
			  (alone ? WSET_REQUEST_PATIENCE_NS : WSET_PATIENCE_NS);

	if (READ_ONCE(*mmap->give_up) || (all && fatal_signal_pending(current)))
		return false;
	/* Earlier scans' waits count, so a stall delays a target only once. */
	if (queued_ns && ktime_get_ns() - queued_ns >= patience_ns)
		return false;
	return mmap->blocked_ns < patience_ns;
}

static void note_blocked(struct wset_mmap_ctl *mmap, u64 start_ns)
{
	mmap->slice.since_ns = ktime_get_ns();
	mmap->slice.waited_ns += mmap->slice.since_ns - start_ns;
	mmap->blocked_ns += mmap->slice.since_ns - start_ns;
}

/* Sleeps before another try at a lock. Returns false if it is time to give up. */
static bool pause(struct wset_mmap_ctl *mmap)
{
	u64 start_ns = ktime_get_ns();

	if (!has_patience(mmap))
		return false;
	usleep_range(PAUSE_US, 2 * PAUSE_US);
	note_blocked(mmap, start_ns);
	return true;
}

/* Waits a moment for the worker, which keeps its place for the next try. */
static bool try_queueing(struct wset_mmap_ctl *mmap)
{
	struct wset_mmap_waiter *waiter = mmap->waiter;
	u64 start_ns = ktime_get_ns();
	bool granted;

	spin_lock(&waiter->wait.lock);
	if (!waiter->since_ns) {
		WRITE_ONCE(waiter->since_ns, start_ns);
		queue_work(wset_mmap_workqueue, &waiter->work);
	}
	waiter->wanted = true;
	spin_unlock(&waiter->wait.lock);

	wait_event_timeout(waiter->wait, READ_ONCE(waiter->granted),
			   TRY_JIFFIES);

	spin_lock(&waiter->wait.lock);
	granted = waiter->granted;
	waiter->granted = false;
	waiter->wanted = false;
	spin_unlock(&waiter->wait.lock);

	note_blocked(mmap, start_ns);
	if (granted)
		wset_mmap_adopt(mmap->mm);
	return granted;
}

/* Takes the read lock. Returns -EAGAIN on giving up. */
int wset_mmap_lock(struct wset_mmap_ctl *mmap)
{
	u64 blocked_before = mmap->blocked_ns;
	unsigned int tries = 0;

	if (READ_ONCE(*mmap->give_up))
		return -EAGAIN;
	while (!mmap_read_trylock(mmap->mm)) {
		if (!has_patience(mmap))
			return -EAGAIN;
		if (++tries <= TRIES_BEFORE_QUEUEING)
			pause(mmap);
		else if (try_queueing(mmap))
			break;
	}
	mmap->since_ns = ktime_get_ns();
	/* Where waits are long anyway, a longer turn is not noticed. */
	mmap->quantum_ns =
		max_t(u64, QUANTUM_NS, (mmap->blocked_ns - blocked_before) / 8);
	return 0;
}

void wset_mmap_unlock(struct wset_mmap_ctl *mmap)
{
	u64 held_ns = ktime_get_ns() - mmap->since_ns;

	mmap_read_unlock(mmap->mm);
	mmap->held_ns += held_ns;
	mmap->longest_ns = max(mmap->longest_ns, held_ns);
	wset_cond_resched(&mmap->slice);
}

bool wset_mmap_should_yield(struct wset_mmap_ctl *mmap)
{
	bool contended = mmap_lock_is_contended(mmap->mm);

	if (need_resched())
		return true;
	if (!contended && ++mmap->steps < STEPS_PER_CLOCK)
		return false;
	/* The count stays, so that asking again gives the same answer. */
	if (ktime_get_ns() - mmap->since_ns >=
	    min_t(u64, WSET_SLICE_NS, contended ? mmap->quantum_ns : U64_MAX))
		return true;
	mmap->steps = 0;
	return false;
}

/*
 * Takes steps from @addr to @end under the lock, and drops that between them when
 * it should. -EAGAIN: the rest was not reached.
 */
int wset_mmap_walk(struct wset_mmap_ctl *mmap, unsigned long addr,
		   unsigned long end, wset_step_fn *step, void *context)
{
	while (addr < end) {
		int err = wset_mmap_lock(mmap);
		bool waits;

		if (err)
			return err;
		do {
			struct vm_area_struct *vma = find_vma(mmap->mm, addr);
			unsigned long next = end;

			if (vma && vma->vm_start < end)
				next = step(context, vma,
					    max(addr, vma->vm_start));
			waits = next == WSET_STEP_WAIT;
			addr = waits ? addr : next;
		} while (!waits && addr < end && !wset_mmap_should_yield(mmap));
		wset_mmap_unlock(mmap);
		if (waits && !pause(mmap))
			return -EAGAIN;
	}
	return 0;
}
