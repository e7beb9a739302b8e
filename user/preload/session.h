/* SPDX-License-Identifier: GPL-2.0 */
/* One process's part in a recording. A forked child begins its own. */
#ifndef WSET_PRELOAD_SESSION_H
#define WSET_PRELOAD_SESSION_H

#include "preload/channel.h"

#define SENT_KEYS (1U << 18)

struct session {
	atomic_int state;
	struct channel channel;
	/* A cache of the stacks and objects that the recorder has. */
	_Atomic uint64_t sent[SENT_KEYS];
};

/* The path that the program had when it began. Only once there is a session. */
const char *session_program(void);

/* Starts it if need be. NULL: this process is not being recorded. */
struct session *session_get(void);

#endif /* WSET_PRELOAD_SESSION_H */
