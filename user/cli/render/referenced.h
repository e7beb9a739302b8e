/* SPDX-License-Identifier: GPL-2.0 */
/* The proc engine's sizes by mapping, as text and as JSON. */
#ifndef WSET_CLI_RENDER_REFERENCED_H
#define WSET_CLI_RENDER_REFERENCED_H

#include <jansson.h>
#include <stdio.h>

#include "lib/levels/referenced.h"

/* The first @top of @rows. */
void referenced_print(FILE *out, const struct wset_target *target,
		      const GArray *rows, size_t top);
json_t *json_of_referenced(const GArray *rows);

#endif /* WSET_CLI_RENDER_REFERENCED_H */
