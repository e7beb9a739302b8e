// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a program, this says at exit where its globals and its heap
 * are, as "census FIRST LAST HINTED": two line numbers, and the hints between.
 */
#include <link.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "uapi/wset_hints.h"

/* A descriptor of our own, since some programs close stderr before they exit. */
static int report_fd;

static void report(unsigned long start, unsigned long end)
{
	const struct wset_hints_header *header = (void *)WSET_HINTS_HEADER;
	unsigned long first = start >> WSET_HINTS_LINE_SHIFT;
	unsigned long last = (end - 1) >> WSET_HINTS_LINE_SHIFT;
	unsigned long lines = 0;

	if (!msync((void *)header, 1, MS_ASYNC))
		for (unsigned long line = first; line <= last; line++)
			lines += ((const char *)header->shadow)[line] != 0;
	dprintf(report_fd, "census %lu %lu %lu\n", first, last, lines);
}

/* The first object is the program. Its globals are in its writable segment. */
static int report_globals(struct dl_phdr_info *object, size_t size,
			  void *unused)
{
	(void)size;
	(void)unused;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		unsigned long start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
			report(start, start + segment->p_memsz);
	}
	return 1;
}

/* Keep the whole heap below the break, where it can be found. */
static __attribute__((constructor)) void start_census(void)
{
	report_fd = dup(STDERR_FILENO);
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
}

static __attribute__((destructor)) void finish_census(void)
{
	unsigned long heap_end = (unsigned long)sbrk(0);

	report(heap_end - mallinfo2().arena, heap_end);
	dl_iterate_phdr(report_globals, NULL);
}
