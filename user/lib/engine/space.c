// SPDX-License-Identifier: GPL-2.0
/*
 * Hints say which pages were touched, and /proc which of those are resident. A
 * page counts by its address. So one that other processes can have too counts
 * for each, and lowers the low end in all but the target's first.
 */
#include "lib/engine/space.h"

#include <errno.h>
#include <unistd.h>

#include "channel/shared_shadow.h"
#include "lib/engine/engine.h"
#include "lib/engine/pagemap.h"
#include "lib/levels/smaps.h"
#include "lib/procfs/procfs.h"
#include "runtime/shadow.h"

#define NODE_BYTES (WSET_NODE_PAGES * (uint64_t)WSET_PAGE_SIZE)
/* Rereading what is resident gets one part in this of the time, unless RSS falls. */
#define RECOUNT_SHARE 50

struct node {
	struct wset_node counted;
	struct wset_line_block *blocks[WSET_NODE_WORDS];
	struct wset_plane file, shared; /* as each page was first found */
	struct wset_plane
		absent; /* not found yet: a hint comes before its fault */
	struct wset_plane common; /* other processes may have them too */
	struct wset_plane zero; /* only ever read, as the zero page */
	uint64_t read_in; /* the sweep that last read its page states */
};

#define for_each_node(node, iter, space)                      \
	for (g_hash_table_iter_init(&(iter), (space)->nodes); \
	     g_hash_table_iter_next(&(iter), NULL, (void **)&(node));)

static struct space *space_of(struct wset_levels *levels)
{
	return (struct space *)levels;
}

static struct wset_windows *group_of(const struct space *space)
{
	return &space->tracked->row.windows;
}

static bool is_first(const struct space *space)
{
	return space->member->info.member == 1;
}

static struct wset_range range_of(const struct space *space,
				  const struct wset_node *node,
				  const struct wset_plane *pages)
{
	struct wset_range range = {
		.pid = space->member->info.pid,
		.execs = space->execs,
		.time_ns = space->time_ns,
		.address = node->index * NODE_BYTES,
	};

	memcpy(range.bitmap, pages, sizeof(range.bitmap));
	return range;
}

static void add_window_range(struct space *space, const struct wset_node *node,
			     const struct wset_plane *pages, unsigned int level)
{
	struct wset_range range = range_of(space, node, pages);
	uint64_t lines[WSET_NODE_PAGES];
	unsigned int count = 0, slot;
	u64 rest;

	for (unsigned int w = 0; w < WSET_NODE_WORDS; w++)
		wset_for_each_bit(slot, rest, pages->words[w])
			lines[count++] = wset_node_lines(node, level, w, slot);
	range.level = level;
	range.index = group_of(space)->series[level].taken;
	range.lines = lines;
	if (count)
		wset_tracked_add_range(space->tracked, &range, count);
}

static void add_kinds(const struct space *space, const struct node *node,
		      const struct wset_plane *pages, struct wset_count *count)
{
	count->file += wset_plane_common(pages, &node->file);
	count->shared += wset_plane_common(pages, &node->shared);
	if (!is_first(space))
		count->recounted += wset_plane_common(pages, &node->common);
}

static bool on_closing(struct wset_levels *levels, const struct wset_node *node,
		       const struct wset_plane *pages, unsigned int level,
		       unsigned int shift G_GNUC_UNUSED)
{
	struct space *space = space_of(levels);

	add_kinds(space, (const struct node *)node, pages,
		  &group_of(space)->open[level].carry);
	if (space->tracked->options.options & WSET_OPT_RANGES)
		add_window_range(space, node, pages, level);
	return false;
}

static void on_closed(struct wset_levels *levels, unsigned int level,
		      const struct wset_count *rest)
{
	wset_count_add(&group_of(space_of(levels))->open[level].carry, rest);
}

static void free_node(void *node)
{
	for (unsigned int w = 0; w < WSET_NODE_WORDS; w++)
		g_free(((struct node *)node)->blocks[w]);
	g_free(node);
}

struct space *wset_swept_open(struct tracked *tracked, struct row *member)
{
	static const struct wset_levels_ops ops = { on_closing, on_closed };
	struct space space = {
		.levels = { .snapshots = member->windows.snapshots,
			    .ops = &ops },
		.tracked = tracked,
		.member = member,
		.execs = member->info.execs,
		.time_ns = wset_tracked_clock(),
		.pagemap = wset_pagemap_open(member->info.pid),
	};

	if (space.pagemap < 0)
		return NULL;
	space.shadow = wset_shadow_new();
	if (!space.shadow) {
		close(space.pagemap);
		return NULL;
	}
	space.nodes = g_hash_table_new_full(NULL, NULL, NULL, free_node);
	return g_memdup2(&space, sizeof(space));
}

