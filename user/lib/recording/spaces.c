// SPDX-License-Identifier: GPL-2.0
/*
 * A space keeps its mappings in a path-compressed binary trie over addresses. A
 * mapping is listed in the few nodes that tile its range, so adding one and
 * looking one up cost the same however often an address has been mapped again.
 * The trie is several times as large as the mappings, so a space goes without
 * until it has many, or has some and is searched often.
 */
#include "lib/recording/spaces.h"

#include "lib/recording/records.h"

#define FEW_MAPPINGS 32
#define MANY_MAPPINGS 512
#define MANY_SEARCHES 2048
/* A daemon has two ancestors that have ended. A relay of forks has no limit. */
#define MAX_ENDED_ANCESTORS 8

struct node {
	uint64_t start; /* aligned to its size */
	/* The lowest start of a mapping that begins here or below, and end of one here. */
	uint64_t first_start, first_end;
	uint32_t *mappings; /* by time */
	uint32_t children[2]; /* 0 for none, since that is the root */
	uint32_t count, size_shift;
};

struct space {
	struct wset_space public;
	GPtrArray *mappings;
	GArray *nodes; /* NULL until it pays */
	size_t children;
	/* Atomic, as several threads may look up. @nodes is whole once @has_trie. */
	int searches, has_trie;
};

struct wset_spaces {
	GPtrArray *all;
	GHashTable *by_pid; /* each value is a GPtrArray, by time */
};

/* Numbers of mappings in one space, or -1. */
struct candidates {
	int64_t before, after;
};

static void free_node(void *node)
{
	g_free(((struct node *)node)->mappings);
}

static void free_mapping(void *mapping)
{
	g_ref_string_release((char *)((struct wset_mapping *)mapping)->path);
	g_free(mapping);
}

static void free_space(void *data)
{
	struct space *space = data;

	g_ref_string_release((char *)space->public.process.comm);
	g_ptr_array_unref(space->mappings);
	if (space->nodes)
		g_array_unref(space->nodes);
	g_free(space);
}

struct wset_spaces *wset_spaces_new(void)
{
	struct wset_spaces *spaces = g_new(struct wset_spaces, 1);

	spaces->all = g_ptr_array_new_with_free_func(free_space);
	spaces->by_pid = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	return spaces;
}

void wset_spaces_free(struct wset_spaces *spaces)
{
	if (!spaces)
		return;
	g_ptr_array_unref(spaces->all);
	g_hash_table_unref(spaces->by_pid);
	g_free(spaces);
}

static const char *keep_name(const char *name)
{
	return g_ref_string_new_intern(name ? name : "");
}

static struct space *parent_of(const struct space *space)
{
	return (struct space *)space->public.parent;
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
	space->public.process.comm = keep_name(process->comm);
	space->public.number = spaces->all->len;
	if (process->origin == WSET_ORIGIN_FORK)
		space->public.parent = wset_spaces_find(spaces, process->parent,
							process->time_ns);
	if (parent_of(space))
		parent_of(space)->children++;
	space->mappings = g_ptr_array_new_with_free_func(free_mapping);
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
	node->first_end = MIN(node->first_end, mapping_at(space, mapping)->end);
}

static uint32_t add_node(struct space *space, uint64_t address,
			 unsigned int size_shift)
{
	struct node node = { .start = address >> size_shift << size_shift,
			     .first_start = UINT64_MAX,
			     .first_end = UINT64_MAX,
			     .size_shift = size_shift };

	g_array_append_val(space->nodes, node);
	return space->nodes->len - 1;
}

static bool covers(const struct node *node, uint64_t address)
{
	return !((node->start ^ address) >> node->size_shift);
}

/* Which half of @node has @address. */
static bool side_of(const struct node *node, uint64_t address)
{
	return address << 1 >> node->size_shift & 1;
}

