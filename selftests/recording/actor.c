// SPDX-License-Identifier: GPL-2.0
/* actor STEP...: takes each step in turn, and prints what a test must know. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actor.h"
#include "lib/util.h"

static char **next_step;
static char *region;

static void say(const char *word, unsigned long number)
{
	dprintf(STDOUT_FILENO, "%s %#lx\n", word, number);
}

static void *map_self(void *address)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	void *start = mmap(address, PAGE, PROT_READ,
			   MAP_PRIVATE | (address ? MAP_FIXED : 0), fd, 0);

	close(fd);
	return start;
}

static void *map_fresh(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void tell_pid(void)
{
	say("pid", getpid());
}

/* A file, and then anonymous memory in its place. */
static void replace(void)
{
	void *start = map_self(NULL);

	say("file_ns", monotonic_ns());
	say("replaced",
	    (unsigned long)mmap(start, PAGE, PROT_READ | PROT_WRITE,
				MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

static void map_file(void)
{
	say("file", (unsigned long)map_self(NULL));
}

static void move_file(void)
{
	say("moved",
	    (unsigned long)mremap(map_self(NULL), PAGE, PAGE,
				  MREMAP_FIXED | MREMAP_MAYMOVE, ACTOR_MOVED));
}

static void grow_heap(void)
{
	say("heap", (unsigned long)sbrk(2 * PAGE) + PAGE);
}

static void flood(void)
{
	void *start = map_self(NULL);

	for (int i = 1; i < ACTOR_FLOOD; i++)
		map_self(start);
	say("flooded", (unsigned long)start);
}

static void touch(size_t size)
{
	for (size_t at = 0; at < size; at += PAGE)
		((volatile char *)region)[at] = 1;
}

static void fill(void)
{
	region = map_fresh(ACTOR_FILLED);
	madvise(region, ACTOR_FILLED, MADV_NOHUGEPAGE);
	touch(ACTOR_FILLED);
	say("filled", (unsigned long)region);
}

static void touch_hot(void)
{
	touch(ACTOR_HOT);
	say("touched", ACTOR_HOT);
}

static void await_go(void)
{
	sigset_t go;
	int number;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	say("waiting", getpid());
	alarm(TEST_SECONDS);
	sigwait(&go, &number);
}

static void ignore_interrupt(void)
{
	signal(SIGINT, SIG_IGN);
}

/* The child takes the other steps. */
static void fork_and_wait(void)
{
	int status;

	if (fork() && wait(&status) > 0)
		exit(WEXITSTATUS(status));
}

static void exec_self(void)
{
	next_step[-1] = "actor";
	execv("/proc/self/exe", next_step - 1);
}

static void fail(void)
{
	exit(ACTOR_FAILURE);
}

static void *take_steps(void *unused);

/* A new thread takes the other steps, and the leader exits. */
static void hand_to_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, take_steps, NULL);
	pthread_exit(NULL);
}

static void *take_steps(void *unused)
{
	static const struct {
		const char *name;
		void (*take)(void);
	} steps[] = {
		{ "pid", tell_pid },	   { "replace", replace },
		{ "file", map_file },	   { "move", move_file },
		{ "heap", grow_heap },	   { "flood", flood },
		{ "fill", fill },	   { "touch", touch_hot },
		{ "wait", await_go },	   { "deaf", ignore_interrupt },
		{ "fork", fork_and_wait }, { "exec", exec_self },
		{ "fail", fail },	   { "thread", hand_to_thread },
	};

	while (*next_step) {
		const char *name = *next_step++;

		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			if (!strcmp(steps[i].name, name))
				steps[i].take();
	}
	return unused;
}

int main(int argc, char **argv)
{
	next_step = argv + 1;
	take_steps(NULL);
	return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
