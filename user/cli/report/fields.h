/* SPDX-License-Identifier: GPL-2.0 */
/* What the two renderers of report --fields share. */
#ifndef WSET_CLI_REPORT_FIELDS_H
#define WSET_CLI_REPORT_FIELDS_H

#include <jansson.h>
#include <stdio.h>

#include "lib/counts/rearrange.h"

struct struct_row {
	const struct wset_struct *type;
	uint64_t count, ratio;
	struct wset_proposal proposal;
};

/* What to do with a struct, and what for. Unescaped, and for g_free(). */
char *struct_advice(const struct struct_row *row);
void struct_print(FILE *out, const struct struct_row *row);
json_t *struct_json(const struct struct_row *row);

#endif /* WSET_CLI_REPORT_FIELDS_H */
