/* SPDX-License-Identifier: GPL-2.0 */
/* The answer's line on whose the cold memory is. */
#ifndef WSET_CLI_REPORT_WHOSE_H
#define WSET_CLI_REPORT_WHOSE_H

#include "cli/report/section.h"

/* Adds "Whose", if the owners are known and any has much. @view is a steady one. */
void whose_describe(GPtrArray *lines, const struct view *view);

#endif /* WSET_CLI_REPORT_WHOSE_H */
