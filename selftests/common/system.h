/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own settings and figures, from sysfs and procfs. */
#ifndef SELFTESTS_SYSTEM_H
#define SELFTESTS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define WSET_PARAMETER(name) "/sys/module/wset/parameters/" name
#define THP_SETTING(name) "/sys/kernel/mm/transparent_hugepage/" name

/* These two return false, with errno, on failure. */
bool file_read(const char *path, char *text, size_t size);
bool file_write(const char *path, const char *text);

/* These two fail the test instead, and undo_all() does not undo them. */
void file_put(const char *path, const char *text);
void file_put_number(const char *path, unsigned long number);

long setting_number(const char *path);
/* Lasts until undo_all(). Knows the form "always [madvise] never". */
void setting_change(const char *path, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/*
 * Some kernels run DAMON from boot, and it takes accessed bits from everyone. A
 * test that wants exact figures stops it, until undo_all().
 */
#define DAMON_STAT_SWITCH "/sys/module/damon_stat/parameters/enabled"
void stop_damon_stat(void);

/* The number after @key, such as "VmRSS:", in a file like /proc/PID/status. */
long file_field(const char *path, const char *key);
long proc_field(pid_t pid, const char *file, const char *key);
/* A field of smaps, in pages, for the mapping that holds @address. */
long smaps_pages(pid_t pid, unsigned long address, const char *key);
/* Mode 1 also clears PG_referenced, which smaps counts as an access. */
void clear_refs(pid_t pid, int mode);

/* An unlinked, written and synced file in $WSET_SCRATCH, or else /var/tmp. */
int scratch_file(size_t size);
bool swap_available(void);
/* Is this the kernel of "make test-debug", or one as slow? */
bool kernel_is_checking(void);
/* Whether WSET_DISPOSABLE=1 lets a test disrupt the whole machine. */
bool machine_is_disposable(void);
/* Is the processor QEMU's emulator? */
bool cpu_is_emulated(void);
/* The CPUs that this process may run on. */
unsigned int cpu_count(void);

#endif /* SELFTESTS_SYSTEM_H */
