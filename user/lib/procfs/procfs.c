// SPDX-License-Identifier: GPL-2.0
#include "lib/procfs/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/cgroup/cgroup.h"

#define DECIMAL 10
#define PF_KTHREAD 0x00200000

/* Of /proc/PID/stat, counted from the one after the name. */
enum stat_field {
	STAT_STATE = 0,
	STAT_FLAGS = 6,
	STAT_MINOR_FAULTS = 7,
	STAT_CHILD_MINOR_FAULTS = 8,
	STAT_MAJOR_FAULTS = 9,
	STAT_CHILD_MAJOR_FAULTS = 10,
	STAT_THREADS = 17,
	STAT_START_CODE = 23,
	STAT_START_STACK = 25,
};

static char *read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char chunk[WSET_PAGE_SIZE];
	GString *text;
	ssize_t got;

	if (fd < 0)
		return NULL;
	text = g_string_new(NULL);
	while ((got = read(fd, chunk, sizeof(chunk))) > 0)
		g_string_append_len(text, chunk, got);
	close(fd);
	if (size)
		*size = text->len;
	return g_string_free(text, false);
}

char *procfs_read(pid_t pid, const char *file, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file);

	return read_file(path, size);
}

static GArray *new_pids(void)
{
	return g_array_new(false, false, sizeof(pid_t));
}

/* Takes @text over. A process of another PID namespace is listed as 0. */
static void add_pids(GArray *pids, char *text)
{
	for (char *at = text, *end; at; at = end) {
		pid_t pid = (pid_t)strtol(at, &end, DECIMAL);

		if (end == at)
			break;
		if (pid)
			g_array_append_val(pids, pid);
	}
	g_free(text);
}

GArray *procfs_threads(pid_t pid)
{
	g_autoptr(GDir) dir = NULL;
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
	GArray *threads = new_pids();
	const char *name;

	dir = g_dir_open(path, 0, NULL);
	while (dir && (name = g_dir_read_name(dir)))
		add_pids(threads, g_strdup(name));
	return threads;
}

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, DECIMAL);
}

static bool read_state(pid_t thread, struct process_state *state)
{
	g_autofree char *text = procfs_read(thread, "stat", NULL);
	char *open = text ? strchr(text, '(') : NULL;
	char *close = open ? strrchr(open, ')') : NULL;
	char *fields[STAT_START_STACK + 1], *rest = close ? close + 2 : NULL;
	uint64_t stack, code;

	for (size_t i = 0; i <= STAT_START_STACK; i++)
		fields[i] = strsep(&rest, " ");
	if (!close || !rest)
		return false;
	*close = '\0';
	g_strlcpy(state->comm, open + 1, sizeof(state->comm));
	state->thread = thread;
	state->kernel_thread = number(fields[STAT_FLAGS]) & PF_KTHREAD;
	state->threads = number(fields[STAT_THREADS]);
	state->faults = number(fields[STAT_MINOR_FAULTS]) +
			number(fields[STAT_MAJOR_FAULTS]);
	state->child_faults = number(fields[STAT_CHILD_MINOR_FAULTS]) +
			      number(fields[STAT_CHILD_MAJOR_FAULTS]);
	stack = number(fields[STAT_START_STACK]);
	code = number(fields[STAT_START_CODE]);
	state->image = stack && code ? stack + code : 0;
	return !strchr("ZX", fields[STAT_STATE][0]);
}

bool procfs_state(pid_t pid, struct process_state *state)
{
	g_autoptr(GArray) threads = NULL;

	if (read_state(pid, state))
		return true;
	threads = procfs_threads(pid);
	for (size_t i = 0; i < threads->len; i++)
		if (read_state(g_array_index(threads, pid_t, i), state))
			return true;
	return false;
}

uint64_t procfs_number(pid_t pid, const char *file, const char *key)
{
	g_autofree char *text = procfs_read(pid, file, NULL);

	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\n");

		if (g_str_has_prefix(line, key))
			return number(line + strlen(key));
	}
	return 0;
}

