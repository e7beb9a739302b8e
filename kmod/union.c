// SPDX-License-Identifier: GPL-2.0
/*
 * A group's counts, made from its members' levels as those close.
 *
 * A private page counts by its address, as it does for a lone process. Any other
 * counts by its frame, the first time that a window meets it. The members do the
 * folding, so a level here is only a set, emptied when it is next used.
 *
 * Within a window, a frame that is reused has served twice and counts once. The
 * total, though, keeps what has gone, so there its new content counts anew.
 */

#include <linux/slab.h>

#include "ranks.h"
#include "sharing.h"
#include "union.h"

/* 64 neighbouring frames of one kind. Frames scatter, so it is small. */
struct frame_word {
	u64 seen[WSET_LEVELS];
	u64 window[WSET_WINDOWS]; /* the sample that each of those is for */
	u16 tags[WSET_WORD_PAGES]; /* of what the total has */
	struct wset_line_block *block;
};

/* One node being added to one level. */
struct adding {
	struct wset_union *all;
	const struct wset_node *node;
	unsigned int level;
	struct wset_count *count;
	bool huge;

	/* The last one used, since neighbours often have neighbouring frames. */
	struct frame_word *word;
	unsigned long key;
};

void wset_union_init(struct wset_union *all, struct wset_windows *windows,
		     struct wset_account *account)
{
	*all = (struct wset_union){ .windows = windows, .account = account };
	xa_init(&all->frames);
}

/* May be called again. */
void wset_union_destroy(struct wset_union *all)
{
	struct frame_word *word;
	unsigned long key;

	xa_for_each(&all->frames, key, word) {
		xa_erase(&all->frames, key);
		kfree(word->block);
		kfree(word);
		cond_resched();
	}
	xa_destroy(&all->frames);
	wset_memory_uncharge(all->account, WSET_USE_NODES, all->bytes);
	all->bytes = 0;
}

static void flag(struct wset_union *all, unsigned int flags)
{
	wset_windows_flag(all->windows, flags, flags);
}

static bool charge(struct wset_union *all, size_t bytes)
{
	if (!wset_memory_charge(all->account, WSET_USE_NODES, bytes)) {
		flag(all, WSET_SAMPLE_LIMITED);
		return false;
	}
	all->bytes += bytes;
	return true;
}

/* Every page tries again, so a failure must not use up the allowance. */
static void refund_failure(struct wset_union *all, size_t bytes)
{
	wset_memory_uncharge(all->account, WSET_USE_NODES, bytes);
	all->bytes -= bytes;
	flag(all, WSET_SAMPLE_INCOMPLETE);
}

static struct frame_word *get_word(struct wset_union *all, unsigned long key)
{
	struct frame_word *word = xa_load(&all->frames, key);
	size_t bytes;

	if (word)
		return word;
	bytes = kmalloc_size_roundup(sizeof(*word)) +
		wset_memory_branch_bytes(&all->frames, key);
	if (!charge(all, bytes))
		return NULL;
	word = kzalloc(sizeof(*word), WSET_GFP_NOWAIT);
	if (word && !xa_insert(&all->frames, key, word, WSET_GFP_NOWAIT))
		return word;
	kfree(word);
	refund_failure(all, bytes);
	return NULL;
}

static bool get_block(struct wset_union *all, struct frame_word *word)
{
	if (word->block)
		return true;
	if (!charge(all, sizeof(*word->block)))
		return false;
	word->block = kzalloc(sizeof(*word->block), WSET_GFP_NOWAIT);
	if (!word->block)
		refund_failure(all, sizeof(*word->block));
	return word->block;
}

static void forget_old_window(struct wset_union *all, struct frame_word *word,
			      unsigned int level)
{
	u64 window = all->windows->series[level].taken;

	if (level == WSET_LEVEL_TOTAL || word->window[level] == window)
		return;
	word->window[level] = window;
	word->seen[level] = 0;
	if (word->block)
		memset(word->block->lines[level], 0,
		       sizeof(word->block->lines[level]));
}

