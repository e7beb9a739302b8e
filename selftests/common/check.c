// SPDX-License-Identifier: GPL-2.0
#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define SECOND (1000 * MSEC)
#define UNDO_MAX 4096

struct undo_entry {
	void (*undo)(const void *data);
	uint64_t data[31];
};

/* Shared between the harness and its tests, so that it outlives a test. */
static struct undo_queue {
	pid_t harness;
	unsigned int count;
	struct undo_entry entries[UNDO_MAX];
} * queue;

void fatal(const char *format, ...)
{
	va_list args;

	fputs("# gave up: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	undo_all();
	abort();
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_ns(uint64_t ns)
{
	struct timespec left = { (time_t)(ns / SECOND), (long)(ns % SECOND) };

	while (nanosleep(&left, &left))
		;
}

void wait_more(uint64_t since_ns, const char *condition)
{
	uint64_t waited = monotonic_ns() - since_ns;

	if (waited > WAIT_SECONDS * SECOND)
		fatal("waited too long for %s", condition);
	sleep_ns(waited < 40 * MSEC ? waited / 4 : 10 * MSEC);
}

void undo_later(void (*undo)(const void *data), const void *data, size_t size)
{
	struct undo_entry *entry = &queue->entries[queue->count];

	if (queue->count == UNDO_MAX || size > sizeof(entry->data)) {
		undo(data);
		fatal("no room in the undo queue");
	}
	entry->undo = undo;
	memcpy(entry->data, data, size);
	queue->count++;
}

void undo_all(void)
{
	while (queue && queue->count) {
		const struct undo_entry *entry;

		entry = &queue->entries[--queue->count];
		entry->undo(entry->data);
	}
}

static void __attribute__((constructor(101))) undo_init(void)
{
	void *shared = mmap(NULL, sizeof(*queue), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		fatal("cannot map the undo queue: %m");
	queue = shared;
	queue->harness = getpid();
}

static void __attribute__((destructor)) undo_leftovers(void)
{
	if (getpid() == queue->harness)
		undo_all();
}
