/* SPDX-License-Identifier: GPL-2.0 */
/* What the code under test prints, as a string. */
#ifndef SELFTESTS_USER_CAPTURE_H
#define SELFTESTS_USER_CAPTURE_H

#include <stdio.h>
#include <string.h>

static char captured[32768];

/* Runs @statement with a stream called "out". The text lasts until the next. */
#define CAPTURE(statement)                                             \
	({                                                             \
		FILE *out = fmemopen(captured, sizeof(captured), "w"); \
                                                                       \
		captured[0] = '\0';                                    \
		statement;                                             \
		fclose(out);                                           \
		(const char *)captured;                                \
	})

#define EXPECT_CAPTURED(part)                               \
	do {                                                \
		const char *found = strstr(captured, part); \
                                                            \
		EXPECT_NE(NULL, found)                      \
		TH_LOG("no '%s' in:\n%s", part, captured);  \
	} while (0)

/* In bytes. */
static inline size_t widest_line(const char *text)
{
	size_t widest = 0;

	for (; *text; text += strspn(text, "\n")) {
		size_t width = strcspn(text, "\n");

		widest = width > widest ? width : widest;
		text += width;
	}
	return widest;
}

#endif /* SELFTESTS_USER_CAPTURE_H */
