/* SPDX-License-Identifier: GPL-2.0 */
/* Makes chosen allocations fail, on a kernel with CONFIG_FAILSLAB. */
#ifndef HARDEN_INJECT_H
#define HARDEN_INJECT_H

#include <stdbool.h>

#define FAILSLAB "/sys/kernel/debug/failslab/"
#define OWN_FAIL_NTH "/proc/thread-self/fail-nth"

/* Only the slab caches that the glob @names matches fail, until undo_all(). */
void allow_faults(const char *names);
/* No allocation fails under that function of the kernel, until undo_all(). */
void spare_function(const char *name);

/* Makes the calling thread's @nth allocation from now fail. */
int arm(unsigned int nth);
/* The same, for the thread whose fail-nth file is @path. */
int arm_file(const char *path, unsigned int nth);
/* Takes what those return. Returns whether the allocation came, and failed. */
bool disarm(int fd);

#endif /* HARDEN_INJECT_H */
