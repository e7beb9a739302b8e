// SPDX-License-Identifier: GPL-2.0
/*
 * A treap whose nodes are copied on write. A server that forks for each client
 * would otherwise cost its whole heap each time.
 */
#include "lib/attribution/extents.h"

#include "lib/attribution/tally.h"

struct wset_extents {
	struct wset_extents *left, *right;
	struct wset_extent extent;
	/* Counts the nodes that have @extent; NULL if it is this one alone. */
	uint32_t *copies;
	uint64_t newest_ns; /* in this subtree */
	uint32_t references, priority;
};

struct wset_extents *wset_extents_fork(struct wset_extents *tree)
{
	if (tree)
		tree->references++;
	return tree;
}

static void free_node(struct wset_extents *node)
{
	const struct wset_extent *extent = &node->extent;

	if (!node->copies || !--*node->copies) {
		wset_tally_hold(extent->owner, extent->start - extent->end);
		g_free(node->copies);
	}
	g_free(node);
}

void wset_extents_free(struct wset_extents *tree)
{
	if (!tree || --tree->references)
		return;
	wset_extents_free(tree->left);
	wset_extents_free(tree->right);
	free_node(tree);
}

static struct wset_extents *make_own(struct wset_extents *node)
{
	if (node->references == 1)
		return node;
	node->references--;
	if (!node->copies)
		node->copies = g_memdup2(&(uint32_t){ 1 }, sizeof(uint32_t));
	++*node->copies;
	node = g_memdup2(node, sizeof(*node));
	node->references = 1;
	wset_extents_fork(node->left);
	wset_extents_fork(node->right);
	return node;
}

static struct wset_extents *refresh(struct wset_extents *node)
{
	node->newest_ns = node->extent.since_ns;
	if (node->left)
		node->newest_ns = MAX(node->newest_ns, node->left->newest_ns);
	if (node->right)
		node->newest_ns = MAX(node->newest_ns, node->right->newest_ns);
	return node;
}

static void split(struct wset_extents *tree, uint64_t start,
		  struct wset_extents **below, struct wset_extents **above)
{
	if (!tree) {
		*below = *above = NULL;
		return;
	}
	tree = make_own(tree);
	if (tree->extent.start < start) {
		split(tree->right, start, &tree->right, above);
		*below = refresh(tree);
	} else {
		split(tree->left, start, below, &tree->left);
		*above = refresh(tree);
	}
}

static struct wset_extents *join(struct wset_extents *below,
				 struct wset_extents *above)
{
	if (!below || !above)
		return below ?: above;
	if (below->priority > above->priority) {
		below = make_own(below);
		below->right = join(below->right, above);
		return refresh(below);
	}
	above = make_own(above);
	above->left = join(below, above->left);
	return refresh(above);
}

void wset_extents_add(struct wset_extents **tree,
		      const struct wset_extent *extent)
{
	struct wset_extents *node = g_new(struct wset_extents, 1);

	node->extent = *extent;
	node->copies = NULL;
	node->references = 1;
	node->priority = g_random_int();
	wset_tally_hold(extent->owner, extent->end - extent->start);

	while (*tree && (*tree)->priority > node->priority) {
		struct wset_extents *above = *tree = make_own(*tree);

		above->newest_ns = MAX(above->newest_ns, extent->since_ns);
		tree = node->extent.start < above->extent.start ? &above->left :
								  &above->right;
	}
	split(*tree, node->extent.start, &node->left, &node->right);
	*tree = refresh(node);
}

/* Leaves newest_ns too high above it, which costs one wasted descent at most. */
void wset_extents_remove(struct wset_extents **tree, uint64_t start)
{
	while (*tree) {
		struct wset_extents *node = *tree = make_own(*tree);

		if (node->extent.start == start) {
			*tree = join(node->left, node->right);
			free_node(node);
			return;
		}
		tree = start < node->extent.start ? &node->left : &node->right;
	}
}

const struct wset_extent *wset_extents_from(const struct wset_extents *tree,
					    uint64_t address)
{
	const struct wset_extents *below = NULL, *above = NULL;

	while (tree) {
		if (tree->extent.start <= address) {
			below = tree;
			tree = tree->right;
		} else {
			above = tree;
			tree = tree->left;
		}
	}
	if (below && below->extent.end > address)
		return &below->extent;
	return above ? &above->extent : NULL;
}

void wset_extents_within(const struct wset_extents *tree, uint64_t start,
			 uint64_t end, wset_extent_fn *visit, void *context)
{
	for (; tree; tree = tree->right) {
		/* A large heap's walk mostly waits for memory. */
		__builtin_prefetch(tree->right);
		if (tree->extent.start > start)
			wset_extents_within(tree->left, start, end, visit,
					    context);
		if (tree->extent.start >= end)
			return;
		if (tree->extent.end > start)
			visit(&tree->extent, context);
	}
}

void wset_extents_after(const struct wset_extents *tree, uint64_t time_ns,
			wset_extent_fn *visit, void *context)
{
	for (; tree && tree->newest_ns > time_ns; tree = tree->right) {
		wset_extents_after(tree->left, time_ns, visit, context);
		if (tree->extent.since_ns > time_ns)
			visit(&tree->extent, context);
	}
}
