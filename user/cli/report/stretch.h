/* SPDX-License-Identifier: GPL-2.0 */
/* Which part of a run, and which window, a report or a comparison is of. */
#ifndef WSET_CLI_REPORT_STRETCH_H
#define WSET_CLI_REPORT_STRETCH_H

#include <jansson.h>

#include "cli/command.h"
#include "lib/recording/recording.h"

/* --from, --to, --steady and --window. */
extern const struct option_spec stretch_options[];

/* Complains and returns false if they contradict each other, or --level. */
bool stretch_options_agree(const struct request *request);

/* Whether the options choose a stretch, even if that is the whole run. */
bool stretch_is_chosen(void);
/* What must be loaded for stretch_apply(): enum wset_load. */
unsigned int stretch_parts(void);
/* Replaces it by the part that the options ask for, if any. False after a complaint. */
bool stretch_apply(struct wset_recording **recording, const char *path);

/* The level that --level or --window asks for, or WSET_ANY_LEVEL. False as above. */
bool stretch_level(const struct request *request,
		   const struct wset_recording *recording, int *level);

/* Appends the options that choose this stretch again, and @level unless it is any. */
void stretch_repeat(GString *command, int level);
/* Adds the answer's "When" for a stretch that was chosen. */
void stretch_describe(GPtrArray *lines, const struct wset_recording *recording);
/* Adds "stretch". */
void stretch_put(json_t *object, const struct wset_recording *recording);

#endif /* WSET_CLI_REPORT_STRETCH_H */
