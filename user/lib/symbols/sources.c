// SPDX-License-Identifier: GPL-2.0
/*
 * libdw's own searches need .debug_aranges, which clang leaves out, and walk a
 * whole unit for each address. So units and functions are indexed here.
 */
#include "lib/symbols/sources.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "lib/symbols/symtab.h"
#include "lib/symbols/zstd_sections.h"

struct unit {
	Dwarf_Die die;
	Dwarf_Die entries; /* differs from @die if they are in a .dwo file */
	GArray *functions; /* spans of Dwarf_Die, made on first use */
	bool bare; /* that file was not found */
};

struct wset_sources {
	Dwarf *dwarf, *shared;
	GArray *units; /* spans of struct unit */
	GPtrArray *blocks, *indexes, *copies; /* only to be freed */
	GStringChunk *paths;
	bool lacks_units, fell_short;
};

/* The spans point to a copy of @data. */
static void add_ranges(struct wset_sources *sources, GArray *spans,
		       Dwarf_Die *die, const void *data, size_t size)
{
	void *copy = g_memdup2(data, size);
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	g_ptr_array_add(sources->blocks, copy);
	/* The linker moves what it discards to address 0. */
	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0)
		if (start)
			wset_spans_add(spans, start, end, copy);
}

static void index_units(struct wset_sources *sources)
{
	struct unit unit = { 0 };
	Dwarf_CU *at = NULL;
	uint8_t type;
	int result;

	while (!(result = dwarf_get_units(sources->dwarf, at, &at, NULL, &type,
					  &unit.die, &unit.entries))) {
		unit.bare = type == DW_UT_skeleton && !unit.entries.addr;
		if (type != DW_UT_skeleton || !unit.entries.addr)
			unit.entries = unit.die;
		add_ranges(sources, sources->units, &unit.die, &unit,
			   sizeof(unit));
	}
	sources->lacks_units = result < 0;
	wset_spans_settle(sources->units);
}

static void end_copy(void *elf)
{
	elf_end(elf);
}

static Dwarf *begin(struct wset_sources *sources, Elf *elf)
{
	size_t size;
	void *unpacked = elf ? wset_zstd_sections_unpack(elf, &size) : NULL;

	if (unpacked) {
		elf = elf_memory(unpacked, size);
		g_ptr_array_add(sources->blocks, unpacked);
		g_ptr_array_add(sources->copies, elf);
	}
	return elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
}

struct wset_sources *wset_sources_new(const struct wset_object *object)
{
	struct wset_sources *sources = g_new0(struct wset_sources, 1);

	sources->units = wset_spans_new();
	sources->blocks = g_ptr_array_new_with_free_func(g_free);
	sources->indexes =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	sources->copies = g_ptr_array_new_with_free_func(end_copy);
	sources->paths = g_string_chunk_new(4096);
	sources->dwarf = begin(sources, object->debug) ?:
				 begin(sources, object->elf);
	if (!sources->dwarf) {
		sources->lacks_units = wset_object_has_dwarf(object);
		return sources;
	}
	sources->shared = begin(sources, object->shared);
	if (sources->shared)
		dwarf_setalt(sources->dwarf, sources->shared);
	index_units(sources);
	return sources;
}

void wset_sources_free(struct wset_sources *sources)
{
	dwarf_end(sources->dwarf);
	dwarf_end(sources->shared);
	g_string_chunk_free(sources->paths);
	g_ptr_array_unref(sources->copies);
	g_ptr_array_unref(sources->indexes);
	g_ptr_array_unref(sources->blocks);
	g_array_unref(sources->units);
	g_free(sources);
}

bool wset_sources_fell_short(const struct wset_sources *sources)
{
	return sources->lacks_units || sources->fell_short;
}

struct indexing {
	struct wset_sources *sources;
	GArray *functions;
};

static int index_function(Dwarf_Die *die, void *context)
{
	struct indexing *indexing = context;

	add_ranges(indexing->sources, indexing->functions, die, die,
		   sizeof(*die));
	return DWARF_CB_OK;
}

