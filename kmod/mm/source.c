// SPDX-License-Identifier: GPL-2.0
/*
 * A source's life, and its MMU notifiers.
 *
 * To the rest of the kernel we are a secondary MMU, as KVM is. An accessed bit
 * that we clear is owed, and whoever asks about the page is told of it.
 *
 * That takes an ordinary notifier, and an mm that still has one at its teardown
 * sleeps in synchronize_srcu(). But interval notifiers hear of the teardown first,
 * outside SRCU. So ours does the last scan, and takes the ordinary one away.
 */

#include <linux/hashtable.h>
#include <linux/sched/clock.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "compat.h"
#include "mm/harvest.h"
#include "mm/invalidate.h"
#include "mm/publish.h"
#include "mm/read.h"
#include "mm/source.h"
#include "work.h"

/* Above all user addresses: only the teardown invalidates it. */
#define TEARDOWN_ADDRESS (ULONG_MAX - PAGE_SIZE)
/* Each may keep a dead address space in memory until it is registered. */
#define MAX_NEWBORNS 1024
/* So few that a held one has a worker, of which each node gets its share. */
#define MAX_HELD_NEWBORNS min_t(int, 64, WQ_MAX_ACTIVE / num_online_nodes())
#define TRY_JIFFIES DIV_ROUND_UP(HZ, 50)

static DEFINE_SPINLOCK(sources_lock);
static DEFINE_HASHTABLE(sources, 10);
static atomic_t newborns;
static atomic_t allocated; /* unloading waits for them all */

static void set_state(struct wset_source *source, enum wset_source_state state)
{
	struct wset_subscriber *subscriber;

	lockdep_assert_held(&source->lock);

	/* Whoever sees the state sees the usage at the end. */
	smp_store_release(&source->state, state);
	/* As wake_up_var() requires. */
	smp_mb();
	wake_up_var(&source->state);
	if (state != WSET_SOURCE_LIVE)
		wset_for_each_subscriber(subscriber, source)
			subscriber->observer->ops->ended(subscriber);
}

static void free_source(struct work_struct *work)
{
	struct wset_source *source =
		container_of(work, struct wset_source, free_work.work);

	/* That is out for as long as the process keeps its mmap lock. */
	if (READ_ONCE(source->waiter.since_ns)) {
		queue_delayed_work(wset_workqueue, &source->free_work, HZ / 10);
		return;
	}
	if (source->teardown.mm)
		mmu_interval_notifier_remove(&source->teardown);
	wset_tables_destroy(&source->tables);
	cancel_work_sync(&source->waiter.work);
	mutex_destroy(&source->lock);
	mmdrop(source->mm);
	kfree(source);
	if (atomic_dec_and_test(&allocated))
		wake_up_var(&allocated);
}

static void queue_free(struct kref *refs)
{
	struct wset_source *source =
		container_of(refs, struct wset_source, refs);

	queue_delayed_work(wset_workqueue, &source->free_work, 0);
}

static void note_cleared(struct wset_source *source, unsigned long start,
			 unsigned long end)
{
	/* There, reclaim also clears the page's neighbours without a word. */
	if (READ_ONCE(source->silent_age))
		wset_tables_flag(&source->tables, WSET_SAMPLE_DISTURBED);
	else
		wset_harvest_cleared(&source->tables, source->mm, start, end);
}

static struct wset_source *source_of(struct mmu_notifier *notifier)
{
	return container_of(notifier, struct wset_source, notifier);
}

static int on_invalidate(struct mmu_notifier *notifier,
			 const struct mmu_notifier_range *range)
{
	struct wset_source *source = source_of(notifier);
	u64 start_ns;

	if (range->start >= range->end || (range->event != MMU_NOTIFY_UNMAP &&
					   range->event != MMU_NOTIFY_CLEAR))
		return 0;
	start_ns = local_clock();
	wset_harvest_range(&source->tables, range);
	wset_clear_refs_moved(&source->clear_refs, range->start, range->end);
	/* MADV_PAGEOUT cleared the bits earlier, and this is our only sign. */
	if (current->flags & PF_MEMALLOC)
		note_cleared(source, range->start, range->end);
	/* On another CPU by now, that clock may be a little behind. */
	atomic64_add(max_t(s64, local_clock() - start_ns, 0),
		     &source->unmap_ns);
	return 0;
}

