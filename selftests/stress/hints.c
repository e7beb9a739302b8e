// SPDX-License-Identifier: GPL-2.0
/*
 * Activities that mistreat hint memory. Each round has some data to itself,
 * and the one page of shadow that describes it. Where the module has no right
 * to write to that page, it is filled and checked like any other memory.
 */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stress.h"

#define DATA_SIZE (PAGE << WSET_HINTS_LINE_SHIFT)
#define USED_SIZE (16 * PAGE)
#define PASSES 4
#define HINTS_HEADER ((volatile struct wset_hints_header *)WSET_HINTS_HEADER)

struct hinted {
	struct region data, shadow;
};

static void map_at(void *start, size_t size)
{
	MUST(mmap(start, size, PROT_READ | PROT_WRITE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
		  0) == start);
}

static void map_shadow(void *start, size_t size)
{
	map_at(start, size);
	madvise(start, size, MADV_NOHUGEPAGE);
	MUST(!madvise(start, size, MADV_WIPEONFORK));
}

void publish_hints(void)
{
	map_shadow((void *)WSET_HINTS_SHADOW, WSET_HINTS_SHADOW_SIZE);
	map_at((void *)WSET_HINTS_HEADER, PAGE);
	*HINTS_HEADER = shadow_header(0);
}

static struct hinted hinted_begin(void)
{
	struct hinted hinted = { .data = region_map(DATA_SIZE, DATA_SIZE, -1) };

	hinted.data.size = USED_SIZE;
	hinted.shadow = (struct region){
		.start = (char *)SHADOW_OF((uintptr_t)hinted.data.start),
		.size = PAGE,
		.salt = random_u64(),
	};
	region_fill(&hinted.shadow);
	region_fill(&hinted.data);
	return hinted;
}

/* Keeps the data young over several scans, so that its hints are wanted. */
static void use_data(const struct hinted *hinted)
{
	for (int pass = 0; pass < PASSES; pass++) {
		region_check(&hinted->data);
		sleep_ns(WSET_PERIOD_MIN_NS);
	}
}

static bool hinted_end(const struct hinted *hinted)
{
	map_shadow(hinted->shadow.start, PAGE);
	region_finish(&hinted->data);
	return true;
}

/* Counts only when the module is seen to take hints from this producer. */
static bool change_hints(void)
{
	struct hinted hinted = hinted_begin();
	uint64_t until = monotonic_ns() + 4 * WSET_PERIOD_MIN_NS;
	bool taken = false;

	do {
		taken |= !!memchr(hinted.shadow.start, 0, PAGE);
		region_fill(&hinted.shadow);
		region_check(&hinted.data);
	} while (monotonic_ns() < until);
	use_data(&hinted);
	taken |= !!memchr(hinted.shadow.start, 0, PAGE);
	MUST(!madvise(hinted.shadow.start, PAGE, MADV_DONTNEED));
	use_data(&hinted);
	/* Hints that outlive their page are still owed to the next tick. */
	region_fill(&hinted.shadow);
	region_finish(&hinted.data);
	return taken;
}

/* Mappings are placed from the top down, so no other thread takes the hole. */
static bool unmap_hints(void)
{
	struct hinted hinted = hinted_begin();

	MUST(!munmap(hinted.shadow.start, PAGE));
	use_data(&hinted);
	return hinted_end(&hinted);
}

static bool protect_hints(void)
{
	struct hinted hinted = hinted_begin();
	const uint64_t *words = (uint64_t *)hinted.shadow.start;
	uint64_t before[PAGE / sizeof(*words)];
	size_t changed = 0;

	MUST(!mprotect(hinted.shadow.start, PAGE, PROT_READ));
	memcpy(before, words, PAGE);
	use_data(&hinted);
	MUST(!mprotect(hinted.shadow.start, PAGE, PROT_NONE));
	use_data(&hinted);
	MUST(!mprotect(hinted.shadow.start, PAGE, PROT_READ));
	for (size_t i = 0; i < ARRAY_SIZE(before); i++)
		changed += words[i] != before[i];
	report_checksum(words, ARRAY_SIZE(before), changed);
	return hinted_end(&hinted);
}

