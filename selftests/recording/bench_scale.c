// SPDX-License-Identifier: GPL-2.0
/*
 * bench_scale [length|processes|day ['OPTION...'...]]: what a report costs, on a
 * recording of a minute and on one of ten; on ten times the processes; and on a
 * thinned day.
 * bench_scale page [FILE...]: what the page costs beside the text, and how soon
 * it opens; of a minute and an hour, or of those recordings.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/heap/heap.h"
#include "lib/symbols/symbols.h"
#include "lib/util.h"
#include "stand_in.h"

#define USUAL_TICKS 3000
#define SCALE 10
#define ROUNDS 3
/* Linear, with room for sorting and for the processor's caches. */
#define MAX_RATIO 13

#define CENSUS_TICKS 64
#define HEAP_BYTES (64 * MIB)
#define CHUNK_BYTES (16 * KIB)
#define ALLOCATIONS_PER_TICK 100
#define PLACES 1000
#define STACKS 300
#define DEPTH 12

#define FEW_PROCESSES 2000
#define SPAWNS 10
/* Memory for each more process, for a report with no section. */
#define MAX_PROCESS_BYTES 200

#define DAY_TICKS 86400
#define DAY_THIN "512"
#define MAX_DAY_MIB 200
#define MAX_DAY_S 60

#define HOUR_TICKS 180000
#define HOUR_ALLOCATIONS_PER_TICK 2
#define MAX_PAGE_RATIO 2
#define MAX_OPENING_S 2

struct cost {
	double cpu_s, peak_mib, wall_s;
};

static void write_stacks(struct draft *draft, struct wset_heap_writer *heap,
			 GRand *random)
{
	for (unsigned int i = 0; i < PLACES; i++) {
		struct wset_frame frame = { text_of("function_%u", i),
					    "draft.c", i,
					    .object = "/bin/draft" };

		wset_place_encode(wset_writer_record(draft->writer,
						     WSET_BLOCK_SYMBOLS),
				  (struct wset_place){ &frame, 1 });
	}
	for (unsigned int i = 0; i < STACKS; i++) {
		struct wset_stack stack = { .depth = DEPTH };

		for (unsigned int j = 0; j < DEPTH; j++)
			stack.frames[j] = g_rand_int(random) % PLACES;
		wset_heap_write_stack(heap, &stack);
	}
}

/* Chunks change hands, and the heap's mapping is announced anew. */
static void churn(struct draft *draft, struct wset_heap_writer *heap,
		  GRand *random, unsigned int allocations)
{
	uint64_t time_ns = draft_time(draft->ticks);
	struct wset_mapping mapping = { time_ns, DRAFT_PID, DRAFT_BASE,
					DRAFT_BASE + HEAP_BYTES,
					.path = "[heap]" };

	wset_write_mapping(draft->writer, &mapping);
	wset_write_rss(draft->writer,
		       &(struct wset_rss){ time_ns, HEAP_BYTES });
	for (unsigned int i = 0; i < allocations; i++) {
		struct wset_heap_event event = {
			.time_ns = time_ns + i,
			.address = DRAFT_BASE +
				   (g_rand_int(random) % HEAP_BYTES &
				    -CHUNK_BYTES),
			.stack = WSET_NO_STACK,
			.kind = WSET_HEAP_FREE,
			.pid = DRAFT_PID,
		};

		wset_heap_write_event(heap, &event);
		event.kind = WSET_HEAP_ALLOC;
		event.size = CHUNK_BYTES - 16;
		event.stack = g_rand_int(random) % STACKS;
		wset_heap_write_event(heap, &event);
	}
}

static const char *make_recording(uint64_t ticks, unsigned int allocations)
{
	static const uint64_t pages[] = { 1024, 2048, 4096, 8192,
					  8192, 8192, 8192 };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct draft draft = draft_begin("draft");
	struct wset_heap_writer *heap =
		wset_heap_writer_new(draft.writer, WSET_HEAP_ALLOCATIONS);

	write_stacks(&draft, heap, random);
	while (draft.ticks < ticks) {
		churn(&draft, heap, random, allocations);
		draft_tick(&draft, pages);
		if (draft.ticks % CENSUS_TICKS)
			continue;
		draft_census(&draft, DRAFT_PID, HEAP_BYTES / PAGE);
		wset_heap_writer_flush(heap);
	}
	wset_heap_writer_flush(heap);
	wset_heap_writer_free(heap);
	return draft_end(&draft);
}

