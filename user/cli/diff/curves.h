/* SPDX-License-Identifier: GPL-2.0 */
/* diff --curve: the refault curves of each side's first run, side by side. */
#ifndef WSET_CLI_DIFF_CURVES_H
#define WSET_CLI_DIFF_CURVES_H

#include "cli/diff/comparison.h"
#include "cli/report/curves.h"

struct curve_pair {
	struct curve_report sides[WSET_SIDES];
};

/* @pair starts as zeros, and is released whether or not this complains and fails. */
bool curve_pair_load(struct curve_pair *pair,
		     const struct comparison *comparison);
void curve_pair_release(struct curve_pair *pair);

void text_curve_pair(FILE *out, const struct curve_pair *pair);
json_t *json_of_curve_pair(const struct curve_pair *pair);

#endif /* WSET_CLI_DIFF_CURVES_H */
