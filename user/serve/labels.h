/* SPDX-License-Identifier: GPL-2.0 */
/* What stands between a series' braces. The caller frees it with g_free(). */
#ifndef WSET_SERVE_LABELS_H
#define WSET_SERVE_LABELS_H

#include "lib/cgroup/node.h"
#include "lib/netlink/client.h"

char *labels_of_target(const struct wset_target *target,
		       const struct wset_node *node);
char *labels_of_level(const char *target_labels,
		      const struct wset_target *target, unsigned int level);

#endif /* WSET_SERVE_LABELS_H */
