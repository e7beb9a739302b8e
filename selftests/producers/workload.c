// SPDX-License-Identifier: GPL-2.0
/*
 * workload NAME: uses a number of lines that is known. It stops twice before its
 * work and once after, or runs straight through if its stdin cannot be mapped.
 */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/check.h"
#include "common/thread.h"
#include "workload.h"
#include "wset.h"

#define LINE 64
#define THREADS 4

/* Absent from the build that has no runtime. */
#pragma weak wset_touch

static volatile struct pace unpaced = { .allowed = LONG_MAX };
static volatile struct pace *pace;

static void stop(void)
{
	long number = ++pace->reached;

	while (pace->allowed < number)
		usleep(2000);
}

static char *map(size_t size, int advice)
{
	char *start = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		exit(1);
	start += -(uintptr_t)start % HUGE_PAGE;
	madvise(start, size, advice);
	return start;
}

#define STORE_EACH(type, start, size, stride)                    \
	do {                                                     \
		for (size_t at = 0; at < (size); at += (stride)) \
			*(volatile type *)((start) + at) = 1;    \
	} while (0)

static void nothing(void)
{
}

static void dense(void)
{
	char *start = map(32 * MIB, MADV_NOHUGEPAGE);

	STORE_EACH(uint64_t, start, 32 * MIB, sizeof(uint64_t));
	munmap(start, 32 * MIB);
}

static void byte_per_page(int advice)
{
	char *start = map(32 * MIB, advice);

	STORE_EACH(char, start, 32 * MIB, PAGE);
}

static void sparse(void)
{
	byte_per_page(MADV_NOHUGEPAGE);
}

static void sparse_huge(void)
{
	byte_per_page(MADV_HUGEPAGE);
}

/* Each loop is a stop: it runs until it is allowed on. */
static void two_loops(int advice)
{
	char *start = map(HUGE_PAGE, advice);

	for (int loop = 0; loop < 2; loop++) {
		long number = ++pace->reached;

		do {
			STORE_EACH(char, start + loop * LINE,
				   LOOP_LINES * 2 * LINE, 2 * LINE);
			pace->passes++;
		} while (pace->allowed < number);
		stop();
	}
}

static void loops(void)
{
	two_loops(MADV_NOHUGEPAGE);
}

static void loops_huge(void)
{
	two_loops(MADV_HUGEPAGE);
}

static void fields(void)
{
	struct element {
		char before[72];
		uint64_t field;
		char after[176];
	} *elements = (void *)map(16 * MIB, MADV_NOHUGEPAGE);

	for (size_t i = 0; i < 16 * MIB / sizeof(*elements); i++)
		elements[i].field = i;
}

static void straddles(void)
{
	char *start = map(16 * MIB, MADV_NOHUGEPAGE);

	STORE_EACH(uint64_t, start + 60, 16 * MIB, PAGE);
}

static void *fill_quarter(void *start)
{
	STORE_EACH(char, (char *)start, MIB, LINE);
	return NULL;
}

static void threads(void)
{
	char *start = map(THREADS * MIB, MADV_NOHUGEPAGE);
	pthread_t workers[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (start_small_thread(&workers[i], fill_quarter,
				       start + i * MIB))
			exit(1);
	for (int i = 0; i < THREADS; i++)
		pthread_join(workers[i], NULL);
}

/* The parent uses every line of 1 MiB. The child stops, and uses one a page. */
static void forks(void)
{
	char *start = map(MIB, MADV_NOHUGEPAGE);

	fill_quarter(start);
	if (!fork()) {
		pace->child = getpid();
		stop();
		stop();
		STORE_EACH(char, start, MIB, PAGE);
		stop();
		_exit(0);
	}
	wait(NULL);
}

/* Three lines a page, by a store that the plugin cannot see. */
static void touches(void)
{
	char *start = map(4 * MIB, MADV_NOHUGEPAGE);

	for (char *page = start; page < start + 4 * MIB; page += PAGE) {
		wset_touch(page, 3 * LINE);
		__asm__ volatile("movb $1, (%0)" : : "r"(page) : "memory");
	}
}

#define NAMED(function)             \
	{                           \
#function, function \
	}

static const struct {
	const char *name;
	void (*run)(void);
} workloads[] = {
	NAMED(nothing), NAMED(dense),	   NAMED(sparse),  NAMED(sparse_huge),
	NAMED(loops),	NAMED(loops_huge), NAMED(fields),  NAMED(straddles),
	NAMED(threads), NAMED(forks),	   NAMED(touches),
};

int main(int argc, char **argv)
{
	void (*run)(void) = NULL;

	for (size_t i = 0; i < sizeof(workloads) / sizeof(workloads[0]); i++)
		if (argc == 2 && !strcmp(argv[1], workloads[i].name))
			run = workloads[i].run;
	if (!run)
		return 2;
	pace = mmap(NULL, sizeof(*pace), PROT_READ | PROT_WRITE, MAP_SHARED,
		    STDIN_FILENO, 0);
	if (pace == MAP_FAILED)
		pace = &unpaced;
	stop();
	stop();
	run();
	stop();
	return 0;
}
