/* SPDX-License-Identifier: GPL-2.0 */
/* The table of commands, which drives both dispatch and help. */
#ifndef WSET_CLI_COMMAND_H
#define WSET_CLI_COMMAND_H

#include "lib/client.h"

enum option_group {
	OPTIONS_TRACK = 1 << 0,
	OPTIONS_RUN = 1 << 1,
	OPTIONS_ALL = 1 << 2,
	OPTIONS_LEVEL = 1 << 3,
	OPTIONS_JSON = 1 << 4,
};

enum operands {
	OPERANDS_NONE,
	OPERANDS_ONE_PID,
	OPERANDS_SOME_PIDS, /* one or more, or else --all */
	OPERANDS_ANY_PIDS,
	OPERANDS_PROGRAM,
};

/* A command line, parsed and checked. */
struct request {
	struct wset_track_options track;
	bool help, json, all, samples, lines;
	unsigned int level;
	const char *output;
	pid_t *pids; /* without repeats */
	size_t pid_count;
	char **program;
};

struct command {
	const char *name, *synopsis, *summary, *details;
	unsigned int options; /* enum option_group */
	enum operands operands;
	/* If not 0, the one exit status for all of wsetctl's own failures. */
	int failure_status;
	/* Returns the exit status. */
	int (*run)(struct wset_client *client, const struct request *request);
};

extern const struct command track_command, untrack_command, list_command,
	levels_command, series_command, tick_command, run_command;

/* Ends with NULL. */
extern const struct command *const commands[];

/* All of wsetctl. Returns the exit status. */
int command_dispatch(int argc, char **argv);

#endif /* WSET_CLI_COMMAND_H */
