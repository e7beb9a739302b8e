// SPDX-License-Identifier: GPL-2.0
/*
 * A space keeps its mappings in a binary trie over page numbers. A mapping is
 * listed in the few nodes that tile its range, so adding one and looking one up
 * cost the same however often an address has been mapped again.
 */
#include "lib/recording/spaces.h"

#include "lib/recording/records.h"

struct node {
	uint32_t children[2]; /* 0 for none, since that is the root */
	uint32_t count;
	uint32_t *mappings; /* by time */
};

struct space {
	struct wset_space public;
	GPtrArray *mappings;
	GArray *nodes;
};

struct wset_spaces {
	GPtrArray *all;
	GHashTable *by_pid; /* each value is a GPtrArray, by time */
	GStringChunk *names;
};

/* Numbers of mappings in one space, or -1. */
struct candidates {
	int64_t before, after;
};

static void free_node(void *node)
{
	g_free(((struct node *)node)->mappings);
}

static void free_space(void *data)
{
	struct space *space = data;

	g_ptr_array_unref(space->mappings);
	g_array_unref(space->nodes);
	g_free(space);
}

struct wset_spaces *wset_spaces_new(void)
{
	struct wset_spaces *spaces = g_new(struct wset_spaces, 1);

	spaces->all = g_ptr_array_new_with_free_func(free_space);
	spaces->by_pid = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	spaces->names = g_string_chunk_new(WSET_PAGE_SIZE);
	return spaces;
}

void wset_spaces_free(struct wset_spaces *spaces)
{
	if (!spaces)
		return;
	g_ptr_array_unref(spaces->all);
	g_hash_table_unref(spaces->by_pid);
	g_string_chunk_free(spaces->names);
	g_free(spaces);
}

static const char *keep_name(struct wset_spaces *spaces, const char *name)
{
	return g_string_chunk_insert_const(spaces->names, name ? name : "");
}

