// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/generated.h"

#include "lib/symbols/perf_map.h"

/* A program that forks again and again from its last child must not pile up. */
#define MAX_ANCESTORS 16

/* It is counted: its children hold it too. */
struct process {
	pid_t pid;
	struct process *parent;
	unsigned int ancestors;
	struct wset_perf_map *map; /* made on first use */
	uint64_t round; /* in which that was last read */
	GHashTable *unnamed; /* places, by address */
};

struct wset_generated {
	struct wset_namer *namer;
	time_t since;
	uint64_t round;
	GHashTable *processes; /* by PID */
	GHashTable *named; /* places, by the name in a map */
	bool has[WSET_LANGUAGES];
};

static void process_unref(void *data);

static void process_clear(void *data)
{
	struct process *process = data;

	if (process->parent)
		process_unref(process->parent);
	wset_perf_map_free(process->map);
	g_hash_table_unref(process->unnamed);
}

static void process_unref(void *data)
{
	g_rc_box_release_full(data, process_clear);
}

struct wset_generated *wset_generated_new(struct wset_namer *namer)
{
	struct wset_generated *generated = g_new0(struct wset_generated, 1);

	generated->namer = namer;
	generated->since = time(NULL);
	generated->round = 1;
	generated->processes =
		g_hash_table_new_full(NULL, NULL, NULL, process_unref);
	generated->named =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return generated;
}

void wset_generated_free(struct wset_generated *generated)
{
	g_hash_table_unref(generated->processes);
	g_hash_table_unref(generated->named);
	g_free(generated);
}

static struct process *process_of(struct wset_generated *generated, pid_t pid)
{
	struct process *process =
		g_hash_table_lookup(generated->processes, GINT_TO_POINTER(pid));

	if (process)
		return process;
	process = g_rc_box_new0(struct process);
	process->pid = pid;
	process->unnamed = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(generated->processes, GINT_TO_POINTER(pid),
			    process);
	return process;
}

void wset_generated_fork(struct wset_generated *generated, pid_t pid,
			 pid_t parent)
{
	struct process *elder, *child;

	wset_generated_forget(generated, pid);
	elder = process_of(generated, parent);
	if (pid == parent || elder->ancestors == MAX_ANCESTORS)
		return;
	child = process_of(generated, pid);
	child->parent = g_rc_box_acquire(elder);
	child->ancestors = elder->ancestors + 1;
}

static const char *name_at(const struct wset_generated *generated,
			   struct process *process, uint64_t address)
{
	const char *name = NULL;

	for (; process && !name; process = process->parent) {
		if (!process->map)
			process->map = wset_perf_map_new(process->pid,
							 generated->since);
		if (process->round != generated->round)
			wset_perf_map_update(process->map);
		process->round = generated->round;
		name = wset_perf_map_find(process->map, address);
	}
	return name;
}

void wset_generated_expire(struct wset_generated *generated)
{
	generated->round++;
}

/* The name may have been written a moment ago. */
static const char *latest_name_at(struct wset_generated *generated,
				  struct process *process, uint64_t address)
{
	const char *name = name_at(generated, process, address);

	if (name ||
	    g_hash_table_contains(process->unnamed, GSIZE_TO_POINTER(address)))
		return name;
	process->round = 0;
	return name_at(generated, process, address);
}

static struct wset_frame parse(struct wset_generated *generated, char *name)
{
	struct wset_frame frame = wset_language_parse(name);

	generated->has[wset_language_of(&frame)] = true;
	return frame;
}

static uint32_t named_place(struct wset_generated *generated, const char *name)
{
	g_autofree char *parts = NULL;
	struct wset_frame frame;
	void *place;

	if (g_hash_table_lookup_extended(generated->named, name, NULL, &place))
		return GPOINTER_TO_UINT(place);
	parts = g_strdup(name);
	frame = parse(generated, parts);
	place = GUINT_TO_POINTER(wset_namer_frame(generated->namer, &frame));
	g_hash_table_insert(generated->named, g_strdup(name), place);
	return GPOINTER_TO_UINT(place);
}

static uint32_t unnamed_place(struct wset_generated *generated,
			      struct process *process, uint64_t address)
{
	const struct wset_frame blank = {
		.function = "", .file = "", .object = "", .address = address
	};
	void *key = GSIZE_TO_POINTER(address), *place;

	if (g_hash_table_lookup_extended(process->unnamed, key, NULL, &place))
		return GPOINTER_TO_UINT(place);
	place = GUINT_TO_POINTER(wset_namer_frame(generated->namer, &blank));
	g_hash_table_insert(process->unnamed, key, place);
	return GPOINTER_TO_UINT(place);
}

uint32_t wset_generated_place(struct wset_generated *generated, pid_t pid,
			      uint64_t address)
{
	struct process *process = process_of(generated, pid);
	const char *name = latest_name_at(generated, process, address);

	return name ? named_place(generated, name) :
		      unnamed_place(generated, process, address);
}

enum wset_language wset_generated_language(struct wset_generated *generated,
					   pid_t pid, uint64_t address)
{
	g_autofree char *name = g_strdup(
		latest_name_at(generated, process_of(generated, pid), address));
	struct wset_frame frame;

	if (!name)
		return WSET_LANGUAGE_NONE;
	frame = wset_language_parse(name);
	return wset_language_of(&frame);
}

static gboolean settle(void *pid G_GNUC_UNUSED, void *data, void *context)
{
	struct wset_generated *generated = context;
	struct process *process = data;
	void *address, *place;
	GHashTableIter iter;

	process->round = 0;
	g_hash_table_iter_init(&iter, process->unnamed);
	while (g_hash_table_iter_next(&iter, &address, &place)) {
		g_autofree char *name = g_strdup(
			name_at(generated, process, GPOINTER_TO_SIZE(address)));
		struct wset_frame frame;

		if (!name)
			continue;
		frame = parse(generated, name);
		wset_namer_rename(generated->namer, GPOINTER_TO_UINT(place),
				  &frame);
	}
	return TRUE;
}

void wset_generated_forget(struct wset_generated *generated, pid_t pid)
{
	void *key = GINT_TO_POINTER(pid);
	struct process *process =
		g_hash_table_lookup(generated->processes, key);

	if (!process)
		return;
	settle(key, process, generated);
	g_hash_table_remove(generated->processes, key);
}

void wset_generated_finish(struct wset_generated *generated)
{
	g_hash_table_foreach_remove(generated->processes, settle, generated);
}

bool wset_generated_has(const struct wset_generated *generated,
			enum wset_language language)
{
	return generated->has[language];
}
