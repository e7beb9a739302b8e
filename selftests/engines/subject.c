// SPDX-License-Identifier: GPL-2.0
/*
 * subject NAME [NUMBER...]: workloads whose working set is known. They use shared
 * memory where they can, which every report tells apart from the stack and the
 * libraries, and call wset_tick() to end each window.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "wset.h"

#define PAGE 4096L
#define LINE 64
#define KIB 1024L
#define MIB (KIB * KIB)
#define THREADS 2

static char *map(long bytes, int kind)
{
	char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    kind | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, bytes, MADV_NOHUGEPAGE);
	return memory;
}

static __attribute__((noinline)) void touch(volatile char *memory, long bytes,
					    long stride)
{
	for (long at = 0; at < bytes; at += stride)
		memory[at] = 1;
}

/* 100 new pages, with 4 lines in each, before each of @ticks ticks. */
static void fresh(long ticks)
{
	char *memory = map(ticks * 100 * PAGE, MAP_SHARED);

	for (long i = 0; i < ticks; i++) {
		touch(memory + i * 100 * PAGE, 100 * PAGE, PAGE / 4);
		wset_tick();
	}
}

static __attribute__((noinline)) char *make_cold(long bytes)
{
	char *memory = aligned_alloc(PAGE, bytes);

	touch(memory, bytes, PAGE);
	return memory;
}

/* A loop over 1 MiB, three times a tick, beside 16 MiB that is written once. */
static void cold(long ticks)
{
	char *hot = map(MIB, MAP_SHARED);

	make_cold(16 * MIB);
	wset_tick();
	for (long i = 0; i < ticks; i++) {
		for (int pass = 0; pass < 3; pass++)
			touch(hot, MIB, PAGE);
		wset_tick();
	}
}

/* Half of 8 MiB is given back before the tick that follows its writing. */
static void unmap(long unused __attribute__((unused)))
{
	char *memory = map(8 * MIB, MAP_PRIVATE);

	wset_tick();
	touch(memory, 8 * MIB, PAGE);
	munmap(memory, 4 * MIB);
	wset_tick();
	madvise(memory + 4 * MIB, MIB, MADV_DONTNEED);
	wset_tick();
}

/* Reads 1000 pages that were never written, and then writes 100 of them. */
static void zeros(long unused __attribute__((unused)))
{
	volatile char *memory = map(1000 * PAGE, MAP_PRIVATE);

	for (long at = 0; at < 1000 * PAGE; at += PAGE)
		(void)memory[at];
	wset_tick();
	touch(memory, 100 * PAGE, PAGE);
}

static void sparse(long unused __attribute__((unused)))
{
	touch(map(16 * MIB * MIB, MAP_PRIVATE), 16 * MIB * MIB, 16 * KIB * MIB);
}

static void huge(long unused __attribute__((unused)))
{
	char *memory = map(66 * MIB, MAP_PRIVATE);

	memory += -(unsigned long)memory % (2 * MIB);
	madvise(memory, 64 * MIB, MADV_HUGEPAGE);
	wset_tick();
	touch(memory, 64 * MIB, 2 * MIB);
	wset_tick();
}

/* Each of these three touches @pages pages, and ends without a word. */
static void killed(long pages)
{
	touch(map(pages * PAGE, MAP_PRIVATE), pages * PAGE, PAGE);
	raise(SIGKILL);
}

static void execs(long pages)
{
	touch(map(pages * PAGE, MAP_PRIVATE), pages * PAGE, PAGE);
	execl("/proc/self/exe", "subject", "killed", "300", NULL);
}

/* The child writes its own copy of the parent's pages, and 300 more. */
static void forks(long pages)
{
	char *memory = map(pages * PAGE, MAP_PRIVATE);

	touch(memory, pages * PAGE, PAGE);
	if (!fork()) {
		touch(memory, pages * PAGE, PAGE);
		killed(300);
	}
	wait(NULL);
}

static void *each_line_once(void *memory)
{
	for (int first = 0; first < PAGE; first += LINE)
		touch((char *)memory + first, 32 * MIB - first, PAGE);
	return NULL;
}

/* No line of 64 MiB is touched twice, so a hint that a sweep loses stays lost. */
static void racing(long unused __attribute__((unused)))
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, each_line_once,
			       map(32 * MIB, MAP_SHARED));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

/* Over @kib KiB of a heap of 320 MiB, for $SUBJECT_SECONDS or else 9 ticks. */
static void loop(long kib)
{
	const char *seconds = getenv("SUBJECT_SECONDS");
	char *heap = sbrk(320 * MIB);
	time_t end;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	touch(heap, 320 * MIB, PAGE);
	end = seconds ? time(NULL) + atoi(seconds) : 0;
	if (write(STDOUT_FILENO, "ready\n", 6) < 0)
		err(1, "write");
	for (int i = 0; seconds ? time(NULL) < end : i < 9; i++) {
		for (long done = 0; done < 16 * KIB; done += kib)
			touch(heap, kib * KIB, PAGE);
		if (!getenv("SUBJECT_SILENT"))
			wset_tick();
	}
}

/* 40 blocks of 4 MiB, each at a new address, and none for long. */
static void churn(long unused __attribute__((unused)))
{
	char *memory = map(160 * MIB, MAP_PRIVATE);

	wset_tick();
	for (int i = 0; i < 40; i++, memory += 4 * MIB) {
		touch(memory, 4 * MIB, PAGE);
		munmap(memory, 4 * MIB);
	}
	wset_tick();
}

/* Two instructions a turn. */
static void spin(long turns)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long number);
	} workloads[] = {
		{ "fresh", fresh },   { "cold", cold },	    { "unmap", unmap },
		{ "zeros", zeros },   { "sparse", sparse }, { "huge", huge },
		{ "killed", killed }, { "execs", execs },   { "forks", forks },
		{ "racing", racing }, { "loop", loop },	    { "churn", churn },
		{ "spin", spin },
	};

	for (size_t i = 0;
	     argc > 1 && i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (!strcmp(argv[1], workloads[i].name)) {
			workloads[i].run(argc > 2 ? atol(argv[2]) : 0);
			return 0;
		}
	}
	errx(2, "usage: subject NAME [NUMBER]");
}
