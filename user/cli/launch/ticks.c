// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/launch/ticks.h"
#include "cli/render/format.h"
#include "runtime/tick.h"

/* The module gives up on a busy mmap lock, and loses nothing by it. */
#define TICK_TRIES 100

struct ticks {
	struct wset_client *client;
	struct wset_target target;
	int listener;
	GThread *thread;
	uint64_t next_member;
	GHashTable *members; /* PID to member number */
	bool has_complained;
};

void ticks_announce(void)
{
	g_setenv(TICK_VARIABLE, format_label("%d", getpid()).text, true);
}

static int listen_as(pid_t pid)
{
	struct sockaddr_un address;
	socklen_t size = tick_address(&address, pid);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, size) &&
	    !listen(fd, SOMAXCONN))
		return fd;
	complain(
		"cannot listen for wset_tick() on @%.*s: %s; 'ss -xlp' shows who has that name",
		(int)(size - offsetof(struct sockaddr_un, sun_path[1])),
		address.sun_path + 1, strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

struct ticks *ticks_open(struct wset_client *client, uint64_t id,
			 pid_t attached)
{
	struct ticks ticks = { .client = client };
	int err = wset_client_target(client, WSET_BY_ID(id), &ticks.target);

	if (err) {
		explain(client, err, attached);
		return NULL;
	}
	ticks.listener = listen_as(attached ? attached : getpid());
	if (ticks.listener < 0)
		return NULL;
	ticks.members = g_hash_table_new(NULL, NULL);
	return g_memdup2(&ticks, sizeof(ticks));
}

int ticks_fd(const struct ticks *ticks)
{
	return ticks->listener;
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

void ticks_serve(struct ticks *ticks)
{
	int caller = accept4(ticks->listener, NULL, NULL, SOCK_CLOEXEC);

	if (caller < 0)
		return;
	if (is_measured(ticks, caller))
		close_window(ticks);
	close(caller);
}

static void *serve_until_shutdown(void *ticks)
{
	struct pollfd calls = { .fd = ticks_fd(ticks), .events = POLLIN };

	while (poll(&calls, 1, -1) < 0 || !(calls.revents & POLLHUP))
		ticks_serve(ticks);
	return NULL;
}

void ticks_serve_in_background(struct ticks *ticks)
{
	ticks->thread = g_thread_new("ticks", serve_until_shutdown, ticks);
}

void ticks_close(struct ticks *ticks)
{
	if (!ticks)
		return;
	shutdown(ticks->listener, SHUT_RDWR);
	if (ticks->thread)
		g_thread_join(ticks->thread);
	close(ticks->listener);
	g_hash_table_destroy(ticks->members);
	g_free(ticks);
}
