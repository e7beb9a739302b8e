/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_STATE_H
#define _WSET_STATE_H

#include <linux/kref.h>
#include <linux/mmu_notifier.h>
#include <linux/mutex.h>
#include <linux/rculist.h>

#include "mm/clear_refs.h"
#include "mm/hints.h"
#include "mm/tables.h"

enum wset_source_state {
	WSET_SOURCE_REGISTERING, /* to LIVE or FAILED */
	WSET_SOURCE_LIVE, /* to ENDED: at its teardown, or with no users left */
	WSET_SOURCE_FAILED,
	WSET_SOURCE_ENDED,
};

/* What a subscriber wants of a scan, or what a scan did. */
struct wset_demand {
	u64 since_ns; /* it begins no earlier */
	u64 seed;
	unsigned int shift;
	bool files_whole;
	bool clear;
	bool whole; /* it also reads what the subscriber's total lacks */
	bool skip_idle;
};

struct wset_usage {
	unsigned long resident;
	unsigned long peak_resident;
	enum wset_producer producer;
	u32 unseen; /* enum wset_unseen */
	unsigned long excluded; /* of resident; for a member or a target */
	u64 unmap_ns; /* of a source, in all its life */
};

/* An address space before its first instruction. */
struct wset_birth {
	bool locked; /* we have its mmap lock, for reading */
	bool by_exec;
	unsigned long hiwater_vm;
	unsigned long hiwater_rss;
	unsigned long total_vm;
	unsigned long rss;
};

/*
 * One address space, however many targets have it. It alone clears bits, owes
 * them to reclaim and takes hints. It pins the mm, but not its memory.
 */
struct wset_source {
	struct mm_struct *mm;
	struct kref refs; /* its users together, and the notifier */
	struct mmu_notifier notifier;
	struct mmu_interval_notifier teardown;
	struct work_struct register_work;
	struct delayed_work free_work;
	struct wset_mmap_waiter waiter;
	struct wset_tables tables;
	atomic64_t unmap_ns;
	bool newborn;
	struct wset_birth birth;

	/* Guarded by sources_lock. */
	struct hlist_node link;
	unsigned int users; /* subscribers, and the registration */

	/* Guards the rest, and parts of each subscriber. */
	struct mutex lock;
	enum wset_source_state state; /* also awaited without the lock */
	u64 awaited_ns; /* since when; needs no lock */
	bool pinned; /* the holder of the lock has mm_users */
	/* Readers peek. Its sizes are those at the end. */
	struct wset_usage usage;
	struct wset_hints hints;
	struct wset_clear_refs clear_refs;
	unsigned long silent_age; /* see wset_silent_aging(); callbacks peek */
	unsigned long full_scans;
	unsigned long swept; /* the index of the last idle table that was read */
	unsigned long pgtables_bytes; /* the mm's, at the last scan */
	bool must_recount; /* the next scan reads what is resident everywhere */
	bool may_recount; /* the same, once it can be afforded */
	u64 recount_due_ns;
	long unseen_pages; /* what RSS had beyond the tables, after that */
	unsigned long inspections;
	u64 turn; /* counts the times that it has published */
	struct wset_demand last; /* the last scan, if it can serve others */
	struct wset_cost last_cost;
	u64 lines[WSET_WORD_PAGES]; /* scratch, too large for the stack */
};

/* Needs the source's lock. A subscriber can join meanwhile, but none can go. */
#define wset_for_each_subscriber(subscriber, source)                       \
	list_for_each_entry_rcu(subscriber, &(source)->tables.subscribers, \
				link, lockdep_is_held(&(source)->lock))

#endif /* _WSET_STATE_H */