pid_t procfs_process_of(pid_t thread)
{
	return (pid_t)procfs_number(thread, "status", "Tgid:");
}

static uint64_t resident_pages(pid_t thread)
{
	g_autofree char *text = procfs_read(thread, "statm", NULL);
	const char *second = text ? strchr(text, ' ') : NULL;

	return second ? number(second) : 0;
}

uint64_t procfs_rss_bytes(pid_t pid)
{
	uint64_t pages = resident_pages(pid);
	struct process_state state;

	if (!pages && procfs_state(pid, &state))
		pages = resident_pages(state.thread);
	return pages * WSET_PAGE_SIZE;
}

static void add_children(GArray *pids, pid_t pid)
{
	g_autoptr(GArray) threads = procfs_threads(pid);

	for (size_t i = 0; i < threads->len; i++) {
		g_autofree char *file = g_strdup_printf(
			"task/%d/children", g_array_index(threads, pid_t, i));

		add_pids(pids, procfs_read(pid, file, NULL));
	}
}

GArray *procfs_tree(pid_t pid)
{
	GArray *pids = new_pids();

	g_array_append_val(pids, pid);
	for (size_t i = 0; i < pids->len; i++)
		add_children(pids, g_array_index(pids, pid_t, i));
	return pids;
}

static void add_cgroup(GArray *pids, const char *cgroup)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(paths, wset_cgroup_file(cgroup, "."));
	for (size_t i = 0; i < paths->len && paths->pdata[i]; i++) {
		g_autoptr(GDir) dir = g_dir_open(paths->pdata[i], 0, NULL);
		const char *path = paths->pdata[i], *name;

		while (dir && (name = g_dir_read_name(dir))) {
			g_autofree char *entry =
				g_build_filename(path, name, NULL);

			if (!strcmp(name, "cgroup.procs"))
				add_pids(pids, read_file(entry, NULL));
			else if (g_file_test(entry, G_FILE_TEST_IS_DIR))
				g_ptr_array_add(paths, g_steal_pointer(&entry));
		}
	}
}

/* Those seen before stay, since an orphan is nobody's child. */
static GArray *list_suspects(GHashTable *family, const char *cgroup)
{
	GArray *pids = new_pids();
	GHashTableIter iter;
	void *key;

	if (cgroup) {
		add_cgroup(pids, cgroup);
		return pids;
	}
	g_hash_table_iter_init(&iter, family);
	while (g_hash_table_iter_next(&iter, &key, NULL))
		g_array_append_vals(pids, &(pid_t){ GPOINTER_TO_INT(key) }, 1);
	return pids;
}

GArray *procfs_family(GHashTable *family,
		      const struct wset_track_options *track)
{
	g_autoptr(GArray) suspects = list_suspects(family, track->cgroup);
	GArray *living = new_pids();

	g_hash_table_remove_all(family);
	for (size_t i = 0; i < suspects->len; i++) {
		pid_t pid = g_array_index(suspects, pid_t, i);
		struct process_state state;

		if (!procfs_state(pid, &state) || state.kernel_thread ||
		    !g_hash_table_add(family, GINT_TO_POINTER(pid)))
			continue;
		g_array_append_val(living, pid);
		if (track->options & WSET_OPT_CHILDREN)
			add_children(suspects, pid);
	}
	return living;
}

/* The line has our PID in each namespace, from that of /proc down to ours. */
bool procfs_is_foreign(void)
{
	g_autofree char *status = NULL;

	if (!g_file_get_contents("/proc/self/status", &status, NULL, NULL))
		return g_file_test("/proc/self", G_FILE_TEST_IS_SYMLINK);
	return g_regex_match_simple("^NSpid:\\t\\d+\\t", status,
				    G_REGEX_MULTILINE, 0);
}
