// SPDX-License-Identifier: GPL-2.0
/*
 * The level arithmetic: bit planes that are counted and folded upwards.
 *
 * Everything enters at level 0, sampled or not. A sampled level leaves the
 * pages outside its sample out of its count, and still folds them, so they
 * reach the level that they were visited for.
 */

#include <linux/bitops.h>
#include <linux/compiler.h>

#include "count/levels.h"
#include "count/sample_mask.h"

void wset_count_add(struct wset_count *to, const struct wset_count *from)
{
	to->pages += from->pages;
	to->huge += from->huge;
	to->hinted += from->hinted;
	to->lines += from->lines;
	to->unsure += from->unsure;
	to->file += from->file;
	to->shared += from->shared;
	to->recounted += from->recounted;
	to->live += from->live;
	to->live_huge += from->live_huge;
}

/* Gives @pages to @level. Past the last window, they are in none. */
static void move(struct wset_levels *levels, struct wset_node *node,
		 unsigned int level, const struct wset_plane *pages)
{
	wset_ages_set(&node->ages, level, pages);
	hlist_del_init(&node->link);
	if (level < WSET_WINDOWS)
		hlist_add_head(&node->link, &levels->nodes[level]);
}

void wset_levels_add_pages(struct wset_levels *levels, struct wset_node *node,
			   const struct wset_plane *pages)
{
	const struct wset_unsure *unsure = READ_ONCE(node->unsure);
	u64 *total = node->total.words;
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		u64 first_time = pages->words[w] & ~total[w];

		if (!first_time)
			continue;
		levels->total.pages += hweight64(first_time);
		if (unsure)
			levels->total.unsure -= hweight64(
				first_time &
				unsure->levels[WSET_LEVEL_TOTAL].words[w]);
		total[w] |= first_time;
	}
	if (levels->snapshots)
		move(levels, node, 0, pages);
}

void wset_levels_add_huge(struct wset_levels *levels, struct wset_node *node)
{
	struct wset_plane all;

	wset_plane_fill(&all);
	wset_levels_add_pages(levels, node, &all);
	if (!(node->huge & BIT(WSET_LEVEL_TOTAL)))
		levels->total.huge += WSET_NODE_PAGES;
	node->huge |= BIT(WSET_LEVEL_TOTAL) | BIT(0);
}

/* @node needs its struct wset_unsure. */
void wset_levels_add_unsure(struct wset_levels *levels, struct wset_node *node,
			    const struct wset_plane *pages)
{
	static const struct wset_plane none;

	levels->total.unsure -=
		wset_node_unsure(node, WSET_LEVEL_TOTAL, &node->total, pages);
	wset_plane_or(&node->unsure->levels[WSET_LEVEL_TOTAL], pages);
	levels->total.unsure +=
		wset_node_unsure(node, WSET_LEVEL_TOTAL, &node->total, pages);
	if (!levels->snapshots)
		return;
	wset_plane_or(&node->unsure->levels[0], pages);
	move(levels, node, 0, &none);
}

/* @page needs its line block, and is to be added too before the next close. */
void wset_levels_add_lines(struct wset_levels *levels, struct wset_node *node,
			   unsigned int page, u64 lines)
{
	struct wset_line_block *block = node->blocks[page / WSET_WORD_PAGES];
	unsigned int slot = page % WSET_WORD_PAGES;
	u64 *total = &block->lines[WSET_LEVEL_TOTAL][slot];

	levels->total.hinted += lines && !*total;
	levels->total.lines += hweight64(lines & ~*total);
	*total |= lines;
	block->lines[0][slot] |= lines;
}

static void close_lines(struct wset_node *node, unsigned int level,
			const struct wset_plane *pages,
			const struct wset_plane *sample,
			struct wset_count *seen)
{
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		struct wset_line_block *block = node->blocks[w];

		if (!block)
			continue;
		wset_for_each_bit(slot, rest, pages->words[w]) {
			u64 lines = block->lines[level][slot];

			if (lines && sample->words[w] & BIT_ULL(slot)) {
				seen->hinted++;
				seen->lines += hweight64(lines);
			}
			if (level + 1 < WSET_WINDOWS)
				block->lines[level + 1][slot] |= lines;
			block->lines[level][slot] = 0;
		}
	}
}

