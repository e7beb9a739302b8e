// SPDX-License-Identifier: GPL-2.0
#include "lib/channel/listener.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "channel/seccomp_filters.h"

/* Anyone may connect, and must not use up the recorder's descriptors. */
#define MAX_SILENT 128
#define ACCEPT_AT_ONCE 128
/* No PID has it. */
#define RANDOM_NAME (1U << 31)

void wset_channel_offer_ledger(struct wset_channel *listener,
			       enum channel_service ledger, int fd)
{
	listener->key.services |= 1U << ledger;
	listener->key.pid = getpid();
	listener->key.ledgers[ledger] = fd;
}

static int listen_as(struct wset_channel *listener, uint32_t name)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, name);
	int err;

	if (fd < 0)
		return -errno;
	if (bind(fd, (struct sockaddr *)&address, size) ||
	    listen(fd, SOMAXCONN)) {
		err = -errno;
		close(fd);
		return err;
	}
	listener->key.socket = name;
	listener->fd = fd;
	listener->listens = true;
	return 0;
}

int wset_channel_offer_ticks(struct wset_channel *listener, pid_t attached)
{
	int err = listen_as(listener, attached ?: getpid());

	/* Another PID namespace may have our number. */
	if (err == -EADDRINUSE && !attached)
		err = listen_as(listener, g_random_int() | RANDOM_NAME);
	if (!err)
		listener->key.services |= 1U << CHANNEL_TICKS;
	return err;
}

int wset_channel_offer_rings(struct wset_channel *listener)
{
	union channel_key *key = &listener->key;
	int err = 0;

	if (getrandom(key->secret, sizeof(key->secret), 0) < 0)
		return -errno;
	key->filters = seccomp_filters();
	if (!listener->listens)
		err = listen_as(listener, g_random_int() | RANDOM_NAME);
	if (!err)
		key->services |= 1U << CHANNEL_RINGS;
	return err;
}

static void export_released(const union channel_key *key)
{
	static const char *const variables[CHANNEL_LEDGERS] = {
		[CHANNEL_FIELDS] = CHANNEL_RELEASED_FIELDS,
		[CHANNEL_SIZES] = CHANNEL_RELEASED_SIZES,
	};
	char text[CHANNEL_LEDGER_PATH_SIZE];

	for (int i = 0; i < CHANNEL_LEDGERS; i++) {
		channel_ledger_path(text, key, i);
		if (channel_offers(key, i))
			setenv(variables[i], text, true);
	}
	*channel_put_decimal(text, key->socket) = '\0';
	if (channel_offers(key, CHANNEL_TICKS))
		setenv(CHANNEL_RELEASED_TICKS, text, true);
}

void wset_channel_export(const struct wset_channel *listener)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!listener->key.services)
		return;
	for (size_t i = 0; i < CHANNEL_KEY_WORDS; i++)
		g_string_append_printf(text, "%0*x", CHANNEL_WORD_DIGITS,
				       listener->key.words[i]);
	setenv(CHANNEL_VARIABLE, text->str, true);
	export_released(&listener->key);
}

static void hang_up_oldest(GQueue *callers)
{
	close(GPOINTER_TO_INT(g_queue_pop_head(callers)));
}

/* Returns false if the caller has yet to speak or to hang up. */
static bool hear(const struct wset_channel *listener, int fd, bool *arrived)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	char secret[sizeof(listener->key.secret)];
	struct iovec text = { secret, sizeof(secret) };
	struct msghdr message = {
		.msg_iov = &text,
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = CMSG_LEN(sizeof(int)),
	};
	ssize_t size = recvmsg(fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	struct ucred peer;
	socklen_t peer_size = sizeof(peer);
	int ring_fd = -1;

	if (size < 0)
		return errno != EAGAIN;
	if (CMSG_FIRSTHDR(&message))
		memcpy(&ring_fd, CMSG_DATA(CMSG_FIRSTHDR(&message)),
		       sizeof(ring_fd));
	if (size == sizeof(secret) && listener->arrive &&
	    !memcmp(secret, listener->key.secret, sizeof(secret)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size)) {
		listener->arrive(peer.pid, ring_fd, listener->context);
		*arrived = true;
	}
	if (ring_fd >= 0)
		close(ring_fd);
	return true;
}

/* Returns whether more may be waiting. */
static bool accept_some(struct wset_channel *listener)
{
	for (int i = 0; i < ACCEPT_AT_ONCE; i++) {
		struct sockaddr_un name;
		socklen_t size = sizeof(name);
		int fd = listener->ticks.length ?
				 -1 :
				 accept4(listener->fd, (struct sockaddr *)&name,
					 &size, SOCK_CLOEXEC);

		if (fd < 0)
			return false;
		if (size > sizeof(name.sun_family))
			g_queue_push_tail(&listener->callers,
					  GINT_TO_POINTER(fd));
		else if (channel_offers(&listener->key, CHANNEL_TICKS))
			g_queue_push_tail(&listener->ticks,
					  GINT_TO_POINTER(fd));
		else
			close(fd);
	}
	return true;
}

bool wset_channel_accept(struct wset_channel *listener)
{
	GQueue *callers = &listener->callers;
	bool more = listener->listens, arrived = false;

	for (int i = 0; more && i <= SOMAXCONN / ACCEPT_AT_ONCE; i++) {
		more = accept_some(listener);
		for (guint left = callers->length; left; left--) {
			gpointer fd = g_queue_pop_head(callers);

			if (hear(listener, GPOINTER_TO_INT(fd), &arrived))
				close(GPOINTER_TO_INT(fd));
			else
				g_queue_push_tail(callers, fd);
		}
		while (callers->length > MAX_SILENT)
			hang_up_oldest(callers);
	}
	return arrived;
}

int wset_channel_take_tick(struct wset_channel *listener)
{
	if (!listener->ticks.length)
		return -1;
	return GPOINTER_TO_INT(g_queue_pop_head(&listener->ticks));
}

void wset_channel_close(struct wset_channel *listener)
{
	listener->key.services &= ~(1U << CHANNEL_TICKS);
	if (listener->ticks.length)
		hang_up_oldest(&listener->ticks);
	wset_channel_accept(listener);
	while (listener->callers.length)
		hang_up_oldest(&listener->callers);
	if (listener->listens)
		close(listener->fd);
	*listener = (struct wset_channel){ 0 };
}
