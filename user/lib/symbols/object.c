// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/object.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/symbols/roots.h"
#include "lib/symbols/sources.h"
#include "uapi/wset_netlink.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define MAX_UNPACKED_BYTES (256UL << 20)
#define PAGE_MASK (~(uint64_t)(WSET_PAGE_SIZE - 1))

/* A debug file is told by its build ID or, if that is empty, by its CRC. */
struct wanted {
	int root;
	GBytes *build_id;
	GElf_Word crc;
};

Elf_Data *wset_section_data(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    !g_strcmp0(elf_strptr(elf, names, header.sh_name), name))
			return elf_getdata(section, NULL);
	return NULL;
}

/* The result needs no descriptor, so that any number of them can be open. */
static Elf *map_elf(int fd)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) == ELF_K_ELF && !elf_cntl(elf, ELF_C_FDREAD))
		return elf;
	elf_end(elf);
	return NULL;
}

/* libdw looks for .dwo and .dwp files beside the file behind a descriptor. */
static void keep_descriptor_if_split(struct wset_object *object, int fd)
{
	Elf *elf;

	if (!wset_section_data(object->elf, ".debug_addr"))
		return;
	object->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	elf = elf_begin(object->fd, ELF_C_READ_MMAP, NULL);
	if (elf) {
		elf_end(object->elf);
		object->elf = elf;
	}
}

static GBytes *build_id_of(Elf *elf)
{
	const void *id = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	return g_bytes_new(id, MAX(size, 0));
}

static bool is_wanted(Elf *elf, const struct wanted *wanted)
{
	g_autoptr(GBytes) build_id = build_id_of(elf);
	const void *bytes;
	size_t size;

	if (g_bytes_get_size(wanted->build_id))
		return g_bytes_equal(build_id, wanted->build_id);
	bytes = elf_rawfile(elf, &size);
	return bytes && crc32_z(0, bytes, size) == wanted->crc;
}

/* Closes @fd, which may be negative. */
static Elf *take_if_wanted(int fd, const struct wanted *wanted)
{
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf = map_elf(fd);
	close(fd);
	if (elf && is_wanted(elf, wanted))
		return elf;
	elf_end(elf);
	return NULL;
}

static Elf *open_wanted(const struct wanted *wanted, const char *prefix,
			const char *directory, const char *name)
{
	g_autofree char *path =
		g_build_filename("/", prefix, directory, name, NULL);

	return take_if_wanted(wset_root_open(wanted->root, path), wanted) ?:
		       take_if_wanted(wset_root_open(AT_FDCWD, path), wanted);
}

static Elf *open_by_build_id(const struct wanted *wanted)
{
	g_autoptr(GString) name = g_string_new(NULL);
	size_t size;
	const uint8_t *id = g_bytes_get_data(wanted->build_id, &size);

	if (!size)
		return NULL;
	for (size_t i = 0; i < size; i++)
		g_string_append_printf(name, i ? "%02x" : "%02x/", id[i]);
	g_string_append(name, ".debug");
	return open_wanted(wanted, DEBUG_DIRECTORY, ".build-id", name->str);
}

static Elf *open_debug(const struct wset_object *object, int root,
		       const char *directory)
{
	struct wanted wanted = { root, object->build_id, 0 };
	const char *link = dwelf_elf_gnu_debuglink(object->elf, &wanted.crc);
	Elf *debug = open_by_build_id(&wanted);
	g_autofree char *hidden = NULL;

	if (debug || !link)
		return debug;
	hidden = g_build_filename(".debug", link, NULL);
	return open_wanted(&wanted, "", directory, link)	   ?:
		       open_wanted(&wanted, "", directory, hidden) ?:
		       open_wanted(&wanted, DEBUG_DIRECTORY, directory, link);
}

/* The link is a path, a NUL and a build ID. NULL if there is none. */
static GBytes *link_to_shared(const struct wset_object *object,
			      const char **path)
{
	Elf_Data *link = wset_section_data(object->debug ?: object->elf,
					   ".gnu_debugaltlink");
	size_t id_at;

	*path = link ? link->d_buf : NULL;
	if (!*path)
		return NULL;
	id_at = strnlen(*path, link->d_size) + 1;
	return id_at < link->d_size ?
		       g_bytes_new(*path + id_at, link->d_size - id_at) :
		       NULL;
}

static Elf *open_shared(const struct wset_object *object, int root,
			const char *directory)
{
	g_autoptr(GBytes) build_id = NULL;
	struct wanted wanted = { .root = root };
	const char *path;

	build_id = link_to_shared(object, &path);
	if (!build_id)
		return NULL;
	wanted.build_id = build_id;
	return open_by_build_id(&wanted) ?:
		       open_wanted(&wanted, "", *path == '/' ? "" : directory,
				   path);
}

