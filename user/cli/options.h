/* SPDX-License-Identifier: GPL-2.0 */
/* The table of options, and a command line's way into a struct request. */
#ifndef WSET_CLI_OPTIONS_H
#define WSET_CLI_OPTIONS_H

#include <stdio.h>

#include "cli/command.h"

/*
 * @argv starts at the command's name. Complains and returns false on bad
 * input. Either way, the caller frees request->pids.
 */
bool options_parse(struct request *request, const struct command *command,
		   int argc, char **argv);

void options_print_help(FILE *out, const struct command *command);

#endif /* WSET_CLI_OPTIONS_H */
