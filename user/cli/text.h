/* SPDX-License-Identifier: GPL-2.0 */
/* The renderer for people. */
#ifndef WSET_CLI_TEXT_H
#define WSET_CLI_TEXT_H

#include <stdio.h>

#include "lib/report.h"

void text_levels(FILE *out, const struct wset_report *report);
/* How to get exact lines; said once, after reports that had no hints. */
void text_hints_advice(FILE *out);

void text_series(FILE *out, const struct wset_report *report,
		 unsigned int level);

void text_list(FILE *out, const struct wset_target *targets, size_t count,
	       const struct wset_status *status);

#endif /* WSET_CLI_TEXT_H */
