// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/own_code.h"

#include <string.h>
#include <sys/mman.h>

#define RANGE_BYTES ((uint64_t)WSET_RANGE_PAGES * WSET_PAGE_SIZE)

enum library {
	PRELOAD,
	DL,
	UNWIND,
	GCC,
	LZMA,
	LIBC,
	LOADER,
	OTHER
};

static const char *const names[OTHER] = {
	[PRELOAD] = "/libwset-preload.so", [DL] = "/libdl.so.2",
	[UNWIND] = "/libunwind.so.8",	   [GCC] = "/libgcc_s.so.",
	[LZMA] = "/liblzma.so.",	   [LIBC] = "/libc.so.",
	[LOADER] = "/ld-linux-",
};

/* What the loader has mapped since one exec. */
struct loaded {
	struct wset_own_code code; /* first, so that a pointer to it frees all */
	struct wset_own_library libraries[OTHER];
	uint64_t times_ns[OTHER];
	bool runs[OTHER + 1];
};

static enum library library_of(const char *path)
{
	const char *name = strrchr(path, '/');
	enum library library = 0;

	while (library < OTHER &&
	       !(name && g_str_has_prefix(name, names[library])))
		library++;
	return library;
}

bool wset_is_preload(const char *path)
{
	return library_of(path) == PRELOAD;
}

/*
 * The loader first maps a library's whole extent, bss included, and then each
 * segment. A scan of /proc finds only the segments, all at one time.
 */
static void note_mapping(struct loaded *loaded,
			 const struct wset_mapping *mapping)
{
	enum library which = library_of(mapping->path);
	struct wset_own_library *library;

	if (which == OTHER) {
		loaded->runs[OTHER] |= mapping->prot & PROT_EXEC &&
				       strstr(mapping->path, ".so");
		return;
	}
	library = &loaded->libraries[which];
	if (!library->path) {
		*library = (struct wset_own_library){
			mapping->path, mapping->start, UINT64_MAX, mapping->end
		};
		loaded->times_ns[which] = mapping->time_ns;
	} else if (mapping->time_ns == loaded->times_ns[which] &&
		   mapping->start == library->end) {
		library->end = mapping->end;
	}
	if (mapping->start < library->start || mapping->start >= library->end)
		return;
	loaded->runs[which] |= !!(mapping->prot & PROT_EXEC);
	if (mapping->prot & PROT_WRITE)
		library->data = MIN(library->data, mapping->start);
}

/*
 * The loader takes what a program names before what a preloaded library does,
 * and a program names libc last. Ours needs only libdl, which is an empty shell.
 *
 * In older recordings it needed libunwind and two more. Another library may need
 * those too; but libunwind ran at each allocation, so its pages are taken as ours.
 */
static bool is_own(const struct loaded *loaded, enum library library)
{
	if (!loaded->runs[PRELOAD] || !loaded->runs[library])
		return false;
	if (library == PRELOAD)
		return true;
	if (loaded->times_ns[library] <= loaded->times_ns[LIBC])
		return false;
	if (!loaded->runs[UNWIND] || !loaded->runs[GCC])
		return library == DL;
	return library == UNWIND || !loaded->runs[OTHER];
}

static bool choose(struct loaded *loaded)
{
	struct wset_own_code *code = &loaded->code;

	code->count = 0;
	for (enum library library = 0; library < WSET_OWN_LIBRARIES; library++)
		if (is_own(loaded, library))
			code->libraries[code->count++] =
				loaded->libraries[library];
	return code->count;
}

GPtrArray *wset_own_code_find(const struct wset_spaces *spaces)
{
	g_autoptr(GPtrArray)
		all = g_ptr_array_new_with_free_func(g_rc_box_release);
	bool any = false;

	for (size_t i = 0; i < wset_spaces_count(spaces); i++) {
		const struct wset_space *space = wset_spaces_at(spaces, i);
		const struct wset_mapping *const *mappings;
		struct loaded *loaded;
		size_t count;

		if (space->parent)
			loaded = g_rc_box_acquire(
				all->pdata[space->parent->number]);
		else
			loaded = g_rc_box_new0(struct loaded);
		g_ptr_array_add(all, loaded);
		mappings = wset_space_mappings(space, &count);
		for (size_t j = 0; j < count; j++)
			note_mapping(loaded, mappings[j]);
		any |= choose(loaded);
	}
	return any ? g_steal_pointer(&all) : NULL;
}

const struct wset_own_library *
wset_own_library_at(const struct wset_own_code *code, uint64_t address)
{
	for (size_t i = 0; i < code->count; i++)
		if (address >= code->libraries[i].start &&
		    address < code->libraries[i].end)
			return &code->libraries[i];
	return NULL;
}

static bool overlaps(const struct wset_own_code *code, uint64_t address)
{
	for (size_t i = 0; i < code->count; i++)
		if (address / RANGE_BYTES >=
			    code->libraries[i].start / RANGE_BYTES &&
		    address < code->libraries[i].end)
			return true;
	return false;
}

void wset_own_code_mask(const struct wset_own_code *code,
			struct wset_unpacked *unpacked)
{
	struct wset_range *range = &unpacked->range;
	size_t seen = 0, kept = 0;

	if (!overlaps(code, range->address))
		return;
	for (int word = 0; word < WSET_RANGE_WORDS; word++) {
		for (uint64_t left = range->bitmap[word]; left;
		     left &= left - 1) {
			uint64_t page = 64 * word + __builtin_ctzll(left);
			uint64_t lines = range->lines ? range->lines[seen++] :
							0;

			if (!lines &&
			    wset_own_library_at(code,
						range->address +
							page * WSET_PAGE_SIZE))
				range->bitmap[word] &= ~(left & -left);
			else
				unpacked->lines[kept++] = lines;
		}
		range->repeats[word] &= range->bitmap[word];
	}
}
