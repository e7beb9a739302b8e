// SPDX-License-Identifier: GPL-2.0
/*
 * One record of each page that can be shared, however many members map it.
 *
 * Such a page counts by its object and offset, the first time that a window meets
 * it. The members do the folding, so a level here is only a set.
 */
#include <linux/slab.h>

#include "target/shared_set.h"

/* Each fork can leave a few versions behind; a file is likelier to come back. */
#define LEAST_ANON_NODES 32
#define LEAST_FILE_NODES 256

/* 512 pages of one object. */
struct wset_shared_node {
	struct rb_node tree;
	struct wset_object object; /* holds a reference to its version */
	u64 index;
	struct hlist_node link;
	struct wset_vacant vacant;
	unsigned int shares;
	u8 used; /* bit k: level k has any of its pages */
	u8 huge; /* bit k: and some of those from a huge page */
	u8 count_bits;
	struct wset_plane *counts; /* a page's mappings, a plane for each bit */
	struct wset_line_block *blocks[WSET_NODE_WORDS];
	u64 scaled[WSET_LEVELS]; /* what its pages added to each level */
	struct wset_plane seen[WSET_LEVELS];
	struct wset_plane resident;
	struct wset_generations generations; /* of those, and of the total */
	struct wset_plane sampled; /* empty, but while idle ages are counted */
};

static struct kmem_cache *shared_cache;

void wset_shared_set_init(struct wset_shared_set *set,
			  struct wset_windows *windows,
			  struct wset_account *account,
			  const struct mutex *lock)
{
	*set = (struct wset_shared_set){ .windows = windows,
					 .lock = lock,
					 .pool.account = account };
	wset_vacancy_init(&set->anon, LEAST_ANON_NODES);
	wset_vacancy_init(&set->files, LEAST_FILE_NODES);
}

/* Has the open windows say why an allocation from the pool failed. */
void wset_shared_set_flag(struct wset_shared_set *set)
{
	wset_windows_flag(set->windows, set->pool.flags, set->pool.flags);
	set->pool.flags = 0;
}

static struct wset_vacancy *vacancy_of(struct wset_shared_set *set,
				       const struct wset_shared_node *node)
{
	return node->object.kind == WSET_OBJECT_ANON ? &set->anon : &set->files;
}

static unsigned long key_of(const struct wset_shared_node *node)
{
	return (node->object.id >> 1) + node->index;
}

static void free_node(struct wset_shared_set *set,
		      struct wset_shared_node *node)
{
	struct wset_anon_version *version = wset_object_version(&node->object);
	unsigned int w;

	wset_vacancy_set(vacancy_of(set, node), &node->vacant, false);
	vacancy_of(set, node)->nodes--;
	hlist_del_init(&node->link);
	rb_erase(&node->tree, &set->nodes);
	if (version)
		wset_quota_add_share(set->pool.account, -sizeof(*version));
	wset_anon_put(version);
	for (w = 0; w < WSET_NODE_WORDS; w++)
		wset_pool_free(&set->pool, node->blocks[w],
			       sizeof(**node->blocks));
	wset_pool_free(&set->pool, node->counts,
		       node->count_bits * sizeof(*node->counts));
	wset_generations_free(&node->generations, &set->pool);
	wset_pool_erase(&set->pool, NULL, 0, shared_cache, node);
}

/* No member may have a share any more. */
void wset_shared_set_destroy(struct wset_shared_set *set)
{
	while (set->nodes.rb_node) {
		free_node(set, rb_entry(rb_first(&set->nodes),
					struct wset_shared_node, tree));
		cond_resched();
	}
}

static bool trim(struct wset_shared_set *set, struct wset_vacancy *vacancy,
		 unsigned long peak_pages, bool by_age)
{
	struct wset_vacant *vacant;
	unsigned int level;

	while ((vacant = wset_vacancy_next(vacancy, peak_pages, by_age))) {
		struct wset_shared_node *node =
			container_of(vacant, struct wset_shared_node, vacant);

		if (vacancy == &set->files && node->used) {
			for (level = 0; level < WSET_LEVELS; level++)
				set->retired.pages[level] +=
					node->scaled[level];
			wset_retired_add(&set->retired, key_of(node));
		}
		free_node(set, node);
		cond_resched();
	}
	return wset_vacancy_has_excess(vacancy);
}

/* Frees nodes that no member has. Returns whether more will go in time. */
bool wset_shared_set_trim(struct wset_shared_set *set, unsigned long peak_pages,
			  bool by_age)
{
	bool more = trim(set, &set->anon, peak_pages, by_age);

	return trim(set, &set->files, peak_pages, by_age) || more;
}

#define compare(a, b) (((a) > (b)) - ((a) < (b)))

