// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a command for the proc engine. It maps a file of the engine's,
 * and never touches it. Emptying that file then flushes this process's TLBs. It
 * wraps nothing, starts no thread, and makes only calls that the loader makes.
 */
#include "flush.h"

#include "runtime/ledger_write.h"

#pragma weak environ

static __attribute__((constructor)) void map_file(void)
{
	const char *path = &environ ? raw_getenv(FLUSH_VARIABLE) : NULL;
	long fd;

	if (!path)
		return;
	fd = raw_syscall(__NR_openat, AT_FDCWD, (unsigned long)path,
			 O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0);
	if (fd < 0)
		return;
	raw_syscall5(__NR_mmap, 0, FLUSH_FILE_SIZE, PROT_READ, MAP_SHARED, fd);
	raw_syscall(__NR_close, fd, 0, 0, 0);
}
