/* SPDX-License-Identifier: GPL-2.0 */
/* The names of pods and containers, from the files of the node that runs them. */
#ifndef WSET_LIB_CGROUP_NODE_H
#define WSET_LIB_CGROUP_NODE_H

#include <glib.h>

struct wset_node;

/* Each is NULL unless it is known. They may hold any bytes. */
struct wset_names {
	char *namespace, *pod, *container, *unit;
};

/* The node as it is now. Its "/" is the directory @root. */
struct wset_node *wset_node_read(const char *root);
void wset_node_free(struct wset_node *node);

struct wset_names wset_node_names(const struct wset_node *node,
				  const char *cgroup);
void wset_names_free(struct wset_names *names);

#endif /* WSET_LIB_CGROUP_NODE_H */