static struct wset_shared_node *find_or_create(struct wset_shared_set *set,
					       struct wset_object object,
					       u64 index)
{
	struct wset_anon_version *version = wset_object_version(&object);
	struct rb_node **link = &set->nodes.rb_node, *parent = NULL;
	struct wset_shared_node *node;

	while (*link) {
		int order;

		parent = *link;
		node = rb_entry(parent, struct wset_shared_node, tree);
		order = compare(object.id, node->object.id) ?:
				compare(index, node->index) ?:
				compare(object.kind, node->object.kind);
		if (!order)
			return node;
		link = order < 0 ? &parent->rb_left : &parent->rb_right;
	}
	node = wset_pool_insert(&set->pool, NULL, 0, shared_cache);
	if (!node)
		return NULL;
	node->object = object;
	node->index = index;
	rb_link_node(&node->tree, parent, link);
	rb_insert_color(&node->tree, &set->nodes);
	vacancy_of(set, node)->nodes++;
	if (!version)
		return node;
	wset_anon_get(version);
	if (wset_quota_add_share(set->pool.account, sizeof(*version)))
		return node;
	set->pool.flags |= WSET_SAMPLE_LIMITED;
	free_node(set, node);
	return NULL;
}

/* Lets each page have one more mapping than it can now. */
static bool widen_counts(struct wset_shared_set *set,
			 struct wset_shared_node *node)
{
	size_t bytes = node->count_bits * sizeof(*node->counts);
	unsigned int bits = 2 * node->count_bits ?: 1;
	struct wset_plane *counts;

	if (fls(node->shares + 1) <= node->count_bits)
		return true;
	counts = wset_pool_alloc(&set->pool, bits * sizeof(*counts));
	if (!counts)
		return false;
	if (bytes)
		memcpy(counts, node->counts, bytes);
	wset_pool_free(&set->pool, node->counts, bytes);
	node->counts = counts;
	node->count_bits = bits;
	return true;
}

/* Finds or makes a node for one more share. NULL: there is no memory. */
struct wset_shared_node *wset_shared_get(struct wset_shared_set *set,
					 struct wset_object object, u64 index)
{
	struct wset_shared_node *node = find_or_create(set, object, index);
	bool fits = node && widen_counts(set, node);

	lockdep_assert_held(set->lock);
	if (node) {
		node->shares += fits;
		wset_vacancy_set(vacancy_of(set, node), &node->vacant,
				 !node->shares);
	}
	return fits ? node : NULL;
}

/* @node may be NULL. */
void wset_shared_put(struct wset_shared_set *set, struct wset_shared_node *node)
{
	if (node && !--node->shares)
		wset_vacancy_set(vacancy_of(set, node), &node->vacant, true);
}

static void reside(struct wset_shared_set *set,
		   const struct wset_shared_node *node, int sign)
{
	struct wset_residence count = {
		.pages = wset_plane_weight(&node->resident),
		.live = wset_plane_common(&node->resident,
					  &node->seen[WSET_LEVEL_TOTAL]),
	};

	count.shared = count.pages;
	if (node->huge & BIT(WSET_LEVEL_TOTAL))
		count.live_huge = count.live;
	wset_windows_reside(set->windows, count, sign);
}

/* One more share has @pages resident; with a @sign of -1, one less. */
void wset_shared_map(struct wset_shared_set *set, struct wset_shared_node *node,
		     const struct wset_plane *pages, int sign)
{
	unsigned int w, bit;

	lockdep_assert_held(set->lock);
	reside(set, node, -1);
	for (w = 0; w < WSET_NODE_WORDS; w++) {
		u64 carry = pages->words[w], any = 0;

		for (bit = 0; bit < node->count_bits; bit++) {
			u64 *word = &node->counts[bit].words[w];

			*word ^= carry;
			carry &= sign > 0 ? ~*word : *word;
			any |= *word;
		}
		node->resident.words[w] = any;
	}
	reside(set, node, 1);
}

static void relist(struct wset_shared_set *set, struct wset_shared_node *node)
{
	unsigned int windows = node->used & (BIT(WSET_WINDOWS) - 1);

	hlist_del_init(&node->link);
	if (windows)
		hlist_add_head(&node->link, &set->levels[__ffs(windows)]);
}

static void allow_for_return(struct wset_shared_set *set)
{
	unsigned int level;

	for (level = 0; level < WSET_LEVELS; level++) {
		struct wset_window *window =
			wset_windows_open(set->windows, level);

		window->carry.recounted +=
			wset_retired_take(&set->retired, level, window->shift);
	}
}

void wset_shared_add(struct wset_shared_set *set, struct wset_shared_node *node,
		     struct wset_sharing *sharing)
{
	unsigned int level = sharing->level;
	struct wset_count *count =
		&wset_windows_open(set->windows, level)->carry;
	struct wset_plane first_time = sharing->pages;
	u64 pages, scaled;

	lockdep_assert_held(set->lock);
	wset_plane_andnot(&first_time, &node->seen[level]);
	wset_plane_andnot(&sharing->pages, &first_time);
	pages = wset_plane_weight(&first_time);
	if (!pages)
		return;
	if (!node->used && node->object.kind != WSET_OBJECT_ANON &&
	    wset_retired_may_have(&set->retired, key_of(node)))
		allow_for_return(set);
	if (level == WSET_LEVEL_TOTAL)
		reside(set, node, -1);
	wset_plane_or(&node->seen[level], &first_time);
	node->used |= BIT(level);
	node->huge |= sharing->huge << level;
	if (level == WSET_LEVEL_TOTAL)
		reside(set, node, 1);
	else
		relist(set, node);