static void on_invalidated(struct mmu_notifier *notifier,
			   const struct mmu_notifier_range *range)
{
	if (range->start < range->end && (range->event == MMU_NOTIFY_UNMAP ||
					  range->event == MMU_NOTIFY_CLEAR))
		wset_invalidate_range(&source_of(notifier)->tables,
				      range->start, range->end,
				      mmu_notifier_range_blockable(range),
				      current->mm != range->mm);
}

static wset_young_t on_clear_young(struct mmu_notifier *notifier,
				   struct mm_struct *mm, unsigned long start,
				   unsigned long end)
{
	struct wset_source *source = source_of(notifier);

	note_cleared(source, start, end);
	return wset_tables_repay(&source->tables, start, end, true);
}

static wset_young_t on_clear_flush_young(struct mmu_notifier *notifier,
					 struct mm_struct *mm,
					 unsigned long start, unsigned long end)
{
	bool young = on_clear_young(notifier, mm, start, end);

	/*
	 * Outside reclaim the asker is MADV_PAGEOUT on 6.1. It has just made the
	 * page old so that it will go, and our answer would keep it.
	 */
	return young && current->reclaim_state;
}

static wset_young_t on_test_young(struct mmu_notifier *notifier,
				  struct mm_struct *mm, unsigned long addr)
{
	return wset_tables_repay(&source_of(notifier)->tables, addr, addr + 1,
				 false);
}

static struct wset_usage current_usage(const struct wset_source *source)
{
	unsigned long resident = wset_mm_resident(source->mm);

	return (struct wset_usage){
		.resident = resident,
		.peak_resident =
			max(resident, READ_ONCE(source->mm->hiwater_rss)),
		.producer = READ_ONCE(source->usage.producer),
		.unseen = READ_ONCE(source->usage.unseen),
		.unmap_ns = atomic64_read(&source->unmap_ns),
	};
}

/* Needs no lock. After the end, it is as it was just before. */
struct wset_usage wset_source_usage(const struct wset_source *source)
{
	struct wset_usage usage = current_usage(source);

	/* The teardown lowers the counters only after it has set the state. */
	smp_rmb();
	return wset_source_state(source) == WSET_SOURCE_ENDED ? source->usage :
								usage;
}

/*
 * As a rule this runs in the process itself, inside its exit or exec. It takes
 * no target's lock, and no scan can be under way, so it waits for next to nothing.
 */
static void release(struct wset_source *source)
{
	u64 start_ns = ktime_get_ns();
	struct wset_cost cost = {};

	mutex_lock(&source->lock);
	if (source->state == WSET_SOURCE_LIVE) {
		wset_read_last(source);
		source->usage = current_usage(source);
		mmu_notifier_put(&source->notifier);
		*(current->in_execve ? &cost.exec_ns : &cost.exit_ns) =
			ktime_get_ns() - start_ns;
		wset_publish_cost(source, &cost);
		set_state(source, WSET_SOURCE_ENDED);
	}
	mutex_unlock(&source->lock);
}

static bool on_teardown(struct mmu_interval_notifier *teardown,
			const struct mmu_notifier_range *range,
			unsigned long seq)
{
	if (range->event == MMU_NOTIFY_RELEASE)
		release(container_of(teardown, struct wset_source, teardown));
	return true;
}

/* Only if others' invalidations kept our interval waiting to be inserted. */
static void on_release(struct mmu_notifier *notifier, struct mm_struct *mm)
{
	release(source_of(notifier));
}

static void on_free(struct mmu_notifier *notifier)
{
	/* For wset_source_drain(), which waits for us to leave the module. */
	rcu_read_lock();
	kref_put(&source_of(notifier)->refs, queue_free);
	rcu_read_unlock();
}

static const struct mmu_notifier_ops notifier_ops = {
	.release = on_release,
	.clear_flush_young = on_clear_flush_young,
	.clear_young = on_clear_young,
	.test_young = on_test_young,
	.invalidate_range_start = on_invalidate,
	.invalidate_range_end = on_invalidated,
	.free_notifier = on_free,
};

static const struct mmu_interval_notifier_ops teardown_ops = {
	.invalidate = on_teardown,
};

static void put_user_ref(struct wset_source *source)
{
	bool last;

	spin_lock(&sources_lock);
	last = !--source->users;
	if (last)
		hash_del(&source->link);
	spin_unlock(&sources_lock);
	if (!last)
		return;

	mutex_lock(&source->lock);
	if (source->state == WSET_SOURCE_LIVE) {
		mmu_notifier_put(&source->notifier);
		set_state(source, WSET_SOURCE_ENDED);
	}
	mutex_unlock(&source->lock);
	kref_put(&source->refs, queue_free);
}

