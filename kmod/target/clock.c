// SPDX-License-Identifier: GPL-2.0
/*
 * The timers. Targets of one period share one, so many cost one interrupt.
 *
 * A tick queues the work of each target that is awake, which spreads them over
 * the CPUs and keeps a slow one from delaying the others. A target that has
 * stopped running is parked: one poll a tick checks that all those are still
 * asleep, and their empty samples are written only when somebody wants them.
 */

#include <linux/mutex.h>
#include <linux/slab.h>

#include "target/clock.h"
#include "compat.h"
#include "work.h"
#include "quota.h"

/* Joining a clock shortens the first window, which only a short one can bear. */
#define MAX_SHARED_PERIOD_NS NSEC_PER_SEC

struct wset_clock {
	u64 period_ns;
	u64 origin_ns;
	struct hrtimer timer;
	struct work_struct poll;

	/* Guarded by clocks_lock. */
	struct list_head link;
	unsigned int entries;

	/* The lists change with both locks held, in this order. */
	struct mutex parked_lock;
	struct list_head parked; /* of struct wset_idle */
	u64 polled; /* all those slept up to this tick */
	spinlock_t awake_lock; /* taken by the timer, in softirq context */
	struct list_head awake; /* of struct wset_clock_entry */
};

/* Nests inside a target's lock, which no timer or poll takes. */
static DEFINE_MUTEX(clocks_lock);
static LIST_HEAD(clocks);

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct wset_clock *clock =
		container_of(timer, struct wset_clock, timer);
	struct wset_clock_entry *entry;

	spin_lock(&clock->awake_lock);
	list_for_each_entry(entry, &clock->awake, link)
		queue_work(wset_workqueue, entry->work);
	if (!list_empty(&clock->parked))
		queue_work(wset_workqueue, &clock->poll);
	spin_unlock(&clock->awake_lock);

	hrtimer_forward_now(timer, clock->period_ns);
	return HRTIMER_RESTART;
}

static u64 tick_at(const struct wset_clock *clock, u64 time_ns)
{
	return (time_ns - clock->origin_ns) / clock->period_ns;
}

static void note_idle_tick(struct wset_clock_entry *entry)
{
	struct wset_clock *clock = entry->clock;

	lockdep_assert_held(&clock->parked_lock);

	if (entry->idle && clock->polled > entry->first_tick)
		WRITE_ONCE(entry->idle_tick, clock->polled - entry->first_tick);
}

static void unpark(struct wset_clock_entry *entry)
{
	struct wset_clock *clock = entry->clock;
	struct wset_idle *idle = entry->idle;

	if (!idle)
		return;
	note_idle_tick(entry);
	spin_lock_bh(&clock->awake_lock);
	list_del(&idle->link);
	list_add_tail(&entry->link, &clock->awake);
	spin_unlock_bh(&clock->awake_lock);
	/* Whoever sees it awake without the lock also sees idle_tick. */
	smp_store_release(&entry->idle, NULL);
	wset_idle_free(idle);
}

static void poll_parked(struct work_struct *work)
{
	struct wset_clock *clock = container_of(work, struct wset_clock, poll);
	struct wset_idle *idle, *next;
	u64 tick;

	mutex_lock(&clock->parked_lock);
	tick = tick_at(clock, ktime_get_ns());
	list_for_each_entry_safe(idle, next, &clock->parked, link) {
		if (!wset_idle_lasts(idle)) {
			struct wset_clock_entry *entry = idle->entry;

			unpark(entry);
			queue_work(wset_workqueue, entry->work);
		}
		if (need_resched())
			cond_resched();
	}
	clock->polled = tick;
	mutex_unlock(&clock->parked_lock);
}

static struct wset_clock *find_clock(u64 period_ns)
{
	struct wset_clock *clock;

	lockdep_assert_held(&clocks_lock);

	list_for_each_entry(clock, &clocks, link)
		if (clock->period_ns == period_ns &&
		    period_ns <= MAX_SHARED_PERIOD_NS)
			return clock;
	return NULL;
}

static struct wset_clock *create_clock(u64 period_ns, u64 now)
{
	struct wset_clock *clock = kzalloc(sizeof(*clock), WSET_GFP);

