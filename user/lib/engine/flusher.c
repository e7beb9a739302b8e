// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/flusher.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "channel/flush.h"

#define FLUSH_FILE_NAME "wset-flush"

int wset_flusher_open(void)
{
	int fd = memfd_create(FLUSH_FILE_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct rlimit limit;

	if (fd < 0)
		return -1;
	/* Past that limit comes a signal, and not just an error. */
	if (getrlimit(RLIMIT_FSIZE, &limit) ||
	    limit.rlim_cur < FLUSH_FILE_SIZE ||
	    ftruncate(fd, FLUSH_FILE_SIZE) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)) {
		close(fd);
		return -1;
	}
	return fd;
}

bool wset_flusher_is_mapping(const struct wset_smap *map)
{
	return g_str_has_prefix(map->name, "/memfd:" FLUSH_FILE_NAME " ");
}

/*
 * A flush spans the pages that an unmapping finds, in each page table. Of these
 * four, two that are far enough apart lie in the same one.
 */
bool wset_flusher_arm(pid_t pid, uint64_t address)
{
	char *file = (char *)address, bytes[4];
	const struct iovec to = { bytes, sizeof(bytes) };
	const struct iovec from[] = {
		{ file, 1 },
		{ file + FLUSH_FILE_SIZE / 2 - 1, 1 },
		{ file + FLUSH_FILE_SIZE / 2, 1 },
		{ file + FLUSH_FILE_SIZE - 1, 1 },
	};

	return address &&
	       process_vm_readv(pid, &to, 1, from, G_N_ELEMENTS(from), 0) ==
		       sizeof(bytes);
}

bool wset_flusher_flush(int fd)
{
	return !fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  FLUSH_FILE_SIZE);
}
