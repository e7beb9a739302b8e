/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A seccomp filter may kill for any system call that its author did not foresee.
 * So once the program has set one, the library makes none.
 */
#ifndef WSET_PRELOAD_SANDBOX_H
#define WSET_PRELOAD_SANDBOX_H

#include <stdbool.h>

bool sandbox_is_closed(void);
/* It needs the TSC, which a program can forbid, or else a system call. */
bool sandbox_allows_fine_clock(void);

/* Closes it if the process has more filters than the recorder's @harmless. */
void sandbox_inherit(unsigned long harmless);

/* Between these two, always paired, raw calls are safe if the first says so. */
bool sandbox_begin_calls(void);
void sandbox_end_calls(void);

/*
 * Like syscall(), and so no point of cancellation. It fails with EPERM once the
 * sandbox is closed.
 */
#define own_syscall(number, ...) \
	sandbox_call(number, (const long[6]){ __VA_ARGS__ })
long sandbox_call(long number, const long arguments[6]);

#endif /* WSET_PRELOAD_SANDBOX_H */
