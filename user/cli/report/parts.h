/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a report that belong to no section. */
#ifndef WSET_CLI_REPORT_PARTS_H
#define WSET_CLI_REPORT_PARTS_H

#include "cli/report/section.h"

/* What was recorded, and the summary. */
void report_print_head(FILE *out, const struct view *view);
/* The levels' tables, and the levels and RSS along one axis of time. */
void report_print_levels(FILE *out, const struct view *view);

json_t *report_members(const struct wset_recording *recording);

#endif /* WSET_CLI_REPORT_PARTS_H */