/* Has anything been unmapped? That moves a high-water mark, or a size. */
static bool lost_memory(const struct wset_birth *birth, struct mm_struct *mm)
{
	return mm->total_vm < birth->total_vm ||
	       mm->hiwater_vm != birth->hiwater_vm ||
	       get_mm_rss(mm) < birth->rss ||
	       READ_ONCE(mm->hiwater_rss) != birth->hiwater_rss;
}

static int register_notifiers(struct wset_source *source)
{
	struct mm_struct *mm = source->mm;
	int err;

	mmap_assert_write_locked(mm);

	WRITE_ONCE(source->silent_age, wset_silent_aging(mm));
	err = mmu_interval_notifier_insert_locked(
		&source->teardown, mm, TEARDOWN_ADDRESS, 1, &teardown_ops);
	if (!err)
		err = __mmu_notifier_register(&source->notifier, mm);
	if (err)
		return err;
	kref_get(&source->refs);
	if (!source->newborn)
		return 0;
	if (lost_memory(&source->birth, mm))
		wset_tables_flag(&source->tables, WSET_SAMPLE_INCOMPLETE);
	/* There will be no baseline to do this. Nobody else reads it yet. */
	wset_clear_refs_check(&source->clear_refs, mm);
	return 0;
}

static void register_source(struct work_struct *work)
{
	struct wset_source *source =
		container_of(work, struct wset_source, register_work);
	struct mm_struct *mm = source->mm;
	u64 start_ns = ktime_get_ns();
	struct wset_cost cost = {};
	int err;

	if (source->birth.locked) {
		wset_mmap_adopt(mm);
		mmap_read_unlock(mm);
	}
	/* Killable only so that a long wait is not taken for a hung task. */
	err = mmap_write_lock_killable(mm);
	if (!err) {
		err = register_notifiers(source);
		mmap_write_unlock(mm);
	}
	if (err) {
		/* So that the next subscriber tries afresh. */
		spin_lock(&sources_lock);
		hash_del(&source->link);
		spin_unlock(&sources_lock);
	}

	mutex_lock(&source->lock);
	if (source->newborn) {
		*(source->birth.by_exec ? &cost.exec_ns : &cost.fork_ns) =
			ktime_get_ns() - start_ns;
		wset_publish_cost(source, &cost);
	}
	set_state(source, err ? WSET_SOURCE_FAILED : WSET_SOURCE_LIVE);
	mutex_unlock(&source->lock);

	mmput_async(mm);
	atomic_sub(source->newborn, &newborns);
	put_user_ref(source);
}

/*
 * Registering sleeps, which a fork or exec probe cannot. A new address space's
 * bits are sticky, so all that can be lost meanwhile is what it unmaps. For that
 * it needs its mmap lock, which we keep until the worker is there to take it.
 * MADV_DONTNEED gets past, as may one call that is queued already; that is seen.
 */
static void hold_newborn(struct wset_source *source, enum wset_origin origin)
{
	struct mm_struct *mm = source->mm;

	source->newborn = true;
	source->birth = (struct wset_birth){
		.locked = atomic_inc_return(&newborns) <= MAX_HELD_NEWBORNS &&
			  mmap_read_trylock(mm),
		.by_exec = origin == WSET_ORIGIN_EXEC,
		.hiwater_vm = mm->hiwater_vm,
		.hiwater_rss = mm->hiwater_rss,
		.total_vm = mm->total_vm,
		.rss = get_mm_rss(mm),
	};
	if (source->birth.locked)
		wset_mmap_disown(mm);
}

static struct wset_source *create_source(struct mm_struct *mm,
					 enum wset_origin origin)
{
	struct wset_source *source;

	lockdep_assert_held(&sources_lock);

	if (origin != WSET_ORIGIN_FOUND &&
	    atomic_read(&newborns) >= MAX_NEWBORNS)
		return NULL;
	source = kzalloc(sizeof(*source), WSET_GFP_NOWAIT);
	if (!source)
		return NULL;
	atomic_inc(&allocated);
	mmgrab(mm);
	/* Until it is registered, so that even the shortest life is read. */
	mmget(mm);
	source->mm = mm;
	source->users = 1;
	/* A child's huge pages are old, and nothing else would find them. */
	source->must_recount = true;
	source->notifier.ops = &notifier_ops;
	kref_init(&source->refs);
	mutex_init(&source->lock);
	INIT_WORK(&source->register_work, register_source);
	INIT_DELAYED_WORK(&source->free_work, free_source);
	wset_mmap_waiter_init(&source->waiter, mm);
	wset_tables_init(&source->tables);
	if (origin != WSET_ORIGIN_FOUND)
		hold_newborn(source, origin);
	hash_add(sources, &source->link, (unsigned long)mm);
	return source;
}

