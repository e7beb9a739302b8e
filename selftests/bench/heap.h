/* SPDX-License-Identifier: GPL-2.0 */
/* A process with a resident heap, which loops over a known part of it. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include "bench.h"
#include "workload.h"

#define HOT_BLOCK_PAGES (4 * MIB / PAGE)

/* All but @dwell_ns are in pages. */
struct pattern {
	uint64_t count;
	uint64_t first;
	uint64_t stride; /* 0 scatters over a heap whose size is a power of 2 */
	uint64_t dwell_ns; /* if not 0, the set moves on this often */
};

struct heap {
	struct workload workload;
	struct puppet puppet;
	struct heap_board *board;
	uint64_t pages;
};

void heap_create(struct heap *heap, size_t size, enum thp thp);
/* With one page in each page table. */
void heap_create_span(struct heap *heap, size_t size);
void heap_destroy(struct heap *heap);

/* Heaps of 1 and 4 GiB, filled on first use and kept until dropped. */
struct heap *heap_large(unsigned int gib);
void heap_drop_large(void);

struct pattern pattern_whole(const struct heap *heap);
struct pattern pattern_per_table(const struct heap *heap);
/* 4 MiB that are aligned with no page table. */
struct pattern pattern_block(const struct heap *heap);

void heap_run(struct heap *heap, struct pattern pattern);
void heap_stop(struct heap *heap);
/* Returns once every hot page has been touched since the call. */
void heap_await_pass(struct heap *heap);

/* In between, the loop also times mmap, touch and munmap of one page. */
void heap_probe_begin(struct heap *heap);
uint64_t heap_probe_end(struct heap *heap);

#endif /* BENCH_HEAP_H */
