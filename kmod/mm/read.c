// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a source: scan, flush the TLB, publish.
 *
 * Accessed bits are sticky, so a scan for one subscriber only has to pass what it
 * clears on to the others. One that is due for several is as dense as the
 * densest needs, and the others then find their pages waiting.
 */

#include <linux/moduleparam.h>

#include "compat.h"
#include "mm/invalidate.h"
#include "mm/kvm.h"
#include "mm/publish.h"
#include "mm/read.h"
#include "mm/resident.h"
#include "mm/scan.h"

#define GUEST_INTERVAL 256
/* Software makes PTEs young with no walk, so each idle table is read in turn. */
#define SCANS_PER_SWEEP 8
/* RSS is counted per CPU or per thread, and so is only roughly known. */
#define RSS_SLACK 256
/* Scans that RSS asks for get one part in this many of a CPU. */
#define RECOUNT_SHARE 1000

static unsigned int reset_ns = 150;
module_param(reset_ns, uint, 0644);
MODULE_PARM_DESC(reset_ns, "What a target pays to set an accessed bit again");

static unsigned int flush_ns = 10000;
module_param(flush_ns, uint, 0644);
MODULE_PARM_DESC(flush_ns, "What a target pays for a TLB flush on one CPU");

unsigned int wset_reset_ns(void)
{
	return READ_ONCE(reset_ns);
}

/* Without an @observer, nothing makes it give up early. */
struct wset_mmap_ctl wset_read_locking(struct wset_source *source,
				       const struct wset_observer *observer)
{
	static const bool never;

	lockdep_assert_held(&source->lock);

	return (struct wset_mmap_ctl){
		.mm = source->mm,
		.waiter = &source->waiter,
		.give_up = observer ? &observer->stopping : &never,
		.slice.since_ns = ktime_get_ns(),
	};
}

static void begin_scan(struct wset_scan *scan, struct wset_source *source,
		       const struct wset_observer *observer,
		       enum wset_scan_kind kind)
{
	unsigned long age = wset_silent_aging(source->mm);
	struct wset_subscriber *subscriber;

	*scan = (struct wset_scan){
		.mmap = wset_read_locking(source, observer),
		.tables = &source->tables,
		.hints = &source->hints,
		.kind = kind,
		.clear = kind != WSET_SCAN_LAST,
		.read_rest = kind == WSET_SCAN_LAST,
		.instant = true,
		.thinned = true,
		.swept = ULONG_MAX,
		.notes_extents = READ_ONCE(source->tables.extent_users),
		/* We and a silent MGLRU would hide tables from each other. */
		.skip_idle = observer && !age &&
			     !(observer->options & WSET_OPT_NO_IDLE_SKIP),
	};
	scan->ages = scan->skip_idle;
	wset_for_each_subscriber(subscriber, source)
		scan->thinned &= !!READ_ONCE(subscriber->observer->least_shift);
	if (source->silent_age && age != source->silent_age)
		wset_tables_flag(&source->tables, WSET_SAMPLE_DISTURBED);
	WRITE_ONCE(source->silent_age, age);
	source->last.clear = false;
}

/* Looks for what the page tables do not show: hints, clear_refs and a guest. */
static int inspect(struct wset_source *source, struct wset_mmap_ctl *mmap)
{
	int err = wset_mmap_lock(mmap);
	bool excludes_anew;

	if (err)
		return err;
	excludes_anew = wset_hints_probe(&source->hints, source->mm);
	WRITE_ONCE(source->usage.producer, source->hints.producer);
	if (wset_clear_refs_check(&source->clear_refs, source->mm))
		wset_tables_flag(&source->tables, WSET_SAMPLE_DISTURBED);
	wset_mmap_unlock(mmap);
	if (excludes_anew) {
		wset_invalidate_range(&source->tables, 0, TASK_SIZE_MAX, true,
				      false);
		source->must_recount = true;
	}

	/* That reads every VMA, so it is done less and less often. */
	source->inspections++;
	if (!source->usage.unseen &&
	    (is_power_of_2(source->inspections) ||
	     source->inspections % GUEST_INTERVAL == 0) &&
	    wset_kvm_has_vcpu(mmap))
		WRITE_ONCE(source->usage.unseen, WSET_UNSEEN_GUEST);
	return 0;
}

