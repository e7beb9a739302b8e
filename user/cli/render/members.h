/* SPDX-License-Identifier: GPL-2.0 */
/* A row per process of a group, on request. */
#ifndef WSET_CLI_RENDER_MEMBERS_H
#define WSET_CLI_RENDER_MEMBERS_H

#include <jansson.h>
#include <stdio.h>

#include "lib/levels/report.h"

/*
 * The module's rows for @group: as a table, or as "members" of @object. They do
 * nothing for a single process, and return 0 or a negative errno.
 */
int members_print(FILE *out, struct wset_client *client,
		  const struct wset_target *group);
int members_put(json_t *object, struct wset_client *client,
		const struct wset_target *group);

#endif /* WSET_CLI_RENDER_MEMBERS_H */