static const Dwarf_Die *function_at(struct wset_sources *sources,
				    struct unit *unit, uint64_t address)
{
	if (!unit->functions) {
		struct indexing indexing = { sources, wset_spans_new() };

		dwarf_getfuncs(&unit->entries, index_function, &indexing, 0);
		unit->functions = indexing.functions;
		wset_spans_settle(unit->functions);
		g_ptr_array_add(sources->indexes, unit->functions);
	}
	return wset_spans_find(unit->functions, address);
}

static bool enter_child(Dwarf_Die *die, uint64_t address)
{
	if (dwarf_child(die, die))
		return false;
	while (dwarf_haspc(die, address) <= 0)
		if (dwarf_siblingof(die, die))
			return false;
	return true;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static const char *name_of(Dwarf_Die *die)
{
	const char *linkage = text_of(die, DW_AT_linkage_name) ?:
				      text_of(die, DW_AT_MIPS_linkage_name);

	if (wset_name_is_mangled(linkage))
		return linkage;
	return text_of(die, DW_AT_name) ?: "";
}

static const char *whole_path(struct wset_sources *sources, struct unit *unit,
			      const char *file)
{
	g_autofree char *path = NULL;
	const char *directory = text_of(&unit->die, DW_AT_comp_dir);

	if (!file || !directory || *directory != '/')
		return file ?: "";
	path = g_canonicalize_filename(file, directory);
	return g_string_chunk_insert_const(sources->paths, path);
}

static void locate_call(struct wset_sources *sources, struct unit *unit,
			Dwarf_Die *inlined, struct wset_frame *caller)
{
	Dwarf_Word file = number_of(inlined, DW_AT_call_file);
	Dwarf_Files *files = NULL;

	dwarf_getsrcfiles(&unit->entries, &files, NULL);
	caller->file = whole_path(sources, unit,
				  dwarf_filesrc(files, file, NULL, NULL));
	caller->line = number_of(inlined, DW_AT_call_line);
}

static void locate_instruction(struct wset_sources *sources, struct unit *unit,
			       uint64_t address, struct wset_frame *frame)
{
	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	int number = 0;

	dwarf_lineno(line, &number);
	frame->file =
		whole_path(sources, unit, dwarf_linesrc(line, NULL, NULL));
	frame->line = number;
}

static size_t find_frames(struct wset_sources *sources, struct unit *unit,
			  uint64_t address,
			  struct wset_frame frames[WSET_PLACE_MAX_FRAMES])
{
	Dwarf_Die scopes[WSET_PLACE_MAX_FRAMES], die;
	const Dwarf_Die *function;
	size_t count = 1;

	locate_instruction(sources, unit, address, &frames[0]);
	function = function_at(sources, unit, address);
	if (!function)
		return 1;
	scopes[0] = die = *function;
	while (enter_child(&die, address)) {
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		/* Past the limit, the innermost must still match its line. */
		count += count < WSET_PLACE_MAX_FRAMES;
		scopes[count - 1] = die;
	}
	for (size_t i = 0; i < count; i++) {
		frames[i].function = name_of(&scopes[count - 1 - i]);
		if (i)
			locate_call(sources, unit, &scopes[count - i],
				    &frames[i]);
	}
	return count;
}

size_t wset_sources_find(struct wset_sources *sources, uint64_t address,
			 struct wset_frame frames[WSET_PLACE_MAX_FRAMES])
{
	struct unit *unit = (void *)wset_spans_find(sources->units, address);
	bool incomplete = unit ? unit->bare : sources->lacks_units;
	size_t count = 1;

	frames[0] = (struct wset_frame){ .function = "", .file = "" };
	if (unit)
		count = find_frames(sources, unit, address, frames);
	for (size_t i = 0; i + 1 < count; i++)
		incomplete |= !*frames[i].function;
	for (size_t i = 0; i < count; i++)
		frames[i].incomplete = incomplete;
	sources->fell_short |= incomplete;
	return count;
}
