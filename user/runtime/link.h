/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a program reaches the hints engine, in wsetctl. The environment has a
 * key: its start names an abstract socket, and the rest shows that the caller
 * was started by that wsetctl. A call is one connection and one struct
 * link_call. It returns when the engine sends a descriptor or hangs up, so the
 * program keeps no descriptor, and is let go if wsetctl dies.
 *
 * Callers may have no C library, so system calls are raw.
 */
#ifndef WSET_RUNTIME_LINK_H
#define WSET_RUNTIME_LINK_H

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "shadow.h"

#define LINK_VARIABLE "WSET_ENGINE_KEY"
#define LINK_NAME_CHARS 12
#define LINK_KEY_CHARS 31
/* A program that has this section can call. */
#define LINK_SECTION ".note.wset.link"

enum link_request {
	LINK_SHADOW, /* for a file to map as the shadow */
	LINK_LEAVING, /* the address space is about to end */
};

struct link_key {
	char chars[LINK_KEY_CHARS];
	char filters; /* link_filters(), in wsetctl */
};

struct link_call {
	struct link_key key;
	char request; /* enum link_request */
};

/* Bytes of a shared shadow that stand for an address which nobody maps. */
enum link_mark {
	LINK_MARK_FORKED = SHADOW_PAGE_SIZE >> WSET_HINTS_LINE_SHIFT,
	LINK_MARK_EXEC, /* its next program will ask for a shadow too */
	LINK_MARK_READS, /* it has read LINK_NOTABLE_READS */
};

#define LINK_NOTABLE_READS (256 << 10)

/* A descriptor, as a message's control data. */
struct link_gift {
	size_t length;
	int level, type;
	int fd;
};

static inline socklen_t link_address(struct sockaddr_un *address,
				     const struct link_key *key)
{
	char *end = address->sun_path;

	address->sun_family = AF_UNIX;
	*end++ = '\0';
	for (const char *prefix = "wset-engine-"; *prefix; prefix++)
		*end++ = *prefix;
	for (int i = 0; i < LINK_NAME_CHARS; i++)
		*end++ = key->chars[i];
	return end - (char *)address;
}

/*
 * Copies the @count bytes that follow @label in a file. The label starts with
 * what separates the file's entries. It makes only calls that a loader makes.
 */
static inline bool link_scan(const char *path, const char *label, long size,
			     char *found, long count)
{
	long fd = raw_syscall(__NR_openat, AT_FDCWD, (unsigned long)path,
			      O_RDONLY | O_CLOEXEC, 0);
	long matched = 1, got = 0, at = 0;
	char chunk[256];

	if (fd < 0)
		return false;
	while (matched < size + count) {
		char next;

		if (at == got) {
			at = 0;
			got = raw_syscall(__NR_read, fd, (unsigned long)chunk,
					  sizeof(chunk), 0);
		}
		if (got <= 0)
			break;
		next = ((volatile char *)chunk)[at++];
		if (matched >= size)
			found[matched++ - size] = next;
		else if (next == label[matched])
			matched++;
		else
			matched = next == label[0];
	}
	raw_syscall(__NR_close, fd, 0, 0, 0);
	return matched == size + count;
}

/* Through /proc, since the C library may not have its environment yet. */
static inline bool link_find_key(struct link_key *key)
{
	static const char label[] = "\0" LINK_VARIABLE "=";

	return link_scan("/proc/self/environ", label, sizeof(label) - 1,
			 (char *)key, sizeof(*key));
}

/* The first digit of the number of this process's seccomp filters. */
static inline char link_filters(void)
{
	static const char label[] = "\nSeccomp_filters:\t";
	char digit = '0';

	link_scan("/proc/self/status", label, sizeof(label) - 1, &digit, 1);
	return digit;
}

/* Anybody can take an abstract name, so only root and our own user will do. */
static inline long link_connect(const struct sockaddr_un *address,
				socklen_t size)
{
	long fd = raw_syscall(__NR_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC,
			      0, 0);
	struct {
		int pid;
		unsigned int uid, gid;
	} peer = { .uid = -1U };
	socklen_t peer_size = sizeof(peer);
	long err;

	if (fd < 0)
		return fd;
	do {
		err = raw_syscall(__NR_connect, fd, (unsigned long)address,
				  size, 0);
	} while (err == -EINTR);
	if (!err)
		raw_syscall5(__NR_getsockopt, fd, SOL_SOCKET, SO_PEERCRED,
			     (unsigned long)&peer, (long)&peer_size);
	if (!peer.uid || peer.uid == raw_syscall(__NR_geteuid, 0, 0, 0, 0))
		return fd;
	raw_syscall(__NR_close, fd, 0, 0, 0);
	return -ECONNREFUSED;
}

/* Waits for the answer, and closes @fd. Returns the descriptor in it, or -1. */
static inline long link_await(long fd)
{
	struct link_gift gift = { .fd = -1 };
	char byte;
	struct iovec data = { &byte, 1 };
	struct msghdr answer = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &gift,
		.msg_controllen = sizeof(gift),
	};

	while (raw_syscall(__NR_recvmsg, fd, (unsigned long)&answer,
			   MSG_CMSG_CLOEXEC, 0) == -EINTR)
		;
	raw_syscall(__NR_close, fd, 0, 0, 0);
	return gift.fd;
}

/* Returns the descriptor that the engine sent, or -1. */
static inline long link_call(const struct link_key *key,
			     enum link_request request)
{
	struct link_call call = { *key, (char)request };
	struct sockaddr_un address;
	long fd;

	/* A filter of the program's own may kill it for opening a socket. */
	if (link_filters() != key->filters)
		return -1;
	fd = link_connect(&address, link_address(&address, key));
	if (fd < 0)
		return -1;
	raw_syscall5(__NR_sendto, fd, (unsigned long)&call, sizeof(call),
		     MSG_NOSIGNAL, 0);
	return link_await(fd);
}

#endif /* WSET_RUNTIME_LINK_H */