/* @child, or a new node in its place, which has the 2^@size_shift bytes at @start. */
static uint32_t widen(struct space *space, uint32_t child, uint64_t start,
		      unsigned int size_shift)
{
	struct node old, *wider;
	uint32_t number;

	if (!child)
		return add_node(space, start, size_shift);
	old = *node_at(space, child);
	if (!covers(&old, start))
		size_shift = MAX(size_shift, g_bit_storage(old.start ^ start));
	if (size_shift <= old.size_shift)
		return child;
	number = add_node(space, start, size_shift);
	wider = node_at(space, number);
	wider->children[side_of(wider, old.start)] = child;
	wider->first_start = old.first_start;
	return number;
}

static void add_tile(struct space *space, uint32_t mapping, uint64_t start,
		     unsigned int size_shift)
{
	bool is_first = start == mapping_at(space, mapping)->start;

	for (uint32_t number = 0, child;; number = child) {
		struct node *node = node_at(space, number);
		bool side = side_of(node, start);

		if (is_first)
			node->first_start = MIN(node->first_start, start);
		if (node->size_shift == size_shift) {
			list_mapping(space, node, mapping);
			return;
		}
		child = widen(space, node->children[side], start, size_shift);
		/* The array may have moved. */
		node_at(space, number)->children[side] = child;
	}
}

static void tile(struct space *space, uint32_t mapping)
{
	uint64_t start = mapping_at(space, mapping)->start;
	uint64_t end = MIN(mapping_at(space, mapping)->end, WSET_MAX_ADDRESS);

	while (start < end) {
		unsigned int size_shift = g_bit_storage(end - start) - 1;

		if (start)
			size_shift = MIN(size_shift,
					 (unsigned int)__builtin_ctzll(start));
		add_tile(space, mapping, start, size_shift);
		start += 1ULL << size_shift;
	}
}

static void build_trie(struct space *space)
{
	space->nodes = g_array_new(false, true, sizeof(struct node));
	g_array_set_clear_func(space->nodes, free_node);
	add_node(space, 0, __builtin_ctzll(WSET_MAX_ADDRESS));
	for (uint32_t i = 0; i < space->mappings->len; i++)
		tile(space, i);
	g_atomic_int_set(&space->has_trie, true);
}

static const struct wset_mapping *
add_mapping(struct space *space, const struct wset_mapping *mapping)
{
	struct wset_mapping *copy = g_memdup2(mapping, sizeof(*mapping));

	copy->path = keep_name(mapping->path);
	g_ptr_array_add(space->mappings, copy);
	if (space->nodes)
		tile(space, space->mappings->len - 1);
	else if (space->mappings->len > MANY_MAPPINGS)
		build_trie(space);
	return copy;
}

const struct wset_mapping *wset_spaces_map(struct wset_spaces *spaces,
					   const struct wset_mapping *mapping)
{
	const struct wset_space *owner =
		wset_spaces_find(spaces, mapping->pid, mapping->time_ns);
	struct wset_process unknown = { mapping->time_ns, .pid = mapping->pid };

	if (!owner)
		owner = add_space(spaces, &unknown);
	return add_mapping(spaces->all->pdata[owner->number], mapping);
}

static void leave_parent(struct space *space)
{
	if (parent_of(space))
		parent_of(space)->children--;
	space->public.parent = NULL;
}

/* Copies what shows of its ancestors' mappings, so that it needs them no more. */
static void inherit(struct space *space)
{
	const struct wset_process *process = &space->public.process;
	const struct wset_mapping *found, *current = NULL;
	uint64_t start = 0;

	for (uint64_t at = 0, end; at < UINT64_MAX; at = end) {
		found = wset_space_lookup(space->public.parent, at,
					  process->time_ns, &end);
		if (found == current)
			continue;
		if (current) {
			struct wset_mapping part = *current;

			part.pid = process->pid;
			/* Older than any of its own, which must stay on top. */
			part.time_ns = 0;
			part.offset += start - part.start;
			part.start = start;
			part.end = at;
			add_mapping(space, &part);
		}
		current = found;
		start = at;
	}
	leave_parent(space);
}

