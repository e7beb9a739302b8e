/* SPDX-License-Identifier: GPL-2.0 */
/* Getting the preloaded library into a program that record starts. */
#ifndef WSET_CLI_LAUNCH_PRELOADING_H
#define WSET_CLI_LAUNCH_PRELOADING_H

#include <stdbool.h>

/*
 * Before the fork, and as often as need be: has the next child load the library.
 * If @program cannot, it complains in the name of @option and returns false.
 */
bool preload_into(const char *program, const char *option);

/* Likewise for the proc engine's library, which it can do without. */
void preload_flusher(const char *program);

bool program_has_section(const char *program, const char *name);
/* Whether it is a 64-bit program that no loader will run. */
bool program_is_static(const char *program);

#endif /* WSET_CLI_LAUNCH_PRELOADING_H */
