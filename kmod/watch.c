// SPDX-License-Identifier: GPL-2.0
/*
 * Watching one address space: its MMU notifier, and the steps of a scan.
 *
 * To the rest of the kernel we are a secondary MMU, as KVM is. An accessed bit
 * that we clear is owed, and whoever asks about the page is told of it.
 *
 * Every call but the callbacks needs the target's lock. Those that scan also
 * need a reference to mm_users, or to be inside the release callback.
 */

#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "compat.h"
#include "kvm.h"
#include "main.h"
#include "peek.h"
#include "tlb.h"
#include "watch.h"

#define GUEST_INTERVAL 256

/* Watches that have not been freed yet, which unloading waits for. */
static atomic_t watches;

/* Callbacks begin at registration, a moment before there is a watcher. */
static struct wset_watch *ready_watch(struct mmu_notifier *notifier)
{
	struct wset_watch *watch =
		container_of(notifier, struct wset_watch, notifier);

	/* Pairs with wset_watch_create(). */
	return smp_load_acquire(&watch->watcher) ? watch : NULL;
}

static void disturb(struct wset_watch *watch, unsigned long start,
		    unsigned long end)
{
	/* There, reclaim also clears the page's neighbours without a word. */
	if (READ_ONCE(watch->silent_age))
		wset_space_flag(&watch->space, WSET_SAMPLE_DISTURBED);
	else
		wset_peek_cleared(&watch->space, wset_watch_mm(watch), start,
				  end);
}

static int on_invalidate(struct mmu_notifier *notifier,
			 const struct mmu_notifier_range *range)
{
	struct wset_watch *watch = ready_watch(notifier);

	if (!watch || range->start >= range->end ||
	    (range->event != MMU_NOTIFY_UNMAP &&
	     range->event != MMU_NOTIFY_CLEAR))
		return 0;
	/* Exec moves the new stack, which would count its pages twice. */
	if (range->event == MMU_NOTIFY_UNMAP && current->in_execve)
		return 0;
	wset_peek_range(&watch->space, range);
	wset_canary_moved(&watch->canary, range->start, range->end);
	/* MADV_PAGEOUT cleared the bits earlier, and this is our only sign. */
	if (current->flags & PF_MEMALLOC)
		disturb(watch, range->start, range->end);
	return 0;
}

static wset_young_t on_clear_young(struct mmu_notifier *notifier,
				   struct mm_struct *mm, unsigned long start,
				   unsigned long end)
{
	struct wset_watch *watch = ready_watch(notifier);

	if (!watch)
		return 0;
	disturb(watch, start, end);
	return wset_space_repay(&watch->space, start, end, true);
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
	struct wset_watch *watch = ready_watch(notifier);

	return watch && wset_space_repay(&watch->space, addr, addr + 1, false);
}

static void on_release(struct mmu_notifier *notifier, struct mm_struct *mm)
{
	struct wset_watch *watch = ready_watch(notifier);

	if (watch)
		watch->watcher->released(watch->watcher, watch);
}

static void free_watch(struct work_struct *work)
{
	struct wset_watch *watch =
		container_of(work, struct wset_watch, free_work);

	if (watch->watcher) {
		wset_space_destroy(&watch->space);
		watch->watcher->freed(watch->watcher);
	}
	kfree(watch);
	if (atomic_dec_and_test(&watches))
		wake_up_var(&watches);
}

static struct mmu_notifier *on_alloc(struct mm_struct *mm)
{
	struct wset_watch *watch = kzalloc(sizeof(*watch), WSET_GFP);

	if (!watch)
		return ERR_PTR(-ENOMEM);
	INIT_WORK(&watch->free_work, free_watch);
	atomic_inc(&watches);
	return &watch->notifier;
}

/* No callback is running any more, but this one cannot sleep. */
static void on_free(struct mmu_notifier *notifier)
{
	struct wset_watch *watch =
		container_of(notifier, struct wset_watch, notifier);

	/* For wset_watch_drain(), which waits for us to leave the module. */
	rcu_read_lock();
	queue_work(wset_workqueue, &watch->free_work);
	rcu_read_unlock();
}

static const struct mmu_notifier_ops notifier_ops = {
	.release = on_release,
	.clear_flush_young = on_clear_flush_young,
	.clear_young = on_clear_young,
	.test_young = on_test_young,
	.invalidate_range_start = on_invalidate,
	.alloc_notifier = on_alloc,
	.free_notifier = on_free,
};

static void *get_notifier(struct mm_struct *mm)
{
	struct mmu_notifier *notifier = ERR_PTR(-EINTR);

	if (!mmget_not_zero(mm))
		return ERR_PTR(-ESRCH);
	if (!mmap_write_lock_killable(mm)) {
		notifier = mmu_notifier_get_locked(&notifier_ops, mm);
		mmap_write_unlock(mm);
	}
	mmput_async(mm);
	return notifier;
}

