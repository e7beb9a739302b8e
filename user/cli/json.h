/* SPDX-License-Identifier: GPL-2.0 */
/* The renderer for programs. docs/usage.md lists the keys, which are promised. */
#ifndef WSET_CLI_JSON_H
#define WSET_CLI_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "lib/report.h"

/* One entry of "targets"; with @samples, each level has its "series". */
json_t *json_of_report(const struct wset_report *report, bool samples);

/* Each prints one whole document. The first takes @targets, an array, over. */
void json_print_reports(FILE *out, json_t *targets);
void json_print_series(FILE *out, const struct wset_report *report,
		       unsigned int level);
void json_print_list(FILE *out, const struct wset_target *targets, size_t count,
		     const struct wset_status *status);

/* Adds @value to @array, or exits for lack of memory. */
void json_push(json_t *array, json_t *value);

#endif /* WSET_CLI_JSON_H */
