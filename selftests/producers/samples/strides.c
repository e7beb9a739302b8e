// SPDX-License-Identifier: GPL-2.0
/*
 * Touches a known set of lines, each kind in its own way, and exits with 0 if
 * those have hints and no others do.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "uapi/wset_hints.h"

#define LINES 64

static _Alignas(64) char arena[LINES][64];

/* By line: stores, loads, an atomic, a copy, a fill, a string, and a read. */
static const char expected[LINES + 1] =
	"x..x..x..x..x.x.x.x.x...xxx.xxx.xxxx....xxx.....xxxxx...........";

int main(int argc, char **argv)
{
	/* One, but the compiler cannot know. */
	size_t one = (size_t)argc;
	char *base = *(char *volatile *)&(char *){ arena[0] };
	volatile char *hints = (char *)WSET_HINTS_SHADOW +
			       (unsigned long)base / 64;
	int sum = !argv;

	for (size_t line = 0; line < 12 * one; line += 3)
		base[64 * line] = 1;
	for (size_t line = 12; line < 20 * one; line += 2)
		sum += base[64 * line + 63];
	__atomic_fetch_add(base + 64 * 20, 1, __ATOMIC_SEQ_CST);
	memcpy(base + 64 * 24, base + 64 * 28, 129 * one);
	memset(base + 64 * 32, 1, 256 * one);
	snprintf(base + 64 * 40, 512, "%*d", 130, sum);
	if (read(open("/dev/zero", O_RDONLY), base + 64 * 48, 300) != 300)
		return 2;
	for (int line = 0; line < LINES; line++)
		if (!hints[line] != (expected[line] == '.'))
			return printf("line %d is wrong\n", line);
	return 0;
}
