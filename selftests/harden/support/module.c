// SPDX-License-Identifier: GPL-2.0
#include "module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *const debugfs_files[DEBUGFS_FILES] = {
	WSET_DEBUGFS("levels"),
	WSET_DEBUGFS("series"),
	WSET_DEBUGFS("status"),
};

int module_unload(void)
{
	return syscall(SYS_delete_module, "wset", O_NONBLOCK) ? -errno : 0;
}

int module_load(void)
{
	int fd = open(getenv("WSET_KO") ?: "", O_RDONLY | O_CLOEXEC);
	int error;

	if (fd < 0)
		return -errno;
	error = syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;
	close(fd);
	return error;
}

int file_drain(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[4096];
	ssize_t got;
	int error;

	if (fd < 0)
		return -errno;
	do {
		got = read(fd, text, sizeof(text));
	} while (got > 0);
	error = got ? -errno : 0;
	close(fd);
	return error;
}
