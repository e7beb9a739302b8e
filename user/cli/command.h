/* SPDX-License-Identifier: GPL-2.0 */
/* The table of commands, which drives both dispatch and help. */
#ifndef WSET_CLI_COMMAND_H
#define WSET_CLI_COMMAND_H

#include <glib.h>

#include "lib/netlink/client.h"

enum operands {
	OPERANDS_NONE,
	/* A target is a PID or a cgroup. */
	OPERANDS_ONE_TARGET,
	OPERANDS_SOME_TARGETS, /* one or more, or else --all */
	OPERANDS_ANY_TARGETS,
	OPERANDS_PROGRAM, /* perhaps with --cgroup */
	OPERANDS_TARGET_OR_PROGRAM, /* that, or -p PID, or --cgroup alone */
	OPERANDS_ONE_FILE,
	OPERANDS_FILES, /* one or more */
};

enum children {
	CHILDREN_DEFAULT,
	CHILDREN_FOLLOWED,
	CHILDREN_IGNORED,
};

/* What several commands share of a command line, parsed and checked. */
struct request {
	struct wset_track_options track;
	enum children children; /* as typed; @track has the outcome */
	bool help, json, verbose, all, processes, no_huge_pages;
	enum wset_engine engine; /* as typed, if it has one */
	bool has_engine, lines;
	unsigned int level;
	bool has_level;
	const char *output;
	pid_t *pids; /* without repeats */
	size_t pid_count;
	char **cgroups; /* as the module spells them, without repeats */
	size_t cgroup_count;
	char **program; /* or NULL */
	char **files;
	size_t file_count;
};

/*
 * A row of a table that ends with an empty row. A feature declares its table in
 * its own file, and keeps the values there. If several tables of one command
 * have the same name, each of them gets the option, and help shows the first.
 */
struct option_spec {
	const char *name;
	const char *value; /* what help calls it; NULL if there is none */
	const char *help; /* at most 54 columns */
	char letter;
	/* Any of these three. */
	bool *flag; /* is set */
	const char **text; /* is pointed at the value */
	/* Complains and returns false if @text is bad. */
	bool (*take)(struct request *request, const char *text);
};

#define OPTION_TABLES(...) \
	((const struct option_spec *const[]){ __VA_ARGS__, NULL })

struct command {
	const char *name, *synopsis, *summary, *details;
	const struct option_spec *const *options; /* OPTION_TABLES(), or NULL */
	/* Optional: adds tables that are no constants. It may add NULL. */
	void (*add_options)(GPtrArray *tables);
	enum operands operands;
	/* It gets a NULL client, and opens its own if it has a use for one. */
	bool without_module;
	/* If not 0, the one exit status for all of wsetctl's own failures. */
	int failure_status;
	/* Optional: complains and returns false if options do not go together. */
	bool (*check)(const struct request *request);
	/* Returns the exit status. */
	int (*run)(struct wset_client *client, const struct request *request);
};

extern const struct command track_command, untrack_command, list_command,
	levels_command, series_command, advise_command, tick_command,
	run_command, record_command, report_command, diff_command, top_command,
	serve_command, check_command;

/* Ends with NULL. */
extern const struct command *const commands[];

/* All of wsetctl. Returns the exit status. */
int command_dispatch(int argc, char **argv);

#endif /* WSET_CLI_COMMAND_H */
