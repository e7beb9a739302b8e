// SPDX-License-Identifier: GPL-2.0
/*
 * The page cache's way into a target's figures.
 *
 * What is touched through a mapping is noted here too, though it counts with its
 * address space, so that a page that is also read does not count twice.
 */
#include <linux/mm.h>

#include "cache/probes.h"
#include "mm/file_id.h"
#include "target/files.h"
#include "task/reads.h"

/* Nodes get a quarter of the target's free memory, and in a burst twice that. */
#define ROOM_SHARE 4
#define LEAST_LIMIT 16
/* Of those in no window: enough for all of RAM in large files, and these. */
#define SPARE_NODES 1024

static struct wset_cache_node *node_of(struct wset_file_node *levels)
{
	return container_of(levels, struct wset_cache_node, levels);
}

static unsigned long key_of(const struct wset_cache_node *node)
{
	return wset_file_stem(node->file) + node->index;
}

static unsigned long find_limit(const struct wset_cache *cache)
{
	s64 bytes = atomic_long_read(&cache->account->bytes[WSET_USE_NODES]);
	s64 free = wset_quota_room(cache->account) - bytes;
	s64 nodes = free / (s64)sizeof(struct wset_cache_node) +
		    atomic_long_read(&cache->nodes);

	return max_t(s64, nodes / ROOM_SHARE, LEAST_LIMIT);
}

/* For a target that is zeroed but for its configuration. */
void wset_files_init(struct wset_target *target)
{
	u32 options = target->config.options;
	struct wset_cache *cache = &target->cache;

	target->sees_cache = wset_cache_is_probed() &&
			     !(options & WSET_OPT_NO_CACHE);
	cache->account = &target->observer.account;
	cache->crowd_work = &target->update_work;
	cache->wants_names = options & WSET_OPT_FILE_RANGES;
	cache->limit = find_limit(cache);
	wset_file_levels_init(&target->files, target->ext.cache,
			      !(options & WSET_OPT_NO_SNAPSHOTS));
}

/* Looks for reads that no probe sees. Needs no lock. */
void wset_files_look(struct wset_member *member)
{
	struct wset_target *target = member->target;
	u32 unseen = wset_reads_unseen(member->process.pid, target->sees_cache);

	WRITE_ONCE(member->reads_tmpfs, !!(unseen & WSET_UNSEEN_TMPFS));
	if (unseen & WSET_UNSEEN_TMPFS)
		wset_cache_lose(&target->cache);
	if (unseen)
		atomic_or(unseen, &target->unseen);
}

/* Returns false if there is no memory. */
static bool add_extent(struct wset_target *target,
		       const struct wset_extent *extent,
		       const struct wset_plane *touched)
{
	struct wset_plane pages = extent->pages, part;
	long index = extent->offset >> WSET_NODE_SHIFT;
	int by = extent->offset & (WSET_NODE_PAGES - 1);
	struct wset_cache_node *node;

	wset_plane_and(&pages, touched);
	/* It spans two nodes at most. */
	for (; by > -(int)WSET_NODE_PAGES && wset_plane_any(&pages);
	     by -= WSET_NODE_PAGES, index++) {
		wset_plane_shift(&part, &pages, by);
		if (!wset_plane_any(&part))
			continue;
		node = wset_cache_get(&target->cache, extent->object.id, index);
		if (!node)
			return false;
		wset_file_levels_add(&target->files, &node->levels,
				     key_of(node), WSET_FILE_MAPPED, &part);
	}
	return true;
}

