/* SPDX-License-Identifier: GPL-2.0 */
/* From the PIDs on a command line to the targets that they name. */
#ifndef WSET_CLI_PIDS_H
#define WSET_CLI_PIDS_H

#include "cli/command.h"

/*
 * @words ends with NULL. A word may hold a list, as pgrep and pidof print
 * them. Complains and returns false on bad input. The caller frees *@pids.
 */
bool pids_parse(char *const *words, pid_t **pids, size_t *count);

/*
 * The targets that @request names, or all if it names none. If any is missing,
 * complains of each and returns false; else the caller frees *@targets.
 */
bool pids_resolve(struct wset_client *client, const struct request *request,
		  struct wset_target **targets, size_t *count);

#endif /* WSET_CLI_PIDS_H */
