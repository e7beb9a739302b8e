// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/zstd_sections.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#define MAX_UNPACKED_BYTES (16ULL << 30)
#define ALIGNMENT 16

struct image {
	char *bytes;
	size_t size;
};

/* The section moves to the end of @image, and its header at @at says so. */
static bool unpack(struct image *image, Elf_Scn *section, uint64_t unpacked,
		   size_t at)
{
	size_t offset = (image->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	const Elf_Data *packed = elf_rawdata(section, NULL);
	Elf64_Shdr header;
	char *grown;

	if (!packed || packed->d_size < sizeof(Elf64_Chdr) ||
	    !gelf_getshdr(section, &header) ||
	    at > image->size - sizeof(header) ||
	    unpacked > MAX_UNPACKED_BYTES || offset > MAX_UNPACKED_BYTES)
		return false;
	grown = g_try_realloc(image->bytes, offset + unpacked);
	if (!grown)
		return false;
	*image = (struct image){ grown, offset + unpacked };
	header.sh_flags &= ~(Elf64_Xword)SHF_COMPRESSED;
	header.sh_offset = offset;
	header.sh_size = unpacked;
	memcpy(grown + at, &header, sizeof(header));
	return ZSTD_decompress(grown + offset, unpacked,
			       (const char *)packed->d_buf + sizeof(Elf64_Chdr),
			       packed->d_size - sizeof(Elf64_Chdr)) == unpacked;
}

void *wset_zstd_sections_unpack(Elf *elf, size_t *size)
{
	const Elf64_Ehdr *file = elf64_getehdr(elf);
	struct image image = { 0 };
	const char *original = elf_rawfile(elf, &image.size);
	Elf_Scn *section = NULL;
	GElf_Chdr packing;

	while (file && original && (section = elf_nextscn(elf, section))) {
		if (!gelf_getchdr(section, &packing) ||
		    packing.ch_type != ELFCOMPRESS_ZSTD)
			continue;
		if (!image.bytes)
			image.bytes = g_memdup2(original, image.size);
		if (!unpack(&image, section, packing.ch_size,
			    file->e_shoff +
				    elf_ndxscn(section) * sizeof(Elf64_Shdr))) {
			g_free(image.bytes);
			return NULL;
		}
	}
	*size = image.size;
	return image.bytes;
}