/* Notes the pending pages of @node that are a file's. Needs the source's lock too. */
void wset_files_add_mapped(struct wset_space *space,
			   const struct wset_node *node)
{
	struct wset_tables *tables = &space->subscriber.source->tables;
	struct wset_target *target = space->member->target;
	bool identified = !node->pending_unidentified;
	const struct wset_extent *extent;

	lockdep_assert_held(&target->lock);
	if (!target->sees_cache)
		return;
	/* The pending pages' own were there before they were published. */
	if (READ_ONCE(node->table->extents)) {
		xa_lock(&tables->tree);
		for (extent = node->table->extents; extent;
		     extent = extent->next)
			if (extent->object.kind == WSET_OBJECT_FILE &&
			    extent->object.id)
				identified &= add_extent(target, extent,
							 &node->pending);
		xa_unlock(&tables->tree);
	}
	if (!identified)
		wset_ext_flag(&target->ext, WSET_CACHE_UNIDENTIFIED);
}

static void collect_names(struct wset_target *target)
{
	struct llist_node *list = llist_del_all(&target->cache.names);
	struct wset_file_name *name, *next;
	u64 now = ktime_get_ns();

	llist_for_each_entry_safe(name, next, llist_reverse_order(list), link) {
		wset_stream_add_name(&target->stream, name, now);
		cond_resched();
	}
}