static bool has_active_besides(struct wset_source *source,
			       const struct wset_subscriber *subscriber)
{
	struct wset_subscriber *other;

	wset_for_each_subscriber(other, source)
		if (other != subscriber && other->active)
			return true;
	return false;
}

static void flush(struct wset_scan *scan, bool wait)
{
	unsigned int cpus = wset_arch_flush_tlb(scan->mmap.mm, wait);

	scan->cost.flushes = 1;
	scan->cost.flush_ns = (u64)cpus * READ_ONCE(flush_ns);
	scan->cost.reset_ns = scan->cost.cleared * wset_reset_ns();
}

static int run_scan(struct wset_source *source, struct wset_scan *scan)
{
	unsigned long pgtables_bytes = mm_pgtables_bytes(source->mm);
	bool counts = scan->kind != WSET_SCAN_LAST;
	int err;

	scan->recounts = counts && source->must_recount;
	/* It stays set for unmaps until the scan is over; a new fork outlasts that. */
	if (atomic_read(&source->tables.forked)) {
		atomic_xchg(&source->tables.forked, WSET_FORK_IN_SCAN);
		scan->forked = scan->notes_extents;
	}
	/* Software gives a new table a young PMD entry, under any PUD entry. */
	scan->skips_puds = scan->skip_idle && !scan->recounts &&
			   !scan->forked &&
			   pgtables_bytes <= source->pgtables_bytes;
	if (counts)
		wset_invalidate_begin_scan(&source->tables, &scan->mmap.slice);
	err = wset_scan_run(scan);
	if (!err && atomic_read(&source->tables.forked))
		atomic_cmpxchg(&source->tables.forked, WSET_FORK_IN_SCAN, 0);
	if (!err && counts) {
		wset_invalidate_end_scan(&source->tables);
		source->pgtables_bytes = pgtables_bytes;
		source->must_recount = scan->out_of_memory;
	}
	return err;
}

/*
 * Some pages come old, or under an entry that is: those that mremap() moves, and
 * those that the kernel fills in. RSS tells of them.
 */
static int run_scan_to_rss(struct wset_source *source, struct wset_scan *scan)
{
	unsigned long rss = get_mm_rss(source->mm);
	u64 start_ns = scan->mmap.slice.since_ns, now;
	int err = run_scan(source, scan);
	long unseen;

	source->may_recount &= !scan->thinned;
	if (err || scan->kind == WSET_SCAN_LAST || scan->thinned)
		return err;
	rss = min(rss, get_mm_rss(source->mm));
	unseen = rss - source->tables.resident;
	if (!scan->recounts) {
		source->unseen_pages = clamp(unseen, 0L, source->unseen_pages);
		source->may_recount = unseen - source->unseen_pages >
				      RSS_SLACK + (4L << scan->shift);
		if (!source->may_recount ||
		    (!scan->instant && start_ns < source->recount_due_ns))
			return 0;
		start_ns = ktime_get_ns();
		source->must_recount = true;
		/* An entry that it made old needs a flush before its recheck. */
		scan->ages = false;
		err = run_scan(source, scan);
		unseen = min(rss, get_mm_rss(source->mm)) -
			 source->tables.resident;
	}
	now = ktime_get_ns();
	source->may_recount = false;
	source->unseen_pages = max(unseen, 0L);
	source->recount_due_ns = now + RECOUNT_SHARE * (now - start_ns);
	return err;
}

/*
 * On -EAGAIN, what was found stays in the source, unless this is the @final
 * chance for somebody.
 */
static int scan_and_publish(struct wset_source *source, struct wset_scan *scan,
			    bool final)
{
	/* What happens during the scan may touch this window or the next. */
	unsigned int flags = atomic_xchg(&source->tables.flags, 0);
	int err = run_scan_to_rss(source, scan);

	/* With no lock to be had at all, nothing was cleared. */
	if (scan->kind != WSET_SCAN_LAST && (!err || scan->mmap.held_ns))
		flush(scan, scan->instant || source->hints.producer);
	err = err ?: inspect(source, &scan->mmap);
	if (!err || final) {
		source->turn++;
		wset_publish(source, &scan->mmap,
			     has_active_besides(source, NULL));
	}
	wset_publish_flags(source, flags | atomic_read(&source->tables.flags));
	scan->cost.lock_max_ns = scan->mmap.longest_ns;
	return err;
}

