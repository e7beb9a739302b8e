/* SPDX-License-Identifier: GPL-2.0 */
/* The few lines with which a report begins. Each is "Label: text", unescaped. */
#ifndef WSET_CLI_RENDER_ANSWER_H
#define WSET_CLI_RENDER_ANSWER_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#include "cli/render/format.h"
#include "lib/levels/answer.h"

/* "7.00 MiB", "about 7.00 MiB", "at most 7.00 MiB" and so on. */
struct label answer_size(const struct wset_typical *typical,
			 enum wset_quantity quantity);
/* The same as a table's mark. */
const char *answer_mark(const struct wset_typical *typical,
			enum wset_quantity quantity);
/* Whether a reader would want both figures. */
bool answer_clearly_exceeds(uint64_t larger, uint64_t smaller);
/* "from 1.2 s to 9 s", counted from @origin_ns. */
struct label answer_span(uint64_t from_ns, uint64_t to_ns, uint64_t origin_ns);
/* "its longest steady phase", and in what, unless that is time. */
const char *answer_longest_phase(const struct wset_target *target);

/* "Needs"; and "Holds" and "Cold", as far as the samples tell. */
void answer_add_sizes(GPtrArray *lines, const struct wset_report *report,
		      const struct wset_answer *answer);
/* "When", and "Phases" if there are several. */
void answer_add_phases(GPtrArray *lines, const struct wset_report *report,
		       const struct wset_answer *answer, uint64_t origin_ns);
/* "Next". @command is for g_free(). */
void answer_add_next(GPtrArray *lines, char *command, const char *purpose);
/* @word as a shell must get it. For g_free(). */
char *answer_quote(const char *word);

void answer_print(FILE *out, const GPtrArray *lines);

/* Adds "answer" and "phases". */
void answer_put(json_t *object, const struct wset_answer *answer);
/* As json_of_report(), with those. */
json_t *json_of_answered(const struct wset_report *report, bool samples);

#endif /* WSET_CLI_RENDER_ANSWER_H */