static struct wset_source *find_source(struct mm_struct *mm)
{
	struct wset_source *source;

	lockdep_assert_held(&sources_lock);

	hash_for_each_possible(sources, source, link, (unsigned long)mm)
		if (source->mm == mm)
			return source;
	return NULL;
}

/*
 * Never sleeps. @mm must have a user; unless it was found, it has not run yet.
 * -EEXIST: the observer has it already.
 */
int wset_source_subscribe(struct wset_subscriber *subscriber,
			  struct mm_struct *mm, enum wset_origin origin)
{
	struct wset_source *source, *created = NULL;
	int err = -ENOMEM;

	spin_lock(&sources_lock);
	source = find_source(mm);
	if (!source)
		source = created = create_source(mm, origin);
	if (source) {
		subscriber->source = source;
		subscriber->active = origin != WSET_ORIGIN_FOUND;
		err = wset_tables_link(&source->tables, subscriber) ? 0 :
								      -EEXIST;
		source->users += !err;
	}
	spin_unlock(&sources_lock);
	if (created)
		queue_work(created->newborn ? wset_newborn_workqueue :
					      wset_mmap_workqueue,
			   &created->register_work);
	return err;
}

/* After wset_read_leave(). From then on the observer is not called for it. */
void wset_source_unsubscribe(struct wset_subscriber *subscriber)
{
	struct wset_source *source = subscriber->source;

	mutex_lock(&source->lock);
	wset_tables_unlink(&source->tables, subscriber);
	mutex_unlock(&source->lock);
	put_user_ref(source);
}

/* Can it be read, or has it been read for the last time? */
static bool is_steady(struct wset_source *source)
{
	enum wset_source_state state = wset_source_state(source);

	if (state == WSET_SOURCE_LIVE)
		return atomic_read(&source->mm->mm_users);
	return state != WSET_SOURCE_REGISTERING;
}

/* Waits for the registration or the release; one that is stuck, only once. */
static bool await_steady(struct wset_subscriber *subscriber, bool requested)
{
	struct wset_source *source = subscriber->source;
	u64 now, until_ns;

	if (is_steady(source))
		return true;
	now = ktime_get_ns();
	until_ns = cmpxchg64(&source->awaited_ns, 0, now) ?: now;
	until_ns = requested ? now + WSET_REQUEST_PATIENCE_NS :
			       until_ns + WSET_PATIENCE_NS;
	while (ktime_get_ns() < until_ns &&
	       !READ_ONCE(subscriber->observer->stopping) &&
	       !(requested && fatal_signal_pending(current)) &&
	       !wait_var_event_timeout(&source->state, is_steady(source),
				       TRY_JIFFIES))
		;
	return is_steady(source);
}

/*
 * Takes the source's lock, and keeps its page tables if it still has any. Even
 * on failure the lock is held: -ENOMEM if the source could not be registered,
 * and -EAGAIN if it cannot be read just now.
 */
int wset_source_lock(struct wset_subscriber *subscriber, bool requested)
{
	struct wset_source *source = subscriber->source;

	for (;;) {
		bool steady = await_steady(subscriber, requested);

		mutex_lock(&source->lock);
		if (source->state == WSET_SOURCE_FAILED)
			return -ENOMEM;
		source->pinned = source->state == WSET_SOURCE_LIVE &&
				 mmget_not_zero(source->mm);
		if (source->pinned || source->state == WSET_SOURCE_ENDED) {
			WRITE_ONCE(source->awaited_ns, 0);
			return 0;
		}
		if (!steady)
			return -EAGAIN;
		mutex_unlock(&source->lock);
	}
}

void wset_source_unlock(struct wset_source *source)
{
	/* Not mmput(): the release takes this lock. */
	if (source->pinned)
		mmput_async(source->mm);
	source->pinned = false;
	mutex_unlock(&source->lock);
}

/* Waits until every source is gone. None may have a subscriber. */
void wset_source_drain(void)
{
	wait_var_event(&allocated, !atomic_read(&allocated));
	synchronize_rcu();
}
