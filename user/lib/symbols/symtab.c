// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/symtab.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "lib/symbols/go_functions.h"

#define NAME_MAX_BYTES 2048

static void read_table(GArray *spans, Elf *elf, Elf_Scn *section,
		       size_t strings, unsigned int type)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, strings, symbol.st_name);

		if (GELF_ST_TYPE(symbol.st_info) == type && name && *name &&
		    symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS)
			wset_spans_add(spans, symbol.st_value,
				       symbol.st_value + symbol.st_size, name);
	}
}

static void read_tables(GArray *spans, Elf *elf, unsigned int type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB ||
		     header.sh_type == SHT_DYNSYM))
			read_table(spans, elf, section, header.sh_link, type);
}

/* Of several names for one thing, people know the plainest: not __GI__IO_puts. */
static int plainest_first(const void *left, const void *right)
{
	const char *a = ((const struct wset_span *)left)->data;
	const char *b = ((const struct wset_span *)right)->data;

	return (int)strspn(a, "_") - (int)strspn(b, "_") ?:
		       (int)strlen(a) - (int)strlen(b);
}

GArray *wset_symtab_read(const struct wset_object *object, unsigned int type)
{
	GArray *spans = wset_spans_new();

	read_tables(spans, object->elf, type);
	read_tables(spans, object->debug, type);
	if (type == STT_FUNC && !wset_section_data(object->elf, ".symtab"))
		wset_go_functions_read(spans, object->elf);
	g_array_sort(spans, plainest_first);
	wset_spans_settle(spans);
	return spans;
}

bool wset_name_is_mangled(const char *name)
{
	return name && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* Not at any dot: Go's names have them. */
static void cut_suffixes(char *name)
{
	static const char *const marks[] = {
		"@",	      ".cold",	".constprop.", ".isra.",
		".lto_priv.", ".llvm.", ".localalias", ".part.",
	};
	char *at;

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		at = strstr(name + 1, marks[i]);
		if (at)
			*at = '\0';
	}
	at = strrchr(name + 1, '.');
	if (at && !at[1 + strspn(at + 1, "0123456789")])
		*at = '\0';
}

char *wset_name_for_people(const char *name)
{
	char *plain = g_strndup(name, strnlen(name, NAME_MAX_BYTES));
	char *demangled;

	if (*plain)
		cut_suffixes(plain);
	if (!wset_name_is_mangled(plain))
		return plain;
	demangled = cplus_demangle(plain, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI |
						  DMGL_RET_DROP);
	if (!demangled)
		return plain;
	g_free(plain);
	plain = g_strndup(demangled, strnlen(demangled, NAME_MAX_BYTES));
	free(demangled);
	return plain;
}
