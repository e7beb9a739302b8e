// SPDX-License-Identifier: GPL-2.0
/* Activities that change what a target has mapped. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stress.h"

static bool map_and_unmap(void)
{
	struct region region = region_random();

	nap_up_to(2);
	region_finish(&region);
	return true;
}

/* Makes and frees a page table, and at times those above it, for each page. */
static bool map_sparsely(void)
{
	size_t stride = one_in(2) ? HUGE_PAGE : GIB;
	struct region region = region_map(8 * stride, PAGE, -1);

	madvise(region.start, region.size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < region.size; offset += stride) {
		struct region page = region_part(&region, offset, PAGE);

		region_fill(&page);
		region_check(&page);
	}
	nap_up_to(2);
	region_unmap(&region);
	return true;
}

/* So many tables that the module frees some between ticks, or thins. */
static bool map_a_crowd(void)
{
	struct region region = region_map(1100 * HUGE_PAGE, PAGE, -1);

	madvise(region.start, region.size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < region.size; offset += HUGE_PAGE)
		((volatile char *)region.start)[offset] = 1;
	nap_up_to(200);
	region_unmap(&region);
	return true;
}

/* Between aligned addresses, the kernel moves a whole table at once. */
static bool remap(void)
{
	size_t alignment = one_in(2) ? HUGE_PAGE : PAGE;
	struct region from = region_map(HUGE_PAGE, alignment, -1);
	struct region to = region_map(HUGE_PAGE, alignment, -1);
	struct region data = region_part(&from, 0, random_size(32 * PAGE));

	if (!one_in(16))
		madvise(from.start, from.size, MADV_NOHUGEPAGE);
	region_fill(&data);
	/* DONTUNMAP keeps other threads out of the old place. */
	MUST(mremap(from.start, from.size, to.size,
		    MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
		    to.start) == to.start);
	region_unmap(&from);
	data.start = to.start;
	region_check(&data);
	region_unmap(&to);
	return true;
}

static bool grow_and_shrink(void)
{
	size_t size = random_size(32 * PAGE), larger = size + HUGE_PAGE;
	struct region data = { .size = size, .salt = random_u64() };

	data.start = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	MUST(data.start != MAP_FAILED);
	region_fill(&data);
	data.start = mremap(data.start, size, larger, MREMAP_MAYMOVE);
	MUST(data.start != MAP_FAILED);
	region_check(&data);
	MUST(mremap(data.start, larger, size, 0) == data.start);
	region_check(&data);
	MUST(!munmap(data.start, size));
	return true;
}

static bool protect(void)
{
	struct region region = region_random();
	size_t size = random_size(region.size);

	MUST(!mprotect(region.start, size, PROT_NONE));
	nap_up_to(2);
	MUST(!mprotect(region.start, size, PROT_READ));
	region_check(&region);
	MUST(!mprotect(region.start, size, PROT_READ | PROT_WRITE));
	region_fill(&region);
	region_finish(&region);
	return true;
}

/* No other thread moves the break: each has a malloc arena of its own. */
static bool move_break(void)
{
	struct region heap = { .size = random_size(64 * PAGE),
			       .salt = random_u64() };

	heap.start = sbrk((intptr_t)heap.size);
	MUST((intptr_t)heap.start != -1);
	region_fill(&heap);
	nap_up_to(2);
	region_check(&heap);
	MUST(!brk(heap.start));
	return true;
}

static bool discard(void)
{
	struct region region = region_random();
	size_t size = random_size(region.size), changed = 0;
	struct region rest = region_part(&region, size, region.size - size);

	MUST(!madvise(region.start, size, MADV_DONTNEED));
	for (size_t offset = 0; offset < size; offset += PAGE)
		changed += *(volatile uint64_t *)(region.start + offset) != 0;
	report_checksum(region.start, size / PAGE, changed);
	nap_up_to(2);
	region_check(&rest);
	region_unmap(&region);
	return true;
}

static bool truncate_file(void)
{
	int fd = one_in(2) ? memfd_create("stress", MFD_CLOEXEC) :
			     scratch_file(0);
	size_t size = random_size(64 * PAGE), kept = random_size(size) - PAGE;
	struct region region;

	MUST(!ftruncate(fd, (off_t)size));
	region = region_map(size, PAGE, fd);
	region_fill(&region);
	nap_up_to(2);
	MUST(!ftruncate(fd, (off_t)kept));
	region.size = kept;
	region_finish(&region);
	close(fd);
	return true;
}

/*
 * Mappings of one whole, aligned GiB of a file share their PMD table. Each
 * target keeps to a huge page of its own in it, and unshares in three ways.
 */
static bool share_hugetlb(void)
{
	const int punch = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
	size_t offset = target_number * HUGE_PAGE;
	struct region first, second, data;
	bool mapped;

	if (board->hugetlb_file < 0)
		return lacks("no hugetlb pages could be had");
	first = region_map(GIB, GIB, board->hugetlb_file);
	second = region_map(GIB, GIB, board->hugetlb_file);
	data = region_part(&first, offset, 16 * PAGE);
	mapped = !madvise(data.start, HUGE_PAGE, MADV_POPULATE_WRITE);
	if (mapped) {
		region_fill(&data);
		data.start = second.start + offset;
		region_check(&data);
		nap_up_to(20);
		if (one_in(2))
			MUST(!mprotect(second.start, GIB, PROT_READ));
		region_check(&data);
		if (one_in(4))
			MUST(!fallocate(board->hugetlb_file, punch,
					(off_t)offset, HUGE_PAGE));
	}
	region_unmap(&first);
	region_unmap(&second);
	return mapped;
}

/* Memory that outlives thousands of scans, idle for some and hot for others. */
static bool keep_memory(void)
{
	static struct region kept;

	if (!kept.start) {
		kept = region_map(2 * HUGE_PAGE, HUGE_PAGE, -1);
		madvise(kept.start, kept.size, MADV_NOHUGEPAGE);
		region_fill(&kept);
	}
	region_check(&kept);
	return true;
}

const struct activity mapping_activities[] = {
	{ "mmap_munmap", map_and_unmap, 20 },
	{ "mmap_munmap_sparse", map_sparsely, 50 },
	{ "mmap_munmap_crowd", map_a_crowd, 4000 },
	{ "mremap_move", remap, 50 },
	{ "mremap_resize", grow_and_shrink, 50 },
	{ "mprotect", protect, 50 },
	{ "brk", move_break, 50 },
	{ "madv_dontneed", discard, 50 },
	{ "file_truncation", truncate_file, 100 },
	{ "hugetlb_sharing", share_hugetlb, 100 },
	{ "long_lived_memory", keep_memory, 500 },
	{},
};
