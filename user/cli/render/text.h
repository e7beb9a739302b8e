/* SPDX-License-Identifier: GPL-2.0 */
/* The renderer for people. */
#ifndef WSET_CLI_RENDER_TEXT_H
#define WSET_CLI_RENDER_TEXT_H

#include <stdio.h>

#include "lib/levels/answer.h"

/* 'PID 812 (sort)', with its children if it has had any; or 'Cgroup /db'. */
void text_name(FILE *out, const struct wset_target *target);

/* That, with its state and for how long it was tracked, and @status unless 0, as a line. */
void text_heading(FILE *out, const struct wset_target *target, int status);

/* The tables that follow an @answer, the totals and the notes. */
void text_levels(FILE *out, const struct wset_report *report,
		 const struct wset_answer *answer, bool verbose);
/* The heading, the answer and those. @next_command and @purpose are for answer_add_next(). */
void text_report(FILE *out, const struct wset_report *report, int status,
		 char *next_command, const char *purpose, bool verbose);
/* How to get exact lines; said once, after reports that had no hints. */
void text_hints_advice(FILE *out);

/* A group's anonymous, file and shared memory: by level, and of one sample. */
void text_split(FILE *out, const struct wset_report *report);
void text_split_line(FILE *out, const struct wset_sample *sample);
/* Needs no samples of the @members. */
void text_members(FILE *out, const struct wset_target *group,
		  const struct wset_report *members, size_t count);

void text_series(FILE *out, const struct wset_report *report,
		 unsigned int level);

void text_list(FILE *out, const struct wset_target *targets, size_t count,
	       const struct wset_status *status);

#endif /* WSET_CLI_RENDER_TEXT_H */
