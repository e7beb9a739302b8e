// SPDX-License-Identifier: GPL-2.0
/*
 * A target's counts of pages that may be shared, and its total.
 *
 * A private page counts by its address, as it does for a lone process. Any other
 * counts by its frame, the first time that a window meets it. The members do the
 * folding, so a level here is only a set, emptied when it is next used.
 *
 * Within a window, a frame that is reused has served twice and counts once. The
 * total, though, keeps what has gone, so there its new content counts anew.
 */

#include <linux/slab.h>

#include "count/sample_mask.h"
#include "target/pfn_set.h"

/* 64 neighbouring frames of one kind. Frames scatter, so it is small. */
struct frame_word {
	u64 seen[WSET_LEVELS];
	u64 window[WSET_WINDOWS]; /* the sample that each of those is for */
	u16 tags[WSET_WORD_PAGES]; /* of what the total has */
	struct wset_line_block *block;
};

/* One node being added to one level. */
struct adding {
	struct wset_pfn_set *set;
	const struct wset_node *node;
	unsigned int level;
	struct wset_count *count;
	bool huge;

	/* The last one used, since neighbours often have neighbouring frames. */
	struct frame_word *word;
	unsigned long key;
};

void wset_pfn_set_init(struct wset_pfn_set *set, struct wset_windows *windows,
		       struct wset_account *account)
{
	*set = (struct wset_pfn_set){ .windows = windows,
				      .pool.account = account };
	xa_init(&set->frames);
}

static void free_word(void *word)
{
	kfree(((struct frame_word *)word)->block);
	kfree(word);
}

void wset_pfn_set_destroy(struct wset_pfn_set *set)
{
	wset_pool_destroy(&set->pool, &set->frames, free_word);
}

static void *flag_failure(struct wset_pfn_set *set, void *memory)
{
	wset_windows_flag(set->windows, set->pool.flags, set->pool.flags);
	set->pool.flags = 0;
	return memory;
}

static struct frame_word *get_word(struct wset_pfn_set *set, unsigned long key)
{
	struct frame_word *word = xa_load(&set->frames, key);

	if (word)
		return word;
	word = wset_pool_insert(&set->pool, &set->frames, key, NULL,
				sizeof(*word));
	return flag_failure(set, word);
}

static bool get_block(struct wset_pfn_set *set, struct frame_word *word)
{
	if (!word->block)
		word->block = flag_failure(
			set, wset_pool_alloc(&set->pool, sizeof(*word->block)));
	return word->block;
}

static void forget_old_window(struct wset_pfn_set *set, struct frame_word *word,
			      unsigned int level)
{
	u64 window = set->windows->series[level].taken;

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
		adding->word = get_word(adding->set, key);
		if (adding->word)
			forget_old_window(adding->set, adding->word,
					  adding->level);
	}
	return adding->word;
}

static void add_lines(struct adding *adding, struct frame_word *word,
		      unsigned int slot, u64 lines, u64 weight)
{
	u64 *seen;

	if (!get_block(adding->set, word))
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

static struct adding begin_adding(struct wset_pfn_set *set,
				  const struct wset_node *node,
				  unsigned int level)
{
	struct wset_windows *windows = set->windows;

	return (struct adding){
		.set = set,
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
		if (adding->set->files_whole &&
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
 * Adds a member's @node, which has frames, to the open window of @level. That
 * watches one page in 2^@shift. Sets in @repeats the pages that it had already.
 */
void wset_pfn_set_add(struct wset_pfn_set *set,
		      const struct wset_levels *levels,
		      const struct wset_node *node, unsigned int level,
		      unsigned int shift, struct wset_plane *repeats)
{
	const unsigned long *frames = wset_node_pfns(node)->frames;
	struct adding adding = begin_adding(set, node, level);
	struct wset_plane sample;
	unsigned int w;

	wset_sample_mask(levels->seed, node->index, shift, &sample);
	/* Their frames are unknown, so each member's count apart. */
	adding.count->unsure += (u64)wset_node_unsure(node, level, &sample)
				<< shift;
	for (w = 0; w < WSET_NODE_WORDS; w++) {
		sample.words[w] &= node->levels[level].words[w];
		repeats->words[w] =
			add_word(&adding, frames, w, shift, &sample.words[w]);
	}
	add_private(adding.count, count_private(&adding, &sample), BIT(shift));
}

/* With @changed, @frame is news; otherwise it may long have been reused. */
static void add_total_frame(struct adding *adding, unsigned long frame,
			    u64 lines, bool changed)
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

static void add_total_page(struct adding *adding, struct wset_node_pfns *pfns,
			   unsigned int w, unsigned int slot)
{
	unsigned long frame =
		READ_ONCE(pfns->frames[w * WSET_WORD_PAGES + slot]);
	bool changed = pfns->changed.words[w] & BIT_ULL(slot);
	u64 lines = wset_node_lines(adding->node, WSET_LEVEL_TOTAL, w, slot);

	if (!frame) {
		pfns->private.words[w] |= BIT_ULL(slot);
		return;
	}
	/* A fork has shared the page that we had by address. */
	if (changed && wset_frame_kind(frame) == WSET_FRAME_ANON)
		pfns->private.words[w] &= ~BIT_ULL(slot);
	if (changed || lines)
		add_total_frame(adding, frame, lines, changed);
}

/* Brings the total up to date with a member's @node. Needs its source's lock. */
void wset_pfn_set_add_total(struct wset_pfn_set *set, struct wset_node *node)
{
	struct adding adding = begin_adding(set, node, WSET_LEVEL_TOTAL);
	const struct wset_plane *private = &node->levels[WSET_LEVEL_TOTAL];
	struct wset_node_pfns *pfns = node->pfns;
	struct wset_plane every;
	unsigned int w, slot;
	u64 rest;

	if (pfns) {
		for (w = 0; w < WSET_NODE_WORDS; w++)
			wset_for_each_bit(slot, rest, private->words[w])
				add_total_page(&adding, pfns, w, slot);
		/* A page that is not in the total yet is changed as it enters. */
		pfns->changed = (struct wset_plane){};
		private = &pfns->private;
	}
	add_private(adding.count, node->private_total, -1);
	node->private_total = count_private(&adding, private);
	wset_plane_fill(&every);
	node->private_total.unsure =
		wset_node_unsure(node, WSET_LEVEL_TOTAL, &every);
	add_private(adding.count, node->private_total, 1);
}
