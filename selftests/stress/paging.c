// SPDX-License-Identifier: GPL-2.0
/* Activities that change the pages and tables behind a target's mappings. */
#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/mman.h>

#include "stress.h"

static bool page_out_file(void)
{
	size_t size = random_size(16 * PAGE);
	int fd = scratch_file(0);
	unsigned char resident;
	struct region region;

	MUST(!ftruncate(fd, (off_t)size));
	region = region_map(size, PAGE, fd);
	region_fill(&region);
	MUST(!msync(region.start, size, MS_SYNC));
	MUST(!madvise(region.start, size, MADV_PAGEOUT));
	MUST(!mincore(region.start, PAGE, &resident));
	nap_up_to(2);
	region_finish(&region);
	close(fd);
	return !(resident & 1);
}

static bool swap_out_and_in(void)
{
	struct region region;
	bool swapped;

	if (!swap_available())
		return lacks("there is no swap");
	region = region_random();
	MUST(!madvise(region.start, region.size, MADV_PAGEOUT));
	swapped = page_is_swapped(region.start);
	nap_up_to(2);
	region_finish(&region);
	return swapped;
}

/* Returns false if the kernel would not, as when a page is busy. */
static bool collapse(const struct region *region)
{
	if (access(THP_SETTING("enabled"), F_OK))
		return lacks("the kernel has no transparent huge pages");
	return !madvise(region->start, region->size, MADV_COLLAPSE);
}

/* Fills the first pages of @region, and keeps them small for now. */
static struct region fill_small_pages(const struct region *region)
{
	struct region data = region_part(region, 0, 32 * PAGE);
	char *last = region->start + region->size - PAGE;

	MUST(!mprotect(last, PAGE, PROT_READ));
	region_fill(&data);
	MUST(!mprotect(last, PAGE, PROT_READ | PROT_WRITE));
	return data;
}

static bool collapse_memory(int fd)
{
	struct region region = region_map(HUGE_PAGE, HUGE_PAGE, fd);
	struct region data = fill_small_pages(&region);
	bool collapsed;

	nap_up_to(2);
	collapsed = collapse(&region);
	region_check(&data);
	nap_up_to(2);
	region_unmap(&region);
	return collapsed;
}

static bool collapse_anonymous(void)
{
	return collapse_memory(-1);
}

/* From Linux 6.6 on, this frees a page table without the mmap lock. */
static bool collapse_shmem(void)
{
	int fd = memfd_create("stress", MFD_CLOEXEC);
	bool collapsed;

	MUST(!ftruncate(fd, HUGE_PAGE));
	collapsed = collapse_memory(fd);
	close(fd);
	return collapsed;
}

/* The first two ways split the mapping, and MADV_COLD the page as well. */
static bool split_huge_page(void)
{
	struct region region = region_map(HUGE_PAGE, HUGE_PAGE, -1);
	struct region data = fill_small_pages(&region);
	char *middle = region.start + HUGE_PAGE / 2;
	bool was_huge = collapse(&region);

	region_check(&data);
	nap_up_to(2);
	if (one_in(3))
		MUST(!mprotect(middle, PAGE, PROT_READ));
	else
		MUST(!madvise(middle, PAGE,
			      one_in(2) ? MADV_DONTNEED : MADV_COLD));
	region_check(&data);
	nap_up_to(2);
	region_unmap(&region);
	return was_huge;
}

static void *check_in_thread(void *region)
{
	region_check(region);
	return NULL;
}

/* A thread waits in a fault, and is given its pages a few scans later. */
static void serve_faults(int fd, struct region *empty,
			 const struct region *source)
{
	struct uffdio_register range = {
		.range = { (uintptr_t)empty->start, empty->size },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	struct uffdio_copy copy = { .len = PAGE };
	struct uffd_msg fault;
	pthread_t reader;

	MUST(!ioctl(fd, UFFDIO_REGISTER, &range));
	MUST(!pthread_create(&reader, NULL, check_in_thread, empty));
	MUST(read(fd, &fault, sizeof(fault)) == sizeof(fault));
	nap_up_to(4);
	for (size_t offset = 0; offset < empty->size; offset += PAGE) {
		copy.dst = (uintptr_t)empty->start + offset;
		copy.src = (uintptr_t)source->start + offset;
		MUST(!ioctl(fd, UFFDIO_COPY, &copy));
	}
	MUST(!pthread_join(reader, NULL));
}

static bool fault_in_user_space(void)
{
	int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
	struct uffdio_api api = { .api = UFFD_API };
	struct region source, empty;

	if (fd < 0 && errno == ENOSYS)
		return lacks("the kernel has no userfaultfd");
	MUST(!ioctl(fd, UFFDIO_API, &api));
	source = region_map(random_size(16 * PAGE), PAGE, -1);
	region_fill(&source);
	empty = region_map(source.size, PAGE, -1);
	empty.salt = source.salt;
	serve_faults(fd, &empty, &source);
	close(fd);
	region_finish(&empty);
	region_finish(&source);
	return true;
}

const struct activity paging_activities[] = {
	{ "madv_pageout", page_out_file, 200 },
	{ "swap", swap_out_and_in, 100 },
	{ "madv_collapse", collapse_anonymous, 300 },
	{ "madv_collapse_shmem", collapse_shmem, 300 },
	{ "thp_split", split_huge_page, 300 },
	{ "userfaultfd", fault_in_user_space, 100 },
	{},
};