	scaled = pages << sharing->shift;
	node->scaled[level] += scaled;
	count->pages += scaled;
	count->huge += sharing->huge ? scaled : 0;
	count->recounted += sharing->overlaps ? scaled - pages : 0;
	count->file += node->object.kind == WSET_OBJECT_FILE ? scaled : 0;
	count->shared += node->object.kind == WSET_OBJECT_SHARED ? scaled : 0;
}

/* @page is to be added too. */
void wset_shared_add_lines(struct wset_shared_set *set,
			   struct wset_shared_node *node,
			   const struct wset_sharing *sharing,
			   unsigned int page, u64 lines)
{
	struct wset_line_block **block = &node->blocks[page / WSET_WORD_PAGES];
	struct wset_count *count =
		&wset_windows_open(set->windows, sharing->level)->carry;
	u64 *seen;

	*block = *block ?: wset_pool_alloc(&set->pool, sizeof(**block));
	if (!*block) {
		wset_shared_set_flag(set);
		return;
	}
	seen = &(*block)->lines[sharing->level][page % WSET_WORD_PAGES];
	count->hinted += (u64) !*seen << sharing->shift;
	count->lines += (u64)hweight64(lines & ~*seen) << sharing->shift;
	*seen |= lines;
}

static void close_node(struct wset_shared_set *set,
		       struct wset_shared_node *node, unsigned int level)
{
	struct wset_count *count = &set->windows->open[level].carry;
	struct wset_plane *seen = &node->seen[level];
	unsigned int w;
	u64 live;

	/* A member that has ended may have been sampled more densely. */
	live = node->scaled[level] * wset_plane_common(seen, &node->resident) /
	       wset_plane_weight(seen);
	count->live += live;
	count->live_huge += node->huge & BIT(level) ? live : 0;
	for (w = 0; w < WSET_NODE_WORDS; w++)
		if (node->blocks[w])
			memset(node->blocks[w]->lines[level], 0,
			       sizeof(node->blocks[w]->lines[level]));
	*seen = (struct wset_plane){};
	node->scaled[level] = 0;
	node->used &= ~BIT(level);
	node->huge &= ~BIT(level);
	relist(set, node);
}

/* For the levels that @tick closes: after the members, and before the target. */
void wset_shared_set_close(struct wset_shared_set *set, u64 tick)
{
	unsigned int level, top = wset_windows_top(set->windows, tick);
	struct wset_shared_node *node;
	struct hlist_node *next;

	lockdep_assert_held(set->lock);
	for (level = 0; level <= top; level++) {
		hlist_for_each_entry_safe(node, next, &set->levels[level],
					  link) {
			close_node(set, node, level);
			cond_resched();
		}
		set->retired.pages[level] = 0;
	}
}

const struct wset_generations *
wset_shared_generations(const struct wset_shared_node *node)
{
	return &node->generations;
}

/* Those that are @coming have a date, or will, but are not yet resident. */
void wset_shared_date(struct wset_shared_set *set,
		      struct wset_shared_node *node,
		      const struct wset_plane *pages,
		      const struct wset_plane *coming, struct wset_span span)
{
	struct wset_plane kept = *coming;

	lockdep_assert_held(set->lock);
	wset_plane_or(&kept, &node->resident);
	wset_plane_or(&kept, &node->seen[WSET_LEVEL_TOTAL]);
	wset_generations_add(&node->generations, &set->pool, pages, &kept,
			     span);
}

void wset_shared_keep_undated(const struct wset_shared_node *node,
			      struct wset_plane *pages)
{
	wset_plane_andnot(pages, &node->resident);
	wset_plane_andnot(pages, &node->seen[WSET_LEVEL_TOTAL]);
}

/* The last tick visited @pages. wset_shared_set_count_idle() is to follow. */
void wset_shared_sample(struct wset_shared_node *node,
			const struct wset_plane *pages)
{
	wset_plane_or(&node->sampled, pages);
}

void wset_shared_set_count_idle(struct wset_shared_set *set,
				struct wset_idle_counts *counts)
{
	struct wset_shared_node *node, *next;

	lockdep_assert_held(set->lock);
	rbtree_postorder_for_each_entry_safe(node, next, &set->nodes, tree) {
		struct wset_idle_count *count = &counts->sampled;

		if (set->files_whole && node->object.kind != WSET_OBJECT_ANON)
			count = set->windows->thinning ? &counts->doubtful :
							 &counts->whole;
		wset_generations_count(&node->generations,
				       count == &counts->whole ?
					       &node->resident :
					       &node->sampled,
				       counts->now, count);
		node->sampled = (struct wset_plane){};
		cond_resched();
	}
}

int __init wset_shared_cache_init(void)
{
	shared_cache = KMEM_CACHE(wset_shared_node, 0);
	return shared_cache ? 0 : -ENOMEM;
}

void wset_shared_cache_exit(void)
{
	kmem_cache_destroy(shared_cache);
}
