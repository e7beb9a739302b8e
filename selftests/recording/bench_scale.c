// SPDX-License-Identifier: GPL-2.0
/*
 * bench_scale ['OPTION...']: what a report costs, on a recording of a minute and
 * on one of ten.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/heap/heap.h"
#include "lib/symbols/symbols.h"
#include "lib/util.h"
#include "support.h"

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

struct cost {
	double cpu_s, peak_mib;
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
		  GRand *random)
{
	uint64_t time_ns = draft_time(draft->ticks);
	struct wset_mapping mapping = { time_ns, DRAFT_PID, DRAFT_BASE,
					DRAFT_BASE + HEAP_BYTES,
					.path = "[heap]" };

	wset_write_mapping(draft->writer, &mapping);
	wset_write_rss(draft->writer,
		       &(struct wset_rss){ time_ns, HEAP_BYTES });
	for (unsigned int i = 0; i < ALLOCATIONS_PER_TICK; i++) {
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

static const char *make_recording(uint64_t ticks)
{
	static const uint64_t pages[] = { 1024, 2048, 4096, 8192,
					  8192, 8192, 8192 };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct draft draft = draft_begin("draft");
	struct wset_heap_writer *heap =
		wset_heap_writer_new(draft.writer, WSET_HEAP_ALLOCATIONS);

	write_stacks(&draft, heap, random);
	while (draft.ticks < ticks) {
		churn(&draft, heap, random);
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
		*least = (struct cost){ cpu_s, usage.ru_maxrss / 1024.0 };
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
	fflush(stdout);
	return MAX(cpu, memory) <= MAX_RATIO;
}

int main(int argc, char **argv)
{
	static const char *const options[] = { "", "--json", "--maps",
					       "--stacks --level 0" };
	const char *usual = make_recording(USUAL_TICKS);
	const char *large = make_recording(SCALE * USUAL_TICKS);
	bool linear = true;

	printf("%d and %d windows, with %d allocations each; the least CPU of %d runs\n",
	       USUAL_TICKS, SCALE * USUAL_TICKS, ALLOCATIONS_PER_TICK, ROUNDS);
	printf("%26s %7s %7s %5s %8s %8s %5s\n", "", "1x s", "10x s", "RATIO",
	       "1x MiB", "10x MiB", "RATIO");
	for (size_t i = 0; argc < 2 && i < ARRAY_SIZE(options); i++)
		linear &= compare(usual, large, options[i]);
	for (int i = 1; i < argc; i++)
		linear &= compare(usual, large, argv[i]);
	undo_all();
	return linear ? EXIT_SUCCESS : EXIT_FAILURE;
}
