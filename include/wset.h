/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hand-placed hints, for memory that is used by code the GCC plugin never sees:
 * allocators, JIT output, assembly. Build with `pkg-config --cflags --libs
 * wset`, or with wset-touch for this function alone, under any compiler.
 */
#ifndef WSET_H
#define WSET_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Declare that the @size bytes at @address are about to be used. Call it before
 * each use, since every tick wipes the hints. It does not access the bytes, and
 * a line counts only once its page has been accessed. Safe in any thread, in a
 * signal handler, and without the module.
 */
void wset_touch(const volatile void *address, size_t size);

#ifdef __cplusplus
}
#endif

#endif /* WSET_H */
