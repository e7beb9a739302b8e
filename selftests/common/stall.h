/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes a puppet keep its mmap lock: one thread is in a write fault on a frozen
 * file system, and another waits to change that mapping.
 */
#ifndef SELFTESTS_STALL_H
#define SELFTESTS_STALL_H

#include "puppet.h"

#define NO_STALL "freezes $WSET_SCRATCH: needs a guest"

bool can_stall(void);
/* Start all puppets and targets first: undo_all() must thaw before it ends them. */
void stall(struct puppet *puppet);
void unstall(struct puppet *puppet);

/* Does @file, in /proc, of any thread of @pid hold @text? */
bool any_thread_shows(pid_t pid, const char *file, const char *text);

#endif /* SELFTESTS_STALL_H */