static void note_hold(struct wset_subscriber *subscriber,
		      const struct wset_mmap_ctl *mmap)
{
	subscriber->cost.lock_max_ns =
		max(subscriber->cost.lock_max_ns, mmap->longest_ns);
}

/* Makes a running process start from nothing, for @subscriber alone. */
int wset_read_baseline(struct wset_subscriber *subscriber, bool requested)
{
	struct wset_source *source = subscriber->source;
	bool alone = !has_active_besides(source, subscriber);
	struct wset_scan scan;
	int err;

	if (!source->pinned)
		return -ESRCH;
	begin_scan(&scan, source, subscriber->observer, WSET_SCAN_BASELINE);
	scan.mmap.subscribers = requested ? &source->tables.subscribers : NULL;
	/* For a while there may have been nobody to keep the extents right. */
	if (subscriber->observer->wants_extents)
		wset_invalidate_range(&source->tables, 0, TASK_SIZE_MAX, true,
				      false);
	source->must_recount = true;
	err = inspect(source, &scan.mmap);
	if (!err && alone)
		err = wset_hints_wipe(&source->hints, &scan.mmap);
	if (!err)
		err = scan_and_publish(source, &scan, false);
	note_hold(subscriber, &scan.mmap);

	/* Old bits that are left in place would pass for new ones. */
	if (!err && scan.out_of_memory)
		err = -ENOMEM;
	subscriber->active = !err;
	if (!err)
		wset_publish_resident(subscriber);
	return err;
}

static bool serves(const struct wset_demand *done,
		   const struct wset_demand *demand)
{
	if (!done->clear || done->since_ns < demand->since_ns ||
	    done->skip_idle > demand->skip_idle)
		return false;
	return !done->shift ||
	       (done->shift <= demand->shift && done->seed == demand->seed &&
		done->files_whole >= demand->files_whole && !demand->whole);
}

/* Widens @demand to suit all that are due. Returns the densest, who pays. */
static struct wset_subscriber *include_others(struct wset_subscriber *payer,
					      struct wset_demand *demand)
{
	struct wset_source *source = payer->source;
	struct wset_subscriber *other;

	wset_for_each_subscriber(other, source) {
		const struct wset_observer *observer = other->observer;
		unsigned int shift = READ_ONCE(observer->due_shift);
		u64 due_ns = READ_ONCE(observer->due_ns);

		if (!other->active || due_ns > demand->since_ns ||
		    due_ns <= source->last.since_ns ||
		    (shift && observer->seed != demand->seed))
			continue;
		demand->files_whole |= READ_ONCE(observer->due_files_whole);
		if (shift < demand->shift) {
			demand->shift = shift;
			payer = other;
		}
	}
	return payer;
}

static unsigned long next_to_sweep(struct wset_source *source)
{
	if (++source->full_scans % SCANS_PER_SWEEP)
		return ULONG_MAX;
	if (!xa_find_after(&source->tables.tree, &source->swept, ULONG_MAX,
			   XA_PRESENT))
		source->swept = 0;
	return source->swept;
}

/* Has it changed in a way that needs a scan, though its process has not run? */
bool wset_read_is_due(const struct wset_source *source)
{
	return source->must_recount || source->may_recount ||
	       xa_marked(&source->tables.tree, WSET_INVALIDATED) ||
	       READ_ONCE(source->tables.fresh);
}

/*
 * Brings @subscriber's pending pages up to date; source->last_cost is then what
 * that took. A zero @demand.since_ns asks for this very instant.
 */
int wset_read_tick(struct wset_subscriber *subscriber,
		   struct wset_demand demand, u64 idle_stamp)
{
	struct wset_subscriber *payer = subscriber, *other;
	struct wset_source *source = subscriber->source;
	bool instant = !demand.since_ns;
	struct wset_scan scan;
	int err;

