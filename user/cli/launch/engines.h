/* SPDX-License-Identifier: GPL-2.0 */
/* Which engine run and record measure with, and the options that decide it. */
#ifndef WSET_CLI_LAUNCH_ENGINES_H
#define WSET_CLI_LAUNCH_ENGINES_H

#include "cli/command.h"
#include "lib/channel/listener.h"

/* --engine, --lines and --tick-instructions, into the request. */
extern const struct option_spec engine_options[];

/* For a command's check. Complains and returns false on a contradiction. */
bool engine_options_agree(const struct request *request);

/*
 * The module if it is loaded, whoever may use it; or else the best that works.
 * The option overrides that.
 */
enum wset_engine engine_choose(const struct request *request);
enum wset_engine engine_without_module(const struct request *request);
/* Why @engine, which is not the module, cannot do as asked; or NULL. */
const char *engine_problem(enum wset_engine engine,
			   const struct request *request);

/* Opens it, and prepares the command's environment. Complains on failure. */
struct wset_client *engine_open(enum wset_engine engine,
				const struct request *request);
/* wset_engine_offer(), before the fork of each command. Complains on failure. */
bool engine_offer(struct wset_client *client, struct wset_channel *channel);

#endif /* WSET_CLI_LAUNCH_ENGINES_H */
