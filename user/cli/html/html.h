/* SPDX-License-Identifier: GPL-2.0 */
/* One page that holds its data, its script and the chart library. */
#ifndef WSET_CLI_HTML_HTML_H
#define WSET_CLI_HTML_HTML_H

#include "cli/diff/comparison.h"

/* Complains and returns false on failure, and then leaves an older page alone. */
bool html_save_comparison(const char *path, const struct comparison *comparison,
			  bool hist);

#endif /* WSET_CLI_HTML_HTML_H */
