/* SPDX-License-Identifier: GPL-2.0 */
/* A command line's way into a struct request, and the options that are shared. */
#ifndef WSET_CLI_OPTIONS_OPTIONS_H
#define WSET_CLI_OPTIONS_OPTIONS_H

#include <stdio.h>

#include "cli/command.h"

/* --period, --step, --exact and the like, into request->track. */
extern const struct option_spec track_options[];
/*
 * --children, --no-children and --cgroup, for commands that start tracking.
 * The outcome is WSET_OPT_CHILDREN or the cgroup, in request->track.
 */
extern const struct option_spec group_options[];
/* --cgroup, for commands that name a target which exists. */
extern const struct option_spec cgroup_options[];
/* --processes, into request->processes. */
extern const struct option_spec members_options[];
extern const struct option_spec json_options[], verbose_options[];
/* --split-huge, into request->track; and --no-huge-pages. */
extern const struct option_spec split_huge_options[], no_huge_options[];

/* The parser's last steps. They complain and return false on a contradiction. */
bool group_options_settle(struct request *request);
bool huge_options_agree(const struct request *request);

/* For the @take of a row that has a name or a help of its own. */
bool take_output(struct request *request, const char *text);
bool take_level(struct request *request, const char *text);
bool take_pids(struct request *request, const char *text);

/* The value of --@name. They complain and return false if it is bad. */
bool take_integer(const char *name, const char *text, uint64_t min,
		  uint64_t max, uint64_t *value);
bool take_u32(const char *name, const char *text, uint32_t min, uint32_t max,
	      uint32_t *value);
/* From 1 ms to a year. A bare number is seconds, as for sleep and timeout. */
bool take_duration(const char *name, const char *text, uint64_t *ns);

/*
 * @argv starts at the command's name. Complains and returns false on bad
 * input. Either way, the caller ends with request_free().
 */
bool options_parse(struct request *request, const struct command *command,
		   int argc, char **argv);
void request_free(struct request *request);

void options_print_help(FILE *out, const struct command *command);

#endif /* WSET_CLI_OPTIONS_OPTIONS_H */
