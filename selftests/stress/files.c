// SPDX-License-Identifier: GPL-2.0
/* Activities in the page cache, while names change and inodes go. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stress.h"

#define NAMES 4

/* All the targets use the same few, short and long, and take each other's. */
static void choose_name(char path[PATH_MAX])
{
	int number = (int)random_below(NAMES);

	snprintf(path, PATH_MAX, "%s/wset-stress-%0*d",
		 getenv("WSET_SCRATCH") ?: "/var/tmp", 1 + 60 * number, number);
}

static bool write_read_and_map(void)
{
	struct region written = region_random(), copy, mapped;
	off_t offset = (off_t)(random_below(2 * WSET_RANGE_PAGES) * PAGE);
	ssize_t size = (ssize_t)written.size;
	int fd = scratch_file(0);

	MUST(pwrite(fd, written.start, size, 0) == size);
	MUST(pwrite(fd, written.start, PAGE, size + offset) == PAGE);
	if (one_in(4))
		MUST(!fsync(fd) &&
		     !posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	copy = region_map(size, PAGE, -1);
	mapped = region_map(size, PAGE, fd);
	copy.salt = written.salt;
	mapped.salt = written.salt;
	MUST(pread(fd, copy.start, size, 0) == size);
	close(fd);
	region_finish(&mapped);
	region_finish(&copy);
	region_unmap(&written);
	return true;
}

static bool rename_while_used(void)
{
	char path[PATH_MAX], other[PATH_MAX], byte = 1;
	int fd;

	choose_name(path);
	fd = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
	MUST(fd >= 0);
	for (int i = 0; i < 8; i++) {
		off_t offset = (off_t)(random_below(8) * HUGE_PAGE);

		MUST(pwrite(fd, &byte, 1, offset) == 1);
		MUST(pread(fd, &byte, 1, offset / 2) >= 0);
		choose_name(other);
		MUST(!rename(path, other) || errno == ENOENT);
		strcpy(path, other);
	}
	MUST(!ftruncate(fd, 0));
	MUST(!unlink(path) || errno == ENOENT);
	close(fd);
	return true;
}

static bool many_small_files(void)
{
	for (int i = 0; i < 32; i++) {
		int fd = scratch_file(0);
		char byte;

		MUST(!ftruncate(fd, 1) && read(fd, &byte, 1) == 1);
		close(fd);
	}
	return true;
}

const struct activity file_activities[] = {
	{ "file_read_write", write_read_and_map, 100 },
	{ "file_rename", rename_while_used, 100 },
	{ "many_files", many_small_files, 300 },
	{},
};
