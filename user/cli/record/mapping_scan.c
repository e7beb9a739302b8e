// SPDX-License-Identifier: GPL-2.0
/* Mappings, and execs that no event told of, from /proc. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "lib/procfs/procfs.h"
#include "cli/record/source_mappings.h"
#include "lib/recording/records.h"

struct snapshot {
	pid_t pid;
	uint64_t time_ns;
	struct process_state state;
	char *maps;
	uint64_t space_ns; /* once it is applied: when its space began */
};

/* Both tables hold snapshots, by PID. */
struct mapping_scan {
	struct recorder *recorder;
	GHashTable *fresh, *previous;
	bool denied;
};

static void free_snapshot(void *snapshot)
{
	g_free(((struct snapshot *)snapshot)->maps);
	g_free(snapshot);
}

struct mapping_scan *mapping_scan_new(struct recorder *recorder)
{
	struct mapping_scan *scan = g_new0(struct mapping_scan, 1);

	scan->recorder = recorder;
	scan->previous = g_hash_table_new_full(NULL, NULL, NULL, free_snapshot);
	return scan;
}

void mapping_scan_free(struct mapping_scan *scan)
{
	g_hash_table_unref(scan->previous);
	g_free(scan);
}

static void note_denial(struct mapping_scan *scan)
{
	if (!scan->denied)
		recorder_missing(
			scan->recorder, "mappings",
			"a process is another user's, or setuid, and hides them; record as root");
	scan->denied = true;
}

static void read_process(struct mapping_scan *scan, pid_t pid)
{
	struct snapshot one = { .pid = pid, .time_ns = recorder_clock() };

	if (!procfs_state(pid, &one.state))
		return;
	one.maps = procfs_read(one.state.thread, "maps", NULL);
	/* A process that is exiting denies it as well. */
	if (!one.maps && errno == EACCES && procfs_rss_bytes(pid))
		note_denial(scan);
	if (one.maps && one.state.image)
		g_hash_table_insert(scan->fresh, GINT_TO_POINTER(pid),
				    g_memdup2(&one, sizeof(one)));
	else
		g_free(one.maps);
}

void mapping_scan_read(struct mapping_scan *scan)
{
	g_autoptr(GArray) pids =
		procfs_family(scan->recorder->family, &scan->recorder->track);

	scan->fresh = g_hash_table_new_full(NULL, NULL, NULL, free_snapshot);
	for (size_t i = 0; i < pids->len; i++)
		read_process(scan, g_array_index(pids, pid_t, i));
}

static bool parse_line(const char *line, struct wset_mapping *mapping)
{
	unsigned int major, minor;
	char rights[5];
	int path = 0;

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
	if (sscanf(line,
		   "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64
		   " %n",
		   &mapping->start, &mapping->end, rights, &mapping->offset,
		   &major, &minor, &mapping->inode, &path) != 7)
		return false;
	mapping->prot = (rights[0] == 'r' ? PROT_READ : 0) |
			(rights[1] == 'w' ? PROT_WRITE : 0) |
			(rights[2] == 'x' ? PROT_EXEC : 0);
	mapping->shared = rights[3] == 's';
	mapping->device = makedev(major, minor);
	mapping->path = line + path;
	return mapping->end <= WSET_MAX_ADDRESS;
}

/* A file's path changes when it is deleted, and is no sign of another file. */
static bool is_same(const struct wset_mapping *a, const struct wset_mapping *b)
{
	if (a->prot != b->prot || a->shared != b->shared)
		return false;
	if (a->path[0] != '/' || b->path[0] != '/')
		return !strcmp(a->path, b->path);
	return a->start - a->offset == b->start - b->offset &&
	       (!a->inode || !b->inode || a->inode == b->inode);
}

/*
 * The file was read between @mapping's time and @now_ns. An event of that span
 * may have made it, and knows better when.
 */
static bool is_known(const struct wset_space *space,
		     const struct wset_mapping *mapping, uint64_t now_ns)
{
	for (uint64_t at = mapping->start; at < mapping->end;) {
		const struct wset_mapping *known =
			wset_space_lookup(space, at, now_ns, &at);

		if (!known)
			return false;
		if (known->time_ns > mapping->time_ns &&
		    known->time_ns <= now_ns)
			continue;
		if (!is_same(known, mapping))
			return false;
	}
	return true;
}

/* NULL if the process has called exec since the snapshot. */
static const struct wset_space *space_of(const struct mapping_scan *scan,
					 const struct snapshot *snapshot)
{
	const struct snapshot *before = g_hash_table_lookup(
		scan->previous, GINT_TO_POINTER(snapshot->pid));
	const struct wset_space *space = wset_spaces_find(
		scan->recorder->spaces, snapshot->pid, UINT64_MAX);
	struct wset_process process = {
		.time_ns = snapshot->time_ns,
		.pid = snapshot->pid,
		.origin = space ? WSET_ORIGIN_EXEC : WSET_ORIGIN_FOUND,
		.comm = snapshot->state.comm,
	};

	if (space && space->end_ns)
		process.origin = WSET_ORIGIN_FOUND;
	if (process.origin == WSET_ORIGIN_FOUND ||
	    (before && before->space_ns == space->process.time_ns &&
	     before->state.image != snapshot->state.image))
		return mappings_begin(scan->recorder, &process);
	return space->process.time_ns <= snapshot->time_ns ? space : NULL;
}

static void apply(void *pid G_GNUC_UNUSED, void *value, void *context)
{
	const struct mapping_scan *scan = context;
	struct snapshot *snapshot = value;
	const struct wset_space *space = space_of(scan, snapshot);
	char *rest = snapshot->maps;

	snapshot->space_ns = space ? space->process.time_ns : 0;
	while (rest && space) {
		struct wset_mapping mapping = { snapshot->time_ns,
						.pid = snapshot->pid };

		if (parse_line(strsep(&rest, "\n"), &mapping) &&
		    !is_known(space, &mapping, scan->recorder->now_ns))
			mappings_add(scan->recorder, &mapping);
	}
	g_clear_pointer(&snapshot->maps, g_free);
}

void mapping_scan_apply(struct mapping_scan *scan)
{
	if (!scan->fresh)
		return;
	g_hash_table_foreach(scan->fresh, apply, scan);
	g_hash_table_unref(scan->previous);
	scan->previous = g_steal_pointer(&scan->fresh);
}
