// SPDX-License-Identifier: GPL-2.0
/*
 * libunwind's cache of each thread cannot be flushed, and would take one
 * library's frames for those of the next at its address. So the addresses of an
 * unloaded library are kept reserved.
 */
#include <errno.h>
#include <link.h>

#include "preload/events.h"
#include "preload/next.h"
#include "preload/session.h"
#include "preload/unwinder.h"

#define MAX_OBJECTS 16384

struct object {
	struct extent extent;
	uint64_t name_hash;
	bool remains;
};

struct census {
	size_t count;
	size_t cursor; /* the loader keeps its order */
	bool incomplete;
	struct object objects[MAX_OBJECTS];
};

static struct object object_of(const struct dl_phdr_info *info)
{
	struct object object = { .extent.start = UINTPTR_MAX };

	for (unsigned int i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD)
			continue;
		if (object.extent.start == UINTPTR_MAX)
			object.extent.start = start & ~(PAGE_BYTES - 1);
		object.extent.end = whole_pages(start + segment->p_memsz);
	}
	for (const char *at = info->dlpi_name; *at; at++)
		object.name_hash = mix(object.name_hash, *at);
	return object;
}

static int note_loaded(struct dl_phdr_info *info, size_t size, void *context)
{
	struct census *census = context;

	(void)size;
	census->incomplete = census->count == MAX_OBJECTS;
	if (!census->incomplete)
		census->objects[census->count++] = object_of(info);
	return 0;
}

static int note_remaining(struct dl_phdr_info *info, size_t size, void *context)
{
	struct object now = object_of(info);
	struct census *census = context;

	(void)size;
	for (size_t i = 0; i < census->count; i++) {
		struct object *object =
			&census->objects[census->cursor++ % census->count];

		if (object->extent.start == now.extent.start &&
		    object->name_hash == now.name_hash) {
			object->remains = true;
			break;
		}
	}
	return 0;
}

/* Fails if another thread has been quicker to map something there. */
static bool reserve_unloaded(const struct census *census)
{
	bool reserved = !census->incomplete;

	for (size_t i = 0; i < census->count; i++) {
		const struct extent *extent = &census->objects[i].extent;

		if (!census->objects[i].remains &&
		    next()->mmap((void *)extent->start,
				 extent->end - extent->start, PROT_NONE,
				 MAP_PRIVATE | MAP_ANONYMOUS |
					 MAP_FIXED_NOREPLACE,
				 -1, 0) == MAP_FAILED)
			reserved = false;
	}
	return reserved;
}

EXPORT int dlclose(void *handle)
{
	struct census *census;
	int result, saved_errno;

	if (!session_get())
		return next()->dlclose(handle);
	unwinder_doubt();
	census = area_map(sizeof(*census), -1);
	if (census)
		dl_iterate_phdr(note_loaded, census);
	result = next()->dlclose(handle);
	saved_errno = errno;
	if (census)
		dl_iterate_phdr(note_remaining, census);
	if (census && reserve_unloaded(census))
		unwinder_trust();
	else
		events_forget_code();
	if (census)
		area_unmap(census, sizeof(*census));
	errno = saved_errno;
	return result;
}
