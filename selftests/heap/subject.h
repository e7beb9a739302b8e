/* SPDX-License-Identifier: GPL-2.0 */
/* What the subject does. A test knows each allocation by its size. */
#ifndef SELFTESTS_HEAP_SUBJECT_H
#define SELFTESTS_HEAP_SUBJECT_H

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MARK(n) (70001 + (n))
#define PAGES(n) ((n)*4096UL)

#define FAMILY_CALLS 8
#define NEW_CALLS 8
#define THREADS 4
#define THREAD_ROUNDS 20000 /* all of them fill the ring twice */
#define FORKS 20
#define SIGNALS 200
#define RELOADS 6
#define SHALLOW_CALLS 100
#define DEEP_CALLS 300
#define TOUCHED_PAGES 32
#define FLOODS 1200
#define CONFINED_ROUNDS 70000 /* they fill the ring twice */

#define KEPT __attribute__((noipa))
/* After a call, it keeps the caller's frame on the stack. */
#define USE(value) ({ __asm__ volatile("" : : "r"(value) : "memory"); })

#define CHECK(condition)                                                      \
	({                                                                    \
		if (!(condition)) {                                           \
			fprintf(stderr, "subject: failed: %s\n", #condition); \
			_exit(1);                                             \
		}                                                             \
	})

struct scene {
	const char *name;
	void (*play)(void);
};

#define SCENE(name)         \
	{                   \
#name, name \
	}

/* @scenes end with an empty one. Returns the exit status. */
static inline __attribute__((always_inline)) int
play(const struct scene *scenes, const char *name)
{
	for (; name && scenes->name; scenes++) {
		if (!strcmp(name, scenes->name)) {
			scenes->play();
			return 0;
		}
	}
	return 2;
}

#endif /* SELFTESTS_HEAP_SUBJECT_H */
