// SPDX-License-Identifier: GPL-2.0
/* Adds up a struct's counters over source files, libraries and threads. */
#include <string.h>

#include "lib/counts/fields.h"

struct collection {
	const struct wset_ledger *ledger;
	GHashTable *by_key;
	GPtrArray *structs;
	GPtrArray *copies; /* of layouts: what the structs' strings point into */
};

static GPtrArray *list_slabs(const struct wset_ledger *ledger,
			     const struct ledger_object *object, uint64_t size)
{
	GPtrArray *slabs = g_ptr_array_new();
	const uint64_t *link = &object->slabs;

	while (slabs->len < wset_ledger_items(ledger)) {
		const struct ledger_slab *slab = wset_ledger_at(
			ledger, wset_ledger_word(link), sizeof(*slab) + size);

		if (!slab)
			break;
		g_ptr_array_add(slabs, (void *)slab);
		link = &slab->next;
	}
	return slabs;
}

/* Takes @layout over, and returns the one entry of its type. */
static struct wset_struct *entry_for(struct collection *collection,
				     struct wset_struct *layout)
{
	struct wset_struct *known =
		g_hash_table_lookup(collection->by_key, &layout->key);

	if (known && known->field_count == layout->field_count) {
		known->flags |= layout->flags;
		g_free(layout);
		return known;
	}
	g_hash_table_insert(collection->by_key, &layout->key, layout);
	g_ptr_array_add(collection->structs, layout);
	return layout;
}

static void add_counts(struct wset_struct *type, const GPtrArray *slabs,
		       uint64_t offset)
{
	for (size_t n = 0; n < slabs->len; n++) {
		const struct ledger_slab *slab = slabs->pdata[n];
		const struct field_counters *counters =
			(const void *)(slab->counters + offset);

		for (size_t i = 0; i < type->field_count; i++) {
			type->fields[i].count +=
				wset_ledger_word(&counters[i].count);
			type->fields[i].address_taken +=
				wset_ledger_word(&counters[i].address_taken);
		}
	}
}

static void add_table(struct collection *collection, const uint8_t *layouts,
		      uint64_t start, const GPtrArray *slabs)
{
	const struct layouts_header *header = (const void *)(layouts + start);
	struct wset_cursor in = { .at = (const uint8_t *)(header + 1),
				  .end = layouts + start + header->size };
	uint64_t used = 0;

	for (uint64_t n = 0; n < header->structs; n++) {
		struct wset_struct *type = wset_get_layout(&in);
		uint64_t bytes;

		if (!type)
			return;
		type = entry_for(collection, type);
		bytes = type->field_count * sizeof(struct field_counters);
		if (used + bytes > header->size)
			return;
		add_counts(type, slabs, start + used);
		used += bytes;
	}
}

static void add_object(void *node, void *data)
{
	const struct ledger_object *object = node;
	struct collection *collection = data;
	uint64_t size = wset_ledger_word(&object->size);
	GPtrArray *slabs;
	uint8_t *layouts;

	if (size > wset_ledger_room(collection->ledger, object->layouts))
		return;
	layouts = g_memdup2(object->layouts, size);
	g_ptr_array_add(collection->copies, layouts);
	slabs = list_slabs(collection->ledger, object, size);
	for (uint64_t at = 0; at + sizeof(struct layouts_header) <= size;) {
		const struct layouts_header *header = (void *)(layouts + at);

		if (header->size > size - at || header->size % LAYOUTS_ALIGN)
			break;
		if (header->size)
			add_table(collection, layouts, at, slabs);
		/* A linker may leave zeros between two tables. */
		at += MAX(header->size, LAYOUTS_ALIGN);
	}
	g_ptr_array_unref(slabs);
}

void wset_structs_collect(GByteArray *out, const struct wset_ledger *ledger)
{
	GPtrArray *objects = wset_ledger_nodes(ledger, LEDGER_OBJECT,
					       sizeof(struct ledger_object));
	struct collection collection = {
		.ledger = ledger,
		.by_key = g_hash_table_new(g_int64_hash, g_int64_equal),
		.structs = g_ptr_array_new_with_free_func(g_free),
		.copies = g_ptr_array_new_with_free_func(g_free),
	};

	g_ptr_array_foreach(objects, add_object, &collection);
	for (size_t i = 0; i < collection.structs->len; i++)
		if (wset_struct_count(collection.structs->pdata[i]))
			wset_put_struct(out, collection.structs->pdata[i]);
	g_hash_table_unref(collection.by_key);
	g_ptr_array_unref(collection.structs);
	g_ptr_array_unref(collection.copies);
	g_ptr_array_unref(objects);
}
