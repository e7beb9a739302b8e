// SPDX-License-Identifier: GPL-2.0
#include "stall.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "system.h"
#include "thread.h"

bool can_stall(void)
{
	return machine_is_disposable() && getenv("WSET_SCRATCH");
}

static int tell_scratch(unsigned long request)
{
	int fd = open(getenv("WSET_SCRATCH") ?: "", O_RDONLY | O_CLOEXEC);
	int result = ioctl(fd, request, 0);

	close(fd);
	return result;
}

static void thaw(const void *unused __attribute__((unused)))
{
	tell_scratch(FITHAW);
}

static void *write_to(void *page)
{
	*(volatile char *)page = 1;
	return NULL;
}

static long step_start_writer(const unsigned long *arg)
{
	pthread_t thread;

	return -start_small_thread(&thread, write_to, (void *)arg[0]);
}

bool any_thread_shows(pid_t pid, const char *file, const char *text)
{
	char pattern[64], contents[4096];
	bool found = false;
	glob_t paths;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/%s", pid, file);
	if (glob(pattern, 0, NULL, &paths))
		fatal("there is no %s", pattern);
	for (size_t i = 0; i < paths.gl_pathc; i++)
		found |= file_read(paths.gl_pathv[i], contents,
				   sizeof(contents)) &&
			 strstr(contents, text);
	globfree(&paths);
	return found;
}

void stall(struct puppet *puppet)
{
	unsigned long page =
		puppet_map_file(puppet, PAGE, MAP_SHARED,
				puppet_lend(puppet, scratch_file(PAGE)));
	char call[64];

	undo_later(thaw, "", 0);
	if (tell_scratch(FIFREEZE))
		fatal("cannot freeze $WSET_SCRATCH: %m");
	puppet_succeeded(puppet_run(puppet, step_start_writer, page),
			 "pthread_create");
	WAIT_UNTIL(any_thread_shows(puppet->tid, "stack", "page_mkwrite"));
	puppet_begin(puppet, step_syscall, SYS_madvise, page, PAGE,
		     MADV_DONTFORK);
	snprintf(call, sizeof(call), "%d %#lx ", SYS_madvise, page);
	WAIT_UNTIL(any_thread_shows(puppet->tid, "syscall", call));
}

void unstall(struct puppet *puppet)
{
	thaw(NULL);
	puppet_succeeded(puppet_finish(puppet), "madvise");
}