int wset_engine_hints_probe(void)
{
	int pagemap = wset_pagemap_open(getpid());
	struct shadow *shadow = pagemap < 0 ? NULL : wset_shadow_new();
	int err = shadow ? 0 : -errno;

	if (shadow)
		wset_shadow_free(shadow);
	if (pagemap >= 0)
		close(pagemap);
	return err;
}

static const struct wset_smap *mapping_at(struct space *space, uint64_t address)
{
	size_t low = 0, high;

	if (!space->maps) {
		space->maps = wset_smaps_new();
		wset_smaps_add_bare(space->maps, space->member->info.pid);
	}
	for (high = space->maps->len; low < high;) {
		size_t middle = (low + high) / 2;
		const struct wset_smap *map =
			&g_array_index(space->maps, struct wset_smap, middle);

		if (address < map->start)
			high = middle;
		else if (address >= map->end)
			low = middle + 1;
		else
			return map;
	}
	return NULL;
}

/* Under Valgrind, the accesses of wset's own libraries have hints too. */
static bool is_own(struct space *space, uint64_t address)
{
	const struct wset_smap *map;

	if (address == WSET_HINTS_HEADER)
		return true;
	if (address - WSET_RUNTIME_AREA >= WSET_RUNTIME_AREA_SIZE)
		return false;
	if (!space->has_runtime_area) {
		map = mapping_at(space, WSET_RUNTIME_AREA);
		space->has_runtime_area = map &&
					  map->start == WSET_RUNTIME_AREA;
	}
	return space->has_runtime_area;
}

/* A page that has gone already may have been of any kind. */
static void classify(struct space *space, struct node *node,
		     const struct wset_plane *pages,
		     const struct page_states *states)
{
	for (unsigned int w = 0, slot; w < WSET_NODE_WORDS; w++) {
		u64 files = pages->words[w] & states->file.words[w], rest;

		node->common.words[w] |=
			files | (pages->words[w] & (states->borrowed.words[w] |
						    ~states->present.words[w]));
		wset_for_each_bit(slot, rest, files) {
			unsigned int page = w * WSET_WORD_PAGES + slot;
			const struct wset_smap *map = mapping_at(
				space, node->counted.index * NODE_BYTES +
					       page * WSET_PAGE_SIZE);

			wset_plane_set(map && wset_smap_is_shared_memory(map) ?
					       &node->shared :
					       &node->file,
				       page);
		}
	}
}

/* For those that the total has already, and that have only now been found. */
static void classify_late(struct space *space, struct node *node,
			  const struct page_states *states)
{
	struct wset_count *total = &group_of(space)->lifetime.carry;
	struct wset_plane late = node->absent;

	wset_plane_and(&late, &states->present);
	classify(space, node, &late, states);
	total->file += wset_plane_common(&late, &node->file);
	total->shared += wset_plane_common(&late, &node->shared);
}

/* Until a fork, an anonymous page that is not its own is the zero page. */
static void drop_zero_pages(struct space *space, struct node *node,
			    struct wset_plane *pages,
			    const struct page_states *states)
{
	int change = -(int)wset_plane_weight(&node->zero);
	struct wset_plane zero = *pages;

	wset_plane_and(&zero, &states->borrowed);
	wset_plane_andnot(&zero, &node->counted.total);
	if (wset_plane_any(&zero) &&
	    wset_shadow_has_mark(space->shadow, SHARING_MARK_FORKED))
		wset_plane_and(&zero, &node->zero);
	wset_plane_andnot(pages, &zero);
	wset_plane_or(&node->zero, &zero);
	wset_plane_andnot(&node->zero, pages);
	change += (int)wset_plane_weight(&node->zero);
	space->member->info.zero_pages += change;
	space->tracked->row.info.zero_pages += change;
}

static void reside(struct space *space, const struct node *node, int sign)
{
	const struct wset_plane *resident = &node->counted.resident;
	struct wset_residence count = { .pages = wset_plane_weight(resident) };

	count.live = count.pages;
	wset_windows_reside(&space->member->windows, count, sign);
	if (!is_first(space))
		count.unidentified = wset_plane_common(resident, &node->common);
	wset_windows_reside(group_of(space), count, sign);
	space->expected_rss += sign * count.pages * WSET_PAGE_SIZE;
}

/* Reads the states of its pages. @touched loses those that take no memory. */
static void look(struct space *space, struct node *node,
		 struct wset_plane *touched)
{
	struct wset_plane known = node->counted.total, new;
	struct page_states states;

