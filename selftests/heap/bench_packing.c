// SPDX-License-Identifier: GPL-2.0
/*
 * bench_packing [RECORDING...]: how small and how fast a block of frames packs,
 * beside a memcpy of it into fresh memory.
 */
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "common/check.h"
#include "frames.h"
#include "lib/heap/heap.h"
#include "lib/heap/packing.h"
#include "lib/symbols/symbols.h"
#include "subject.h"

#define BLOCK WSET_STACK_BLOCK_FRAMES
#define BLOCK_BYTES (BLOCK * sizeof(uint64_t))
#define TRIES 15

static uint64_t frames[BLOCK], addresses[BLOCK];

static double packed_ratio(const uint64_t *block, size_t count)
{
	g_autoptr(GBytes) packed = wset_frames_pack(block, count);

	return (double)count * sizeof(*block) / g_bytes_get_size(packed);
}

static uint64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 * MSEC + now.tv_nsec;
}

static void *fresh_memory(void)
{
	/* Packing is to get no pages that are in place, either. */
	malloc_trim(0);
	return mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void measure(const char *name, double ratio)
{
	uint64_t copy_ns = UINT64_MAX, pack_ns = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		void *fresh = fresh_memory();
		uint64_t start_ns = cpu_ns(), copied_ns, packed_ns;
		GBytes *packed;

		memcpy(fresh, frames, BLOCK_BYTES);
		USE(fresh);
		copied_ns = cpu_ns();
		packed = wset_frames_pack(frames, BLOCK);
		packed_ns = cpu_ns();
		copy_ns = MIN(copy_ns, copied_ns - start_ns);
		pack_ns = MIN(pack_ns, packed_ns - copied_ns);
		g_bytes_unref(packed);
		munmap(fresh, BLOCK_BYTES);
	}
	printf("%-16s %5.2fx smaller; packed in %.2f ms, %.2fx memcpy's %.2f ms\n",
	       name, ratio, (double)pack_ns / MSEC, (double)pack_ns / copy_ns,
	       (double)copy_ns / MSEC);
}

/* Repeats the stacks until a block is full. */
static void fill_from(const struct wset_heap *heap,
		      const struct wset_symbols *symbols)
{
	uint32_t stacks = wset_stack_store_count(heap->stacks);
	struct wset_stack stack;
	size_t count = 0;

	for (uint32_t id = 0; count < BLOCK; id = (id + 1) % stacks) {
		wset_stack_store_get(heap->stacks, id, &stack);
		for (uint32_t i = 0; i < stack.depth && count < BLOCK; i++) {
			addresses[count] =
				wset_symbols_place(symbols, stack.frames[i])
					.frames->address;
			frames[count++] = stack.frames[i];
		}
	}
}

static void measure_recording(const char *path)
{
	struct wset_failure failure;
	struct wset_recording *recording = wset_recording_open(path, &failure);
	struct wset_symbols *symbols;
	struct wset_stack_sizes sizes;
	struct wset_heap heap;

	if (!recording || wset_heap_load(&heap, recording))
		fatal("cannot load %s", path);
	sizes = wset_stack_store_sizes(heap.stacks);
	symbols = wset_symbols_load(recording);
	if (!sizes.frames || !symbols)
		fatal("%s has no stacks", path);
	fill_from(&heap, symbols);
	measure(wset_base_name(path),
		(double)sizes.raw_bytes / sizes.stored_bytes);
	printf("%16s %lu stacks, %lu frames, %zu places; as addresses %.2fx smaller\n",
	       "", sizes.stacks, sizes.frames, wset_symbols_count(symbols),
	       packed_ratio(addresses, BLOCK));
	wset_symbols_free(symbols);
	wset_heap_release(&heap);
	wset_recording_free(recording);
}

int main(int argc, char **argv)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	frames_fill(random, FRAMES_NEARBY, frames, BLOCK);
	measure("nearby", packed_ratio(frames, BLOCK));
	frames_fill(random, FRAMES_NOISE, frames, BLOCK);
	measure("noise", packed_ratio(frames, BLOCK));
	for (int i = 1; i < argc; i++)
		measure_recording(argv[i]);
	return 0;
}