	if (!clock)
		return NULL;
	clock->period_ns = period_ns;
	clock->origin_ns = now;
	INIT_WORK(&clock->poll, poll_parked);
	mutex_init(&clock->parked_lock);
	INIT_LIST_HEAD(&clock->parked);
	spin_lock_init(&clock->awake_lock);
	INIT_LIST_HEAD(&clock->awake);
	list_add(&clock->link, &clocks);
	wset_hrtimer_setup(&clock->timer, on_timer, HRTIMER_MODE_ABS_SOFT);
	hrtimer_start(&clock->timer, now + period_ns, HRTIMER_MODE_ABS_SOFT);
	return clock;
}

/* Starts the ticks. @start_ns gets the time, which is before the first. */
int wset_clock_join(struct wset_clock_entry *entry, struct work_struct *work,
		    u64 period_ns, u64 *start_ns)
{
	struct wset_clock *clock;

	mutex_lock(&clocks_lock);
	*start_ns = ktime_get_ns();
	clock = find_clock(period_ns) ?: create_clock(period_ns, *start_ns);
	if (clock) {
		clock->entries++;
		entry->clock = clock;
		entry->work = work;
		entry->first_tick = tick_at(clock, *start_ns);
		entry->origin_ns = clock->origin_ns +
				   entry->first_tick * period_ns;
		spin_lock_bh(&clock->awake_lock);
		list_add_tail(&entry->link, &clock->awake);
		spin_unlock_bh(&clock->awake_lock);
	}
	mutex_unlock(&clocks_lock);
	return clock ? 0 : -ENOMEM;
}

/* Afterwards, no tick queues the work. The last to leave stops the timer. */
void wset_clock_leave(struct wset_clock_entry *entry)
{
	struct wset_clock *clock = entry->clock;

	if (!clock)
		return;
	mutex_lock(&clock->parked_lock);
	unpark(entry);
	spin_lock_bh(&clock->awake_lock);
	list_del(&entry->link);
	spin_unlock_bh(&clock->awake_lock);
	mutex_unlock(&clock->parked_lock);
	entry->clock = NULL;

	mutex_lock(&clocks_lock);
	if (!--clock->entries) {
		list_del(&clock->link);
		hrtimer_cancel(&clock->timer);
		cancel_work_sync(&clock->poll);
		mutex_destroy(&clock->parked_lock);
		kfree(clock);
	}
	mutex_unlock(&clocks_lock);
}

/* Stops queueing the work until the process runs, if it still has @stamp. */
void wset_clock_park(struct wset_clock_entry *entry, struct pid *pid, u64 stamp)
{
	struct wset_idle *idle = wset_idle_record(pid, stamp);
	struct wset_clock *clock = entry->clock;

	if (!idle)
		return;
	mutex_lock(&clock->parked_lock);
	/* Under the lock, since the last poll will now vouch for it. */
	if (wset_idle_lasts(idle)) {
		idle->entry = entry;
		WRITE_ONCE(entry->idle, idle);
		spin_lock_bh(&clock->awake_lock);
		list_del(&entry->link);
		list_add_tail(&idle->link, &clock->parked);
		spin_unlock_bh(&clock->awake_lock);
	} else {
		wset_idle_free(idle);
	}
	mutex_unlock(&clock->parked_lock);
}

static void if_parked(struct wset_clock_entry *entry,
		      void (*act)(struct wset_clock_entry *))
{
	/* Pairs with unpark(). Only our caller can make it parked. */
	if (!smp_load_acquire(&entry->idle))
		return;
	mutex_lock(&entry->clock->parked_lock);
	act(entry);
	mutex_unlock(&entry->clock->parked_lock);
}

/* Ends the parking, if the poll has not. */
void wset_clock_wake(struct wset_clock_entry *entry)
{
	if_parked(entry, unpark);
}

/* The last tick that the process is known to have slept through, parked. */
u64 wset_clock_idle_tick(struct wset_clock_entry *entry)
{
	if_parked(entry, note_idle_tick);
	return READ_ONCE(entry->idle_tick);
}

unsigned int wset_clock_count(void)
{
	struct wset_clock *clock;
	unsigned int count = 0;

	mutex_lock(&clocks_lock);
	list_for_each_entry(clock, &clocks, link)
		count++;
	mutex_unlock(&clocks_lock);
	return count;
}
