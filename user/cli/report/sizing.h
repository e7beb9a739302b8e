/* SPDX-License-Identifier: GPL-2.0 */
/* What the sections of the curve, of idle ages and of the advice share. */
#ifndef WSET_CLI_REPORT_SIZING_H
#define WSET_CLI_REPORT_SIZING_H

#include "cli/render/format.h"
#include "cli/report/section.h"
#include "lib/cgroup/advice.h"

/* Complains and returns false if they are malformed. */
bool sizing_charges(struct wset_charges *charges, const struct view *view);
/* For when a replay has found no pages to make @what from. */
void sizing_complain_of_pages(const struct view *view, const char *what);

/* Notes are sentences for g_free(), with no text of the target's. */
GPtrArray *notes_new(void);
void notes_add(GPtrArray *notes, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void notes_print(FILE *out, const GPtrArray *notes);

/* The advice, and what it rests on. */
struct sizing {
	const struct wset_target *target;
	uint64_t run_ns;
	bool is_recorded; /* or else tracked, and its counters were read once */
	bool is_stretch; /* of a recording */
	struct wset_evidence evidence;
	struct wset_curves curves; /* without their points */
	unsigned int level; /* of the evidence's series */
	struct wset_advice advice;
};

/* @known are the recording's curves, or NULL. Complains and returns false. */
bool sizing_advise(struct sizing *sizing, const struct view *view,
		   const struct wset_curves *known);

/* A term of the sum, the sum, or a limit. */
struct advice_row {
	struct label title, with_swap, without_swap;
};

/* For g_free(). */
char *advice_heading(const struct sizing *sizing);
/* Of struct advice_row. The last two are memory.high and memory.max. */
GArray *advice_rows(const struct wset_advice *advice);
GPtrArray *advice_notes(const struct sizing *sizing);
/* The table and the notes; with --format, the setting, and the notes on stderr. */
void advice_print(FILE *out, const struct sizing *sizing);
json_t *advice_object(const struct sizing *sizing);

/* As cgroupfs, systemd and Docker all read it. */
struct label format_limit(uint64_t bytes);

/* Ways to write the limits for whoever is to set them. */
extern const struct option_spec advice_format_options[];
bool advice_check_format(const struct request *request);
bool advice_has_format(void);
void advice_print_formatted(FILE *out, const struct wset_limits *limits);

#endif /* WSET_CLI_REPORT_SIZING_H */
