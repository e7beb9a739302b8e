/* SPDX-License-Identifier: GPL-2.0 */
/* Lets a program that carries hints check its own shadow, with no module. */
#ifndef SELFTESTS_ARENA_H
#define SELFTESTS_ARENA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ARENA_SIZE (1UL << 20)

/* Page-aligned and zero at first, though the compiler cannot know it. */
extern char *arena;

/* Where the hint for @address is, by the header. */
char *hint_of(const void *address);
int under_valgrind(void);

void hints_wipe(const void *start, size_t size);
/* The hinted lines, counted from @start's, as in "0 2-5". */
const char *hints_list(const void *start, size_t size);

/* These hide a value from the optimiser: where it goes, or where it is from. */
void keep(long value);
long opaque(long value);

#ifdef __cplusplus
}
#endif

/* The statements hint exactly these lines of the @size bytes at @start. */
#define EXPECT_LINES_OF(start, size, lines, ...)              \
	do {                                                  \
		hints_wipe(start, size);                      \
		__VA_ARGS__;                                  \
		const char *hinted = hints_list(start, size); \
		EXPECT_STREQ(lines, hinted);                  \
	} while (0)

#define EXPECT_LINES(lines, ...) \
	EXPECT_LINES_OF(arena, ARENA_SIZE, lines, __VA_ARGS__)

/* The object of this type that is @offset bytes into the arena. */
#define AT(type, offset) (*(type *)(arena + (offset)))

#endif /* SELFTESTS_ARENA_H */
