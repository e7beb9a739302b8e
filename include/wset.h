/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a program can tell wset by hand. Build with `pkg-config --cflags --libs
 * wset`, or with wset-touch for these functions alone, under any compiler.
 */
#ifndef WSET_H
#define WSET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Declare that the @size bytes at @address are about to be used by code that the
 * GCC plugin never sees: allocators, JIT output, assembly. Call it before each
 * use, since every tick wipes the hints. It does not access the bytes, and a line
 * counts only once its page has been accessed. Safe in any thread, in a signal
 * handler, and without the module.
 */
void wset_touch(const volatile void *address, size_t size);

/*
 * Count @value in the histogram called @name, which `wsetctl report --sizes`
 * draws. Calls with equal strings share one. Does nothing unless `wsetctl record`
 * started the program. Safe in any thread and in a signal handler; keeps errno.
 */
void wset_value(const char *name, int64_t value);

/*
 * End the current window of a program that is recorded with --period manual, and
 * return once it is closed. Does nothing, cheaply, if nobody records. Safe in any
 * thread and in a signal handler; keeps errno.
 */
void wset_tick(void);

#ifdef __cplusplus
}
#endif

#endif /* WSET_H */
