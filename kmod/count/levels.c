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
}

static void merge(struct wset_levels *levels, struct wset_node *node,
		  unsigned int level, const struct wset_plane *pages)
{
	wset_plane_or(&node->levels[level], pages);
	if (node->listed & BIT(level))
		return;
	node->listed |= BIT(level);
	node->next[level] = levels->head[level];
	levels->head[level] = node;
}

void wset_levels_add_pages(struct wset_levels *levels, struct wset_node *node,
			   const struct wset_plane *pages)
{
	const struct wset_unsure *unsure = READ_ONCE(node->unsure);
	u64 *total = node->levels[WSET_LEVEL_TOTAL].words;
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
		merge(levels, node, 0, pages);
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

	levels->total.unsure -= wset_node_unsure(node, WSET_LEVEL_TOTAL, pages);
	wset_plane_or(&node->unsure->levels[WSET_LEVEL_TOTAL], pages);
	levels->total.unsure += wset_node_unsure(node, WSET_LEVEL_TOTAL, pages);
	if (!levels->snapshots)
		return;
	wset_plane_or(&node->unsure->levels[0], pages);
	merge(levels, node, 0, &none);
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
			const struct wset_plane *sample,
			struct wset_count *seen)
{
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		struct wset_line_block *block = node->blocks[w];

		if (!block)
			continue;
		wset_for_each_bit(slot, rest, node->levels[level].words[w]) {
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

static void close_node(struct wset_levels *levels, struct wset_node *node,
		       unsigned int level, unsigned int shift,
		       struct wset_count *seen)
{
	struct wset_plane *plane = &node->levels[level];
	bool huge = node->huge & BIT(level);
	struct wset_plane sample;
	unsigned int w, pages = 0;

	wset_sample_mask(levels->seed, node->index, shift, &sample);
	for (w = 0; w < WSET_NODE_WORDS; w++)
		pages += hweight64(plane->words[w] & sample.words[w]);
	seen->pages += pages;
	if (huge)
		seen->huge += pages;
	if (node->blocks)
		close_lines(node, level, &sample, seen);
	seen->unsure += wset_node_unsure(node, level, &sample);
	fold_unsure(READ_ONCE(node->unsure), level);

	if (level + 1 < WSET_WINDOWS) {
		merge(levels, node, level + 1, plane);
		node->huge |= huge << (level + 1);
	}
	*plane = (struct wset_plane){};
	node->huge &= ~BIT(level);
	node->listed &= ~BIT(level);
}

static void scale(struct wset_count *count, unsigned int shift)
{
	count->pages <<= shift;
	count->huge <<= shift;
	count->hinted <<= shift;
	count->lines <<= shift;
	count->unsure <<= shift;
}

/*
 * Counts one page in 2^@shift of @level, adds that to @count scaled up, and
 * empties the level into the next. The levels below it are to be closed first.
 */
void wset_levels_close(struct wset_levels *levels, unsigned int level,
		       unsigned int shift, struct wset_count *count)
{
	const struct wset_levels_ops *ops = levels->ops;
	struct wset_count counted = {}, rest = {};
	struct wset_slice slice = {};
	struct wset_node *node;
	unsigned int nodes = 0;

	for (node = levels->head[level]; node; node = node->next[level]) {
		bool by_ops = ops && ops->closing(levels, node, level, shift);

		close_node(levels, node, level, shift,
			   by_ops ? &counted : &rest);
		if (++nodes % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(&slice);
	}
	levels->waited_ns += slice.waited_ns;
	levels->head[level] = NULL;

	scale(&counted, shift);
	scale(&rest, shift);
	wset_count_add(count, &counted);
	wset_count_add(count, &rest);
	if (ops)
		ops->closed(levels, level, &rest);
}