static void fold_unsure(struct wset_unsure *unsure, unsigned int level)
{
	if (!unsure)
		return;
	if (level + 1 < WSET_WINDOWS)
		wset_plane_or(&unsure->levels[level + 1],
			      &unsure->levels[level]);
	unsure->levels[level] = (struct wset_plane){};
}

/* Bit @level of @bits goes to the next window. */
static u8 fold_bit(u8 bits, unsigned int level)
{
	if (bits & BIT(level) && level + 1 < WSET_WINDOWS)
		bits |= BIT(level + 1);
	return bits & ~BIT(level);
}

/* One level's close. */
struct closing {
	unsigned int level;
	unsigned int shift;
	struct wset_count counted; /* by the ops too */
	struct wset_count rest;
};

static void close_node(struct wset_levels *levels, struct wset_node *node,
		       struct closing *closing)
{
	unsigned int level = closing->level, count, live;
	struct wset_count *seen = &closing->rest;
	struct wset_plane pages, sample;

	wset_ages_at(&node->ages, level, &pages);
	if (levels->ops &&
	    levels->ops->closing(levels, node, &pages, level, closing->shift))
		seen = &closing->counted;
	wset_sample_mask(levels->seed, node->index, closing->shift, &sample);
	if (node->blocks)
		close_lines(node, level, &pages, &sample, seen);
	seen->unsure += wset_node_unsure(node, level, &pages, &sample);
	fold_unsure(READ_ONCE(node->unsure), level);

	wset_plane_and(&sample, &pages);
	count = wset_plane_weight(&sample);
	live = wset_plane_subset(&sample, &node->resident) ?
		       count :
		       wset_plane_common(&sample, &node->resident);
	seen->pages += count;
	seen->live += live;
	if (node->huge & BIT(level)) {
		seen->huge += count;
		seen->live_huge += live;
	}
	move(levels, node, level + 1, &pages);
	node->huge = fold_bit(node->huge, level);
	node->unidentified = fold_bit(node->unidentified, level);
}

static void scale(struct wset_count *count, unsigned int shift)
{
	count->pages <<= shift;
	count->huge <<= shift;
	count->hinted <<= shift;
	count->lines <<= shift;
	count->unsure <<= shift;
	count->live <<= shift;
	count->live_huge <<= shift;
}

static void end_closing(struct wset_levels *levels, struct closing *closing,
			struct wset_count *count)
{
	scale(&closing->counted, closing->shift);
	scale(&closing->rest, closing->shift);
	wset_count_add(count, &closing->counted);
	wset_count_add(count, &closing->rest);
	if (levels->ops)
		levels->ops->closed(levels, closing->level, &closing->rest);
}

/*
 * Counts one page in 2^@shift of @level, adds that to @count scaled up, and
 * empties the level into the next. The levels below it are to be closed first.
 */
void wset_levels_close(struct wset_levels *levels, unsigned int level,
		       unsigned int shift, struct wset_count *count)
{
	struct closing closing = { .level = level, .shift = shift };
	struct hlist_head *list = &levels->nodes[level];
	struct wset_slice slice = {};
	unsigned int nodes = 0;

	levels->retired.pages[level] = 0;
	if (hlist_empty(list))
		return;
	while (!hlist_empty(list)) {
		close_node(levels,
			   hlist_entry(list->first, struct wset_node, link),
			   &closing);
		if (++nodes % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(&slice);
	}
	levels->waited_ns += slice.waited_ns;
	end_closing(levels, &closing, count);
}

/* The same for one node, ahead of the others. */
void wset_levels_close_node(struct wset_levels *levels, struct wset_node *node,
			    unsigned int level, unsigned int shift,
			    struct wset_count *count)
{
	struct closing closing = { .level = level, .shift = shift };

	close_node(levels, node, &closing);
	end_closing(levels, &closing, count);
}