/* Other memory takes the shadow's place: private if @fd is -1, or shared. */
static bool replace_hints(int fd)
{
	struct region other = region_map(PAGE, PAGE, fd);
	struct hinted hinted = hinted_begin();

	region_fill(&other);
	MUST(mremap(other.start, PAGE, PAGE,
		    MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
		    hinted.shadow.start) == hinted.shadow.start);
	region_unmap(&other);
	other.start = hinted.shadow.start;
	use_data(&hinted);
	region_check(&other);
	return hinted_end(&hinted);
}

static bool remap_hints(void)
{
	return replace_hints(-1);
}

static bool share_hints(void)
{
	int fd = memfd_create("stress", MFD_CLOEXEC);

	MUST(!ftruncate(fd, PAGE));
	replace_hints(fd);
	close(fd);
	return true;
}

static bool swap_hints(void)
{
	struct hinted hinted;
	bool swapped;

	if (!swap_available())
		return lacks("there is no swap");
	hinted = hinted_begin();
	MUST(!madvise(hinted.shadow.start, PAGE, MADV_PAGEOUT));
	swapped = page_is_swapped(hinted.shadow.start);
	use_data(&hinted);
	hinted_end(&hinted);
	return swapped;
}

static void spoil_header(void)
{
	const uint64_t extremes[] = {
		0,
		PAGE,
		WSET_HINTS_ALIGN,
		WSET_HINTS_HEADER,
		(1UL << 47) - WSET_HINTS_ALIGN,
		1UL << 47,
		1UL << 63,
		-(1UL << 47),
		-WSET_HINTS_ALIGN,
		random_u64(),
		random_u64() & -WSET_HINTS_ALIGN,
	};
	volatile uint64_t *words = (volatile uint64_t *)HINTS_HEADER;

	*HINTS_HEADER = shadow_header(0);
	do {
		words[random_below(sizeof(*HINTS_HEADER) / sizeof(*words))] =
			random_of(extremes);
	} while (one_in(2));
}

/* A well-formed header says that ordinary memory is the data's shadow. */
static void point_header_at_decoy(const struct hinted *hinted)
{
	struct region area = region_map(WSET_HINTS_ALIGN, WSET_HINTS_ALIGN, -1);
	uintptr_t line = (uintptr_t)hinted->data.start / WSET_LINE_SIZE;
	size_t offset = line % WSET_HINTS_ALIGN;
	struct region decoy = region_part(&area, offset, PAGE);

	madvise(area.start, area.size, MADV_NOHUGEPAGE);
	region_fill(&decoy);
	*HINTS_HEADER = shadow_header(0);
	HINTS_HEADER->shadow = (uintptr_t)area.start - (line - offset);
	use_data(hinted);
	region_check(&decoy);
	region_unmap(&area);
}

static bool change_header(void)
{
	struct hinted hinted = hinted_begin();
	void *page = (void *)WSET_HINTS_HEADER;

	spoil_header();
	use_data(&hinted);
	point_header_at_decoy(&hinted);
	if (one_in(2))
		MUST(!madvise(page, PAGE, MADV_PAGEOUT));
	else
		MUST(!madvise(page, PAGE, MADV_DONTNEED));
	use_data(&hinted);
	*HINTS_HEADER = shadow_header(0);
	return hinted_end(&hinted);
}

const struct activity hint_activities[] = {
	{ "hints_changing", change_hints, 100 },
	{ "hints_unmapped", unmap_hints, 100 },
	{ "hints_read_only", protect_hints, 100 },
	{ "hints_remapped", remap_hints, 100 },
	{ "hints_shared", share_hints, 100 },
	{ "hints_swapped_out", swap_hints, 100 },
	{ "hints_header_changing", change_header, 1000 },
	{},
};
