// SPDX-License-Identifier: GPL-2.0
/* Sharing the mmap lock with the target: neither waits long for the other. */

#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/mmap_lock.h>
#include <linux/sched/signal.h>

#include "hold.h"

/* A writer waits this long, and for one table; less would starve the scan. */
#define QUANTUM_NS (50 * NSEC_PER_USEC)
#define PAUSE_US 100
#define TRIES_BEFORE_QUEUEING 4
/* A scan waits a second in all, and more in proportion to the work it did. */
#define PATIENCE_NS NSEC_PER_SEC
#define PATIENCE_PER_WORK 32
/* A tick comes again, but a request to track would have to be made again. */
#define REQUEST_PATIENCE_NS (60 * NSEC_PER_SEC)

static bool has_patience(const struct wset_hold *hold)
{
	u64 patience_ns = hold->requested ? REQUEST_PATIENCE_NS : PATIENCE_NS;

	if (READ_ONCE(*hold->give_up) ||
	    (hold->requested && fatal_signal_pending(current)))
		return false;
	return hold->blocked_ns <
	       patience_ns + PATIENCE_PER_WORK * hold->held_ns;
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

	if (!has_patience(hold))
		return false;
	usleep_range(PAUSE_US, 2 * PAUSE_US);
	note_blocked(hold, start_ns);
	return true;
}

static void *try_errand(struct wset_hold *hold,
			const struct wset_errand *errand)
{
	u64 start_ns = ktime_get_ns();
	void *result = wset_ticket_try(hold->ticket, errand, hold->mm);

	note_blocked(hold, start_ns);
	return result;
}

/* Has a stand-in run @errand. Returns its result, or -EAGAIN on giving up. */
void *wset_hold_errand(struct wset_hold *hold, const struct wset_errand *errand)
{
	void *result = NULL;

	while (!result && has_patience(hold))
		result = try_errand(hold, errand);
	return result ?: ERR_PTR(-EAGAIN);
}

static void *get_read_lock(struct mm_struct *mm)
{
	/* Killable only so that a long wait is not taken for a hung task. */
	if (mmap_read_lock_killable(mm))
		return ERR_PTR(-EINTR);
	/* A read lock can change hands, but lockdep has to be told. */
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	return mm;
}

static bool adopt_read_lock(struct mm_struct *mm)
{
	if (IS_ERR_OR_NULL(mm))
		return false;
	/* As a trylock, since we cannot have waited for ever. */
	rwsem_acquire_read(&mm->mmap_lock.dep_map, 0, 1, _RET_IP_);
	return true;
}

static void drop_read_lock(void *mm)
{
	if (adopt_read_lock(mm))
		mmap_read_unlock(mm);
}

static const struct wset_errand read_lock_errand = {
	.get = get_read_lock,
	.drop = drop_read_lock,
};

/* Takes the read lock. Returns -EAGAIN on giving up. */
int wset_hold_lock(struct wset_hold *hold)
{
	u64 blocked_before = hold->blocked_ns;
	unsigned int tries = 0;

	if (READ_ONCE(*hold->give_up))
		return -EAGAIN;
	while (!mmap_read_trylock(hold->mm)) {
		if (!has_patience(hold))
			return -EAGAIN;
		if (++tries <= TRIES_BEFORE_QUEUEING)
			wset_hold_pause(hold);
		else if (adopt_read_lock(try_errand(hold, &read_lock_errand)))
			break;
	}
	hold->since_ns = ktime_get_ns();
	/* Where waits are long anyway, a longer turn is not noticed. */
	hold->quantum_ns =
		max_t(u64, QUANTUM_NS, (hold->blocked_ns - blocked_before) / 8);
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
