/* SPDX-License-Identifier: GPL-2.0 */
/* What a reader must know to trust a report, in sentences, for any renderer. */
#ifndef WSET_CLI_RENDER_NOTES_H
#define WSET_CLI_RENDER_NOTES_H

#include "lib/levels/report.h"

/* Each sentence ends with a newline. The caller frees the string. */
/* Unless @all, only those that change how a figure should be read. */
char *notes_of_report(const struct wset_report *report, bool all);

#endif /* WSET_CLI_RENDER_NOTES_H */
