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
/* A table with a line for each that has advice. @total: the count of all structs. */
void struct_print_headings(FILE *out);
void struct_print_line(FILE *out, const struct struct_row *row, uint64_t total);
/* Its layout, and the advice in full. */
void struct_print(FILE *out, const struct struct_row *row);
json_t *struct_json(const struct struct_row *row);

#endif /* WSET_CLI_REPORT_FIELDS_H */
