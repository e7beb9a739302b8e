// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/counters.h"

#include <stdlib.h>
#include <string.h>

#include "lib/util.h"

#define KIB 1024
/* More than a machine can address, and small enough for sums of a few. */
#define COUNTER_LIMIT (1ULL << 56)

/* A file without @key holds just the number. */
static const struct {
	const char *file, *key;
} places[] = {
	[WSET_COUNTER_CURRENT] = { "memory.current", NULL },
	[WSET_COUNTER_PEAK] = { "memory.peak", NULL },
	[WSET_COUNTER_SWAP] = { "memory.swap.current", NULL },
	[WSET_COUNTER_SWAP_CACHED] = { "memory.stat", "swapcached " },
	[WSET_COUNTER_ANON] = { "memory.stat", "anon " },
	[WSET_COUNTER_FILE] = { "memory.stat", "file " },
	[WSET_COUNTER_FILE_MAPPED] = { "memory.stat", "file_mapped " },
	[WSET_COUNTER_SHMEM] = { "memory.stat", "shmem " },
	[WSET_COUNTER_KERNEL] = { "memory.stat", "kernel " },
	[WSET_COUNTER_SOCK] = { "memory.stat", "sock " },
	[WSET_COUNTER_REFAULT_ANON] = { "memory.stat",
					"workingset_refault_anon " },
	[WSET_COUNTER_REFAULT_FILE] = { "memory.stat",
					"workingset_refault_file " },
	[WSET_COUNTER_HIGH] = { "memory.events", "high " },
	[WSET_COUNTER_MAX] = { "memory.events", "max " },
	[WSET_COUNTER_OOM_KILL] = { "memory.events", "oom_kill " },
	[WSET_COUNTER_HUGETLB] = { "memory.stat", "hugetlb " },
	[WSET_COUNTER_UNEVICTABLE] = { "memory.stat", "unevictable " },
	[WSET_COUNTER_ACTIVE_FILE] = { "memory.stat", "active_file " },
	[WSET_COUNTER_INACTIVE_FILE] = { "memory.stat", "inactive_file " },
};

static char **read_lines(const char *directory, const char *file)
{
	g_autofree char *path = g_build_filename(directory, file, NULL);
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ?
		       g_strsplit(text, "\n", 0) :
		       NULL;
}

static uint64_t number_after(char *const *lines, const char *key)
{
	for (; lines && *lines; lines++)
		if (g_str_has_prefix(*lines, key))
			return strtoull(*lines + strlen(key), NULL, 10);
	return 0;
}

bool wset_counters_read(struct wset_counters *counters, const char *directory)
{
	g_autoptr(GHashTable)
		files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
					      (GDestroyNotify)g_strfreev);

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char **lines = g_hash_table_lookup(files, places[i].file);

		if (!lines) {
			lines = read_lines(directory, places[i].file);
			g_hash_table_insert(files, (char *)places[i].file,
					    lines);
		}
		if (!lines && places[i].key)
			return false;
		counters->values[i] = number_after(lines, places[i].key ?: "");
	}
	return true;
}

/* Such pages are anonymous, but on the lists of the page cache. */
uint64_t wset_counters_lazy_bound(const struct wset_counters *counters)
{
	const uint64_t *values = counters->values;
	uint64_t cache = wset_excess(values[WSET_COUNTER_FILE],
				     values[WSET_COUNTER_SHMEM]);

	return MIN(wset_excess(values[WSET_COUNTER_ACTIVE_FILE] +
				       values[WSET_COUNTER_INACTIVE_FILE],
			       cache),
		   values[WSET_COUNTER_ANON]);
}

static char **read_process(pid_t pid, const char *file)
{
	g_autofree char *directory = g_strdup_printf("/proc/%d", pid);

	return read_lines(directory, file);
}

uint64_t wset_lazy_free_bytes(pid_t pid)
{
	g_auto(GStrv) lines = read_process(pid, "smaps_rollup");

	return KIB * number_after(lines, "LazyFree:");
}

uint64_t wset_released_bytes(pid_t pid)
{
	g_auto(GStrv) lines = read_process(pid, "status");

	return KIB * wset_excess(number_after(lines, "VmHWM:"),
				 number_after(lines, "VmRSS:"));
}

void wset_write_counters(struct wset_writer *writer,
			 const struct wset_counters *counters)
{
	GByteArray *out = wset_writer_record(writer, WSET_BLOCK_CGROUP);

	wset_put_number(out, counters->time_ns);
	wset_put_number(out, WSET_COUNTERS);
	for (size_t i = 0; i < WSET_COUNTERS; i++)
		wset_put_number(out, counters->values[i]);
}

static struct wset_counters get_counters(struct wset_cursor *in)
{
	struct wset_counters counters = { .time_ns = wset_get_number(in) };
	size_t count = wset_get_count(in);

	if (count <= WSET_COUNTER_OOM_KILL)
		wset_cursor_fail(in);
	for (size_t i = 0; i < count; i++) {
		uint64_t value = wset_get_bounded(in, COUNTER_LIMIT);

		if (i < WSET_COUNTERS)
			counters.values[i] = value;
	}
	return counters;
}

GArray *wset_counters_load(const struct wset_recording *recording)
{
	g_autoptr(GArray) readings =
		g_array_new(false, false, sizeof(struct wset_counters));
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_CGROUP, &count);

	for (size_t i = 0; i < count; i++) {
		struct wset_cursor in = blocks[i];

		while (wset_cursor_more(&in)) {
			struct wset_counters counters = get_counters(&in);

			/* A stretch begins with the last reading before it. */
			if (recording->narrowed &&
			    counters.time_ns <= recording->from_ns)
				g_array_set_size(readings, 0);
			if (!recording->narrowed || !readings->len ||
			    counters.time_ns <= recording->to_ns)
				g_array_append_val(readings, counters);
		}
		if (in.bad)
			return NULL;
	}
	return g_steal_pointer(&readings);
}
