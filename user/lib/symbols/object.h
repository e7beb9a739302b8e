/* SPDX-License-Identifier: GPL-2.0 */
/* A program or library, with its separate debug files. */
#ifndef WSET_LIB_SYMBOLS_OBJECT_H
#define WSET_LIB_SYMBOLS_OBJECT_H

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/symbols/debuginfod.h"

struct wset_object {
	char *path;
	/* Each may be NULL. @shared is what dwz has factored out of @debug. */
	Elf *elf, *debug, *shared;
	int fd; /* of @elf if its DWARF may be split, or else -1 */
	void *unpacked; /* what @debug lies in, if that was inside @elf */
	GArray *segments; /* GElf_Phdr, the loadable ones */
	GBytes *build_id; /* perhaps empty */

	/* The symbolizer's. */
	uint32_t number;
	uint64_t inode;
	GHashTable *places; /* by address */

	/* The naming thread's, made on first use. So are the Elfs above. */
	GArray *functions;
	struct wset_sources *sources;
	int fetch_error; /* a negative errno, or 0 */
};

/*
 * Maps the file @fd, which stays the caller's and may be -1. Debug files are
 * looked for under the directory @root and then under ours; never on a network.
 */
struct wset_object *wset_object_open(int fd, int root, const char *path);
void wset_object_close(struct wset_object *object);

/* NULL if there is no such section, or no @elf. */
Elf_Data *wset_section_data(Elf *elf, const char *name);

bool wset_object_has_dwarf(const struct wset_object *object);
/* Asks the servers for the debug files that were not found. */
void wset_object_fetch(struct wset_object *object,
		       struct wset_debuginfod *debuginfod);

/* The ELF address of the byte at @offset in a segment of code, else @offset. */
uint64_t wset_object_address(const struct wset_object *object, uint64_t offset);
/* The whole pages that it takes when loaded, by ELF address. */
void wset_object_extent(const struct wset_object *object, uint64_t *start,
			uint64_t *end);

#endif /* WSET_LIB_SYMBOLS_OBJECT_H */
