// SPDX-License-Identifier: GPL-2.0
/* syscall() is used where the C library's call would be a cancellation point. */
#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../channel/channel.h"
#include "wset.h"

/* After finding no recorder, calls cost only a look at the clock for so long. */
#define RETRY_MS 20

static long retry_at_ms;

static long coarse_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static unsigned int announced_socket(void)
{
	union channel_key key;

	return channel_read_key(&key, secure_getenv(CHANNEL_VARIABLE),
				CHANNEL_TICKS) ?
		       key.socket :
		       0;
}

/* Anybody can take an abstract name, and could then keep us waiting. */
static bool is_trusted(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

static void await_close(int fd)
{
	struct pollfd closed = { .fd = fd, .events = POLLIN };

	while (syscall(SYS_poll, &closed, 1, -1) < 0 && errno == EINTR)
		;
}

static bool tick_through(unsigned int pid)
{
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, pid);
	bool reached;
	int fd;

	if (!pid)
		return false;
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return false;
	reached = !syscall(SYS_connect, fd, &address, size) && is_trusted(fd);
	if (reached)
		await_close(fd);
	syscall(SYS_close, fd);
	return reached;
}

void wset_tick(void)
{
	int saved_errno;

	if (coarse_ms() < __atomic_load_n(&retry_at_ms, __ATOMIC_RELAXED))
		return;
	saved_errno = errno;
	/* record -p listens under the PID of this process, or of its master. */
	if (!tick_through(announced_socket()) && !tick_through(getpid()) &&
	    !tick_through(getppid()))
		__atomic_store_n(&retry_at_ms, coarse_ms() + RETRY_MS,
				 __ATOMIC_RELAXED);
	errno = saved_errno;
}