	lockdep_assert_held(&source->lock);

	if (!source->pinned || (!instant && serves(&source->last, &demand)))
		return 0;
	begin_scan(&scan, source, subscriber->observer, WSET_SCAN_TICK);
	demand.since_ns = scan.mmap.slice.since_ns;
	/* For the total alone, a bit need never be cleared; for its lines, yes. */
	demand.clear |= !!source->hints.producer;
	if (demand.clear)
		payer = include_others(subscriber, &demand);
	scan.instant = instant;
	scan.reader = subscriber;
	scan.clear = demand.clear;
	scan.seed = demand.seed;
	scan.shift = demand.shift;
	scan.files_whole = demand.files_whole;
	scan.read_rest = !demand.clear || (demand.shift && demand.whole);
	/* A table that has no news for one total may have some for another. */
	scan.ages &= demand.clear ? !demand.shift :
				    !has_active_besides(source, subscriber);

	if (wset_scan_is_full(&scan))
		scan.swept = next_to_sweep(source);
	err = scan_and_publish(source, &scan, false);
	scan.cost.scan_ns = ktime_get_ns() - demand.since_ns -
			    scan.mmap.slice.waited_ns;
	wset_cost_add(&payer->cost, &scan.cost);
	source->last_cost = scan.cost;
	if (err)
		return err;
	source->last = demand;
	wset_for_each_subscriber(other, source)
		if (!demand.shift && other->active &&
		    (demand.clear || other == subscriber))
			other->idle_stamp = idle_stamp;
	return 0;
}

static u64 walk_resident(struct wset_subscriber *subscriber)
{
	struct wset_source *source = subscriber->source;
	struct wset_mmap_ctl mmap =
		wset_read_locking(source, subscriber->observer);
	u64 start_ns = mmap.slice.since_ns;
	struct wset_resident_walk walk = {
		.mmap = &mmap,
		.hints = &source->hints,
		.subscriber = subscriber,
	};

	if (wset_resident_walk(&walk))
		subscriber->observer->ops->resident(subscriber, 0, NULL);
	note_hold(subscriber, &mmap);
	return ktime_get_ns() - start_ns - mmap.slice.waited_ns;
}

/* Tells its observer which pages are resident. */
void wset_read_resident(struct wset_subscriber *subscriber)
{
	if (subscriber->source->pinned)
		subscriber->cost.scan_ns += walk_resident(subscriber);
}

static void finish(struct wset_subscriber *subscriber,
		   const struct wset_scan *scan, int err)
{
	/* Later than the last tick, since a time tells resident walks apart. */
	subscriber->time_ns =
		max(READ_ONCE(subscriber->left_ns) ?: ktime_get_ns(),
		    subscriber->time_ns + 1);
	if (err)
		subscriber->pool.flags |= WSET_SAMPLE_INCOMPLETE;
	note_hold(subscriber, &scan->mmap);
	if (subscriber->observer->options & WSET_OPT_RANGES)
		walk_resident(subscriber);
}

/* Reads every table for @subscriber. The last to leave puts back what we owe. */
void wset_read_leave(struct wset_subscriber *subscriber)
{
	struct wset_source *source = subscriber->source;
	bool alone = !has_active_besides(source, subscriber);
	struct wset_scan scan;
	int err;

	subscriber->active &= !READ_ONCE(subscriber->observer->stopping);
	if (source->pinned && (alone || subscriber->active)) {
		begin_scan(&scan, source, NULL,
			   alone ? WSET_SCAN_LAST : WSET_SCAN_TICK);
		scan.notes_extents &= !alone || subscriber->active;
		err = scan_and_publish(source, &scan, true);
		if (subscriber->active)
			finish(subscriber, &scan, err);
	}
	subscriber->active = false;
}

/* The same for all, just before the page tables go. */
void wset_read_last(struct wset_source *source)
{
	struct wset_subscriber *subscriber;
	struct wset_scan scan;
	int err;

	begin_scan(&scan, source, NULL, WSET_SCAN_LAST);
	err = scan_and_publish(source, &scan, true);
	wset_for_each_subscriber(subscriber, source)
		if (subscriber->active)
			finish(subscriber, &scan, err);
}
