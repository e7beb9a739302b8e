// SPDX-License-Identifier: GPL-2.0
/* Which pages of a member's node belong to which nodes of its group's shared set. */
#include "target/shares.h"

/* The target's copy of an extent, which spans two shared nodes at most. */
struct wset_share {
	struct wset_share *next;
	struct wset_shared_node *nodes[2]; /* NULL for a half with no page */
	u16 first; /* where in nodes[0] the member's page 0 would be */
	bool anon;
	struct wset_plane pages;
};

/* Runs with @by at what takes a member's page to its place in nodes[@half]. */
#define for_each_half(half, by, share)                \
	for (half = 0, by = (share)->first; half < 2; \
	     half++, by -= WSET_NODE_PAGES)

/* What one shared node has of some pages of a member's. It begins as @next alone. */
struct part {
	const struct wset_share *next;
	int next_half;
	struct wset_shared_node *node;
	struct wset_plane pages; /* the member's, moved @by */
	int by;
	bool anon;
};

/* Goes on to the next that has any of @pages. */
static bool next_part(struct part *part, const struct wset_plane *pages)
{
	while (part->next) {
		const struct wset_share *share = part->next;
		struct wset_plane own = share->pages;
		int half = part->next_half;

		part->next_half = !half;
		if (half)
			part->next = share->next;
		part->node = share->nodes[half];
		if (!part->node)
			continue;
		part->by = share->first - half * (int)WSET_NODE_PAGES;
		part->anon = share->anon;
		wset_plane_and(&own, pages);
		wset_plane_shift(&part->pages, &own, part->by);
		if (wset_plane_any(&part->pages))
			return true;
	}
	return false;
}

void wset_shares_free(struct wset_shared_set *set, struct wset_pool *pool,
		      struct wset_share *shares)
{
	while (shares) {
		struct wset_share *next = shares->next;

		wset_shared_put(set, shares->nodes[0]);
		wset_shared_put(set, shares->nodes[1]);
		wset_pool_free(pool, shares, sizeof(*shares));
		shares = next;
	}
}

/* Takes out of @pages those that @node does not count by address. */
void wset_shares_remove(const struct wset_node *node, struct wset_plane *pages)
{
	const struct wset_share *share;

	for (share = node->shares; share; share = share->next)
		wset_plane_andnot(pages, &share->pages);
}

static struct wset_share *create_share(struct wset_shared_set *set,
				       struct wset_pool *pool,
				       const struct wset_extent *extent)
{
	struct wset_share *share = wset_pool_alloc(pool, sizeof(*share));
	struct wset_plane part;
	int half, by;

	if (!share)
		return NULL;
	share->first = extent->offset & (WSET_NODE_PAGES - 1);
	share->anon = extent->object.kind == WSET_OBJECT_ANON;
	share->pages = extent->pages;
	for_each_half(half, by, share) {
		wset_plane_shift(&part, &share->pages, by);
		if (!wset_plane_any(&part))
			continue;
		share->nodes[half] = wset_shared_get(
			set, extent->object,
			(extent->offset >> WSET_NODE_SHIFT) + half);
		if (!share->nodes[half]) {
			wset_shared_set_flag(set);
			wset_shares_free(set, pool, share);
			return NULL;
		}
	}
	return share;
}

/* The total keeps the @private pages whose addresses a file has taken. */
static void keep_replaced(struct wset_pool *pool, struct wset_node *node,
			  const struct wset_plane *private)
{
	const struct wset_share *share;
	struct wset_plane replaced = {};

	for (share = node->shares; share; share = share->next)
		if (!share->anon)
			wset_plane_or(&replaced, &share->pages);
	wset_plane_and(&replaced, private);
	if (!wset_plane_any(&replaced))
		return;
	node->replaced = node->replaced ?:
					  wset_pool_alloc(pool, sizeof(replaced));
	if (node->replaced)
		wset_plane_or(node->replaced, &replaced);
}

/*
 * Copies the extents of @node's table, before its pending pages enter the total.
 * The source's lock keeps them, though an unmap can change them at any time.
 */
void wset_shares_update(struct wset_shared_set *set, struct wset_pool *pool,
			struct wset_tables *tables, struct wset_node *node)
{
	struct wset_plane private = node->total, taken = {};
	struct wset_share *old = node->shares, *share;
	struct wset_extent extent;

	wset_shares_remove(node, &private);
	node->shares = NULL;
	xa_lock(&tables->tree);
	extent.next = node->table->extents;
	node->lacks_shares = node->table->lacks_extents;
	while (extent.next) {
		struct wset_anon_version *version;

		extent = *extent.next;
		version = wset_object_version(&extent.object);
		if (version)
			wset_anon_get(version);
		xa_unlock(&tables->tree);

		wset_plane_andnot(&extent.pages, &taken);
		wset_plane_or(&taken, &extent.pages);
		share = create_share(set, pool, &extent);
		node->lacks_shares |= !share;
		if (share) {
			share->next = node->shares;
			node->shares = share;
		}
		wset_anon_put(version);
		xa_lock(&tables->tree);
	}
	xa_unlock(&tables->tree);
	wset_shares_free(set, pool, old);
	keep_replaced(pool, node, &private);
}

/* Counts the mappings of what @node has resident, or with -1 uncounts them. */
void wset_shares_map(struct wset_shared_set *set, const struct wset_node *node,
		     int sign)
{
	struct part part = { .next = node->shares };

	while (next_part(&part, &node->resident))
		wset_shared_map(set, part.node, &part.pages, sign);
}

