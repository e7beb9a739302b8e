/* SPDX-License-Identifier: GPL-2.0 */
/* What the facts about a host mean, and what to do about them. */
#ifndef WSET_CLI_CHECK_FINDINGS_H
#define WSET_CLI_CHECK_FINDINGS_H

#include <glib.h>

#include "cli/check/host.h"

enum severity {
	SEVERITY_OK,
	SEVERITY_WARNING, /* some of wset cannot be used, or there is a doubt */
	SEVERITY_FAILURE, /* nothing can be measured */
};

struct finding {
	const char *name;
	enum severity severity;
	char *message;
	char *fix; /* NULL if all is well */
};

/* An array of struct finding, which owns their text. The names never vary. */
GArray *findings_about(const struct host *host);

#endif /* WSET_CLI_CHECK_FINDINGS_H */
