// SPDX-License-Identifier: GPL-2.0
/* stress-ng's stressors of memory, one after another, as tracked targets. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define MAX_TRACKED 32
#define SYSLOG_READ_ALL 3
#define NOT_INSTALLED 127
/* stress-ng's own exit statuses for a stressor that cannot run here. */
#define NO_RESOURCE 3
#define NOT_IMPLEMENTED 4

/* None of these touches anything but its own memory and children. */
static const char *const stressors[][3] = {
	{ "--vm=1", "--vm-bytes=16M" },
	{ "--mmap=1", "--mmap-bytes=4M", "--mmap-mprotect" },
	{ "--mremap=1", "--mremap-bytes=4M" },
	{ "--mprotect=1" },
	{ "--malloc=1", "--malloc-max=256" },
	{ "--brk=1" },
	{ "--fork=1" },
	{ "--vfork=1" },
	{ "--pthread=1", "--pthread-max=8" },
	{ "--mmapmany=1" },
	{ "--mincore=1" },
	{ "--tlb-shootdown=1" },
};

static pid_t start_stressor(const char *const *words)
{
	char seed[32];
	pid_t pid;

	snprintf(seed, sizeof(seed), "--seed=%u", (uint32_t)random_u64());
	pid = fork();
	MUST(pid >= 0);
	if (pid)
		return pid;
	cgroup_set(&board->stress_ng_group, "cgroup.procs", 0);
	/* Its start-up is long, and would not end among so many busy threads. */
	setpriority(PRIO_PROCESS, 0, -5);
	MUST(!chdir(getenv("WSET_SCRATCH") ?: "/var/tmp"));
	execlp("stress-ng", "stress-ng", "--quiet", "--verify", "--oomable",
	       "--timeout=2", seed, words[0], words[1], words[2], NULL);
	_exit(NOT_INSTALLED);
}

/* Adds to the @count in @ids, and returns their new number. */
static size_t track_members(uint64_t *ids, size_t count)
{
	char members[1024], *next = members;
	pid_t pid;

	MUST(file_read(cgroup_file(&board->stress_ng_group, "cgroup.procs"),
		       members, sizeof(members)));
	while (count < MAX_TRACKED && (pid = (pid_t)strtol(next, &next, 10)) &&
	       *next == '\n') {
		ids[count] = try_track(pid, random_below(MODE_FROM_EXEC));
		count += ids[count] != 0;
	}
	return count;
}

/* Where it crashed says whether to suspect its memory or its code. */
static void show_segfaults(void)
{
	static char log[256 * KIB];
	int size = klogctl(SYSLOG_READ_ALL, log, sizeof(log) - 1);
	char *rest = log, *line;

	log[size > 0 ? size : 0] = '\0';
	while ((line = strsep(&rest, "\n")))
		if (strstr(line, "segfault at") || strstr(line, "traps: "))
			dprintf(STDOUT_FILENO, "# %s\n", line);
}

static bool run_stressor(void)
{
	static size_t turn;
	const char *const *words;
	uint64_t ids[MAX_TRACKED];
	size_t count = 0;
	int status;
	pid_t pid;

	if (!board->stress_ng_group.path[0])
		return lacks(NO_CGROUPS);
	words = stressors[(board->seed + turn++) % ARRAY_SIZE(stressors)];
	pid = start_stressor(words);
	while (!waitpid(pid, &status, WNOHANG)) {
		count = track_members(ids, count);
		nap_up_to(200);
	}
	for (size_t i = 0; i < count; i++)
		try_untrack(WSET_BY_ID(ids[i]));

	/* A signal to the whole process group reaches it too. */
	if (board->stop && (status == SIGINT || status == SIGTERM))
		return false;
	if (status == W_EXITCODE(NOT_INSTALLED, 0))
		return lacks("stress-ng is not installed");
	if (WIFSIGNALED(status))
		show_segfaults();
	if (status && status != W_EXITCODE(NO_RESOURCE, 0) &&
	    status != W_EXITCODE(NOT_IMPLEMENTED, 0))
		fail("stress-ng %s ended with status %#x", words[0], status);
	/* The first process only starts the others. */
	return !status && count > 1;
}

const struct activity stress_ng_activities[] = {
	{ "stress_ng", run_stressor, 100 },
	{},
};