	wset_plane_or(&known, touched);
	wset_pagemap_read(space->pagemap, node->counted.index, &known, &states);
	node->read_in = space->sweeps;
	drop_zero_pages(space, node, touched, &states);
	new = *touched;
	wset_plane_andnot(&new, &node->counted.total);
	reside(space, node, -1);
	classify_late(space, node, &states);
	classify(space, node, &new, &states);
	wset_plane_or(&node->absent, &new);
	wset_plane_andnot(&node->absent, &states.present);
	add_kinds(space, node, &new, &group_of(space)->lifetime.carry);
	wset_plane_andnot(&known, &node->zero);
	wset_plane_and(&known, &states.present);
	node->counted.resident = known;
	reside(space, node, 1);
}

static struct node *get_node(struct space *space, unsigned long index)
{
	struct node *node =
		g_hash_table_lookup(space->nodes, GSIZE_TO_POINTER(index));

	if (node || is_own(space, index * NODE_BYTES))
		return node;
	node = g_new0(struct node, 1);
	node->counted.index = index;
	node->counted.blocks = node->blocks;
	g_hash_table_insert(space->nodes, GSIZE_TO_POINTER(index), node);
	return node;
}

static void take(struct found *found, void *context)
{
	struct space *space = context;
	struct node *node = get_node(space, found->index);
	u64 rest;

	if (!node)
		return;
	if (!wset_plane_subset(&found->pages, &node->counted.resident))
		look(space, node, &found->pages);
	for (unsigned int w = 0, slot; w < WSET_NODE_WORDS; w++) {
		if (found->pages.words[w] && !node->blocks[w])
			node->blocks[w] = g_new0(struct wset_line_block, 1);
		wset_for_each_bit(slot, rest, found->pages.words[w]) {
			unsigned int page = w * WSET_WORD_PAGES + slot;

			wset_levels_add_lines(&space->levels, &node->counted,
					      page, found->lines[page]);
		}
	}
	wset_levels_add_pages(&space->levels, &node->counted, &found->pages);
}

static void recount(struct space *space, uint64_t rss)
{
	uint64_t before_ns = wset_tracked_cpu_clock();
	GHashTableIter iter;
	struct node *node;

	for_each_node(node, iter,
		      space) if (node->read_in != space->sweeps &&
				 wset_plane_any(&node->counted.resident))
		look(space, node, &(struct wset_plane){});
	space->expected_rss = rss;
	space->recount_ns = space->time_ns +
			    RECOUNT_SHARE *
				    (wset_tracked_cpu_clock() - before_ns);
}

static void note_usage(struct space *space, bool thorough)
{
	struct wset_target *own = &space->member->info;
	uint64_t rss = procfs_rss_bytes(own->pid);

	if (!rss)
		return;
	if (thorough || rss < space->expected_rss ||
	    space->time_ns >= space->recount_ns)
		recount(space, rss);
	wset_tracked_set_rss(space->tracked, space->member, rss);
	own->excluded_bytes = rss -
			      MIN(rss, space->member->windows.residence.pages *
					       WSET_PAGE_SIZE);
}

bool wset_swept_sweep(struct space *space, bool thorough)
{
	struct wset_count *total = &group_of(space)->lifetime.carry;
	struct wset_count before = space->levels.total;
	bool lives = wset_pagemap_lives(space->pagemap);

	space->sweeps++;
	if (!wset_shadow_sweep(space->shadow, take, space))
		wset_windows_flag(&space->member->windows,
				  WSET_SAMPLE_INCOMPLETE,
				  WSET_SAMPLE_INCOMPLETE);
	total->pages += space->levels.total.pages - before.pages;
	total->hinted += space->levels.total.hinted - before.hinted;
	total->lines += space->levels.total.lines - before.lines;
	if (lives) {
		space->time_ns = wset_tracked_clock();
		note_usage(space, thorough);
	}
	if (space->maps)
		g_array_unref(space->maps);
	space->maps = NULL;
	return lives;
}

void wset_swept_census(struct space *space)
{
	GHashTableIter iter;
	struct node *node;

	if (!(space->tracked->options.options & WSET_OPT_RANGES))
		return;
	for_each_node(node, iter, space)
	{
		struct wset_range range = range_of(space, &node->counted,
						   &node->counted.resident);

		range.flags = WSET_RANGE_RESIDENT;
		if (wset_plane_any(&node->counted.resident))
			wset_tracked_add_range(space->tracked, &range, 0);
	}
}

void wset_swept_close(struct space *space)
{
	GHashTableIter iter;
	struct node *node;

	for_each_node(node, iter, space)
	{
		reside(space, node, -1);
		node->counted.resident = (struct wset_plane){};
	}
	wset_windows_retire(&space->member->windows, &space->levels);
	g_hash_table_unref(space->nodes);
	wset_shadow_free(space->shadow);
	close(space->pagemap);
	g_free(space);
}
