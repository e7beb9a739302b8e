/* SPDX-License-Identifier: GPL-2.0 */
/* A program's end of the channel. Its errors are negative errnos. */
#ifndef WSET_CHANNEL_CALLER_H
#define WSET_CHANNEL_CALLER_H

#include <poll.h>

#include "proc_self.h"

/* It never waits: a socket with too many callers gives -EAGAIN. */
static inline long channel_connect(uint32_t socket, bool is_named)
{
	long fd = raw_syscall(__NR_socket, AF_UNIX,
			      SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, 0);
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, socket);
	long err = 0;

	if (fd < 0)
		return fd;
	/* Given only the family, the kernel picks a name. */
	if (is_named)
		err = raw_syscall(__NR_bind, fd, (unsigned long)&address,
				  sizeof(address.sun_family), 0);
	if (!err)
		err = raw_syscall(__NR_connect, fd, (unsigned long)&address,
				  size, 0);
	if (err)
		raw_syscall(__NR_close, fd, 0, 0, 0);
	return err ? err : fd;
}

/* Sends @size bytes, and with them @gift unless that is negative. */
static inline long channel_send_gift(long fd, const void *bytes, size_t size,
				     int gift)
{
	struct channel_gift control = { CMSG_LEN(sizeof(gift)), SOL_SOCKET,
					SCM_RIGHTS, gift, 0 };
	struct iovec data = { (void *)bytes, size };
	struct msghdr message = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = gift < 0 ? 0 : sizeof(control),
	};

	return raw_syscall(__NR_sendmsg, fd, (unsigned long)&message,
			   MSG_NOSIGNAL, 0);
}

/* Returns the size that came. *@gift is the descriptor that came too, or -1. */
static inline long channel_receive_gift(long fd, void *bytes, size_t size,
					int *gift)
{
	struct channel_gift control = { .fd = -1 };
	struct iovec data = { bytes, size };
	struct msghdr message = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = CMSG_LEN(sizeof(*gift)),
	};
	long got = raw_syscall(__NR_recvmsg, fd, (unsigned long)&message,
			       MSG_DONTWAIT | MSG_CMSG_CLOEXEC, 0);

	*gift = control.fd;
	return got;
}

/* Makes a call, with @gift if that is not negative. Returns the connection. */
static inline long channel_call(const union channel_key *key,
				enum channel_service service, int gift)
{
	struct channel_call call = { key->secret, service };
	long fd = channel_connect(key->socket, true);
	long sent = fd < 0 ? fd :
			     channel_send_gift(fd, &call, sizeof(call), gift);

	if (sent < 0 && fd >= 0)
		raw_syscall(__NR_close, fd, 0, 0, 0);
	return sent < 0 ? sent : fd;
}

/* Anybody can take an abstract name, and could then keep us waiting. */
static inline bool channel_is_trusted(long fd)
{
	struct {
		int pid;
		unsigned int uid, gid;
	} peer = { .uid = -1U };
	socklen_t size = sizeof(peer);

	raw_syscall5(__NR_getsockopt, fd, SOL_SOCKET, SO_PEERCRED,
		     (unsigned long)&peer, (long)&size);
	return !peer.uid || peer.uid == raw_syscall(__NR_geteuid, 0, 0, 0, 0);
}

/*
 * Waits for the answer, and closes @fd, which may be an error. Returns whether
 * wsetctl was there. *@gift is the descriptor that it gave, or -1.
 */
static inline bool channel_await(long fd, int *gift)
{
	struct pollfd answer = { .fd = (int)fd, .events = POLLIN };
	bool reached = fd >= 0 && channel_is_trusted(fd);
	char byte;

	*gift = -1;
	while (reached && raw_syscall(__NR_poll, (unsigned long)&answer, 1, -1,
				      0) == -EINTR)
		;
	if (reached)
		channel_receive_gift(fd, &byte, 1, gift);
	if (fd >= 0)
		raw_syscall(__NR_close, fd, 0, 0, 0);
	return reached;
}

/* Returns whether wsetctl was there, once it has closed the window. */
static inline bool channel_tick(uint32_t socket)
{
	int none;

	return socket && channel_await(channel_connect(socket, false), &none);
}

/* Makes a call, and waits. Returns the descriptor that wsetctl gave, or -1. */
static inline int channel_ask(const union channel_key *key,
			      enum channel_service service)
{
	int gift = -1;

	/* A filter of the program's own may kill it for opening a socket. */
	if (proc_self_filters() <= key->filters)
		channel_await(channel_call(key, service, -1), &gift);
	return gift;
}

/* @mode is O_RDONLY or O_RDWR. Returns a descriptor, or -1. */
static inline int channel_open_file(const union channel_key *key,
				    enum channel_service file, int mode)
{
	char path[CHANNEL_FILE_PATH_SIZE];
	long fd;

	channel_file_path(path, key, file);
	fd = raw_syscall(__NR_openat, AT_FDCWD, (unsigned long)path,
			 mode | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0);
	return fd < 0 ? channel_ask(key, file) : (int)fd;
}

/* The key's text in @environment, or NULL. */
static inline const char *channel_variable(char **environment)
{
	static const char label[] = CHANNEL_VARIABLE "=";

	for (char **entry = environment; entry && *entry; entry++) {
		size_t i = 0;

		while (label[i] && label[i] == (*entry)[i])
			i++;
		if (!label[i])
			return *entry + i;
	}
	return NULL;
}

#endif /* WSET_CHANNEL_CALLER_H */
