/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The engines that need no module. Each runs in a thread of the caller, behind a
 * struct wset_client, so all that reads the module reads them too. A client has
 * one target at a time, and one reader of its ranges.
 */
#ifndef WSET_LIB_ENGINE_ENGINE_H
#define WSET_LIB_ENGINE_ENGINE_H

#include "lib/channel/listener.h"
#include "lib/levels/referenced.h"

/* These two return 0 or a negative errno. */
int wset_engine_open(struct wset_client **client, enum wset_engine engine);
/*
 * Offers a command what the engine of @client needs it to have; the module needs
 * nothing. @channel must be closed before the target is untracked.
 */
int wset_engine_offer(struct wset_client *client, struct wset_channel *channel);

const char *wset_engine_name(enum wset_engine engine);

/* Whether the proc engine can read @pid: 0, or a negative errno. */
int wset_engine_proc_probe(pid_t pid);
/* Likewise, whether the hints engine has what it needs. It may raise SIGXFSZ. */
int wset_engine_hints_probe(void);

/* An array of struct wset_referenced if @client is the proc engine, or NULL. */
GArray *wset_engine_referenced(struct wset_client *client);

#endif /* WSET_LIB_ENGINE_ENGINE_H */
