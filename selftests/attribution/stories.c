// SPDX-License-Identifier: GPL-2.0
/* stories NAME FILE [SCALE]: writes a recording for report.sh or a benchmark. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

#define BLOCK (64 * MIB)

static struct script story, *const s = &story;

static void allocate_three(void)
{
	script_malloc(s, "main:10;all:20;xmalloc:5", ARENA, BLOCK);
	script_malloc(s, "main:11;quarter:30;xmalloc:5", ARENA + BLOCK, BLOCK);
	script_malloc(s, "main:12;none:40;xmalloc:5", ARENA + 2 * BLOCK, BLOCK);
}

static void loop_over_three(uint32_t shift)
{
	allocate_three();
	for (int i = 0; i < 4; i++) {
		script_touch(s, ARENA, BLOCK + BLOCK / 4);
		script_resident(s, ARENA, 3 * BLOCK);
		s->open.shift = shift;
		script_tick(s);
	}
}

static void odd_names(void)
{
	script_malloc(s, "...;\033[2J\n\"\xff", ARENA, PAGE);
	script_malloc(s, "main:1", ARENA + PAGE, PAGE);
	script_malloc(s, "main:2", ARENA + 2 * PAGE, 2 * PAGE);
	script_map(s, "/a;b\033", GIB, PAGE, 0);
	for (int i = 0; i < 2; i++) {
		script_touch(s, ARENA, 4 * PAGE);
		script_touch(s, GIB, PAGE);
		script_tick(s);
	}
}

/*
 * A server that in each window replaces 1000 of its objects, from 20 of its 2000
 * stacks, and forks a child. Both its heap and its life grow with @scale.
 */
static void server(int scale)
{
	const int objects = 20000 * scale, windows = 100 * scale, size = 256;
	GRand *random = g_rand_new_with_seed(1);

	for (int i = 0; i < objects; i++)
		script_malloc(s, "main:1;load:2", ARENA + i * size, size - 16);
	for (int window = 0; window < windows; window++) {
		uint32_t stack = 0;

		script_at(s, 1);
		for (int i = 0; i < 1000; i++) {
			uint64_t at = ARENA +
				      g_rand_int_range(random, 0, objects) *
					      size;
			char calls[64];

			if (!(i % 50)) {
				sprintf(calls, "main:1;serve:%d;make:%d",
					window % 100 + 1, i + 1);
				stack = script_stack(s, calls);
			}
			script_free(s, at);
			script_event(s, WSET_HEAP_ALLOC, at, size - 16, stack);
		}
		script_at(s, 2);
		script_fork(s, 1000 + window);
		s->pid = 1000 + window;
		script_exit(s);
		s->pid = SCRIPT_PID;
		script_touch(s, ARENA, 4 * MIB);
		if (!(window % 64))
			script_resident(s, ARENA, objects * size);
		script_tick(s);
	}
	g_rand_free(random);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		fatal("usage: stories NAME FILE [SCALE]");
	script_begin(s,
		     strcmp(argv[1], "stackless") ? WSET_HEAP_ALLOCATIONS :
						    WSET_HEAP_NONE,
		     argv[2]);
	if (!strcmp(argv[1], "known"))
		loop_over_three(0);
	else if (!strcmp(argv[1], "sampled"))
		loop_over_three(2);
	else if (!strcmp(argv[1], "moduleless"))
		allocate_three();
	else if (!strcmp(argv[1], "odd"))
		odd_names();
	else if (!strcmp(argv[1], "server") && argc > 3)
		server(atoi(argv[3]));
	else if (strcmp(argv[1], "stackless"))
		fatal("there is no story called %s", argv[1]);
	script_end(s);
	script_release(s);
	return 0;
}
