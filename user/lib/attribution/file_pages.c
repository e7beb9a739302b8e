// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/file_pages.h"

#define WORD_PAGES 64
#define WORD_BYTES ((uint64_t)WORD_PAGES * WSET_PAGE_SIZE)

/* 64 pages of a file: small, since most files are. */
struct word {
	const struct wset_entry *entry;
	uint64_t number;
	uint64_t mapped, read, written;
	uint64_t read_and_mapped; /* by the module's word */
	bool huge;
};

static unsigned int hash_word(const void *key)
{
	const struct word *word = key;

	return word->entry->number * 0x9e3779b1U + word->number;
}

static gboolean same_word(const void *left, const void *right)
{
	const struct word *a = left, *b = right;

	return a->entry == b->entry && a->number == b->number;
}

struct wset_file_pages
wset_file_pages_new(const struct wset_recording *recording,
		    struct wset_catalog *catalog)
{
	return (struct wset_file_pages){
		recording, catalog,
		g_hash_table_new_full(hash_word, same_word, g_free, NULL)
	};
}

void wset_file_pages_free(struct wset_file_pages *pages)
{
	g_hash_table_unref(pages->words);
}

static struct word *word_at(struct wset_file_pages *pages,
			    const struct wset_entry *entry, uint64_t number)
{
	struct word key = { entry, .number = number };
	struct word *word = g_hash_table_lookup(pages->words, &key);

	if (!word) {
		word = g_memdup2(&key, sizeof(key));
		g_hash_table_add(pages->words, word);
	}
	return word;
}

static void add_file_range(struct wset_file_pages *pages,
			   const struct wset_range *range)
{
	const struct wset_entry *entry =
		wset_catalog_find(pages->catalog, range->file);

	for (int i = 0; i < WSET_RANGE_WORDS; i++) {
		struct word *word;

		if (!range->bitmap[i])
			continue;
		word = word_at(pages, entry, range->address / WORD_BYTES + i);
		if (range->flags & WSET_RANGE_WRITTEN) {
			word->written |= range->bitmap[i] & ~range->repeats[i];
		} else {
			word->read |= range->bitmap[i];
			word->read_and_mapped |= range->repeats[i];
		}
	}
}

/* Bit 0 of @bits is page @first of the file. */
static void add_mapped_bits(struct wset_file_pages *pages,
			    const struct wset_entry *entry, uint64_t first,
			    uint64_t bits, bool huge)
{
	unsigned int shift = first % WORD_PAGES;
	uint64_t parts[] = { bits << shift,
			     shift ? bits >> (WORD_PAGES - shift) : 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		struct word *word;

		if (!parts[i])
			continue;
		word = word_at(pages, entry, first / WORD_PAGES + i);
		word->mapped |= parts[i];
		word->huge |= huge;
	}
}

static void add_mapped_range(struct wset_file_pages *pages,
			     const struct wset_range *range)
{
	const struct wset_space *space = wset_spaces_find(
		pages->recording->spaces, range->pid, range->time_ns);
	const struct wset_mapping *mapping = NULL;
	const struct wset_entry *entry = NULL;
	uint64_t end = 0;

	for (unsigned int page = 0, count; page < WSET_RANGE_PAGES;
	     page += count) {
		uint64_t bits = range->bitmap[page / WORD_PAGES] >>
				page % WORD_PAGES;
		uint64_t address = range->address +
				   (uint64_t)page * WSET_PAGE_SIZE;

		count = WORD_PAGES - page % WORD_PAGES;
		if (!(bits & 1)) {
			count = bits ? (unsigned int)__builtin_ctzll(bits) :
				       count;
			continue;
		}
		if (address >= end) {
			mapping = wset_space_lookup(space, address,
						    range->time_ns, &end);
			entry = mapping ?
					wset_catalog_find_mapped(pages->catalog,
								 mapping) :
					NULL;
		}
		count = CLAMP((end - address) / WSET_PAGE_SIZE, 1, count);
		if (entry)
			add_mapped_bits(
				pages, entry,
				(mapping->offset + address - mapping->start) /
					WSET_PAGE_SIZE,
				bits & (UINT64_MAX >> (WORD_PAGES - count)),
				range->flags & WSET_RANGE_HUGE);
	}
}

void wset_file_pages_add(struct wset_file_pages *pages,
			 struct wset_ranges ranges)
{
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next))
		if (next.range.file)
			add_file_range(pages, &next.range);
		else
			add_mapped_range(pages, &next.range);
}

static void count_word(struct wset_file_point *point, const struct word *word,
		       bool several)
{
	uint64_t touched = word->mapped | word->read;
	uint64_t cache = word->read & ~word->read_and_mapped &
			 ~(several ? word->mapped : 0);

	point->pages[WSET_FILE_TOUCHED] += __builtin_popcountll(touched);
	point->pages[WSET_FILE_MAPPED] +=
		__builtin_popcountll(touched & ~cache);
	point->pages[WSET_FILE_CACHE] += __builtin_popcountll(cache);
	point->pages[WSET_FILE_WRITTEN] +=
		__builtin_popcountll(word->written & ~(several ? touched : 0));
	point->huge |= word->huge;
}

void wset_file_pages_take(struct wset_file_pages *pages, GArray *points,
			  uint32_t window, bool several)
{
	/* To one more than the number of its point. */
	g_autoptr(GHashTable) by_entry = g_hash_table_new(NULL, NULL);
	GHashTableIter iter;
	struct word *word;

	g_hash_table_iter_init(&iter, pages->words);
	while (g_hash_table_iter_next(&iter, (void **)&word, NULL)) {
		struct wset_file_point fresh = { word->entry,
						 .window = window };
		size_t place = GPOINTER_TO_SIZE(
			g_hash_table_lookup(by_entry, word->entry));

		if (!place) {
			g_array_append_val(points, fresh);
			place = points->len;
			g_hash_table_insert(by_entry, (void *)word->entry,
					    GSIZE_TO_POINTER(place));
		}
		count_word(&g_array_index(points, struct wset_file_point,
					  place - 1),
			   word, several);
	}
	g_hash_table_remove_all(pages->words);
}
