/* SPDX-License-Identifier: GPL-2.0 */
/* The renderer for people. */
#ifndef WSET_CLI_RENDER_TEXT_H
#define WSET_CLI_RENDER_TEXT_H

#include <stdio.h>

#include "lib/levels/report.h"

/* 'PID 812 (sort)', with its children if it has had any; or 'Cgroup /db'. */
void text_name(FILE *out, const struct wset_target *target);

void text_levels(FILE *out, const struct wset_report *report);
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
