// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a command for the proc engine. It maps a file of the engine's,
 * and never touches it. Emptying that file then flushes this process's TLBs. It
 * wraps nothing, starts no thread, and in a sandbox makes only the loader's calls.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "channel/caller.h"
#include "channel/flush.h"

#pragma weak environ

static __attribute__((constructor)) void map_file(void)
{
	union channel_key key;
	int fd;

	if (!&environ ||
	    !channel_read_key(&key, channel_variable(environ), CHANNEL_FLUSH))
		return;
	fd = channel_open_file(&key, CHANNEL_FLUSH, O_RDONLY);
	if (fd < 0)
		return;
	raw_syscall5(__NR_mmap, 0, FLUSH_FILE_SIZE, PROT_READ, MAP_SHARED, fd);
	raw_syscall(__NR_close, fd, 0, 0, 0);
}