static struct frame_word *word_of(struct adding *adding, unsigned long frame)
{
	unsigned long key = wset_frame_pfn(frame) / WSET_WORD_PAGES
				    << WSET_FRAME_SHIFT |
			    wset_frame_kind(frame);

	if (!adding->word || adding->key != key) {
		adding->key = key;
		adding->word = get_word(adding->all, key);
		if (adding->word)
			forget_old_window(adding->all, adding->word,
					  adding->level);
	}
	return adding->word;
}

static void add_lines(struct adding *adding, struct frame_word *word,
		      unsigned int slot, u64 lines, u64 weight)
{
	u64 *seen;

	if (!get_block(adding->all, word))
		return;
	seen = &word->block->lines[adding->level][slot];
	adding->count->hinted += *seen ? 0 : weight;
	adding->count->lines += hweight64(lines & ~*seen) * weight;
	*seen |= lines;
}

/* Counts @frame as @weight pages. Returns true if the level had it already. */
static bool add_frame(struct adding *adding, unsigned long frame, u64 lines,
		      u64 weight)
{
	unsigned int slot = wset_frame_pfn(frame) % WSET_WORD_PAGES;
	struct frame_word *word = word_of(adding, frame);
	struct wset_count *count = adding->count;

	if (!word)
		return false;
	if (lines)
		add_lines(adding, word, slot, lines, weight);
	if (word->seen[adding->level] & BIT_ULL(slot))
		return true;
	word->seen[adding->level] |= BIT_ULL(slot);
	count->pages += weight;
	count->huge += adding->huge ? weight : 0;
	count->file += wset_frame_kind(frame) == WSET_FRAME_FILE ? weight : 0;
	count->shared += wset_frame_kind(frame) == WSET_FRAME_SHARED ? weight :
								       0;
	return false;
}

static struct adding begin_adding(struct wset_union *all,
				  const struct wset_node *node,
				  unsigned int level)
{
	struct wset_windows *windows = all->windows;

	return (struct adding){
		.all = all,
		.node = node,
		.level = level,
		.count = level == WSET_LEVEL_TOTAL ?
				 &windows->lifetime.carry :
				 &windows->open[level].carry,
		.huge = node->huge & BIT(level),
	};
}

static struct wset_node_count count_private(const struct adding *adding,
					    const struct wset_plane *pages)
{
	struct wset_node_count count = { .pages = wset_plane_weight(pages) };
	unsigned int w, slot;
	u64 rest;

	if (adding->huge)
		count.huge = count.pages;
	for (w = 0; adding->node->blocks && w < WSET_NODE_WORDS; w++) {
		wset_for_each_bit(slot, rest, pages->words[w]) {
			u64 lines = wset_node_lines(adding->node, adding->level,
						    w, slot);

			count.hinted += !!lines;
			count.lines += hweight64(lines);
		}
	}
	return count;
}

static void add_private(struct wset_count *to, struct wset_node_count count,
			s64 weight)
{
	to->pages += count.pages * weight;
	to->huge += count.huge * weight;
	to->hinted += count.hinted * weight;
	to->lines += count.lines * weight;
	to->unsure += count.unsure * weight;
}

/* Adds one word's frames. Returns the repeats, and leaves the rest in @sample. */
static u64 add_word(struct adding *adding, const unsigned long *frames,
		    unsigned int w, unsigned int shift, u64 *sample)
{
	const struct wset_node *node = adding->node;
	u64 rest, repeats = 0;
	unsigned int slot;

	wset_for_each_bit(slot, rest, node->levels[adding->level].words[w]) {
		unsigned long frame =
			READ_ONCE(frames[w * WSET_WORD_PAGES + slot]);
		u64 weight = (*sample >> slot & 1) << shift;

		if (!frame)
			continue;
		*sample &= ~BIT_ULL(slot);
		if (adding->all->files_whole &&
		    wset_frame_kind(frame) != WSET_FRAME_ANON)
			weight = 1;
		if (weight &&
		    add_frame(adding, frame,
			      wset_node_lines(node, adding->level, w, slot),
			      weight))
			repeats |= BIT_ULL(slot);
	}
	return repeats;
}

