/* SPDX-License-Identifier: GPL-2.0 */
/* Closes a manual target's windows when its program calls wset_tick(). */
#ifndef WSET_CLI_LAUNCH_TICKS_H
#define WSET_CLI_LAUNCH_TICKS_H

#include "lib/netlink/client.h"

struct ticks;

/* Before the fork: tells the programs that wsetctl starts where to call. */
void ticks_announce(void);

/*
 * Listens for target @id. @attached is the process that was running already,
 * or 0 after ticks_announce(). Complains and returns NULL on failure.
 */
struct ticks *ticks_open(struct wset_client *client, uint64_t id,
			 pid_t attached);

/* Readable when ticks_serve() has work. */
int ticks_fd(const struct ticks *ticks);
/* Answers one call, if any waits. */
void ticks_serve(struct ticks *ticks);
/* Has a thread do that. The client is the thread's until ticks_close(). */
void ticks_serve_in_background(struct ticks *ticks);

/* Lets go of any caller that still waits. Takes NULL too. */
void ticks_close(struct ticks *ticks);

#endif /* WSET_CLI_LAUNCH_TICKS_H */
