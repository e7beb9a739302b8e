// SPDX-License-Identifier: GPL-2.0
/* Sharing the mmap lock with the target: neither waits long for the other. */

#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/mmap_lock.h>
#include <linux/sched.h>

#include "hold.h"

/* A writer waits this long, and for one table; less would starve the scan. */
#define QUANTUM_NS (50 * NSEC_PER_USEC)
#define PAUSE_US 100
#define TRIES_BEFORE_QUEUEING 4
/* A scan waits a second in all, and more in proportion to the work it did. */
#define PATIENCE_NS NSEC_PER_SEC
#define PATIENCE_PER_WORK 32

static u64 patience_left(const struct wset_hold *hold)
{
	u64 patience = PATIENCE_NS + PATIENCE_PER_WORK * hold->held_ns;

	if (READ_ONCE(*hold->give_up))
		return 0;
	return patience - min(patience, hold->blocked_ns);
}

static void note_blocked(struct wset_hold *hold, u64 start_ns)
{
	hold->pace.since_ns = ktime_get_ns();
	hold->pace.waited_ns += hold->pace.since_ns - start_ns;
	hold->blocked_ns += hold->pace.since_ns - start_ns;
}

/* Sleeps before another try at a lock. Returns false if it is time to give up. */
bool wset_hold_pause(struct wset_hold *hold)
{
	u64 start_ns = ktime_get_ns();

	if (!patience_left(hold))
		return false;
	usleep_range(PAUSE_US, 2 * PAUSE_US);
	note_blocked(hold, start_ns);
	return true;
}

static bool queue_for_lock(struct wset_hold *hold)
{
	u64 start_ns = ktime_get_ns();
	bool locked;

	if (!*hold->ticket)
		*hold->ticket = wset_ticket_create(hold->mm);
	locked = *hold->ticket &&
		 wset_ticket_lock(*hold->ticket, patience_left(hold),
				  hold->give_up);
	note_blocked(hold, start_ns);
	return locked;
}

/* Takes the read lock. Returns -EAGAIN on giving up. */
int wset_hold_lock(struct wset_hold *hold)
{
	u64 blocked_before = hold->blocked_ns;
	unsigned int tries = 0;

	if (READ_ONCE(*hold->give_up))
		return -EAGAIN;
	while (!mmap_read_trylock(hold->mm)) {
		if (++tries > TRIES_BEFORE_QUEUEING && queue_for_lock(hold))
			break;
		if (!wset_hold_pause(hold))
			return -EAGAIN;
	}
	hold->since_ns = ktime_get_ns();
	/* Where waits are long anyway, a longer turn is not noticed. */
	hold->quantum_ns =
		max_t(u64, QUANTUM_NS, (hold->blocked_ns - blocked_before) / 8);
	return 0;
}

/* The same for the write lock, which the caller drops itself. It only tries. */
int wset_hold_write_lock(struct wset_hold *hold)
{
	/* mmap_write_trylock() is gone from later kernels. */
	while (!down_write_trylock(&hold->mm->mmap_lock))
		if (!wset_hold_pause(hold))
			return -EAGAIN;
	return 0;
}

void wset_hold_unlock(struct wset_hold *hold)
{
	u64 held_ns = ktime_get_ns() - hold->since_ns;

	mmap_read_unlock(hold->mm);
	hold->held_ns += held_ns;
	hold->longest_ns = max(hold->longest_ns, held_ns);
	wset_pace_breathe(&hold->pace);
}

bool wset_hold_should_yield(const struct wset_hold *hold)
{
	u64 held_ns = ktime_get_ns() - hold->since_ns;

	return held_ns >= WSET_SLICE_NS || need_resched() ||
	       (held_ns >= hold->quantum_ns &&
		mmap_lock_is_contended(hold->mm));
}
