/* SPDX-License-Identifier: GPL-2.0 */
/* Runtimes whose garbage collector walks all of a heap, however idle it seems. */
#ifndef WSET_LIB_CGROUP_COLLECTORS_H
#define WSET_LIB_CGROUP_COLLECTORS_H

#include <glib.h>

#include "lib/recording/spaces.h"

/* The name of one that is mapped in any of @spaces, such as "Java"; or NULL. */
const char *wset_find_collector(const struct wset_spaces *spaces);
/* The same for the processes with these @pids, now. */
const char *wset_find_running_collector(const GArray *pids);

#endif /* WSET_LIB_CGROUP_COLLECTORS_H */
