// SPDX-License-Identifier: GPL-2.0
/*
 * generator HOW NAME...: allocates through generated functions, outermost first,
 * which have the code of Python's trampolines. HOW says when they get their names:
 * "early", "late", "stale" or "forked".
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STRIDE 16

/* sub $8, %rsp; call *%rsi; add $8, %rsp; ret */
static const char trampoline[] = "\x48\x83\xec\x08\xff\xd6\x48\x83\xc4\x08\xc3";

typedef void body_fn(int depth);
typedef void trampoline_fn(int depth, body_fn *body);

static char *code, **names;
static int count;
static volatile int returns;

static void interpret(int depth)
{
	if (depth < count)
		((trampoline_fn *)(code + depth * STRIDE))(depth + 1,
							   interpret);
	else
		memset(malloc(1234567), 1, 1234567);
	returns++;
}

static void write_map(bool stale)
{
	const struct timespec long_ago[2] = { { 1, 0 }, { 1, 0 } };
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	dprintf(fd, "junk\n%lx %x py::replaced:old.py\n0 0 empty\n", (long)code,
		count * STRIDE);
	for (int i = 0; i < count; i++)
		dprintf(fd, "%#lx %x %s\n", (long)code + i * STRIDE, STRIDE,
			names[i]);
	dprintf(fd, "%lx %x py::unfinished", (long)code, count * STRIDE);
	if (stale)
		futimens(fd, long_ago);
	close(fd);
}

int main(int argc, char **argv)
{
	const char *how = argv[1];

	names = argv + 2;
	count = argc - 2;
	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < count; i++)
		memcpy(code + i * STRIDE, trampoline, sizeof(trampoline));
	if (strcmp(how, "late"))
		write_map(!strcmp(how, "stale"));
	if (!strcmp(how, "forked") && fork())
		return wait(NULL) < 0;
	interpret(0);
	if (!strcmp(how, "late")) {
		/* The recorder has most likely met them by then. */
		usleep(200000);
		write_map(false);
	}
	return 0;
}
