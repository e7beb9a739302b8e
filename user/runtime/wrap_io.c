// SPDX-License-Identifier: GPL-2.0
/*
 * read, write and their kin. Only the result tells how much the kernel copied,
 * and that the pointers were good, so hints follow the call.
 */
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "fortify.h"
#include "hint.h"

typedef void hint_fn(const void *address, size_t size);

static ssize_t filled(void *buffer, ssize_t result)
{
	if (result > 0)
		hint_late(buffer, result);
	return result;
}

/* Not hint_late(): /dev/null accepts memory that cannot be read. */
static ssize_t drained(const void *buffer, ssize_t result)
{
	if (result > 0)
		hint(buffer, result);
	return result;
}

static ssize_t scattered(const struct iovec *vector, size_t count,
			 ssize_t result, hint_fn *hint_part)
{
	size_t left = result;

	if (result <= 0)
		return result;
	hint(vector, count * sizeof(*vector));
	for (size_t i = 0; i < count && left; i++) {
		size_t part = smaller(vector[i].iov_len, left);

		hint_part(vector[i].iov_base, part);
		left -= part;
	}
	return result;
}

/* With MSG_TRUNC the result may count bytes that were copied nowhere. */
static hint_fn *receive_hint(int flags)
{
	return flags & MSG_TRUNC ? hint : hint_late;
}

ssize_t wset_hinted_read(int fd, void *buffer, size_t size)
{
	return filled(buffer, read(fd, buffer, size));
}

ssize_t wset_hinted_pread(int fd, void *buffer, size_t size, off_t at)
{
	return filled(buffer, pread(fd, buffer, size, at));
}

typeof(wset_hinted_pread) wset_hinted_pread64 SAME_AS(pread);

ssize_t wset_hinted_readv(int fd, const struct iovec *vector, int count)
{
	return scattered(vector, count, readv(fd, vector, count), hint_late);
}

ssize_t wset_hinted_preadv(int fd, const struct iovec *vector, int count,
			   off_t at)
{
	return scattered(vector, count, preadv(fd, vector, count, at),
			 hint_late);
}

typeof(wset_hinted_preadv) wset_hinted_preadv64 SAME_AS(preadv);

ssize_t wset_hinted_preadv2(int fd, const struct iovec *vector, int count,
			    off_t at, int flags)
{
	return scattered(vector, count, preadv2(fd, vector, count, at, flags),
			 hint_late);
}

typeof(wset_hinted_preadv2) wset_hinted_preadv64v2 SAME_AS(preadv2);

ssize_t wset_hinted_recvfrom(int fd, void *buffer, size_t size, int flags,
			     struct sockaddr *peer, socklen_t *peer_size)
{
	ssize_t result = recvfrom(fd, buffer, size, flags, peer, peer_size);

	if (result > 0)
		receive_hint(flags)(buffer, smaller(result, size));
	return result;
}

ssize_t wset_hinted_recv(int fd, void *buffer, size_t size, int flags)
{
	return wset_hinted_recvfrom(fd, buffer, size, flags, NULL, NULL);
}

static ssize_t messaged(const struct msghdr *message, ssize_t result,
			hint_fn *hint_part)
{
	if (result < 0)
		return result;
	hint(message, sizeof(*message));
	hint(message->msg_control, message->msg_controllen);
	return scattered(message->msg_iov, message->msg_iovlen, result,
			 hint_part);
}

ssize_t wset_hinted_recvmsg(int fd, struct msghdr *message, int flags)
{
	return messaged(message, recvmsg(fd, message, flags),
			receive_hint(flags));
}

ssize_t wset_hinted_getrandom(void *buffer, size_t size, unsigned int flags)
{
	return filled(buffer, getrandom(buffer, size, flags));
}

ssize_t wset_hinted_write(int fd, const void *buffer, size_t size)
{
	return drained(buffer, write(fd, buffer, size));
}

ssize_t wset_hinted_pwrite(int fd, const void *buffer, size_t size, off_t at)
{
	return drained(buffer, pwrite(fd, buffer, size, at));
}

typeof(wset_hinted_pwrite) wset_hinted_pwrite64 SAME_AS(pwrite);

ssize_t wset_hinted_writev(int fd, const struct iovec *vector, int count)
{
	return scattered(vector, count, writev(fd, vector, count), hint);
}

ssize_t wset_hinted_pwritev(int fd, const struct iovec *vector, int count,
			    off_t at)
{
	return scattered(vector, count, pwritev(fd, vector, count, at), hint);
}

typeof(wset_hinted_pwritev) wset_hinted_pwritev64 SAME_AS(pwritev);

ssize_t wset_hinted_pwritev2(int fd, const struct iovec *vector, int count,
			     off_t at, int flags)
{
	return scattered(vector, count, pwritev2(fd, vector, count, at, flags),
			 hint);
}

typeof(wset_hinted_pwritev2) wset_hinted_pwritev64v2 SAME_AS(pwritev2);

ssize_t wset_hinted_send(int fd, const void *buffer, size_t size, int flags)
{
	return drained(buffer, send(fd, buffer, size, flags));
}

ssize_t wset_hinted_sendto(int fd, const void *buffer, size_t size, int flags,
			   const struct sockaddr *peer, socklen_t peer_size)
{
	return drained(buffer,
		       sendto(fd, buffer, size, flags, peer, peer_size));
}

ssize_t wset_hinted_sendmsg(int fd, const struct msghdr *message, int flags)
{
	return messaged(message, sendmsg(fd, message, flags), hint);
}

ssize_t wset_hinted___read_chk(int fd, void *buffer, size_t size, size_t room)
{
	return wset_hinted_read(fd, buffer, fitting(size, room));
}

ssize_t wset_hinted___pread_chk(int fd, void *buffer, size_t size, off_t at,
				size_t room)
{
	return wset_hinted_pread(fd, buffer, fitting(size, room), at);
}

typeof(wset_hinted___pread_chk) wset_hinted___pread64_chk SAME_AS(__pread_chk);

ssize_t wset_hinted___recv_chk(int fd, void *buffer, size_t size, size_t room,
			       int flags)
{
	return wset_hinted_recv(fd, buffer, fitting(size, room), flags);
}

ssize_t wset_hinted___recvfrom_chk(int fd, void *buffer, size_t size,
				   size_t room, int flags,
				   struct sockaddr *peer, socklen_t *peer_size)
{
	return wset_hinted_recvfrom(fd, buffer, fitting(size, room), flags,
				    peer, peer_size);
}
