// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the output of `valgrind --tool=lackey --trace-mem=yes`, and prints how
 * many distinct lines of data it shows: in all, and in the ranges of census.so.
 * It shares nothing with the producers that it is a check on.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LINE_SIZE 64
/* Valgrind keeps a client within 128 GiB. Pages of this stay untouched. */
#define MAX_LINES ((128UL << 30) / LINE_SIZE)

#define PIPE_SIZE (1 << 20)

/* Lackey writes each line by itself. Waking for each would slow it down. */
static char *read_line(char *text, int size)
{
	static unsigned int count;
	int waiting;

	if (!count)
		fcntl(STDIN_FILENO, F_SETPIPE_SZ, PIPE_SIZE);
	if (!(count++ % 1024) && !ioctl(STDIN_FILENO, FIONREAD, &waiting) &&
	    waiting < PIPE_SIZE / 32)
		usleep(10000);
	return fgets_unlocked(text, size, stdin);
}

int main(void)
{
	unsigned long total = 0, in_ranges = 0, first, last;
	unsigned char *seen = calloc(MAX_LINES / 8, 1);
	char text[256], *rest;

	if (!seen)
		return 1;
	while (read_line(text, sizeof(text))) {
		if (text[0] == ' ' && strchr("LSM", text[1]) &&
		    text[2] == ' ') {
			unsigned long address = strtoul(text + 3, &rest, 16);

			first = address / LINE_SIZE;
			last = (address + strtoul(rest + 1, NULL, 10) - 1) /
			       LINE_SIZE;
			if (last >= MAX_LINES)
				return 1;
			for (; first <= last; first++) {
				total += !(seen[first / 8] >> first % 8 & 1);
				seen[first / 8] |= 1 << first % 8;
			}
		} else if (text[0] == 'c' &&
			   sscanf(text, "census %lu %lu", &first, &last) == 2) {
			for (; first <= last && first < MAX_LINES; first++)
				in_ranges += seen[first / 8] >> first % 8 & 1;
		}
	}
	printf("%lu %lu\n", total, in_ranges);
	free(seen);
	return 0;
}
