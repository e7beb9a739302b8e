// SPDX-License-Identifier: GPL-2.0
/* stories NAME FILE [SCALE]: writes a recording for report.sh or a benchmark. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

#define BLOCK (64 * MIB)
#define OBJECT 256UL
#define STACKS 2000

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

static void tick_with_resident(uint64_t bytes)
{
	uint64_t live = s->open.pages.value, cold = bytes / PAGE - live;

	s->open.has_live = true;
	s->open.live =
		(struct wset_figure){ WSET_KIND_EXACT, live, live, live };
	s->open.cold =
		(struct wset_figure){ WSET_KIND_EXACT, cold, cold, cold };
	script_rss(s, bytes);
	script_tick(s);
}

/*
 * Fills three blocks of 24 MiB, then uses all of one and a third of the next. Every
 * window touches 32 MiB, and the only census is at the end.
 */
static void fill_then_use(void)
{
	const uint64_t block = 24 * MIB;

	script_malloc(s, "main:10;all:20", ARENA, block);
	script_malloc(s, "main:11;third:30", ARENA + block, block);
	script_malloc(s, "main:12;none:40", ARENA + 2 * block, block);
	for (uint64_t i = 0; i < 3; i++) {
		script_touch(s, ARENA + 20 * MIB * i, 32 * MIB);
		tick_with_resident(32 * MIB + 20 * MIB * i);
	}
	for (int left = 20; left--;) {
		script_touch(s, ARENA, block + block / 3);
		if (!left)
			script_resident(s, ARENA, 3 * block);
		tick_with_resident(3 * block);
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

/* The larger block is address space that was never used. */
static void reserve(void)
{
	s->peak_rss_bytes = BLOCK + PAGE;
	script_malloc(s, "main;reserves", ARENA, 4 * BLOCK);
	script_malloc(s, "main;load_archive", ARENA + 4 * BLOCK, BLOCK);
	for (int i = 0; i < 2; i++) {
		script_touch(s, ARENA, PAGE);
		script_resident(s, ARENA, PAGE);
		script_resident(s, ARENA + 4 * BLOCK, BLOCK);
		script_tick(s);
	}
}

static void make_object(GRand *random, const uint32_t *stacks, int number)
{
	script_event(s, WSET_HEAP_ALLOC, ARENA + number * OBJECT, OBJECT - 16,
		     stacks[g_rand_int_range(random, 0, STACKS)]);
}

static void fork_briefly(pid_t child)
{
	script_fork(s, child);
	s->pid = child;
	script_exit(s);
	s->pid = SCRIPT_PID;
}

/*
 * A server that in each window replaces 1000 objects, touches 4 MiB of them and
 * forks a child. Both its heap and its life grow with @scale.
 */
static void server(int scale)
{
	const int objects = 20000 * scale, windows = 100 * scale;
	GRand *random = g_rand_new_with_seed(1);
	uint32_t stacks[STACKS];
	char calls[64];

	for (int i = 0; i < STACKS; i++) {
		sprintf(calls, "main:1;serve:%d;make:%d", i / 20 + 1,
			i % 20 + 1);
		stacks[i] = script_stack(s, calls);
	}
	for (int i = 0; i < objects; i++)
		make_object(random, stacks, i);
	for (int window = 0; window < windows; window++) {
		script_at(s, 1);
		for (int i = 0; i < 1000; i++) {
			int number = g_rand_int_range(random, 0, objects);

			script_free(s, ARENA + number * OBJECT);
			make_object(random, stacks, number);
		}
		script_at(s, 2);
		fork_briefly(1000 + window);
		script_touch(s, ARENA, 4 * MIB);
		if (!(window % 64))
			script_resident(s, ARENA, objects * OBJECT);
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
	else if (!strcmp(argv[1], "reserved"))
		reserve();
	else if (!strcmp(argv[1], "filled"))
		fill_then_use();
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
