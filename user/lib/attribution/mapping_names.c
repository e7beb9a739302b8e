// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/mapping_names.h"

#include <string.h>
#include <sys/mman.h>

#define GUARD_MAX_BYTES (64 * 1024)

/* The kernel does not say which mappings are stacks, but each has a guard. */
static bool is_thread_stack(const struct wset_space *space,
			    const struct wset_mapping *mapping,
			    uint64_t time_ns)
{
	const struct wset_mapping *guard =
		wset_space_lookup(space, mapping->start - 1, time_ns, NULL);

	return guard && !*guard->path && guard->prot == PROT_NONE &&
	       mapping->start - guard->start <= GUARD_MAX_BYTES;
}

const char *wset_mapping_name(const struct wset_globals *globals,
			      const struct wset_space *space, uint64_t address,
			      uint64_t time_ns, uint64_t *end)
{
	const struct wset_mapping *mapping =
		wset_space_lookup(space, address, time_ns, end);
	const char *image;
	uint64_t image_end;

	if (!mapping)
		return "[unknown mapping]";
	if (!strcmp(mapping->path, "/dev/zero (deleted)"))
		return "[anonymous, shared]";
	if (*mapping->path && strcmp(mapping->path, "[heap]") != 0)
		return mapping->path;

	image = wset_globals_image(globals, space, address, time_ns,
				   &image_end);
	*end = MIN(*end, image_end);
	if (image)
		return image;
	if (*mapping->path)
		return mapping->path;
	return is_thread_stack(space, mapping, time_ns) ? "[thread stacks]" :
							  "[anonymous]";
}
