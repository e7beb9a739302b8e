// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/go_functions.h"

#include <string.h>

#include "lib/symbols/spans.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Go's pcHeader. The offsets are from its start. */
struct header {
	uint32_t magic;
	uint8_t padding[2], quantum, pointer_bytes;
	uint64_t functions, files;
	uint64_t text; /* 0 where it is left to the loader */
	uint64_t names_at, units_at, files_at, values_at, entries_at;
};

/* One more than there are functions, for the end of the last. */
struct entry {
	uint32_t start; /* from the text's */
	uint32_t record_at; /* from the entries' */
};

/* The beginning of Go's _func. */
struct record {
	uint32_t start, name_at;
};

static bool copy_from(const Elf_Data *table, uint64_t at, void *to, size_t size)
{
	if (at > table->d_size || size > table->d_size - at)
		return false;
	memcpy(to, (const char *)table->d_buf + at, size);
	return true;
}

static const char *name_of(const Elf_Data *table, const struct header *header,
			   const struct entry *entry)
{
	const char *bytes = table->d_buf;
	struct record record;
	uint64_t at;

	if (!copy_from(table, header->entries_at + entry->record_at, &record,
		       sizeof(record)))
		return NULL;
	at = header->names_at + record.name_at;
	return at < table->d_size && memchr(bytes + at, 0, table->d_size - at) ?
		       bytes + at :
		       NULL;
}

void wset_go_functions_read(GArray *spans, Elf *elf)
{
	const Elf_Data *table =
		wset_section_data(elf, ".gopclntab") ?:
			wset_section_data(elf, ".data.rel.ro.gopclntab");
	struct entry entries[2];
	struct header header;

	if (!table || !table->d_buf ||
	    !copy_from(table, 0, &header, sizeof(header)) ||
	    (header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) ||
	    header.pointer_bytes != sizeof(uint64_t) || !header.text)
		return;
	for (uint64_t i = 0;
	     i < header.functions &&
	     copy_from(table, header.entries_at + i * sizeof(*entries), entries,
		       sizeof(entries));
	     i++) {
		const char *name = name_of(table, &header, entries);

		if (name)
			wset_spans_add(spans, header.text + entries[0].start,
				       header.text + entries[1].start, name);
	}
}
