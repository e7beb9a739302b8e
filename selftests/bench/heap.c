// SPDX-License-Identifier: GPL-2.0
#include "heap.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define CHUNK_PAGES 128
#define SPARE_KIB (64 * 1024)

/* Shared with the process, which so needs no system call to be steered. */
struct heap_board {
	volatile char *base;
	uint64_t pages;
	struct pattern pattern;
	atomic_ulong touches, worst_ns;
	atomic_bool probing;
};

static struct heap large[2];

/* A bijection on 0 to @pages - 1, so no page comes twice. */
static uint64_t scatter(uint64_t index, uint64_t pages)
{
	for (int round = 0; round < 3; round++) {
		index = (index * 0x9e3779b1 + 12345) & (pages - 1);
		index ^= index >> 7;
	}
	return index;
}

static void probe(struct heap_board *board)
{
	uint64_t start_ns = monotonic_ns(), delay_ns;
	volatile char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*page = 1;
	munmap((void *)page, PAGE);
	delay_ns = monotonic_ns() - start_ns;
	if (delay_ns > board->worst_ns)
		board->worst_ns = delay_ns;
}

static uint64_t first_page(const struct pattern *pattern, uint64_t pages)
{
	uint64_t moves;

	if (!pattern->dwell_ns)
		return pattern->first;
	moves = monotonic_ns() / pattern->dwell_ns;
	return (pattern->first + 5 * moves * pattern->count) %
	       (pages - pattern->count);
}

static long step_walk(const unsigned long *arg)
{
	struct heap_board *board = (struct heap_board *)arg[0];
	const struct pattern pattern = board->pattern;
	const uint64_t pages = board->pages;
	volatile char *base = board->base;
	uint64_t index = 0, first = 0;

	do {
		if (!index)
			first = first_page(&pattern, pages);
		for (int i = 0; i < CHUNK_PAGES; i++) {
			uint64_t page = pattern.stride ?
						first + index * pattern.stride :
						scatter(index, pages);

			/* One offset for all would fill a single cache set. */
			base[page * PAGE + index % 64 * 64] = 1;
			if (++index == pattern.count)
				index = 0;
		}
		board->touches += CHUNK_PAGES;
		if (board->probing)
			probe(board);
	} while (puppet_next_pass());
	return 0;
}

void heap_probe_begin(struct heap *heap)
{
	heap->board->worst_ns = 0;
	heap->board->probing = true;
}

uint64_t heap_probe_end(struct heap *heap)
{
	uint64_t touches;

	heap->board->probing = false;
	/* A probe that is still held up may be the worst one. */
	touches = heap->board->touches;
	WAIT_UNTIL(heap->board->touches > touches);
	return heap->board->worst_ns;
}

static uint64_t progress(struct workload *workload)
{
	return ((struct heap *)workload)->board->touches;
}

static uint64_t worst_delay(struct workload *workload, uint64_t ns)
{
	heap_probe_begin((struct heap *)workload);
	bench_sleep(ns);
	return heap_probe_end((struct heap *)workload);
}

/* It is to have @resident bytes of its @size. Returns where it begins. */
static unsigned long reserve(struct heap *heap, size_t size, size_t resident,
			     enum thp thp)
{
	unsigned long base;

	if (file_field("/proc/meminfo", "MemAvailable:") <
	    (long)(resident / KIB + SPARE_KIB))
		fatal("no room for %zu MiB more; add memory, or use --shrink",
		      resident / MIB);
	heap->board = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (heap->board == MAP_FAILED)
		fatal("cannot map a board: %m");
	puppet_start(&heap->puppet);
	base = puppet_map(&heap->puppet, size, thp);
	heap->pages = size / PAGE;
	heap->board->base = (char *)base;
	heap->board->pages = heap->pages;
	heap->workload = (struct workload){
		.pid = heap->puppet.pid,
		.progress = progress,
		.worst_delay = worst_delay,
	};
	return base;
}

void heap_create(struct heap *heap, size_t size, enum thp thp)
{
	unsigned long base = reserve(heap, size, size, thp);

	puppet_syscall(&heap->puppet, SYS_madvise, base, size,
		       MADV_POPULATE_WRITE);
}

void heap_create_span(struct heap *heap, size_t size)
{
	unsigned long base =
		reserve(heap, size, size / HUGE_PAGE * 2 * PAGE, THP_OFF);

	puppet_write(&heap->puppet, base, size, HUGE_PAGE);
}

void heap_destroy(struct heap *heap)
{
	puppet_kill(&heap->puppet);
	munmap(heap->board, PAGE);
	heap->board = NULL;
}

struct heap *heap_large(unsigned int gib)
{
	struct heap *heap = &large[gib > 1];

	if (!heap->board)
		heap_create(heap, gib * GIB / settings.shrink, THP_OFF);
	return heap;
}

void heap_drop_large(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(large); i++)
		if (large[i].board)
			heap_destroy(&large[i]);
}

struct pattern pattern_whole(const struct heap *heap)
{
	return (struct pattern){ .count = heap->pages, .stride = 1 };
}

struct pattern pattern_per_table(const struct heap *heap)
{
	return (struct pattern){ .count = heap->pages / (HUGE_PAGE / PAGE),
				 .stride = HUGE_PAGE / PAGE };
}

struct pattern pattern_block(const struct heap *heap)
{
	uint64_t table = HUGE_PAGE / PAGE;

	return (struct pattern){
		.count = HOT_BLOCK_PAGES,
		.first = heap->pages * 3 / 8 / table * table + 123,
		.stride = 1,
	};
}

void heap_run(struct heap *heap, struct pattern pattern)
{
	heap->board->pattern = pattern;
	heap->workload.hot_pages = pattern.count;
	puppet_begin(&heap->puppet, step_walk, (unsigned long)heap->board);
	heap_await_pass(heap);
}

void heap_stop(struct heap *heap)
{
	puppet_stop_loop(&heap->puppet);
}

void heap_await_pass(struct heap *heap)
{
	uint64_t goal = heap->board->touches + heap->workload.hot_pages +
			CHUNK_PAGES;

	bench_sleep(MSEC);
	WAIT_UNTIL(heap->board->touches >= goal);
}
