/* SPDX-License-Identifier: GPL-2.0 */
/* Closes a manual target's windows when its program calls wset_tick(). */
#ifndef WSET_CLI_LAUNCH_TICKS_H
#define WSET_CLI_LAUNCH_TICKS_H

#include "lib/channel/listener.h"
#include "lib/netlink/client.h"

struct ticks;

/*
 * These two complain if they fail. @attached is the process that was running
 * already, or 0. The first comes before the fork, and the second once there is a
 * target @id.
 */
bool ticks_offer(struct wset_channel *channel, pid_t attached);
struct ticks *ticks_open(struct wset_channel *channel,
			 struct wset_client *client, uint64_t id,
			 pid_t attached);

/* These two take NULL too. The first answers one call, if one waits. */
wset_tick_fn ticks_serve;
void ticks_close(struct ticks *ticks);

#endif /* WSET_CLI_LAUNCH_TICKS_H */
