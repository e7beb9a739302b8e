/* SPDX-License-Identifier: GPL-2.0 */
/* The producers of cache-line hints, which are built beside wsetctl. */
#ifndef WSET_CLI_LAUNCH_PRODUCERS_H
#define WSET_CLI_LAUNCH_PRODUCERS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define VALGRIND_MISSING \
	"the Valgrind tool is not built: install valgrind (apt install valgrind) and run make again; or install wset-valgrind"

bool valgrind_tool_is_built(void);
bool gcc_plugin_is_built(void);

/* Runs @command under the tool. Returns, with errno set, only on failure. */
void valgrind_tool_exec(char *const *command, uint64_t tick_instructions);

/* One sentence for each producer that is not built. */
void print_missing_producers(FILE *out);

#endif /* WSET_CLI_LAUNCH_PRODUCERS_H */