static void discard_output(void)
{
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
}

static void measure(struct cost *least, const char *path, const char *options)
{
	int64_t start_us = g_get_monotonic_time();
	struct invocation report =
		invoke_begin(wsetctl_path(), discard_output,
			     text_of("report %s %s", path, options));
	struct rusage usage;
	double cpu_s;
	int status;

	if (wait4(report.pid, &status, 0, &usage) < 0 || status)
		fatal("report failed: %s", contents_of(report.err_fd));
	cpu_s = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
		(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
	if (!least->cpu_s || cpu_s < least->cpu_s)
		*least = (struct cost){
			cpu_s, usage.ru_maxrss / 1024.0,
			(double)(g_get_monotonic_time() - start_us) / 1e6
		};
}

static bool compare(const char *usual, const char *large, const char *options)
{
	struct cost one = { 0 }, ten = { 0 };
	double cpu, memory;

	for (int round = 0; round < ROUNDS; round++) {
		measure(&one, usual, options);
		measure(&ten, large, options);
	}
	cpu = ten.cpu_s / one.cpu_s;
	memory = ten.peak_mib / one.peak_mib;
	printf("report %-19s %7.3f %7.3f %5.1f %8.1f %8.1f %5.1f  %s\n",
	       options, one.cpu_s, ten.cpu_s, cpu, one.peak_mib, ten.peak_mib,
	       memory, MAX(cpu, memory) <= MAX_RATIO ? "linear" : "NOT LINEAR");
	return MAX(cpu, memory) <= MAX_RATIO;
}

static bool bench_length(const char *const *options)
{
	const char *usual = make_recording(USUAL_TICKS, ALLOCATIONS_PER_TICK);
	const char *large =
		make_recording(SCALE * USUAL_TICKS, ALLOCATIONS_PER_TICK);
	bool linear = true;

	printf("%d and %d windows, with %d allocations each; the least CPU of %d runs\n",
	       USUAL_TICKS, SCALE * USUAL_TICKS, ALLOCATIONS_PER_TICK, ROUNDS);
	printf("%26s %7s %7s %5s %8s %8s %5s\n", "", "1x s", "10x s", "RATIO",
	       "1x MiB", "10x MiB", "RATIO");
	for (; *options; options++)
		linear &= compare(usual, large, *options);
	return linear;
}

/* Nothing packs worse, or has more stretches of pages. */
static void fill_at_random(uint64_t *bitmap, uint64_t bytes)
{
	static uint64_t state = 1;

	for (size_t i = 0; i < bytes / PAGE / 64; i++) {
		state ^= state << 13;
		state ^= state >> 7;
		state ^= state << 17;
		bitmap[i] = state;
	}
}

static struct service service;

static void reside_at_random(uint64_t *bitmap, uint64_t ticks G_GNUC_UNUSED)
{
	fill_at_random(bitmap, service.bytes);
}

static void touch_at_random(uint64_t *bitmap, uint64_t from G_GNUC_UNUSED,
			    uint64_t to G_GNUC_UNUSED)
{
	fill_at_random(bitmap, service.bytes);
}

static bool bench_processes(const char *const *options)
{
	const char *few, *many;
	bool flat = true;

	service = (struct service){ SCALE * FEW_PROCESSES / SPAWNS, 4 * MIB,
				    touch_at_random, reside_at_random,
				    .spawns = SPAWNS / SCALE };
	few = record_service(&service);
	service.spawns = SPAWNS;
	many = record_service(&service);
	printf("%d and %d short processes, in %lu windows\n", FEW_PROCESSES,
	       SCALE * FEW_PROCESSES, service.ticks);
	printf("%26s %8s %8s %10s\n", "", "1x MiB", "10x MiB", "BYTES EACH");
	for (; *options; options++) {
		struct cost one = { 0 }, ten = { 0 };
		double each;

		measure(&one, few, *options);
		measure(&ten, many, *options);
		each = (ten.peak_mib - one.peak_mib) * MIB /
		       ((SCALE - 1) * FEW_PROCESSES);
		printf("report %-19s %8.1f %8.1f %10.0f\n", *options,
		       one.peak_mib, ten.peak_mib, each);
		flat &= **options || each <= MAX_PROCESS_BYTES;
	}
	return flat;
}

static bool bench_day(const char *const *options)
{
	const char *path;
	struct stat file;
	bool met;

	service = (struct service){ DAY_TICKS,	      GIB,
				    touch_at_random,  reside_at_random,
				    .thin = DAY_THIN, .has_live = true };
	path = record_service(&service);
	met = !stat(path, &file) && (uint64_t)file.st_size <= MAX_DAY_MIB * MIB;
	printf("A day of 1 GiB at --period 1s --thin %s: %.1f MiB\n", DAY_THIN,
	       (double)file.st_size / MIB);
	printf("%26s %7s %8s\n", "", "CPU s", "PEAK MiB");
	for (; *options; options++) {
		struct cost cost = { 0 };

		measure(&cost, path, *options);
		printf("report %-19s %7.1f %8.1f\n", *options, cost.cpu_s,
		       cost.peak_mib);
		met &= cost.cpu_s < MAX_DAY_S;
	}
	return met;
}

static bool bench_one_page(const char *name, const char *path)
{
	g_autofree char *times = NULL;
	const char *file = scratch_path("page.html");
	const char *const command[] = { "node",
					SOURCE_DIR "/../html/time_opening.js",
					file, NULL };
	struct cost text = { 0 }, page = { 0 };
	int status;

	for (int round = 0; round < ROUNDS; round++) {
		measure(&text, path, "");
		measure(&page, path, text_of("--html %s", file));
	}
	if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH,
			  NULL, NULL, &times, NULL, &status, NULL) ||
	    status)
		fatal("cannot open the page; it takes node and Chromium");
	printf("%-16s %7.3f %7.3f %5.1f %7.3f %7.3f %5.1f %s", name, text.cpu_s,
	       page.cpu_s, page.cpu_s / text.cpu_s, text.wall_s, page.wall_s,
	       page.wall_s / text.wall_s, times);
	return page.wall_s <= MAX_PAGE_RATIO * text.wall_s &&
	       g_ascii_strtod(times, NULL) <= MAX_OPENING_S;
}

