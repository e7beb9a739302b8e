// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/launch/ticks.h"

/* The module gives up on a busy mmap lock, and loses nothing by it. */
#define TICK_TRIES 100

struct ticks {
	struct wset_client *client;
	struct wset_target target;
	struct wset_channel *channel;
	uint64_t next_member;
	GHashTable *members; /* PID to member number */
	bool has_complained;
};

bool ticks_offer(struct wset_channel *channel, pid_t attached)
{
	int err = wset_channel_offer_ticks(channel, attached);

	if (err)
		complain(
			"cannot listen for wset_tick() on @wset-tick-%08x: %s; 'ss -xlp' shows who has that name",
			attached ?: getpid(), strerror(-err));
	return !err;
}

struct ticks *ticks_open(struct wset_channel *channel,
			 struct wset_client *client, uint64_t id,
			 pid_t attached)
{
	struct ticks ticks = { .client = client, .channel = channel };
	int err = wset_client_target(client, WSET_BY_ID(id), &ticks.target);

	if (err) {
		explain(client, err, attached);
		return NULL;
	}
	ticks.members = g_hash_table_new(NULL, NULL);
	return g_memdup2(&ticks, sizeof(ticks));
}

static void learn_new_members(struct ticks *ticks)
{
	struct wset_target *members;
	size_t count;

	if (wset_client_members(ticks->client, WSET_BY_ID(ticks->target.id),
				ticks->next_member, &members, &count))
		return;
	for (size_t i = 0; i < count; i++) {
		g_hash_table_insert(ticks->members,
				    GINT_TO_POINTER(members[i].pid),
				    GSIZE_TO_POINTER(members[i].member));
		ticks->next_member = members[i].member + 1;
	}
	free(members);
}

/* The module is asked each time, since a member's PID may be another's by now. */
static bool is_known_member(const struct ticks *ticks, pid_t pid)
{
	size_t number = GPOINTER_TO_SIZE(
		g_hash_table_lookup(ticks->members, GINT_TO_POINTER(pid)));
	struct wset_target member;

	return number &&
	       !wset_client_target(ticks->client,
				   WSET_BY_MEMBER(ticks->target.id, number),
				   &member) &&
	       member.state == WSET_STATE_RUNNING;
}

/* Anybody can connect, but only those who are measured may end a window. */
static bool is_measured(struct ticks *ticks, int caller)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return false;
	if (!ticks->target.is_group)
		return peer.pid == ticks->target.pid;
	if (is_known_member(ticks, peer.pid))
		return true;
	learn_new_members(ticks);
	return is_known_member(ticks, peer.pid);
}

static void close_window(struct ticks *ticks)
{
	int err = -EAGAIN;

	for (int i = 0; i < TICK_TRIES && err == -EAGAIN; i++)
		err = wset_client_tick(ticks->client,
				       WSET_BY_ID(ticks->target.id));
	if (!err || err == -ESRCH || ticks->has_complained)
		return;
	ticks->has_complained = true;
	explain_tick(ticks->client, err, &ticks->target);
}

bool ticks_serve(void *context)
{
	struct ticks *ticks = context;
	int caller = ticks ? wset_channel_take_tick(ticks->channel) : -1;

	if (caller < 0)
		return false;
	if (is_measured(ticks, caller))
		close_window(ticks);
	close(caller);
	return true;
}

void ticks_close(struct ticks *ticks)
{
	if (!ticks)
		return;
	g_hash_table_destroy(ticks->members);
	g_free(ticks);
}
