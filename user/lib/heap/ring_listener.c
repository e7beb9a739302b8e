// SPDX-License-Identifier: GPL-2.0
#include "lib/heap/ring_listener.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

#include "lib/heap/seccomp_filters.h"

/* Anyone may connect, and must not use up the recorder's descriptors. */
#define MAX_SILENT 128
#define ACCEPT_AT_ONCE 128

int wset_ring_listen(struct wset_ring_listener *listener)
{
	uint8_t random[RING_NAME_SIZE + RING_SECRET_SIZE];
	struct sockaddr_un address;
	int err;

	*listener = (struct wset_ring_listener){ .fd = -1 };
	if (getrandom(random, sizeof(random), 0) < 0)
		return -errno;
	for (size_t i = 0; i < sizeof(random); i++)
		listener->key[i] = "0123456789abcdef"[random[i] % 16];
	g_snprintf(listener->key + sizeof(random), RING_FILTERS_SIZE + 1,
		   "%0*lu", RING_FILTERS_SIZE, seccomp_filters());
	listener->fd = socket(AF_UNIX,
			      SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (listener->fd < 0)
		return -errno;
	if (!bind(listener->fd, (struct sockaddr *)&address,
		  ring_address(&address, listener->key)) &&
	    !listen(listener->fd, SOMAXCONN))
		return 0;
	err = -errno;
	close(listener->fd);
	return err;
}

static void hang_up_oldest(struct wset_ring_listener *listener)
{
	close(GPOINTER_TO_INT(g_queue_pop_head(&listener->callers)));
}

void wset_ring_listener_close(struct wset_ring_listener *listener)
{
	while (listener->callers.length)
		hang_up_oldest(listener);
	close(listener->fd);
}

/* Returns false if the caller has yet to speak or to hang up. */
static bool hear(const struct wset_ring_listener *listener, int fd,
		 wset_ring_arrival_fn *arrive, void *context)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	char secret[RING_SECRET_SIZE];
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
	if (size == sizeof(secret) &&
	    !memcmp(secret, listener->key + RING_NAME_SIZE, sizeof(secret)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size))
		arrive(peer.pid, ring_fd, context);
	if (ring_fd >= 0)
		close(ring_fd);
	return true;
}

/* Returns whether more may be waiting. */
static bool accept_some(struct wset_ring_listener *listener)
{
	for (int i = 0; i < ACCEPT_AT_ONCE; i++) {
		int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);

		if (fd < 0)
			return false;
		g_queue_push_tail(&listener->callers, GINT_TO_POINTER(fd));
	}
	return true;
}

void wset_ring_accept(struct wset_ring_listener *listener,
		      wset_ring_arrival_fn *arrive, void *context)
{
	GQueue *callers = &listener->callers;
	bool more = true;

	for (int i = 0; more && i <= SOMAXCONN / ACCEPT_AT_ONCE; i++) {
		more = accept_some(listener);
		for (guint left = callers->length; left; left--) {
			gpointer fd = g_queue_pop_head(callers);

			if (hear(listener, GPOINTER_TO_INT(fd), arrive,
				 context))
				close(GPOINTER_TO_INT(fd));
			else
				g_queue_push_tail(callers, fd);
		}
		while (callers->length > MAX_SILENT)
			hang_up_oldest(listener);
	}
}