/* MiniDebugInfo: the symbols that were stripped, as an ELF file packed by xz. */
static Elf *open_embedded(struct wset_object *object)
{
	Elf_Data *packed = wset_section_data(object->elf, ".gnu_debugdata");

	if (!packed || !packed->d_buf || !packed->d_size)
		return NULL;
	for (size_t room = 4 * packed->d_size; room <= MAX_UNPACKED_BYTES;
	     room *= 4) {
		uint64_t memory = MAX_UNPACKED_BYTES;
		size_t taken = 0, size = 0;
		lzma_ret result;

		object->unpacked = g_realloc(object->unpacked, room);
		result = lzma_stream_buffer_decode(
			&memory, 0, NULL, packed->d_buf, &taken, packed->d_size,
			object->unpacked, &size, room);
		if (result == LZMA_OK)
			return elf_memory(object->unpacked, size);
		if (result != LZMA_BUF_ERROR)
			break;
	}
	g_clear_pointer(&object->unpacked, g_free);
	return NULL;
}

bool wset_object_has_dwarf(const struct wset_object *object)
{
	return wset_section_data(object->debug, ".debug_info") ||
	       wset_section_data(object->elf, ".debug_info");
}

static Elf *fetch(struct wset_object *object,
		  struct wset_debuginfod *debuginfod, GBytes *build_id)
{
	const struct wanted wanted = { .build_id = build_id };
	int fd = wset_debuginfod_fetch(debuginfod, build_id);
	Elf *elf = take_if_wanted(fd, &wanted);

	if (!elf)
		object->fetch_error = fd < 0 ? fd : -ENOEXEC;
	return elf;
}

void wset_object_fetch(struct wset_object *object,
		       struct wset_debuginfod *debuginfod)
{
	g_autoptr(GBytes) shared_id = NULL;
	const char *path;
	Elf *debug;

	if (object->elf && !wset_object_has_dwarf(object)) {
		debug = fetch(object, debuginfod, object->build_id);
		if (!debug)
			return;
		elf_end(object->debug);
		object->debug = debug;
	}
	shared_id = link_to_shared(object, &path);
	if (shared_id && !object->shared)
		object->shared = fetch(object, debuginfod, shared_id);
}

static void read_segments(struct wset_object *object)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			g_array_append_val(object->segments, segment);
}

struct wset_object *wset_object_open(int fd, int root, const char *path)
{
	struct wset_object *object = g_new0(struct wset_object, 1);
	g_autofree char *directory = g_path_get_dirname(path);

	object->path = g_strdup(path);
	object->fd = -1;
	object->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
	object->places = g_hash_table_new(NULL, NULL);
	object->elf = fd < 0 ? NULL : map_elf(fd);
	object->build_id = build_id_of(object->elf);
	if (!object->elf)
		return object;
	keep_descriptor_if_split(object, fd);
	read_segments(object);
	object->debug = open_debug(object, root, directory);
	object->shared = open_shared(object, root, directory);
	if (!object->debug)
		object->debug = open_embedded(object);
	return object;
}

void wset_object_close(struct wset_object *object)
{
	if (object->sources) {
		wset_sources_free(object->sources);
		g_array_unref(object->functions);
	}
	elf_end(object->shared);
	elf_end(object->debug);
	elf_end(object->elf);
	if (object->fd >= 0)
		close(object->fd);
	g_free(object->unpacked);
	g_hash_table_unref(object->places);
	g_bytes_unref(object->build_id);
	g_array_unref(object->segments);
	g_free(object->path);
	g_free(object);
}

uint64_t wset_object_address(const struct wset_object *object, uint64_t offset)
{
	const GElf_Phdr *segment = (void *)object->segments->data;

	for (unsigned int i = 0; i < object->segments->len; i++, segment++)
		if (segment->p_flags & PF_X &&
		    offset >= (segment->p_offset & PAGE_MASK) &&
		    offset < segment->p_offset + segment->p_filesz)
			return offset - segment->p_offset + segment->p_vaddr;
	return offset;
}

void wset_object_extent(const struct wset_object *object, uint64_t *start,
			uint64_t *end)
{
	const GElf_Phdr *segment = (void *)object->segments->data;

	*start = object->segments->len ? segment->p_vaddr & PAGE_MASK : 0;
	*end = *start;
	for (unsigned int i = 0; i < object->segments->len; i++, segment++)
		*end = MAX(*end, segment->p_vaddr + segment->p_memsz);
	*end = (*end + WSET_PAGE_SIZE - 1) & PAGE_MASK;
}
