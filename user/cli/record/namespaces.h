/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The mount tables that a target's processes have had of late. They are copies,
 * which hold no mount, and outlast a container whose files are yet to be named.
 */
#ifndef WSET_CLI_RECORD_NAMESPACES_H
#define WSET_CLI_RECORD_NAMESPACES_H

#include <stdint.h>

#include "cli/record/mounts.h"

struct namespaces;

struct namespaces *namespaces_new(void);
void namespaces_free(struct namespaces *namespaces);

/* Reads the table of @pid, unless that was done at @now_ns. */
void namespaces_look(struct namespaces *namespaces, pid_t pid, uint64_t now_ns);
/* False also if @pid has gone. */
bool namespaces_is_foreign(const struct namespaces *namespaces, pid_t pid);
bool namespaces_any_foreign(const struct namespaces *namespaces);

/*
 * What the target calls @place, which is @inode; tables that were seen since
 * @since_ns come first, and the recorder's own last. For g_free(), or NULL.
 */
char *namespaces_name(struct namespaces *namespaces, struct place place,
		      uint64_t inode, uint64_t since_ns);
/* The reverse, for a path of @pid, as for mounts_place_of(). */
struct place namespaces_place_of(const struct namespaces *namespaces, pid_t pid,
				 const char *path);

/* How the recorder can get at a place now: by @mount, in the root directory @root. */
struct route {
	char root[32];
	const struct mount *mount;
};

/* Takes the widest mount that has @place. Call namespaces_refresh() first. */
bool namespaces_route(const struct namespaces *namespaces, struct place place,
		      struct route *route);
/* Reads every table again, and so learns which are no more. */
void namespaces_refresh(struct namespaces *namespaces, uint64_t now_ns);

#endif /* WSET_CLI_RECORD_NAMESPACES_H */