static size_t spaces_up_to(const GPtrArray *list, uint64_t time_ns)
{
	size_t low = 0, high = list->len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct wset_space *space = list->pdata[middle];

		if (space->process.time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct wset_space *wset_spaces_find(const struct wset_spaces *spaces,
					  pid_t pid, uint64_t time_ns)
{
	const GPtrArray *list =
		g_hash_table_lookup(spaces->by_pid, GINT_TO_POINTER(pid));
	size_t count = list ? spaces_up_to(list, time_ns) : 0;

	return list ? list->pdata[count ? count - 1 : 0] : NULL;
}

static const struct wset_space *add_space(struct wset_spaces *spaces,
					  const struct wset_process *process)
{
	void *key = GINT_TO_POINTER(process->pid);
	GPtrArray *list = g_hash_table_lookup(spaces->by_pid, key);
	struct space *space = g_new0(struct space, 1);

	space->public.process = *process;
	space->public.process.comm = keep_name(spaces, process->comm);
	space->public.number = spaces->all->len;
	if (process->origin == WSET_ORIGIN_FORK)
		space->public.parent = wset_spaces_find(spaces, process->parent,
							process->time_ns);
	space->mappings = g_ptr_array_new_with_free_func(g_free);
	space->nodes = g_array_new(false, true, sizeof(struct node));
	g_array_set_clear_func(space->nodes, free_node);
	g_array_set_size(space->nodes, 1);
	g_ptr_array_add(spaces->all, space);
	if (!list) {
		list = g_ptr_array_new();
		g_hash_table_insert(spaces->by_pid, key, list);
	}
	g_ptr_array_insert(list, (int)spaces_up_to(list, process->time_ns),
			   space);
	return &space->public;
}

const struct wset_space *wset_spaces_begin(struct wset_spaces *spaces,
					   const struct wset_process *process)
{
	struct wset_space *before = (struct wset_space *)wset_spaces_find(
		spaces, process->pid, process->time_ns);

	if (before && !before->end_ns &&
	    before->process.time_ns <= process->time_ns)
		before->end_ns = process->time_ns;
	return process->origin == WSET_ORIGIN_EXIT ? before :
						     add_space(spaces, process);
}

static struct node *node_at(const struct space *space, uint32_t number)
{
	return &g_array_index(space->nodes, struct node, number);
}

static const struct wset_mapping *mapping_at(const struct space *space,
					     int64_t number)
{
	return number < 0 ? NULL : space->mappings->pdata[number];
}

/* Of two with one time, the one that was added last is the newer. */
static bool is_newer(const struct space *space, int64_t a, int64_t b)
{
	uint64_t a_ns = mapping_at(space, a)->time_ns;
	uint64_t b_ns = mapping_at(space, b)->time_ns;

	return a_ns > b_ns || (a_ns == b_ns && a > b);
}

static void list_mapping(const struct space *space, struct node *node,
			 uint32_t mapping)
{
	uint32_t at = node->count++;

	if (!(at & (at - 1)))
		node->mappings =
			g_renew(uint32_t, node->mappings, at ? 2 * at : 1);
	for (; at && is_newer(space, node->mappings[at - 1], mapping); at--)
		node->mappings[at] = node->mappings[at - 1];
	node->mappings[at] = mapping;
}

/* The node for the @size bytes at @start, which is aligned to that size. */
static struct node *make_node(struct space *space, uint64_t start,
			      uint64_t size)
{
	uint32_t number = 0;

	for (uint64_t half = WSET_MAX_ADDRESS / 2; half >= size; half /= 2) {
		bool side = start & half;

		if (!node_at(space, number)->children[side]) {
			node_at(space, number)->children[side] =
				space->nodes->len;
			g_array_set_size(space->nodes, space->nodes->len + 1);
		}
		number = node_at(space, number)->children[side];
	}
	return node_at(space, number);
}

static void tile(struct space *space, uint32_t mapping, uint64_t start,
		 uint64_t end)
{
	while (start < end) {
		uint64_t size = 1ULL << (63 - __builtin_clzll(end - start));

		if (start)
			size = MIN(size, start & -start);
		list_mapping(space, make_node(space, start, size), mapping);
		start += size;
	}
}

const struct wset_mapping *wset_spaces_map(struct wset_spaces *spaces,
					   const struct wset_mapping *mapping)
{
	const struct wset_space *owner =
		wset_spaces_find(spaces, mapping->pid, mapping->time_ns);
	struct wset_mapping *copy = g_memdup2(mapping, sizeof(*mapping));
	struct wset_process unknown = { mapping->time_ns, .pid = mapping->pid };
	struct space *space;

	if (!owner)
		owner = add_space(spaces, &unknown);
	space = spaces->all->pdata[owner->number];
	copy->path = keep_name(spaces, mapping->path);
	g_ptr_array_add(space->mappings, copy);
	tile(space, space->mappings->len - 1, mapping->start,
	     MIN(mapping->end, WSET_MAX_ADDRESS));
	return copy;
}

size_t wset_spaces_count(const struct wset_spaces *spaces)
{
	return spaces->all->len;
}

const struct wset_space *wset_spaces_at(const struct wset_spaces *spaces,
					size_t number)
{
	return spaces->all->pdata[number];
}

const struct wset_mapping *const *
wset_space_mappings(const struct wset_space *space, size_t *count)
{
	const GPtrArray *mappings = ((const struct space *)space)->mappings;

	*count = mappings->len;
	return (const struct wset_mapping *const *)mappings->pdata;
}

static void weigh(const struct space *space, const struct node *node,
		  uint64_t time_ns, struct candidates *best)
{
	const uint32_t *list = node->mappings;
	uint32_t low = 0, high = node->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (mapping_at(space, list[middle])->time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	if (low &&
	    (best->before < 0 || is_newer(space, list[low - 1], best->before)))
		best->before = list[low - 1];
	if (low < node->count &&
	    (best->after < 0 || is_newer(space, best->after, list[low])))
		best->after = list[low];
}

/* Lowers *@end to where the path through the trie could be another. */
static struct candidates search(const struct space *space, uint64_t address,
				uint64_t time_ns, uint64_t *end)
{
	struct candidates best = { -1, -1 };
	uint64_t size = WSET_MAX_ADDRESS;
	uint32_t number = 0;

	do {
		const struct node *node = node_at(space, number);

		if (node->count)
			weigh(space, node, time_ns, &best);
		if (!node->children[0] && !node->children[1])
			break;
		size /= 2;
		number = node->children[!!(address & size)];
	} while (number);
	*end = MIN(*end, (address | (size - 1)) + 1);
	return best;
}

const struct wset_mapping *wset_space_lookup(const struct wset_space *space,
					     uint64_t address, uint64_t time_ns,
					     uint64_t *end)
{
	const struct wset_mapping *found = NULL, *later = NULL;
	uint64_t limit = UINT64_MAX;

	for (; space && !found && address < WSET_MAX_ADDRESS;
	     space = space->parent) {
		const struct space *own = (const struct space *)space;
		struct candidates best = search(own, address, time_ns, &limit);

		found = mapping_at(own, best.before);
		if (!later)
			later = mapping_at(own, best.after);
		time_ns = MIN(time_ns, space->process.time_ns);
	}
	if (end)
		*end = limit;
	return found ? found : later;
}
