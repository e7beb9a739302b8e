// SPDX-License-Identifier: GPL-2.0
/*
 * What this CPU does with accessed bits, seen through clear_refs and smaps: what
 * setting one again costs, whether any is set without an access, and how many
 * stay clear because of the TLB. It needs no module and no privilege.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#include "lib/levels/smaps.h"
#include "lib/util.h"

#define PAGE 4096L
#define ROUNDS 41
#define SPARE_PAGES 64
#define WINDOW_NS (20 * NSEC_PER_MSEC)
#define GUESSED_PAGES 1024
#define TRAINING 31

static volatile char *spare;

static int compare(const void *a, const void *b)
{
	return WSET_ORDER(*(const double *)a, *(const double *)b);
}

static double median(double *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare);
	return values[ROUNDS / 2];
}

static double nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static void pass(volatile char *memory, long pages, long stride)
{
	for (long i = 0; i < pages; i += stride)
		memory[i * PAGE + i % 64 * 64]++;
}

/* Between guards, so that smaps shows it alone. */
static volatile char *map(long pages)
{
	char *memory = mmap(NULL, (pages + 2) * PAGE, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED ||
	    mprotect(memory + PAGE, pages * PAGE, PROT_READ | PROT_WRITE))
		err(1, "mmap");
	madvise(memory + PAGE, pages * PAGE, MADV_NOHUGEPAGE);
	pass(memory + PAGE, pages, 1);
	return memory + PAGE;
}

static void unmap(volatile char *memory, long pages)
{
	munmap((char *)memory - PAGE, (pages + 2) * PAGE);
}

static void clear_refs(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/clear_refs", pid);
	int fd = open(path, O_WRONLY);

	if (write(fd, "1", 1) != 1)
		err(1, "%s", path);
	close(fd);
}

static void flush(void)
{
	mprotect((char *)spare, SPARE_PAGES * PAGE, PROT_READ);
	mprotect((char *)spare, SPARE_PAGES * PAGE, PROT_READ | PROT_WRITE);
}

static long referenced(pid_t pid, volatile char *memory)
{
	g_autoptr(GArray) smaps = wset_smaps_new();

	wset_smaps_add(smaps, pid);
	for (size_t i = 0; i < smaps->len; i++) {
		struct wset_smap *map =
			&g_array_index(smaps, struct wset_smap, i);

		if (map->start == (uintptr_t)memory)
			return map->referenced / PAGE;
	}
	errx(1, "smaps lacks the mapping");
}

static double timed_pass(volatile char *memory, long pages)
{
	double before;

	flush();
	before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	pass(memory, pages, 1);
	return (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before) / pages;
}

static void cost(long pages)
{
	double clearing[ROUNDS], cleared[ROUNDS], set[ROUNDS];
	volatile char *memory = map(pages);

	for (int i = 0; i < ROUNDS; i++) {
		double before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);

		clear_refs(getpid());
		clearing[i] = (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before) /
			      pages;
		cleared[i] = timed_pass(memory, pages);
		set[i] = timed_pass(memory, pages);
	}
	printf("%8ld %14.0f %14.0f %12.0f %12.0f\n", pages, median(clearing),
	       median(cleared), median(set), median(cleared) - median(set));
	unmap(memory, pages);
}

/* A branch that is slow to resolve, and has been taken many times before. */
static __attribute__((noinline)) void load_if(volatile char *address,
					      volatile int *wanted)
{
	_mm_clflush((void *)wanted);
	_mm_mfence();
	if (*wanted)
		(void)*address;
}

static void mispredicted(volatile char *memory)
{
	static volatile int wanted[TRAINING + 1][16];

	for (int i = 0; i < TRAINING; i++)
		wanted[i][0] = 1;
	for (long page = 0; page < GUESSED_PAGES; page++) {
		for (int i = rand() % (TRAINING / 2); i <= TRAINING; i++) {
			volatile char *addresses[] = { spare,
						       memory + page * PAGE };

			load_if(addresses[i / TRAINING], wanted[i]);
		}
	}
}

static void prefetched(volatile char *memory)
{
	for (long page = 0; page < GUESSED_PAGES; page++) {
		_mm_prefetch((const char *)memory + page * PAGE, _MM_HINT_T0);
		_mm_mfence();
	}
}

static void every_other_page(volatile char *memory)
{
	pass(memory, GUESSED_PAGES, 2);
}

static void streamed(volatile char *memory)
{
	for (long page = 0; page < GUESSED_PAGES; page += 8)
		for (long at = 0; at < 4 * PAGE; at += 64)
			(void)memory[page * PAGE + at];
}

static void guess(const char *name, void (*work)(volatile char *), long truth)
{
	volatile char *memory = map(GUESSED_PAGES);
	double extra[ROUNDS], middle;

	for (int i = 0; i < ROUNDS; i++) {
		clear_refs(getpid());
		flush();
		work(memory);
		extra[i] = referenced(getpid(), memory) - truth;
	}
	middle = median(extra);
	printf("%-44s %8ld %8.0f %8.0f\n", name, truth, middle,
	       extra[ROUNDS - 1]);
	unmap(memory, GUESSED_PAGES);
}

/* A window is of the loop's own CPU time, so that it holds whole passes. */
static void missed(long pages)
{
	volatile char *memory = map(pages);
	double seen[ROUNDS], middle;
	pid_t child = fork();
	clockid_t clock;

	while (!child)
		pass(memory, pages, 1);
	if (child < 0 || clock_getcpuclockid(child, &clock))
		errx(1, "cannot start the loop");
	for (int i = -3; i < ROUNDS; i++) {
		double since;

		clear_refs(child);
		for (since = nanoseconds(clock);
		     nanoseconds(clock) - since < WINDOW_NS;)
			usleep(WINDOW_NS / NSEC_PER_USEC);
		seen[MAX(i, 0)] = 100.0 * referenced(child, memory) / pages;
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	middle = median(seen);
	printf("%8ld %9.1f%% %9.1f%% %9.1f%%\n", pages, middle, seen[0],
	       seen[ROUNDS - 1]);
	unmap(memory, pages);
}

int main(void)
{
	spare = map(SPARE_PAGES);
	printf("Nanoseconds a page, for a write to each after a TLB flush; medians of %d\n"
	       "   PAGES     CLEAR_REFS  BIT WAS CLEAR  BIT WAS SET   DIFFERENCE\n",
	       ROUNDS);
	for (long pages = 1024; pages <= 65536; pages *= 8)
		cost(pages);
	printf("\nBits set without an access, in %d pages\n%-44s %8s %8s %8s\n",
	       GUESSED_PAGES, "", "TOUCHED", "MEDIAN", "MOST");
	guess("a write to every other page", every_other_page,
	      GUESSED_PAGES / 2);
	guess("reading 4 pages of each 8, line by line", streamed,
	      GUESSED_PAGES / 2);
	guess("a load behind a mispredicted branch, of each", mispredicted, 0);
	guess("a prefetch instruction for each", prefetched, 0);
	puts("\nWhat clear_refs sees of a loop in 20 ms, with no flush\n"
	     "   PAGES     MEDIAN      LEAST       MOST");
	for (long pages = 16; pages <= 16384; pages *= 4)
		missed(pages);
	return 0;
}
