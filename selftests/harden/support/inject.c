// SPDX-License-Identifier: GPL-2.0
#include "inject.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/common.h"

int arm_file(const char *path, unsigned int nth)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	char text[16], *end = text + sizeof(text), *digit = end;

	/* By hand, since printf() would add many pages to a puppet's own. */
	do {
		*--digit = (char)('0' + nth % 10);
		nth /= 10;
	} while (nth);
	if (write(fd, digit, end - digit) < 0)
		abort();
	return fd;
}

int arm(unsigned int nth)
{
	return arm_file(OWN_FAIL_NTH, nth);
}

bool disarm(int fd)
{
	char left = 0;

	/* A worker may have retired meanwhile. */
	if ((pread(fd, &left, 1, 0) != 1 || write(fd, "0", 1) != 1) &&
	    errno != ESRCH)
		abort();
	close(fd);
	return left == '0';
}

void allow_faults(const char *names)
{
	char pattern[256];
	glob_t caches;

	snprintf(pattern, sizeof(pattern), "/sys/kernel/slab/{%s}/failslab",
		 names);
	if (glob(pattern, GLOB_BRACE, NULL, &caches))
		fatal("the kernel has no CONFIG_FAILSLAB: see make test-debug");
	for (size_t i = 0; i < caches.gl_pathc; i++)
		setting_change(caches.gl_pathv[i], "1");
	globfree(&caches);
	setting_change(FAILSLAB "cache-filter", "Y");
	setting_change(FAILSLAB "ignore-gfp-wait", "N");
	setting_change(FAILSLAB "verbose", "0");
}

void spare_function(const char *name)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	unsigned long start = 0, end = 0;
	char line[1024], tail[64];

	snprintf(tail, sizeof(tail), " %s\n", name);
	/* They are in order, so a function ends where the next begins. */
	while (symbols && end <= start && fgets(line, sizeof(line), symbols)) {
		if (start)
			end = strtoul(line, NULL, 16);
		else if (strstr(line, tail))
			start = strtoul(line, NULL, 16);
	}
	if (end <= start)
		fatal("/proc/kallsyms has no address for %s", name);
	fclose(symbols);
	setting_change(FAILSLAB "reject-start", "%#lx", start);
	setting_change(FAILSLAB "reject-end", "%#lx", end);
}
