/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's refault curves, as text and as JSON. */
#ifndef WSET_CLI_REPORT_CURVES_H
#define WSET_CLI_REPORT_CURVES_H

#include "cli/report/sizing.h"

struct curve_report {
	struct wset_curves curves;
	struct wset_charges charges;
	/* What a percentage is of: memory.current, or else all that was seen. */
	uint64_t peak_bytes;
};

/* Complains and returns false. Otherwise @report->curves are to be released. */
bool curve_report_load(struct curve_report *report, const struct view *view);
GPtrArray *curve_notes(const struct curve_report *report);

/* Read-ahead that adds less than this goes unsaid. */
#define NOTABLE_SHARE 0.1
#define CURVE_ROWS 10

extern const char *const curve_pool_names[WSET_POOLS];

/* Rows are evenly spaced above @floor, and the last is at @top. */
uint64_t curve_row_limit(uint64_t floor, uint64_t top, unsigned int row);
void curve_print_charts(FILE *out, const struct curve_report *report);
/* For g_free(). */
char *curve_limit_sentence(const struct curve_report *report,
			   uint64_t limit_bytes);
/* "~120", "~12k" or "0": an estimate of refaults a second. */
struct label format_refaults(double rate);
struct label format_band(const struct wset_rate *rate);

json_t *json_of_curves(const struct curve_report *report);
json_t *json_of_limit(const struct curve_report *report, uint64_t limit_bytes);

#endif /* WSET_CLI_REPORT_CURVES_H */