/*
 * Adds a member's @node to the open window of @level, which watches one page in
 * 2^@shift. Sets in @repeats the pages whose frames it had already.
 */
void wset_union_add(struct wset_union *all, const struct wset_levels *levels,
		    const struct wset_node *node, unsigned int level,
		    unsigned int shift, struct wset_plane *repeats)
{
	const struct wset_sharing *sharing = wset_sharing_of(node);
	struct adding adding = begin_adding(all, node, level);
	struct wset_plane sample;
	unsigned int w;

	wset_ranks_pages(levels->seed, node->index, shift, &sample);
	/* Their frames are unknown, so each member's count apart. */
	adding.count->unsure += (u64)wset_node_unsure(node, level, &sample)
				<< shift;
	for (w = 0; w < WSET_NODE_WORDS; w++) {
		sample.words[w] &= node->levels[level].words[w];
		if (sharing)
			repeats->words[w] = add_word(&adding, sharing->frames,
						     w, shift,
						     &sample.words[w]);
	}
	add_private(adding.count, count_private(&adding, &sample), BIT(shift));
}

/* With @changed, @frame is news; otherwise it may long have been reused. */
static void settle_frame(struct adding *adding, unsigned long frame, u64 lines,
			 bool changed)
{
	unsigned int slot = wset_frame_pfn(frame) % WSET_WORD_PAGES;
	struct frame_word *word = word_of(adding, frame);
	u16 tag = frame >> WSET_FRAME_TAG_SHIFT;

	if (!word || (word->tags[slot] != tag && !changed))
		return;
	if (word->tags[slot] != tag) {
		word->tags[slot] = tag;
		word->seen[WSET_LEVEL_TOTAL] &= ~BIT_ULL(slot);
		if (word->block)
			word->block->lines[WSET_LEVEL_TOTAL][slot] = 0;
	}
	add_frame(adding, frame, lines, 1);
}

static void settle_page(struct adding *adding, struct wset_sharing *sharing,
			unsigned int w, unsigned int slot)
{
	unsigned int page = w * WSET_WORD_PAGES + slot;
	bool changed = test_bit(page, sharing->changed) &&
		       test_and_clear_bit(page, sharing->changed);
	unsigned long frame = READ_ONCE(sharing->frames[page]);
	u64 lines = wset_node_lines(adding->node, WSET_LEVEL_TOTAL, w, slot);

	if (!frame) {
		sharing->private.words[w] |= BIT_ULL(slot);
		return;
	}
	/* A fork has shared the page that we had by address. */
	if (changed && wset_frame_kind(frame) == WSET_FRAME_ANON)
		sharing->private.words[w] &= ~BIT_ULL(slot);
	if (changed || lines)
		settle_frame(adding, frame, lines, changed);
}

static void settle_node(struct wset_union *all, struct wset_node *node)
{
	struct adding adding = begin_adding(all, node, WSET_LEVEL_TOTAL);
	const struct wset_plane *private = &node->levels[WSET_LEVEL_TOTAL];
	struct wset_sharing *sharing = wset_sharing_of(node);
	struct wset_plane every;
	unsigned int w, slot;
	u64 rest;

	if (sharing) {
		for (w = 0; w < WSET_NODE_WORDS; w++)
			wset_for_each_bit(slot, rest, private->words[w])
				settle_page(&adding, sharing, w, slot);
		private = &sharing->private;
	}
	add_private(adding.count, node->private_total, -1);
	node->private_total = count_private(&adding, private);
	wset_plane_fill(&every);
	node->private_total.unsure =
		wset_node_unsure(node, WSET_LEVEL_TOTAL, &every);
	add_private(adding.count, node->private_total, 1);
}

/* Brings the total up to date with a member's. Needs that member's lock too. */
void wset_union_settle(struct wset_union *all, struct wset_space *space)
{
	struct wset_node *node;
	unsigned long index;

	for (index = 0; (node = wset_space_take_unsettled(space, &index));
	     index++) {
		settle_node(all, node);
		cond_resched();
	}
}