static void drop_notifier(void *notifier)
{
	if (!IS_ERR(notifier))
		mmu_notifier_put(notifier);
}

static const struct wset_errand notifier_errand = {
	.get = get_notifier,
	.drop = drop_notifier,
};

static struct wset_hold begin_hold(struct mm_struct *mm,
				   struct wset_watcher *watcher)
{
	return (struct wset_hold){
		.mm = mm,
		.ticket = watcher->ticket,
		.give_up = &watcher->stopping,
		.requested = watcher->starting,
		.pace.since_ns = ktime_get_ns(),
	};
}

/*
 * Needs a reference to mm_users. -EBUSY: @mm has a watch, and two would take
 * each other's bits. On success, the watcher's freed() is called once, after
 * wset_watch_destroy().
 */
struct wset_watch *wset_watch_create(struct mm_struct *mm,
				     struct wset_watcher *watcher)
{
	struct wset_hold hold = begin_hold(mm, watcher);
	struct mmu_notifier *notifier;
	struct wset_watch *watch;

	notifier = wset_hold_errand(&hold, &notifier_errand);
	if (IS_ERR(notifier))
		return ERR_CAST(notifier);

	watch = container_of(notifier, struct wset_watch, notifier);
	if (atomic_xchg(&watch->claimed, 1)) {
		mmu_notifier_put(notifier);
		return ERR_PTR(-EBUSY);
	}
	wset_space_init(&watch->space, watcher->account, watcher->seed,
			!(watcher->options & WSET_OPT_NO_SNAPSHOTS));
	watch->space.in_group = watcher->in_group;
	watch->commit.hinted_only = watcher->options & WSET_OPT_HINTED_ONLY;
	watch->silent_age = wset_silent_aging(mm);
	/* Pairs with ready_watch(). */
	smp_store_release(&watch->watcher, watcher);
	return watch;
}

/* Does not wait, so it may be called from the release callback. */
void wset_watch_destroy(struct wset_watch *watch)
{
	mmu_notifier_put(&watch->notifier);
}

static struct wset_scan begin_scan(struct wset_watch *watch,
				   enum wset_scan_kind kind)
{
	unsigned long age = wset_silent_aging(wset_watch_mm(watch));
	struct wset_scan scan = {
		.hold = begin_hold(wset_watch_mm(watch), watch->watcher),
		.space = &watch->space,
		.hints = &watch->commit.hints,
		.kind = kind,
		.sweep = watch->sweep,
		/* We and a silent MGLRU would hide tables from each other. */
		.skip_idle = kind != WSET_SCAN_LAST && !age &&
			     !(watch->watcher->options & WSET_OPT_NO_IDLE_SKIP),
	};

	if (watch->silent_age && age != watch->silent_age)
		wset_space_flag(&watch->space, WSET_SAMPLE_DISTURBED);
	WRITE_ONCE(watch->silent_age, age);
	return scan;
}

/* Looks for what the page tables do not show: hints, clear_refs and a guest. */
static int inspect(struct wset_watch *watch, struct wset_hold *hold)
{
	int err = wset_hold_lock(hold);

	if (err)
		return err;
	wset_hints_probe(&watch->commit.hints, hold->mm);
	if (wset_canary_check(&watch->canary, hold->mm))
		wset_space_flag(&watch->space, WSET_SAMPLE_DISTURBED);
	wset_hold_unlock(hold);

	/* That reads every VMA, so it is done less and less often. */
	watch->inspections++;
	if (!watch->unseen &&
	    (is_power_of_2(watch->inspections) ||
	     watch->inspections % GUEST_INTERVAL == 0) &&
	    wset_kvm_has_vcpu(hold))
		watch->unseen = WSET_UNSEEN_GUEST;
	return 0;
}

/* After an exec there is no baseline to set the canaries. Needs no reference. */
void wset_watch_arm(struct wset_watch *watch)
{
	struct wset_hold hold =
		begin_hold(wset_watch_mm(watch), watch->watcher);

	/* The exec sets end_data when it has mapped the program. */
	if (watch->armed || !READ_ONCE(hold.mm->end_data) ||
	    !mmget_not_zero(hold.mm))
		return;
	watch->armed = !inspect(watch, &hold);
	mmput_async(hold.mm);
}

static void note_hold(struct wset_cost *cost, const struct wset_scan *scan)
{
	cost->lock_max_ns = max(cost->lock_max_ns, scan->hold.longest_ns);
}

