/* SPDX-License-Identifier: GPL-2.0 */
/* What a report says of an engine other than the module. */
#ifndef WSET_CLI_RENDER_ENGINE_NOTES_H
#define WSET_CLI_RENDER_ENGINE_NOTES_H

#include <stdio.h>

#include "lib/levels/report.h"

/* A line each: what it cannot see, and last what the module would add. */
void engine_notes_print(FILE *out, const struct wset_report *report, bool all);
/* What WSET_SAMPLE_INCOMPLETE means there. */
const char *engine_notes_why_low(const struct wset_report *report);

/* Why a recording by the proc engine cannot answer, after its name; and the fix. */
#define PROC_HAS_NO_ADDRESSES \
	"was recorded by the proc engine, which sees no addresses; record with --lines, or with the module"

#endif /* WSET_CLI_RENDER_ENGINE_NOTES_H */
