// SPDX-License-Identifier: GPL-2.0
/*
 * The programs do next to nothing. A compiler would only hide the cost of its
 * fork, exec and exit behind its own.
 */
#include "job.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

#define DIRECTORY "/tmp/wset-bench-XXXXXX"

static char directory[sizeof(DIRECTORY)];

static bool succeeds(pid_t child)
{
	int status;

	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static bool run_program(char *const argv[])
{
	char *const environment[] = { "PATH=/usr/bin:/bin", NULL };
	pid_t child;

	return !posix_spawnp(&child, argv[0], NULL, NULL, argv, environment) &&
	       succeeds(child);
}

static bool run_forks(unsigned int count)
{
	while (count--) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		if (!succeeds(child))
			return false;
	}
	return true;
}

static bool run_shell(unsigned int count)
{
	char loop[128];

	snprintf(loop, sizeof(loop),
		 "i=0; while [ $i -lt %u ]; do /bin/true; i=$((i + 1)); done",
		 count);
	return run_program((char *[]){ "sh", "-ec", loop, NULL });
}

static bool run_make(unsigned int count __attribute__((unused)))
{
	return run_program(
		(char *[]){ "make", "-srB", "-j8", "-C", directory, NULL });
}

static const struct {
	const char *name;
	unsigned int children;
	bool (*run)(unsigned int count);
} jobs[JOBS] = {
	[JOB_FORKS] = { "forks and exits", 300, run_forks },
	[JOB_SHELL] = { "commands of a shell", 2000, run_shell },
	[JOB_MAKE] = { "files of make -j8", 200, run_make },
};

const char *job_name(enum job job)
{
	return jobs[job].name;
}

unsigned int job_children(enum job job)
{
	return jobs[job].children / settings.shrink;
}

static long step_job(const unsigned long *arg)
{
	uint64_t start_ns = monotonic_ns();

	if (!jobs[arg[0]].run(job_children(arg[0])))
		return -ECHILD;
	return (long)(monotonic_ns() - start_ns);
}

double job_run(struct runner *runner, enum job job)
{
	long ns = puppet_run(&runner->puppet, step_job, job);

	bench_sleep(0);
	return (double)puppet_succeeded(ns, job_name(job)) / MSEC;
}

static int remove_entry(const char *path,
			const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)),
			struct FTW *place __attribute__((unused)))
{
	return remove(path);
}

static void remove_directory(const void *path)
{
	nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

/* A recipe this plain gets no shell: make starts it with posix_spawn(). */
static void write_makefile(void)
{
	char path[sizeof(directory) + sizeof("/Makefile")];
	FILE *file;

	memcpy(directory, DIRECTORY, sizeof(directory));
	if (!mkdtemp(directory))
		fatal("cannot make a directory in /tmp: %m");
	undo_later(remove_directory, directory, sizeof(directory));
	snprintf(path, sizeof(path), "%s/Makefile", directory);
	file = fopen(path, "we");
	if (!file)
		fatal("cannot create %s: %m", path);
	fputs("all:", file);
	for (unsigned int i = 0; i < job_children(JOB_MAKE); i++)
		fprintf(file, " %u.o", i);
	fputs("\n%.o:\n\ttouch $@\n", file);
	if (fclose(file))
		fatal("cannot write %s: %m", path);
}

void runner_start(struct runner *runner)
{
	if (!cgroups_available())
		fatal(NO_CGROUPS);
	write_makefile();
	/* At new addresses, the emulator would translate each program anew. */
	personality(ADDR_NO_RANDOMIZE);
	cgroup_make(&runner->group, GIB);
	puppet_start(&runner->puppet);
	cgroup_set(&runner->group, "cgroup.procs", runner->puppet.pid);

	/* The first run of a program reads it from the disk. */
	for (enum job job = 0; job < JOBS; job++)
		if (!jobs[job].run(1))
			fatal("cannot run the %s", job_name(job));
}
