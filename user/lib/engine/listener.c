// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/listener.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <unistd.h>

#include "runtime/link.h"

/* Anybody can connect and then say nothing; past this, the oldest is dropped. */
#define MAX_WAITING 256

struct listener {
	struct link_key key;
	int epoll, socket;
	GQueue waiting; /* connections whose call has not come yet */
};

int wset_listener_open(struct listener **listener)
{
	g_autofree char *text = NULL;
	struct listener new = { .socket = -1 };

	if (getrandom(new.key.chars, LINK_KEY_CHARS, 0) != LINK_KEY_CHARS)
		return -errno;
	for (size_t i = 0; i < LINK_KEY_CHARS; i++)
		new.key.chars[i] = "0123456789abcdef"[new.key.chars[i] & 0xf];
	new.key.filters = link_filters();
	new.epoll = epoll_create1(EPOLL_CLOEXEC);
	if (new.epoll < 0)
		return -errno;
	text = g_strndup((char *)&new.key, sizeof(new.key));
	g_setenv(LINK_VARIABLE, text, true);
	*listener = g_memdup2(&new, sizeof(new));
	return 0;
}

void wset_listener_close(struct listener *listener)
{
	wset_listener_pause(listener);
	close(listener->epoll);
	g_free(listener);
}

int wset_listener_fd(const struct listener *listener)
{
	return listener->epoll;
}

static int watch(const struct listener *listener, int fd)
{
	return epoll_ctl(listener->epoll, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ EPOLLIN, { .fd = fd } });
}

/* A child that has not called exec yet may hold a copy, so close() is not enough. */
static void hang_up(struct listener *listener, int fd)
{
	g_queue_remove(&listener->waiting, GINT_TO_POINTER(fd));
	epoll_ctl(listener->epoll, EPOLL_CTL_DEL, fd, NULL);
	shutdown(fd, SHUT_RDWR);
	close(fd);
}

static void hang_up_oldest(struct listener *listener)
{
	hang_up(listener,
		GPOINTER_TO_INT(g_queue_peek_head(&listener->waiting)));
}

void wset_listener_pause(struct listener *listener)
{
	while (listener->waiting.length)
		hang_up_oldest(listener);
	if (listener->socket >= 0)
		hang_up(listener, listener->socket);
	listener->socket = -1;
}

int wset_listener_resume(struct listener *listener)
{
	struct sockaddr_un address;
	socklen_t size = link_address(&address, &listener->key);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int err;

	listener->socket = fd;
	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, size) &&
	    !listen(fd, SOMAXCONN) && !watch(listener, fd))
		return 0;
	err = -errno;
	wset_listener_pause(listener);
	return err;
}

static void give(int connection, int fd)
{
	struct link_gift gift = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS,
				  fd };
	struct iovec data = { "", 1 };
	const struct msghdr message = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &gift,
		.msg_controllen = gift.length,
	};

	sendmsg(connection, &message, MSG_NOSIGNAL);
}

static void admit(struct listener *listener)
{
	int fd = accept4(listener->socket, NULL, NULL,
			 SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd < 0)
		return;
	g_queue_push_tail(&listener->waiting, GINT_TO_POINTER(fd));
	if (watch(listener, fd))
		hang_up(listener, fd);
	if (listener->waiting.length > MAX_WAITING)
		hang_up_oldest(listener);
}

static void take_call(struct listener *listener, int fd,
		      listener_answer_fn *answer, void *context)
{
	socklen_t size = sizeof(struct ucred);
	struct link_call call;
	struct ucred peer;
	int gift = -1;

	if (recv(fd, &call, sizeof(call), 0) == sizeof(call) &&
	    !memcmp(&call.key, &listener->key, sizeof(call.key)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		gift = answer(peer.pid, call.request, context);
	if (gift >= 0)
		give(fd, gift);
	hang_up(listener, fd);
}

void wset_listener_serve(struct listener *listener, listener_answer_fn *answer,
			 void *context)
{
	struct epoll_event event;

	if (epoll_wait(listener->epoll, &event, 1, 0) != 1)
		return;
	if (event.data.fd == listener->socket)
		admit(listener);
	else
		take_call(listener, event.data.fd, answer, context);
}
