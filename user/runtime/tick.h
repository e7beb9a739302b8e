/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How wset_tick() reaches wsetctl, which has the privilege to tick. wsetctl
 * listens on an abstract socket. Each connection asks for one tick, and is
 * closed when that is done; no bytes pass. So the program holds no descriptor
 * between calls, and is let go if wsetctl dies.
 */
#ifndef WSET_RUNTIME_TICK_H
#define WSET_RUNTIME_TICK_H

#include <sys/socket.h>
#include <sys/un.h>

/* The PID in the socket's name, for the programs that wsetctl starts. */
#define TICK_VARIABLE "WSET_TICK_PID"

/* "@wset-tick-" and eight hexadecimal digits. Safe in a signal handler. */
static inline socklen_t tick_address(struct sockaddr_un *address,
				     unsigned int pid)
{
	char *end = address->sun_path;

	address->sun_family = AF_UNIX;
	*end++ = '\0';
	for (const char *prefix = "wset-tick-"; *prefix; prefix++)
		*end++ = *prefix;
	for (int shift = 28; shift >= 0; shift -= 4)
		*end++ = "0123456789abcdef"[(pid >> shift) & 0xf];
	return end - (char *)address;
}

#endif /* WSET_RUNTIME_TICK_H */
