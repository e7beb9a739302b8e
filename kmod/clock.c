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

	/* A beat moves between the lists with both locks held, in this order. */
	struct mutex parked_lock;
	struct list_head parked;
	spinlock_t awake_lock; /* taken by the timer, in softirq context */
	struct list_head awake;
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

/* Parks @beat, or with a @stamp of zero wakes it. */
static void move(struct wset_beat *beat, u64 stamp)
{
	struct wset_clock *clock = beat->clock;

	lockdep_assert_held(&clock->parked_lock);

	spin_lock_bh(&clock->awake_lock);
	list_move_tail(&beat->link, stamp ? &clock->parked : &clock->awake);
	spin_unlock_bh(&clock->awake_lock);
	WRITE_ONCE(beat->parked_stamp, stamp);
}

static void patrol(struct work_struct *work)
{
	struct wset_clock *clock =
		container_of(work, struct wset_clock, patrol);
	struct wset_beat *beat, *next;
	u64 tick;

	mutex_lock(&clock->parked_lock);
	tick = tick_at(clock, ktime_get_ns());
	list_for_each_entry_safe(beat, next, &clock->parked, link) {
		if (wset_process_stamp(beat->process, NULL) ==
		    beat->parked_stamp) {
			WRITE_ONCE(beat->idle_tick, tick - beat->first_tick);
		} else {
			move(beat, 0);
			queue_work(wset_workqueue, beat->process->work);
		}
		cond_resched();
	}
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
	spin_lock_bh(&clock->awake_lock);
	list_del(&beat->link);
	spin_unlock_bh(&clock->awake_lock);
	WRITE_ONCE(beat->parked_stamp, 0);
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

/* Stops queueing the work for as long as the process's stamp is @stamp. */
void wset_clock_park(struct wset_beat *beat, u64 stamp)
{
	mutex_lock(&beat->clock->parked_lock);
	move(beat, stamp);
	mutex_unlock(&beat->clock->parked_lock);
}

/* Undoes that, if the patrol has not. Afterwards idle_tick stands still. */
void wset_clock_wake(struct wset_beat *beat)
{
	if (READ_ONCE(beat->parked_stamp))
		wset_clock_park(beat, 0);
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