static bool has_ended(const struct space *space, uint64_t time_ns)
{
	return space && space->public.end_ns && space->public.end_ns < time_ns;
}

static bool ends_a_relay(const struct space *space, uint64_t time_ns)
{
	for (int i = 0; i <= MAX_ENDED_ANCESTORS; i++, space = parent_of(space))
		if (!has_ended(space, time_ns))
			return false;
	return true;
}

static void remove_space(struct wset_spaces *spaces, struct space *space,
			 wset_forget_fn *forget, void *context)
{
	void *key = GINT_TO_POINTER(space->public.process.pid);
	GPtrArray *list = g_hash_table_lookup(spaces->by_pid, key);

	forget(&space->public, list->len == 1, context);
	g_ptr_array_remove(list, space);
	if (!list->len)
		g_hash_table_remove(spaces->by_pid, key);
	leave_parent(space);
	free_space(space);
}

/* A parent comes before its children, so it goes a call later than they do. */
void wset_spaces_forget(struct wset_spaces *spaces, uint64_t time_ns,
			wset_forget_fn *forget, void *context)
{
	size_t count;
	void **all = g_ptr_array_steal(spaces->all, &count);

	for (size_t i = 0; i < count; i++) {
		struct space *space = all[i];

		if (has_ended(space, time_ns) && !space->children) {
			remove_space(spaces, space, forget, context);
			continue;
		}
		if (ends_a_relay(space, time_ns))
			inherit(space);
		space->public.number = spaces->all->len;
		g_ptr_array_add(spaces->all, space);
	}
	g_free(all);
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

/* Both searches lower *@end to where a mapping next begins or ends. */
static struct candidates search_list(const struct space *space,
				     uint64_t address, uint64_t time_ns,
				     uint64_t *end)
{
	struct candidates best = { -1, -1 };

	for (uint32_t i = 0; i < space->mappings->len; i++) {
		const struct wset_mapping *mapping = mapping_at(space, i);

		if (mapping->start > address) {
			*end = MIN(*end, mapping->start);
		} else if (mapping->end > address) {
			*end = MIN(*end, mapping->end);
			weigh(space,
			      &(struct node){ .count = 1, .mappings = &i },
			      time_ns, &best);
		}
	}
	return best;
}

static struct candidates search_trie(const struct space *space,
				     uint64_t address, uint64_t time_ns,
				     uint64_t *end)
{
	struct candidates best = { -1, -1 };
	uint32_t number = 0;

	do {
		const struct node *node = node_at(space, number);
		bool side = side_of(node, address);

		if (!covers(node, address)) {
			if (node->start > address)
				*end = MIN(*end, node->first_start);
			break;
		}
		if (node->count)
			weigh(space, node, time_ns, &best);
		*end = MIN(*end, node->first_end);
		if (!side && node->children[1])
			*end = MIN(
				*end,
				node_at(space, node->children[1])->first_start);
		number = node->children[side];
	} while (number);
	return best;
}

static struct candidates search(struct space *space, uint64_t address,
				uint64_t time_ns, uint64_t *end)
{
	*end = MIN(*end, WSET_MAX_ADDRESS);
	if (g_atomic_int_get(&space->has_trie))
		return search_trie(space, address, time_ns, end);
	if (space->mappings->len > FEW_MAPPINGS &&
	    g_atomic_int_add(&space->searches, 1) == MANY_SEARCHES)
		build_trie(space);
	return search_list(space, address, time_ns, end);
}

const struct wset_mapping *wset_space_lookup(const struct wset_space *space,
					     uint64_t address, uint64_t time_ns,
					     uint64_t *end)
{
	const struct wset_mapping *found = NULL, *later = NULL;
	uint64_t limit = UINT64_MAX;

	for (; space && !found && address < WSET_MAX_ADDRESS;
	     space = space->parent) {
		struct space *own = (struct space *)space;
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