static void add_lines(struct wset_shared_set *set, const struct wset_node *node,
		      struct wset_shared_node *shared, int by,
		      const struct wset_sharing *sharing)
{
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		wset_for_each_bit(slot, rest, sharing->pages.words[w]) {
			unsigned int page = w * WSET_WORD_PAGES + slot;
			u64 lines =
				wset_node_lines(node, sharing->level,
						(page - by) / WSET_WORD_PAGES,
						(page - by) % WSET_WORD_PAGES);

			if (lines)
				wset_shared_add_lines(set, shared, sharing,
						      page, lines);
		}
	}
}

/* Adds those of @pages that @share has, and sets the @repeats among them. */
static void add_share(struct wset_shared_set *set, const struct wset_node *node,
		      const struct wset_share *share, struct wset_plane pages,
		      struct wset_sharing *sharing, struct wset_plane *repeats)
{
	struct wset_plane part;
	int half, by;

	wset_plane_and(&pages, &share->pages);
	if (!wset_plane_any(&pages))
		return;
	sharing->huge = node->huge & BIT(sharing->level);
	for_each_half(half, by, share) {
		if (!share->nodes[half])
			continue;
		wset_plane_shift(&sharing->pages, &pages, by);
		if (node->blocks)
			add_lines(set, node, share->nodes[half], by, sharing);
		wset_shared_add(set, share->nodes[half], sharing);
		wset_plane_shift(&part, &sharing->pages, -by);
		wset_plane_or(repeats, &part);
	}
}

/* Adds the pending pages, which are in @node's own total by now. */
void wset_shares_add_total(struct wset_shared_set *set,
			   const struct wset_node *node, bool remapped)
{
	struct wset_sharing sharing = { .level = WSET_LEVEL_TOTAL };
	const struct wset_share *share;
	struct wset_plane repeats = {};

	/* A fork has shared pages that the total had by address. */
	for (share = node->shares; share; share = share->next)
		add_share(set, node, share,
			  remapped && share->anon ? node->total : node->pending,
			  &sharing, &repeats);
}

/*
 * Adds the shared ones among the @pages of a closing @level, which watches the
 * @sample at @shift. Leaves in @pages those that the window had already.
 */
void wset_shares_add_window(struct wset_shared_set *set,
			    const struct wset_node *node, unsigned int level,
			    unsigned int shift, const struct wset_plane *sample,
			    struct wset_plane *pages)
{
	bool thinned = set->windows->open[level].flags & WSET_SAMPLE_THINNED;
	struct wset_plane all = *pages, sampled = *pages;
	const struct wset_share *share;

	wset_plane_and(&sampled, sample);
	*pages = (struct wset_plane){};
	for (share = node->shares; share; share = share->next) {
		bool several = set->files_whole && !share->anon;
		bool whole = several && !thinned;
		struct wset_sharing sharing = {
			.level = level,
			.shift = whole ? 0 : shift,
			.overlaps = several && thinned,
		};

		add_share(set, node, share, whole ? all : sampled, &sharing,
			  pages);
	}
}

static void fetch_part(struct wset_pool *pool, struct wset_node *node,
		       const struct part *part)
{
	const struct wset_generations *from =
		wset_shared_generations(part->node);
	struct wset_plane pages = part->pages, own;
	struct wset_span span;
	unsigned int number;

	for (number = 0; wset_generations_get(from, number, &pages, &span);
	     number++, pages = part->pages) {
		wset_plane_shift(&own, &pages, -part->by);
		wset_generations_add(&node->generations, pool, &own,
				     &node->resident, span);
	}
}

/* Before its shares change, @node learns when any member touched their pages. */
void wset_shares_fetch_ages(struct wset_pool *pool, struct wset_node *node)
{
	struct part part = { .next = node->shares };

	while (next_part(&part, &node->resident))
		fetch_part(pool, node, &part);
}

static void give_part(struct wset_shared_set *set, const struct wset_node *node,
		      struct part *part)
{
	struct wset_plane all, own, pages;
	struct wset_span span;
	unsigned int number;

	wset_shared_keep_undated(part->node, &part->pages);
	wset_plane_shift(&all, &part->pages, -part->by);
	for (number = 0, own = all;
	     wset_generations_get(&node->generations, number, &own, &span);
	     number++, own = all) {
		wset_plane_shift(&pages, &own, part->by);
		wset_shared_date(set, part->node, &pages, &part->pages, span);
	}
}

/* Those of @pages that are new to the shared set bring their dates, as at a fork. */
void wset_shares_give_ages(struct wset_shared_set *set,
			   const struct wset_node *node,
			   const struct wset_plane *pages)
{
	struct part part = { .next = node->shares };

	while (next_part(&part, pages))
		give_part(set, node, &part);
}

/* The shared ones among @pages were last touched in one of these two spans. */
void wset_shares_date(struct wset_shared_set *set, const struct wset_node *node,
		      const struct wset_plane *pages, struct wset_span anon,
		      struct wset_span files)
{
	struct part part = { .next = node->shares };

	while (next_part(&part, pages))
		wset_shared_date(set, part.node, &part.pages, &part.pages,
				 part.anon ? anon : files);
}

/* As wset_shared_sample(), for the shared ones among @pages. */
void wset_shares_sample(const struct wset_node *node,
			const struct wset_plane *pages)
{
	struct part part = { .next = node->shares };

	while (next_part(&part, pages))
		wset_shared_sample(part.node, &part.pages);
}
