/* SPDX-License-Identifier: GPL-2.0 */
/* Not every libelf can unpack a section that zstd has packed. */
#ifndef WSET_LIB_SYMBOLS_ZSTD_SECTIONS_H
#define WSET_LIB_SYMBOLS_ZSTD_SECTIONS_H

#include <gelf.h>

/*
 * A copy of @elf's file with those sections unpacked, for elf_memory() and then
 * g_free(). NULL if it has none, or one is damaged.
 */
void *wset_zstd_sections_unpack(Elf *elf, size_t *size);

#endif /* WSET_LIB_SYMBOLS_ZSTD_SECTIONS_H */