/* Makes a running process start from nothing. */
int wset_watch_baseline(struct wset_watch *watch, struct wset_cost *cost)
{
	struct wset_scan scan = begin_scan(watch, WSET_SCAN_BASELINE);
	int err;

	watch->armed = true;
	scan.clear = true;
	err = inspect(watch, &scan.hold);
	if (!err)
		err = wset_hints_wipe(scan.hints, &scan.hold);
	if (!err)
		err = wset_scan_run(&scan);
	wset_tlb_flush(scan.hold.mm, true);
	wset_space_discard_fresh(&watch->space);
	note_hold(cost, &scan);

	/* Old bits that are left in place would pass for new ones. */
	if (atomic_read(&watch->space.total_flags) &
	    (WSET_SAMPLE_INCOMPLETE | WSET_SAMPLE_LIMITED))
		return -ENOMEM;
	return err;
}

static void collect_flags(struct wset_watch *watch,
			  struct wset_windows *windows, unsigned int earlier)
{
	wset_windows_flag(windows,
			  earlier | atomic_read(&watch->space.window_flags),
			  atomic_read(&watch->space.total_flags));
}

/*
 * Scans for @visit, and fills level 0. On -EAGAIN the tick did not happen, and
 * what was found waits for the next one.
 */
int wset_watch_tick(struct wset_watch *watch, struct wset_windows *windows,
		    const struct wset_visit *visit, struct wset_cost *cost)
{
	struct wset_scan scan = begin_scan(watch, WSET_SCAN_TICK);
	/* What happens during the scan may touch this window or the next. */
	unsigned int earlier = atomic_xchg(&watch->space.window_flags, 0);
	u64 start_ns = scan.hold.pace.since_ns;
	int err;

	/* For the total alone, a bit need never be cleared; for its lines, yes. */
	scan.clear = windows->snapshots || scan.hints->producer;
	scan.shift = visit->shift;
	scan.files_whole = visit->files_whole;
	scan.read_rest = !scan.clear || (visit->shift && visit->whole);
	err = wset_scan_run(&scan);
	/* A timed tick has no instant to keep to, unless there are hints to take. */
	cost->flushed_cpus += wset_tlb_flush(
		scan.hold.mm, !windows->period_ns || scan.hints->producer);
	err = err ?: inspect(watch, &scan.hold);
	if (!err)
		wset_commit_run(&watch->commit, &watch->space, &scan.hold);
	collect_flags(watch, windows, earlier);
	watch->sweep += wset_scan_is_full(&scan);

	cost->scan_ns += ktime_get_ns() - start_ns - scan.hold.pace.waited_ns;
	cost->flushes++;
	cost->tables += scan.tables;
	cost->cleared += scan.cleared;
	cost->stranded += scan.stranded;
	note_hold(cost, &scan);
	return err;
}

/*
 * The last scan, after which the bits that we owe are back in the page tables.
 * What it finds goes to level 0, and its flags to @windows, unless that is NULL.
 */
void wset_watch_last(struct wset_watch *watch, struct wset_windows *windows,
		     struct wset_cost *cost)
{
	struct wset_scan scan = begin_scan(watch, WSET_SCAN_LAST);
	/* The debt is paid even when the target is being untracked. */
	static const bool never;
	int err;

	scan.hold.give_up = &never;
	scan.read_rest = true;
	err = wset_scan_run(&scan);
	if (windows) {
		if (err || inspect(watch, &scan.hold))
			wset_space_flag(&watch->space, WSET_SAMPLE_INCOMPLETE);
		wset_commit_run(&watch->commit, &watch->space, &scan.hold);
		collect_flags(watch, windows, 0);
	}
	note_hold(cost, &scan);
}

int wset_watch_census(struct wset_watch *watch,
		      const struct wset_census *census, struct wset_cost *cost)
{
	struct wset_hold hold =
		begin_hold(wset_watch_mm(watch), watch->watcher);
	u64 start_ns = hold.pace.since_ns;
	int err = wset_census_run(census, &hold, &watch->space,
				  &watch->commit.hints);

	cost->scan_ns += ktime_get_ns() - start_ns - hold.pace.waited_ns;
	cost->lock_max_ns = max(cost->lock_max_ns, hold.longest_ns);
	return err;
}

void wset_cost_add(struct wset_cost *to, const struct wset_cost *from)
{
	to->scan_ns += from->scan_ns;
	to->flushes += from->flushes;
	to->flushed_cpus += from->flushed_cpus;
	to->tables += from->tables;
	to->cleared += from->cleared;
	to->stranded += from->stranded;
	to->lock_max_ns = max(to->lock_max_ns, from->lock_max_ns);
}

/* Waits until every destroyed watch is gone. */
void wset_watch_drain(void)
{
	wait_var_event(&watches, !atomic_read(&watches));
	synchronize_rcu();
}
