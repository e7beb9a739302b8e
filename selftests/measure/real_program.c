// SPDX-License-Identifier: GPL-2.0
/* The total of sort(1), against the kernel's count in an untracked run. */
#include <fcntl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

#include "measure.h"

#define INPUT_LINES 60000
/* What the loader maps and unmaps again, and smaps no longer shows. */
#define LOADER_PAGES 48

static int make_input(void)
{
	int fd = memfd_create("input", 0);
	FILE *input = fdopen(dup(fd), "w");

	if (!input)
		fatal("cannot make the input: %m");
	for (unsigned int i = 0; i < INPUT_LINES; i++)
		fprintf(input, "%08x %055u\n", i * 2654435761U, i);
	fclose(input);
	return fd;
}

static long step_sort(const unsigned long *arg)
{
	/* malloc gives nothing back, so that all is still mapped at the exit. */
	static char *const environment[] = {
		"LC_ALL=C", "MALLOC_MMAP_MAX_=0",
		"MALLOC_TRIM_THRESHOLD_=1000000000", NULL
	};
	static char *const words[] = { "sort", "--parallel=1",
				       "--buffer-size=64M", NULL };

	personality(ADDR_NO_RANDOMIZE);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	lseek((int)arg[0], 0, SEEK_SET);
	dup2((int)arg[0], STDIN_FILENO);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	execvpe(words[0], words, environment);
	_exit(127);
}

static void await_status(pid_t pid, int expected)
{
	int status = 0;

	if (waitpid(pid, &status, 0) != pid || status != expected)
		fatal("sort has status %#x, not %#x", status, expected);
}

static long referenced_at_exit(int input)
{
	struct puppet sort;
	long kib;

	puppet_start(&sort);
	if (ptrace(PTRACE_SEIZE, sort.pid, 0, PTRACE_O_TRACEEXIT))
		fatal("cannot trace sort: %m");
	puppet_begin(&sort, step_sort, input);
	await_status(sort.pid, W_STOPCODE(SIGTRAP | PTRACE_EVENT_EXIT << 8));
	kib = proc_field(sort.pid, "smaps_rollup", "Referenced:");
	ptrace(PTRACE_DETACH, sort.pid, 0, 0);
	await_status(sort.pid, 0);
	return kib / (long)(PAGE / KIB);
}

TEST_PUPPET(the_total_of_sort_is_what_smaps_calls_referenced)
{
	int input = make_input();
	struct wset_target target;
	uint64_t id, total;
	long referenced;

	/* Fault-around maps only what is cached, so the first run is short. */
	referenced_at_exit(input);
	referenced = referenced_at_exit(input);
	ASSERT_LE(INPUT_LINES * 65 / PAGE, referenced);

	id = track_timed(puppet->pid, WSET_PERIOD_DEFAULT_NS,
			 .options = WSET_OPT_FROM_EXEC);
	puppet_begin(puppet, step_sort, puppet_lend(puppet, input));
	await_status(puppet->pid, 0);
	await_exit(id);

	total = total_of(id).pages.value;
	TH_LOG("total %lu pages, Referenced %ld", total, referenced);
	EXPECT_PAGES_BESIDE(referenced, LOADER_PAGES, total_of(id));
	target = target_of(id);
	EXPECT_STREQ("sort", target.comm);
}

TEST_HARNESS_MAIN
