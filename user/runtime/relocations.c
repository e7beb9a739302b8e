// SPDX-License-Identifier: GPL-2.0
/*
 * The loader writes each pointer in the globals before the program runs. Those
 * pages hold the program's hints too, so without these they would look exact,
 * and be low.
 */
#include <elf.h>

#include "hint.h"

/* The linker's names for parts of the executable or library that holds this. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start")
	__attribute__((weak, visibility("hidden")));
extern const Elf64_Dyn own_dynamic[] __asm__("_DYNAMIC")
	__attribute__((weak, visibility("hidden")));

static unsigned long dynamic_value(Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = own_dynamic; entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

static void hint_table(unsigned long base, unsigned long table, size_t size)
{
	/* The loader has added the base, unless .dynamic is read-only. */
	const Elf64_Rela *entries =
		(void *)(table < base ? base + table : table);

	for (size_t i = 0; i < size / sizeof(*entries); i++)
		if (ELF64_R_TYPE(entries[i].r_info) != R_X86_64_NONE)
			hint((void *)(base + entries[i].r_offset),
			     sizeof(void *));
}

/* wset.pc asks the linker for this, and wset-touch.pc does not. */
__attribute__((constructor)) void wset_runtime_hint_relocations(void)
{
	unsigned long base;

	if (!own_dynamic || !&own_header)
		return;
	base = own_header.e_type == ET_DYN ? (unsigned long)&own_header : 0;
	hint_table(base, dynamic_value(DT_RELA), dynamic_value(DT_RELASZ));
	hint_table(base, dynamic_value(DT_JMPREL), dynamic_value(DT_PLTRELSZ));
}
