// SPDX-License-Identifier: GPL-2.0
/*
 * The tracepoints of the page cache. Every read of a file on the machine comes
 * here, so a process that is in no target leaves after one look at a hash table.
 */
#include <linux/moduleparam.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <trace/events/filemap.h>
#include <trace/events/writeback.h>

#include "cache/cache.h"
#include "cache/probes.h"
#include "compat.h"
#include "probe.h"
#include "task/process.h"

/* A long read comes here for each batch of folios, which has fewer than this. */
#define MOST_FOLIOS 64

static bool page_cache = true;
module_param(page_cache, bool, 0444);
MODULE_PARM_DESC(page_cache, "See read() and write(), from Linux 6.12");

static __always_inline bool may_be_tracked(void)
{
	return !hlist_empty(wset_hooks_of(task_tgid(current)));
}

static void note(struct address_space *mapping, enum wset_file_use use,
		 pgoff_t first, pgoff_t last)
{
	struct pid *pid = task_tgid(current);
	struct wset_process *process;

	rcu_read_lock();
	hlist_for_each_entry_rcu(process, wset_hooks_of(pid), hook) {
		struct wset_cache *cache = READ_ONCE(process->cache);

		if (process->pid == pid && cache)
			wset_cache_note(cache, mapping, use, first, last);
	}
	rcu_read_unlock();
}

/* Where a batch that begins at @index ends at the latest, if before @end. */
static pgoff_t batch_end(struct address_space *mapping, pgoff_t index,
			 pgoff_t end)
{
	unsigned int folios;

	if (end - index <= MOST_FOLIOS || !mapping_large_folio_support(mapping))
		return min(end, index + MOST_FOLIOS);
	for (folios = 0; folios < MOST_FOLIOS && index < end; folios++)
		index = round_up(index + 1,
				 1UL << xa_get_order(&mapping->i_pages, index));
	return min(end, index);
}

/* The range is all that is still asked for, even past the end of the file. */
static void __maybe_unused on_read(void *data, struct address_space *mapping,
				   pgoff_t first, pgoff_t last)
{
	pgoff_t end;

	if (likely(!may_be_tracked()))
		return;
	end = DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE);
	end = min(end, last + 1);
	if (first < end)
		note(mapping, WSET_FILE_READ, first,
		     batch_end(mapping, first, end) - 1);
}

/* Under the page cache's lock, with interrupts off. Metadata comes here too. */
static void __maybe_unused on_dirty(void *data, struct folio *folio,
				    struct address_space *mapping)
{
	if (may_be_tracked() && in_task() && !(current->flags & PF_MEMALLOC) &&
	    mapping && S_ISREG(mapping->host->i_mode))
		note(mapping, WSET_FILE_WRITTEN, folio->index,
		     folio->index + folio_nr_pages(folio) - 1);
}

static struct wset_probe probes[] = {
#ifdef WSET_HAVE_READ_TRACEPOINT
	WSET_PROBE(mm_filemap_get_pages, on_read),
	WSET_PROBE(writeback_dirty_folio, on_dirty),
#endif
	{}
};

bool wset_cache_is_probed(void)
{
	return page_cache && probes[0].name;
}

int __init wset_cache_probes_init(void)
{
	return wset_cache_is_probed() ? wset_probes_attach(probes) : 0;
}

void wset_cache_probes_exit(void)
{
	if (wset_cache_is_probed())
		wset_probes_detach(probes);
}