/* Moves what the probes have noted into level 0. */
void wset_files_collect(struct wset_target *target)
{
	struct wset_plane pages[WSET_PROBED_USES];
	struct wset_cache *cache = &target->cache;
	struct wset_cache_node *node, *next;
	unsigned int use, count = 0;
	struct wset_slice slice = {};

	lockdep_assert_held(&target->lock);
	if (!target->sees_cache)
		return;
	llist_for_each_entry_safe(node, next, llist_del_all(&cache->queued),
				  queued) {
		wset_cache_take(node, pages);
		node->levels.mappable |= READ_ONCE(node->mapped);
		for (use = 0; use < WSET_PROBED_USES; use++)
			wset_file_levels_add(&target->files, &node->levels,
					     key_of(node), use, &pages[use]);
		if (++count % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(&slice);
	}
	/* Last, since a probe gives the name before it queues the node. */
	if (!llist_empty(&cache->names))
		collect_names(target);
	if (READ_ONCE(cache->lost_name) && xchg(&cache->lost_name, false))
		wset_stream_lose(&target->stream);
	if (READ_ONCE(cache->lost) && xchg(&cache->lost, false))
		wset_ext_flag(&target->ext, WSET_CACHE_LOST);
}

/* Closes the level that @node is listed at. Returns the pages that it had there. */
static unsigned int close_node(struct wset_target *target,
			       struct wset_cache_node *node, unsigned int shift,
			       u64 time_ns)
{
	const struct wset_windows *windows = &target->row.windows;
	unsigned int use, level = node->levels.level;
	const struct wset_window *open = &windows->open[level];
	bool sampled = open->flags & WSET_SAMPLE_THINNED ||
		       ((shift || open->shift) && !target->shared.files_whole);
	struct wset_file_window window;
	struct wset_label label = {
		.file = node->file,
		.time_ns = time_ns,
		.index = windows->series[level].taken,
		.level = level,
	};

	wset_file_levels_close_node(&target->files, &node->levels, sampled,
				    &window);
	for (use = 0; target->cache.wants_names && use < WSET_PROBED_USES;
	     use++) {
		label.flags = use == WSET_FILE_READ ? WSET_RANGE_READ :
						      WSET_RANGE_WRITTEN;
		if (wset_plane_any(&window.pages[use]))
			wset_stream_add_pages(&target->stream, &label,
					      node->index, &window.pages[use],
					      &window.repeats[use]);
	}
	return window.used;
}

static void close_levels(struct wset_target *target, unsigned int top,
			 unsigned int shift)
{
	struct wset_file_levels *files = &target->files;
	struct wset_slice slice = { .since_ns = ktime_get_ns() };
	u64 time_ns = slice.since_ns;
	unsigned int level, count = 0;
	struct wset_file_node *first;

	for (level = 0; level <= top; level++) {
		while ((first = wset_file_levels_first(files, level))) {
			close_node(target, node_of(first), shift, time_ns);
			if (++count % WSET_NODES_PER_RESCHED == 0)
				wset_cond_resched(&slice);
		}
		files->retired.pages[level] = 0;
	}
}

/* For the levels that @tick closes, with a scan at @shift; before the target's. */
void wset_files_close(struct wset_target *target, u64 tick, unsigned int shift)
{
	lockdep_assert_held(&target->lock);
	if (target->sees_cache)
		close_levels(target,
			     wset_windows_top(&target->row.windows, tick),
			     shift);
}

/* What it has becomes a number in each open window, unless it is in use again. */
static void retire_node(struct wset_target *target,
			struct wset_cache_node *node, u64 time_ns)
{
	u16 pages[WSET_WINDOWS] = {};
	unsigned int level;

	if (!wset_cache_unlink(node)) {
		wset_file_levels_renew(&target->files, &node->levels);
		return;
	}
	for (level = node->levels.level; level < WSET_WINDOWS; level++)
		pages[level] =
			close_node(target, node, target->budget.shift, time_ns);
	wset_file_levels_retire(&target->files, &node->levels, key_of(node),
				pages);
	wset_cache_free(node);
}

/* Retires the oldest nodes from level @lowest up, until only @kept are left. */
static void retire_down_to(struct wset_target *target, unsigned int lowest,
			   long kept)
{
	long excess = atomic_long_read(&target->cache.nodes) - kept;
	u64 time_ns = excess > 0 ? ktime_get_ns() : 0;
	int level = WSET_WINDOWS;

	while (excess > 0 && level >= (int)lowest) {
		struct wset_file_node *first =
			wset_file_levels_first(&target->files, level);

		if (!first) {
			level--;
			continue;
		}
		retire_node(target, node_of(first), time_ns);
		excess--;
		cond_resched();
	}
}

/* After wset_files_collect(). */
void wset_files_trim(struct wset_target *target)
{
	struct wset_cache *cache = &target->cache;
	unsigned long limit;

	lockdep_assert_held(&target->lock);
	if (!target->sees_cache)
		return;
	limit = find_limit(cache);
	/* The probes share its cache line. */
	if (limit != cache->limit)
		WRITE_ONCE(cache->limit, limit);
	retire_down_to(target, WSET_WINDOWS,
		       SPARE_NODES + totalram_pages() / WSET_NODE_PAGES);
	if (atomic_long_read(&cache->nodes) >= limit)
		retire_down_to(target, 0, limit - limit / 4);
	if (READ_ONCE(cache->crowded))
		WRITE_ONCE(cache->crowded, false);
}

/* At its end, when it has no member; before its own windows close. */
void wset_files_finish(struct wset_target *target)
{
	WRITE_ONCE(target->cache.limit, 0);
	wset_files_collect(target);
	retire_down_to(target, 0, 0);
}

/* Frees what probes left that were still running then. None may be now. */
void wset_files_destroy(struct wset_target *target)
{
	struct wset_cache *cache = &target->cache;
	struct wset_plane pages[WSET_PROBED_USES];
	struct wset_cache_node *node, *next_node;
	struct wset_file_name *name, *next_name;
	struct wset_file_node *first;
	unsigned int level;

	llist_for_each_entry_safe(name, next_name, llist_del_all(&cache->names),
				  link)
		wset_name_free(name, cache->account);
	llist_for_each_entry_safe(node, next_node,
				  llist_del_all(&cache->queued), queued) {
		wset_cache_take(node, pages);
		wset_file_levels_add(&target->files, &node->levels, 0,
				     WSET_FILE_READ, pages);
	}
	for (level = 0; level <= WSET_WINDOWS; level++) {
		while ((first = wset_file_levels_first(&target->files,
						       level))) {
			list_del(&first->link);
			wset_cache_unlink(node_of(first));
			wset_cache_free(node_of(first));
		}
	}
}
