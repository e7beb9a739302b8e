// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "uapi/wset_netlink.h"

#define USUAL_MOUNT "/sys/fs/cgroup"
#define PROC_PREFIX "0::"

static char *hierarchy;

const char *wset_cgroup_mount(void)
{
	FILE *table = hierarchy ? NULL : setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;

	if (!table)
		return hierarchy;
	/* Another mount may show only a part, so the usual one wins. */
	while ((entry = getmntent(table)))
		if (!strcmp(entry->mnt_type, "cgroup2") &&
		    (!hierarchy || !strcmp(entry->mnt_dir, USUAL_MOUNT))) {
			g_free(hierarchy);
			hierarchy = g_strdup(entry->mnt_dir);
		}
	endmntent(table);
	return hierarchy;
}

void wset_cgroup_set_mount(const char *directory)
{
	g_free(hierarchy);
	hierarchy = g_strdup(directory);
}

bool wset_cgroup_contains(const char *outer, const char *inner)
{
	size_t length = strcmp(outer, "/") ? strlen(outer) : 0;

	return !strncmp(outer, inner, length) &&
	       (!inner[length] || inner[length] == '/');
}

bool wset_cgroups_overlap(const char *a, const char *b)
{
	return wset_cgroup_contains(a, b) || wset_cgroup_contains(b, a);
}

/* The path for ".", "../x" and so on, or NULL unless we stand in a cgroup. */
static char *from_working_directory(const char *name, const char *mount)
{
	g_autofree char *directory = NULL;
	size_t dots = strspn(name, ".");

	if (!mount || !dots || dots > 2 || (name[dots] && name[dots] != '/'))
		return NULL;
	directory = g_get_current_dir();
	if (!wset_cgroup_contains(mount, directory))
		return NULL;
	return g_canonicalize_filename(name, directory);
}

char *wset_cgroup_name(const char *text)
{
	g_autofree char *typed = g_strstrip(g_strdup(text));
	g_autofree char *path = NULL;
	const char *mount = wset_cgroup_mount(), *name = typed;

	if (g_str_has_prefix(name, PROC_PREFIX))
		name += strlen(PROC_PREFIX);
	if (!*name)
		return NULL;
	path = from_working_directory(name, mount);
	if (path && !wset_cgroup_contains(mount, path))
		return NULL;
	name += strspn(name, "/");
	path = path ?: g_canonicalize_filename(name, "/");
	/* Dots that lead to the root were hardly meant as the whole machine. */
	if (*name && !strcmp(path, "/"))
		return NULL;
	name = path;
	if (mount && wset_cgroup_contains(mount, path))
		name += strlen(mount);
	else if (wset_cgroup_contains(USUAL_MOUNT, path))
		name += strlen(USUAL_MOUNT);
	if (strlen(name) >= WSET_CGROUP_SIZE)
		return NULL;
	return g_strdup(*name ? name : "/");
}

char *wset_cgroup_file(const char *cgroup, const char *file)
{
	const char *mount = wset_cgroup_mount();

	return mount ? g_build_filename(mount, cgroup, file, NULL) : NULL;
}

int wset_cgroup_enter(const char *cgroup, pid_t pid)
{
	g_autofree char *path = wset_cgroup_file(cgroup, "cgroup.procs");
	int fd, err;

	if (!path)
		return -ENOENT;
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = dprintf(fd, "%d\n", pid) < 0 ? -errno : 0;
	close(fd);
	return err;
}
