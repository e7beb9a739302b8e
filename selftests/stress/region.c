// SPDX-License-Identifier: GPL-2.0
/* Memory whose every word is known, so that any stray write shows. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stress.h"

#define WORD sizeof(uint64_t)
#define PAGEMAP_SWAPPED (1ULL << 62)

size_t random_size(size_t limit)
{
	return (1 + random_below(limit / PAGE)) * PAGE;
}

struct region region_map(size_t size, size_t alignment, int fd)
{
	const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
	struct region region = {
		.size = size,
		.salt = random_u64(),
		.reserved_size = size + alignment,
	};

	region.reserved =
		mmap(NULL, region.reserved_size, PROT_NONE, anonymous, -1, 0);
	MUST(region.reserved != MAP_FAILED);
	region.start = region.reserved +
		       -(uintptr_t)region.reserved % alignment;
	MUST(mmap(region.start, size, PROT_READ | PROT_WRITE,
		  MAP_FIXED | (fd < 0 ? anonymous : MAP_SHARED | MAP_NORESERVE),
		  fd, 0) == region.start);
	return region;
}

struct region region_random(void)
{
	size_t limit = one_in(32) ? HUGE_PAGE + 64 * PAGE : 64 * PAGE;
	struct region region = region_map(random_size(limit), PAGE, -1);

	region_fill(&region);
	return region;
}

struct region region_part(const struct region *whole, size_t offset,
			  size_t size)
{
	return (struct region){
		.start = whole->start + offset,
		.size = size,
		.salt = whole->salt + offset / WORD,
	};
}

/* No byte is zero, since zeros are all that the module ever writes. */
static uint64_t word_at(const struct region *region, size_t index)
{
	return (region->salt + index) << 1 | 0x8080808080808001ULL;
}

void region_fill(const struct region *region)
{
	volatile uint64_t *words = (uint64_t *)region->start;

	for (size_t i = 0; i < region->size / WORD; i++)
		words[i] = word_at(region, i);
}

void report_checksum(const void *start, size_t words, size_t changed)
{
	board->words_checked += words;
	board->words_changed += changed;
	if (changed)
		fail("%zu of the %zu words at %p changed", changed, words,
		     start);
}

void region_check(const struct region *region)
{
	const volatile uint64_t *words = (uint64_t *)region->start;
	size_t changed = 0;

	for (size_t i = 0; i < region->size / WORD; i++)
		changed += words[i] != word_at(region, i);
	report_checksum(region->start, region->size / WORD, changed);
}

void region_unmap(const struct region *region)
{
	MUST(!munmap(region->reserved, region->reserved_size));
}

void region_finish(const struct region *region)
{
	region_check(region);
	region_unmap(region);
}

bool page_is_swapped(const void *address)
{
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	off_t offset = (off_t)((uintptr_t)address / PAGE * WORD);
	uint64_t entry;

	MUST(fd >= 0);
	MUST(pread(fd, &entry, WORD, offset) == WORD);
	close(fd);
	return entry & PAGEMAP_SWAPPED;
}
