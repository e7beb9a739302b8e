/* SPDX-License-Identifier: GPL-2.0 */
/* The root directories of targets, kept open so that they outlive them. */
#ifndef WSET_LIB_SYMBOLS_ROOTS_H
#define WSET_LIB_SYMBOLS_ROOTS_H

#include <stddef.h>
#include <sys/types.h>

/* Each keeps a mount namespace alive, so only the latest few are kept. */
#define WSET_ROOTS_MAX 16

struct wset_root {
	int directory, namespace;
	dev_t device;
	ino_t inode, namespace_inode;
};

/* The first is our own, and the others are by falling age. */
struct wset_roots {
	struct wset_root root[WSET_ROOTS_MAX];
	size_t count;
};

void wset_roots_init(struct wset_roots *roots);
void wset_roots_release(struct wset_roots *roots);

/* The directory of @pid, good until the next call; or -1 if it is gone. */
int wset_roots_visit(struct wset_roots *roots, pid_t pid);

/*
 * Opens @path to read, as a process whose root is @directory would, or as we
 * would for AT_FDCWD. A target chooses the path, so anything but a regular file
 * fails, with -1, and without being opened.
 */
int wset_root_open(int directory, const char *path);

/* Where @fd lies in its own mount namespace, or NULL. For g_free(). */
char *wset_root_path_of(int fd);

#endif /* WSET_LIB_SYMBOLS_ROOTS_H */
