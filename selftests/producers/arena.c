// SPDX-License-Identifier: GPL-2.0
/* Built without the plugin. */
#include "arena.h"

#include <stdio.h>
#include <string.h>

#include "uapi/wset_hints.h"

static char storage[ARENA_SIZE] __attribute__((aligned(4096)));
char *arena = storage;

static const struct wset_hints_header *const header = (void *)WSET_HINTS_HEADER;

char *hint_of(const void *address)
{
	return (char *)header->shadow +
	       ((unsigned long)address >> WSET_HINTS_LINE_SHIFT);
}

int under_valgrind(void)
{
	return header->producer == WSET_PRODUCER_VALGRIND;
}

static size_t line_count(const char *start, size_t size)
{
	return hint_of(start + size - 1) - hint_of(start) + 1;
}

void hints_wipe(const void *start, size_t size)
{
	memset(hint_of(start), 0, line_count(start, size));
}

const char *hints_list(const void *start, size_t size)
{
	static char text[ARENA_SIZE / 8];
	const char *hints = hint_of(start);
	size_t count = line_count(start, size);
	char *end = text;

	text[1] = '\0';
	for (size_t line = 0; line < count; line++) {
		if (!hints[line])
			continue;
		if (!line || !hints[line - 1])
			end += sprintf(end, " %zu", line);
		else if (line + 1 == count || !hints[line + 1])
			end += sprintf(end, "-%zu", line);
	}
	return text + 1;
}

void keep(long value)
{
	__asm__ volatile("" : : "r"(value));
}

long opaque(long value)
{
	return value;
}
