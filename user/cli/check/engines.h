/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the engines that need no module work here, by trying what they use. */
#ifndef WSET_CLI_CHECK_ENGINES_H
#define WSET_CLI_CHECK_ENGINES_H

#include "lib/netlink/client.h"

struct engine_verdict {
	bool works;
	const char *message; /* what it gives, or why it does not */
};

/* @module_works is what the findings come to. */
struct engine_verdict engine_judge(enum wset_engine engine, bool module_works);

#endif /* WSET_CLI_CHECK_ENGINES_H */
