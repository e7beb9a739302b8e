/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every test leans on: sizes, giving up, waiting, and cleaning up.
 *
 * The helpers in this directory return no errors. One that cannot do its job
 * calls fatal(), which fails the test, so a test checks only its own subject.
 */
#ifndef SELFTESTS_CHECK_H
#define SELFTESTS_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB 1024UL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define PAGE (4 * KIB)
#define HUGE_PAGE (2 * MIB)
#define MSEC 1000000ULL /* in nanoseconds */

/* Both are in seconds, and long enough for KASAN under emulation. */
#define WAIT_SECONDS 120
#define TEST_SECONDS 600

/* Prints a TAP comment, runs undo_all() and fails the test. */
void fatal(const char *format, ...)
	__attribute__((noreturn, format(printf, 1, 2)));

uint64_t monotonic_ns(void);
void sleep_ns(uint64_t ns);

/* Naps, or calls fatal() if WAIT_SECONDS have passed since @since_ns. */
void wait_more(uint64_t since_ns, const char *condition);

#define WAIT_UNTIL(condition)                            \
	do {                                             \
		uint64_t since_ns = monotonic_ns();      \
                                                         \
		while (!(condition))                     \
			wait_more(since_ns, #condition); \
	} while (0)

/*
 * Queues @undo, with a copy of @data. undo_all() runs the queue, newest first,
 * and belongs in FIXTURE_TEARDOWN. What a killed test leaves in the queue runs
 * at the next undo_all(), or when the test program ends.
 */
void undo_later(void (*undo)(const void *data), const void *data, size_t size);
void undo_all(void);

#endif /* SELFTESTS_CHECK_H */
