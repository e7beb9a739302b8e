// SPDX-License-Identifier: GPL-2.0
/* A member's address space, from its subscription to its end. */

#include <linux/slab.h>

#include "mm/read.h"
#include "target/collect.h"
#include "target/space.h"

/* Each target is charged for the source, as if it had that to itself. */
#define SPACE_BYTES (sizeof(struct wset_space) + sizeof(struct wset_source))
#define LEAST_VACANT_NODES 32

/* For struct wset_observer_ops. The stream has a lock of its own. */
void wset_space_resident(struct wset_subscriber *subscriber,
			 unsigned long index, const struct wset_plane *pages)
{
	struct wset_space *space = wset_space_of(subscriber);
	struct wset_label label = wset_space_label(space, subscriber->time_ns);
	struct wset_stream *stream = &space->member->target->stream;

	label.flags = WSET_RANGE_RESIDENT;
	if (pages)
		wset_stream_add_pages(stream, &label, index, pages, NULL);
	else
		wset_stream_lose(stream);
}

/* Never sleeps. -ENOSPC: at a limit. Otherwise as wset_source_subscribe(). */
struct wset_space *wset_space_create(struct wset_member *member,
				     struct mm_struct *mm,
				     enum wset_origin origin)
{
	struct wset_observer *observer = &member->target->observer;
	struct wset_space *space;
	int err = -ENOMEM;

	lockdep_assert_held(&wset_process_lock);

	if (!wset_quota_charge(&observer->account, WSET_USE_NODES, SPACE_BYTES))
		return ERR_PTR(-ENOSPC);
	space = kzalloc(sizeof(*space), WSET_GFP_NOWAIT);
	if (space) {
		wset_subscriber_init(&space->subscriber, observer);
		space->member = member;
		space->least_shift = READ_ONCE(observer->least_shift);
		space->program = member->program;
		space->levels.seed = observer->seed;
		space->levels.snapshots =
			!(observer->options & WSET_OPT_NO_SNAPSHOTS);
		space->levels.ops = &wset_collect_levels_ops;
		wset_vacancy_init(&space->vacancy, LEAST_VACANT_NODES);
		err = wset_source_subscribe(&space->subscriber, mm, origin);
		if (!err) {
			space->unmap_ns = atomic64_read(
				&space->subscriber.source->unmap_ns);
			return space;
		}
	}
	kfree(space);
	wset_quota_uncharge(&observer->account, WSET_USE_NODES, SPACE_BYTES);
	return ERR_PTR(err);
}

/* Needs no lock of the target's, so a long one delays nobody. */
int wset_space_baseline(struct wset_space *space, bool requested)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	int err = wset_source_lock(subscriber, requested) ?:
			  wset_read_baseline(subscriber, requested);

	wset_source_unlock(subscriber->source);
	return err;
}

/*
 * Reads it a last time, unless its release has. With @cost, that is counted.
 * Returns when its work began, after any wait.
 */
u64 wset_space_end(struct wset_space *space, struct wset_cost *cost)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_windows *windows = &space->member->row.windows;
	int err = wset_source_lock(subscriber, false);
	u64 start_ns = ktime_get_ns(), scan_ns = subscriber->cost.scan_ns;

	if (err) {
		subscriber->pool.flags |= WSET_SAMPLE_INCOMPLETE;
		subscriber->time_ns = start_ns;
	}
	wset_read_leave(subscriber);
	if (cost) {
		wset_collect(space, cost);
		/* The time of this collecting is no tick's. */
		cost->scan_ns = scan_ns;
	}
	wset_collect_vacate(space);
	wset_source_unlock(subscriber->source);
	if (cost)
		wset_windows_retire(windows, &space->levels);
	return start_ns;
}

/* After wset_space_end(). */
void wset_space_free(struct wset_space *space)
{
	struct wset_account *account = &space->subscriber.observer->account;
	struct wset_source *source = space->subscriber.source;

	mutex_lock(&source->lock);
	wset_collect_free(space);
	mutex_unlock(&source->lock);
	wset_source_unsubscribe(&space->subscriber);
	kfree(space);
	wset_quota_uncharge(account, WSET_USE_NODES, SPACE_BYTES);
}
