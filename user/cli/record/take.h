/* SPDX-License-Identifier: GPL-2.0 */
/* A take is one run of "record": one target, from its start to one file. */
#ifndef WSET_CLI_RECORD_TAKE_H
#define WSET_CLI_RECORD_TAKE_H

#include "cli/record/source.h"

struct plan {
	const struct request *request;
	enum wset_engine engine;
	struct wset_client *client;
	const char *why_no_client;
	pid_t pid; /* to attach to, or 0 */
	uint64_t duration_ns; /* or 0 */
	bool quiet;
	struct wset_info info; /* but for the times and the PID */
};

/* Returns the exit status. *@final is set if no other run should follow. */
int take_record(const struct plan *plan, const char *path, bool *final);

#endif /* WSET_CLI_RECORD_TAKE_H */
