// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/roots.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void root_close(const struct wset_root *root)
{
	if (root->directory >= 0)
		close(root->directory);
	if (root->namespace >= 0)
		close(root->namespace);
}

static bool root_open(struct wset_root *root, const char *process)
{
	g_autofree char *directory = g_strconcat(process, "/root", NULL);
	g_autofree char *namespace = g_strconcat(process, "/ns/mnt", NULL);
	struct stat of_directory, of_namespace;

	root->directory = open(directory, O_PATH | O_CLOEXEC);
	root->namespace = open(namespace, O_RDONLY | O_CLOEXEC);
	if (fstat(root->directory, &of_directory) ||
	    fstat(root->namespace, &of_namespace)) {
		root_close(root);
		return false;
	}
	root->device = of_directory.st_dev;
	root->inode = of_directory.st_ino;
	root->namespace_inode = of_namespace.st_ino;
	return true;
}

void wset_roots_init(struct wset_roots *roots)
{
	roots->count = root_open(&roots->root[0], "/proc/self");
}

void wset_roots_release(struct wset_roots *roots)
{
	while (roots->count)
		root_close(&roots->root[--roots->count]);
}

int wset_roots_visit(struct wset_roots *roots, pid_t pid)
{
	g_autofree char *process = g_strdup_printf("/proc/%d", pid);
	struct wset_root root;

	if (!root_open(&root, process))
		return -1;
	for (size_t i = 0; i < roots->count; i++) {
		const struct wset_root *kept = &roots->root[i];

		if (kept->device == root.device && kept->inode == root.inode &&
		    kept->namespace_inode == root.namespace_inode) {
			root_close(&root);
			return kept->directory;
		}
	}
	if (roots->count == WSET_ROOTS_MAX) {
		root_close(&roots->root[1]);
		roots->count--;
		memmove(&roots->root[1], &roots->root[2],
			(roots->count - 1) * sizeof(root));
	}
	roots->root[roots->count++] = root;
	return root.directory;
}

static char *link_of(int fd)
{
	return g_strdup_printf("/proc/self/fd/%d", fd);
}

int wset_root_open(int directory, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = directory == AT_FDCWD ? 0 : RESOLVE_IN_ROOT,
	};
	int handle = syscall(SYS_openat2, directory, path, &how, sizeof(how));
	g_autofree char *link = link_of(handle);
	struct stat status;
	int fd = -1;

	if (handle < 0)
		return -1;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode))
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(handle);
	return fd;
}

char *wset_root_path_of(int fd)
{
	g_autofree char *link = link_of(fd);

	return g_file_read_link(link, NULL);
}
