/* SPDX-License-Identifier: GPL-2.0 */
/* The hints engine's end of runtime/link.h. */
#ifndef WSET_LIB_ENGINE_LISTENER_H
#define WSET_LIB_ENGINE_LISTENER_H

#include <sys/types.h>

struct listener;

/* Returns a descriptor for the caller to get a copy of, or -1. */
typedef int listener_answer_fn(pid_t caller, int request, void *context);

/* Puts a new key in the environment. Returns 0 or a negative errno. */
int wset_listener_open(struct listener **listener);
void wset_listener_close(struct listener *listener);

/* Readable when wset_listener_serve() has work. */
int wset_listener_fd(const struct listener *listener);
void wset_listener_serve(struct listener *listener, listener_answer_fn *answer,
			 void *context);

/*
 * From the end of one target to the next, nobody listens, so that what runs on
 * is not kept waiting. Resuming returns 0 or a negative errno.
 */
void wset_listener_pause(struct listener *listener);
int wset_listener_resume(struct listener *listener);

#endif /* WSET_LIB_ENGINE_LISTENER_H */
