/* SPDX-License-Identifier: GPL-2.0 */
/* What the subject does. A test knows each allocation by its size. */
#ifndef SELFTESTS_HEAP_SUBJECT_H
#define SELFTESTS_HEAP_SUBJECT_H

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

#define KEPT __attribute__((noipa))
/* After a call, it keeps the caller's frame on the stack. */
#define USE(value) ({ __asm__ volatile("" : : "r"(value) : "memory"); })

#endif /* SELFTESTS_HEAP_SUBJECT_H */
