// SPDX-License-Identifier: GPL-2.0
/*
 * The timers. Targets of one period share one, so many cost one interrupt.
 *
 * A tick queues the work of each target that is awake, which spreads them over
 * the CPUs and keeps a slow one from delaying the others. A target that has
 * stopped running is parked: one patrol a tick checks that all those are still
 * asleep, and their empty samples are written only when somebody wants them.
 */

#include <linux/mutex.h>
#include <linux/slab.h>

#include "clock.h"
#include "compat.h"
#include "main.h"
#include "memory.h"

/* Joining a clock shortens the first window, which only a short one can bear. */
#define MAX_SHARED_PERIOD_NS NSEC_PER_SEC

struct wset_clock {
	u64 period_ns;
	u64 origin_ns;
	struct hrtimer timer;
	struct work_struct patrol;

	/* Guarded by clocks_lock. */
	struct list_head link;
	unsigned int beats;

	/* The lists change with both locks held, in this order. */
	struct mutex parked_lock;
	struct list_head parked; /* of struct wset_sleep */
	u64 patrolled; /* all those slept up to this tick */
	spinlock_t awake_lock; /* taken by the timer, in softirq context */
	struct list_head awake; /* of struct wset_beat */
};

/* Nests inside a target's lock, which no timer or patrol takes. */
static DEFINE_MUTEX(clocks_lock);
static LIST_HEAD(clocks);

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct wset_clock *clock =
		container_of(timer, struct wset_clock, timer);
	struct wset_beat *beat;

	spin_lock(&clock->awake_lock);
	list_for_each_entry(beat, &clock->awake, link)
		queue_work(wset_workqueue, beat->process->work);
	if (!list_empty(&clock->parked))
		queue_work(wset_workqueue, &clock->patrol);
	spin_unlock(&clock->awake_lock);

	hrtimer_forward_now(timer, clock->period_ns);
	return HRTIMER_RESTART;
}

static u64 tick_at(const struct wset_clock *clock, u64 time_ns)
{
	return (time_ns - clock->origin_ns) / clock->period_ns;
}

static void note_idle_tick(struct wset_beat *beat)
{
	struct wset_clock *clock = beat->clock;

	lockdep_assert_held(&clock->parked_lock);

	if (beat->sleep && clock->patrolled > beat->first_tick)
		WRITE_ONCE(beat->idle_tick,
			   clock->patrolled - beat->first_tick);
}

static void unpark(struct wset_beat *beat)
{
	struct wset_clock *clock = beat->clock;
	struct wset_sleep *sleep = beat->sleep;

	if (!sleep)
		return;
	note_idle_tick(beat);
	spin_lock_bh(&clock->awake_lock);
	list_del(&sleep->link);
	list_add_tail(&beat->link, &clock->awake);
	spin_unlock_bh(&clock->awake_lock);
	/* Whoever sees it awake without the lock also sees idle_tick. */
	smp_store_release(&beat->sleep, NULL);
	wset_sleep_free(sleep);
}

static void patrol(struct work_struct *work)
{
	struct wset_clock *clock =
		container_of(work, struct wset_clock, patrol);
	struct wset_sleep *sleep, *next;
	u64 tick;

	mutex_lock(&clock->parked_lock);
	tick = tick_at(clock, ktime_get_ns());
	list_for_each_entry_safe(sleep, next, &clock->parked, link) {
		if (!wset_sleep_lasts(sleep)) {
			struct wset_beat *beat = sleep->beat;

			unpark(beat);
			queue_work(wset_workqueue, beat->process->work);
		}
		if (need_resched())
			cond_resched();
	}
	clock->patrolled = tick;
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
	INIT_WORK(&clock->patrol, patrol);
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
int wset_clock_join(struct wset_beat *beat, struct wset_process *process,
		    u64 period_ns, u64 *start_ns)
{
	struct wset_clock *clock;

	mutex_lock(&clocks_lock);
	*start_ns = ktime_get_ns();
	clock = find_clock(period_ns) ?: create_clock(period_ns, *start_ns);
	if (clock) {
		clock->beats++;
		beat->clock = clock;
		beat->process = process;
		beat->first_tick = tick_at(clock, *start_ns);
		beat->origin_ns = clock->origin_ns +
				  beat->first_tick * period_ns;
		spin_lock_bh(&clock->awake_lock);
		list_add_tail(&beat->link, &clock->awake);
		spin_unlock_bh(&clock->awake_lock);
	}
	mutex_unlock(&clocks_lock);
	return clock ? 0 : -ENOMEM;
}

/* Afterwards, no tick queues the work. The last to leave stops the timer. */
void wset_clock_leave(struct wset_beat *beat)
{
	struct wset_clock *clock = beat->clock;

	if (!clock)
		return;
	mutex_lock(&clock->parked_lock);
	unpark(beat);
	spin_lock_bh(&clock->awake_lock);
	list_del(&beat->link);
	spin_unlock_bh(&clock->awake_lock);
	mutex_unlock(&clock->parked_lock);
	beat->clock = NULL;

	mutex_lock(&clocks_lock);
	if (!--clock->beats) {
		list_del(&clock->link);
		hrtimer_cancel(&clock->timer);
		cancel_work_sync(&clock->patrol);
		mutex_destroy(&clock->parked_lock);
		kfree(clock);
	}
	mutex_unlock(&clocks_lock);
}

/* Stops queueing the work until the process runs, if it still has @stamp. */
void wset_clock_park(struct wset_beat *beat, u64 stamp)
{
	struct wset_sleep *sleep = wset_sleep_record(beat->process->pid, stamp);
	struct wset_clock *clock = beat->clock;

	if (!sleep)
		return;
	mutex_lock(&clock->parked_lock);
	/* Under the lock, since the last patrol will now vouch for it. */
	if (wset_sleep_lasts(sleep)) {
		sleep->beat = beat;
		WRITE_ONCE(beat->sleep, sleep);
		spin_lock_bh(&clock->awake_lock);
		list_del(&beat->link);
		list_add_tail(&sleep->link, &clock->parked);
		spin_unlock_bh(&clock->awake_lock);
	} else {
		wset_sleep_free(sleep);
	}
	mutex_unlock(&clock->parked_lock);
}

static void if_parked(struct wset_beat *beat, void (*act)(struct wset_beat *))
{
	/* Pairs with unpark(). Only our caller can make it parked. */
	if (!smp_load_acquire(&beat->sleep))
		return;
	mutex_lock(&beat->clock->parked_lock);
	act(beat);
	mutex_unlock(&beat->clock->parked_lock);
}

/* Ends the parking, if the patrol has not. */
void wset_clock_wake(struct wset_beat *beat)
{
	if_parked(beat, unpark);
}

/* The last tick that the process is known to have slept through, parked. */
u64 wset_clock_idle_tick(struct wset_beat *beat)
{
	if_parked(beat, note_idle_tick);
	return READ_ONCE(beat->idle_tick);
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