static bool bench_page(const char *const *paths)
{
	bool met = true;

	printf("Seconds; of %d runs, the one with the least CPU\n", ROUNDS);
	printf("%16s %21s %21s %15s\n", "", "CPU", "WALL", "OPENING");
	printf("%16s %7s %7s %5s %7s %7s %5s %7s %7s\n", "", "TEXT", "PAGE",
	       "RATIO", "TEXT", "PAGE", "RATIO", "WALL", "CPU");
	if (!*paths) {
		met &= bench_one_page("a minute",
				      make_recording(USUAL_TICKS,
						     ALLOCATIONS_PER_TICK));
		met &= bench_one_page(
			"an hour",
			make_recording(HOUR_TICKS, HOUR_ALLOCATIONS_PER_TICK));
	}
	for (; *paths; paths++)
		met &= bench_one_page(wset_base_name(*paths), *paths);
	return met;
}

static const struct {
	const char *name;
	bool (*run)(const char *const *options);
	const char *options[6];
} benches[] = {
	/* First, since a child's peak includes what it was forked with. */
	{ "processes", bench_processes, { "", "--processes", "--maps" } },
	{ "length",
	  bench_length,
	  { "", "--json", "--maps", "--stacks --level 0" } },
	{ "day",
	  bench_day,
	  { "", "--json", "--maps", "--advise", "--html /dev/stdout" } },
	{ "page", bench_page, { NULL } },
};

int main(int argc, const char *const *argv)
{
	bool met = true, ran = false;

	setlinebuf(stdout);
	for (size_t i = 0; i < ARRAY_SIZE(benches); i++) {
		if (argc > 1 && strcmp(argv[1], benches[i].name) != 0)
			continue;
		ran = true;
		if (benches[i].run(argc > 2 ? argv + 2 : benches[i].options))
			continue;
		printf("The goal for %s is MISSED\n", benches[i].name);
		met = false;
	}
	undo_all();
	if (!ran)
		fatal("give length, processes, day or page");
	return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
