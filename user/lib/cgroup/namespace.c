// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/namespace.h"

#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "lib/cgroup/cgroup.h"

enum mountinfo_field {
	ROOT = 3,
	DIRECTORY,
	FIELDS
};

/* The root of each mount of @type, by directory. Of stacked ones, the top. */
static GHashTable *read_mounts(const char *type)
{
	GHashTable *roots =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *marker = g_strdup_printf(" - %s ", type);
	g_autofree char *text = NULL;
	char *rest, *line;

	g_file_get_contents("/proc/self/mountinfo", &text, NULL, NULL);
	for (rest = text; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) fields = g_strsplit(line, " ", FIELDS + 1);

		if (strstr(line, marker) && g_strv_length(fields) > FIELDS)
			g_hash_table_insert(roots,
					    g_strcompress(fields[DIRECTORY]),
					    g_strdup(fields[ROOT]));
	}
	return roots;
}

/* A cgroup mount's root is spelled from that of the reader's namespace. */
static bool is_root(const char *directory)
{
	g_autoptr(GHashTable) roots = read_mounts("cgroup2");

	return !g_strcmp0(g_hash_table_lookup(roots, directory), "/");
}

bool wset_cgroup_mount_is_root(void)
{
	return wset_cgroup_mount() && is_root(wset_cgroup_mount());
}

/* The one whose root, such as "/../..", is the farthest above ours; or NULL. */
static char *find_outer_mount(void)
{
	g_autoptr(GHashTable) roots = read_mounts("cgroup2");
	void *directory, *root, *best = NULL;
	size_t longest = strlen("/");
	GHashTableIter each;

	g_hash_table_iter_init(&each, roots);
	while (g_hash_table_iter_next(&each, &directory, &root))
		if (strlen(root) > longest &&
		    strspn(root, "/.") == strlen(root)) {
			longest = strlen(root);
			best = directory;
		}
	return g_strdup(best);
}

static bool join_init(const char *proc)
{
	g_autofree char *path = g_build_filename(proc, "1/ns/cgroup", NULL);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool joined = fd >= 0 && !setns(fd, CLONE_NEWCGROUP);

	if (fd >= 0)
		close(fd);
	return joined;
}

/* The host's PID 1 is in /proc if we share its PIDs, or else in a second mount. */
static bool join_namespace_of(const char *mount)
{
	g_autoptr(GHashTable) procs = read_mounts("proc");
	int own = open("/proc/self/ns/cgroup", O_RDONLY | O_CLOEXEC);
	bool joined = false;
	GHashTableIter each;
	void *proc;

	if (own < 0)
		return false;
	g_hash_table_iter_init(&each, procs);
	while (!joined && g_hash_table_iter_next(&each, &proc, NULL))
		joined = join_init(proc) && is_root(mount);
	if (!joined)
		setns(own, CLONE_NEWCGROUP);
	close(own);
	return joined;
}

bool wset_cgroup_join_host(void)
{
	g_autofree char *mount = find_outer_mount();

	if (!mount)
		return true;
	if (!join_namespace_of(mount))
		return false;
	wset_cgroup_set_mount(mount);
	return true;
}
