// SPDX-License-Identifier: GPL-2.0
/*
 * The heat map. An address space is nearly all holes, so each mapping's pages
 * that were ever resident or touched are put end to end, and cut into bands.
 */
#include <inttypes.h>
#include <math.h>

#include "cli/html/packed.h"
#include "cli/html/page_data.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "lib/attribution/mapping_names.h"

#define MAX_COLUMNS 240
#define ENOUGH_COLUMNS 30
#define MAX_MAPPINGS 12
#define BANDS 48
/* Address spaces that the answer's stretch lacks are drawn from 1 page in so many. */
#define ABSENT_SHARE 4

struct band {
	uint64_t pages, start, end;
	uint64_t touched[MAX_COLUMNS]; /* pages, over the column's windows */
};

struct mapping {
	const char *name;
	uint64_t pages, lowest;
	GTree *chunks; /* of struct chunk */
	struct band *bands; /* NULL if it is too small to be drawn */
	size_t band_count;
};

/* The pages of one band in one word of a bitmap. */
struct piece {
	struct band *band;
	size_t word;
	uint64_t bits;
};

/* One mapping's pages in an aligned 2 MiB of one address space. */
struct chunk {
	uint64_t space;
	uint64_t address;
	uint64_t bitmap[WSET_RANGE_WORDS];
	struct piece *pieces; /* none if the mapping has no bands */
	size_t piece_count;
};

struct heat {
	const struct wset_owners *owners;
	GHashTable *mappings; /* by name */
	const struct wset_answer *answer;
	GHashTable *present; /* the address spaces that its stretch has */
	size_t column;
	bool in_answer; /* the ranges at hand are of its stretch */
};

/* @part holds those pages of a range that are in @mapping. */
typedef void part_fn(struct heat *heat, struct mapping *mapping,
		     const struct chunk *part);

static int by_place(const void *left, const void *right,
		    void *unused G_GNUC_UNUSED)
{
	const struct chunk *x = left, *y = right;

	if (x->space != y->space)
		return x->space < y->space ? -1 : 1;
	return (x->address > y->address) - (x->address < y->address);
}

static void free_chunk(void *data)
{
	struct chunk *chunk = data;

	g_free(chunk->pieces);
	g_free(chunk);
}

static void free_mapping(void *data)
{
	struct mapping *mapping = data;

	g_tree_destroy(mapping->chunks);
	g_free(mapping->bands);
	g_free(mapping);
}

static struct mapping *mapping_named(struct heat *heat, const char *name)
{
	struct mapping *mapping = g_hash_table_lookup(heat->mappings, name);

	if (mapping)
		return mapping;
	mapping = g_new0(struct mapping, 1);
	mapping->name = name;
	mapping->chunks = g_tree_new_full(by_place, NULL, free_chunk, NULL);
	g_hash_table_insert(heat->mappings, (char *)name, mapping);
	return mapping;
}

static bool has_page(const uint64_t *bitmap, size_t page)
{
	return bitmap[page / 64] >> (page % 64) & 1;
}

/* The first from @page on, or WSET_RANGE_PAGES. */
static size_t next_page(const uint64_t *bitmap, size_t page)
{
	for (; page < WSET_RANGE_PAGES; page += 64 - page % 64)
		if (bitmap[page / 64] >> page % 64)
			return page +
			       __builtin_ctzll(bitmap[page / 64] >> page % 64);
	return WSET_RANGE_PAGES;
}

/* The bits of a range's word that are of the pages below @page. */
static uint64_t bits_below(size_t page, size_t word)
{
	if (page / 64 == word)
		return (1ULL << page % 64) - 1;
	return page / 64 > word ? UINT64_MAX : 0;
}

static void split_range(struct heat *heat, const struct wset_range *range,
			part_fn *take)
{
	const struct wset_space *space = wset_spaces_find(
		heat->owners->recording->spaces, range->pid, range->time_ns);

	for (size_t page = 0, after;
	     (page = next_page(range->bitmap, page)) < WSET_RANGE_PAGES;
	     page = after) {
		struct chunk part = { .space = (uint64_t)range->execs << 32 |
					       (uint32_t)range->pid,
				      .address = range->address };
		uint64_t end;
		const char *name = wset_mapping_name(
			heat->owners->globals, space,
			range->address + page * WSET_PAGE_SIZE, range->time_ns,
			&end);

		after = CLAMP((end - range->address - 1) / WSET_PAGE_SIZE + 1,
			      page + 1, WSET_RANGE_PAGES);
		for (size_t i = 0; i < WSET_RANGE_WORDS; i++)
			part.bitmap[i] = range->bitmap[i] &
					 bits_below(after, i) &
					 ~bits_below(page, i);
		take(heat, mapping_named(heat, name), &part);
	}
}

static void split_ranges(struct heat *heat, struct wset_ranges ranges,
			 part_fn *take)
{
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next))
		split_range(heat, &next.range, take);
}

static void note_pages(struct heat *heat, struct mapping *mapping,
		       const struct chunk *part)
{
	struct chunk *chunk = g_tree_lookup(mapping->chunks, part);

	if (!chunk) {
		chunk = g_new0(struct chunk, 1);
		chunk->space = part->space;
		chunk->address = part->address;
		g_tree_insert(mapping->chunks, chunk, chunk);
	}
	for (size_t i = 0; i < WSET_RANGE_WORDS; i++) {
		uint64_t fresh = part->bitmap[i] & ~chunk->bitmap[i];

		chunk->bitmap[i] |= fresh;
		if (fresh)
			mapping->pages += __builtin_popcountll(fresh);
	}
	if (heat->in_answer)
		g_hash_table_add(heat->present, GSIZE_TO_POINTER(part->space));
}

static struct band *band_of(const struct mapping *mapping, uint64_t place)
{
	return &mapping->bands[place * mapping->band_count / mapping->pages];
}

static void count_pages(struct heat *heat, struct mapping *mapping,
			const struct chunk *part)
{
	const struct chunk *chunk = g_tree_lookup(mapping->chunks, part);

	for (size_t i = 0; chunk && i < chunk->piece_count; i++) {
		const struct piece *piece = &chunk->pieces[i];

		piece->band->touched[heat->column] += __builtin_popcountll(
			part->bitmap[piece->word] & piece->bits);
	}
}

static void add_to_piece(struct chunk *chunk, struct band *band, size_t page)
{
	struct piece *last = chunk->piece_count ?
				     &chunk->pieces[chunk->piece_count - 1] :
				     NULL;

	if (!last || last->band != band || last->word != page / 64) {
		chunk->pieces = g_renew(struct piece, chunk->pieces,
					chunk->piece_count + 1);
		last = &chunk->pieces[chunk->piece_count++];
		*last = (struct piece){ band, .word = page / 64 };
	}
	last->bits |= 1ULL << page % 64;
}

static void cut_into_bands(struct mapping *mapping, size_t bands)
{
	uint64_t place = 0;

	mapping->lowest = UINT64_MAX;
	mapping->band_count = MIN(bands, mapping->pages);
	mapping->bands = g_new0(struct band, mapping->band_count);
	for (GTreeNode *node = g_tree_node_first(mapping->chunks); node;
	     node = g_tree_node_next(node)) {
		struct chunk *chunk = g_tree_node_value(node);

		mapping->lowest = MIN(mapping->lowest, chunk->address);
		for (size_t page = 0; page < WSET_RANGE_PAGES; page++) {
			uint64_t address = chunk->address +
					   page * WSET_PAGE_SIZE;
			struct band *band;

			if (!has_page(chunk->bitmap, page))
				continue;
			band = band_of(mapping, place++);
			add_to_piece(chunk, band, page);
			band->start = band->pages++ ?
					      MIN(band->start, address) :
					      address;
			band->end = MAX(band->end, address + WSET_PAGE_SIZE);
		}
	}
}

/* Returns how many pages it has in absent address spaces, and may @drop them. */
static uint64_t absent_pages(const struct heat *heat, struct mapping *mapping,
			     bool drop)
{
	g_autoptr(GPtrArray) absent = g_ptr_array_new();
	uint64_t pages = 0;

	for (GTreeNode *node = g_tree_node_first(mapping->chunks); node;
	     node = g_tree_node_next(node)) {
		struct chunk *chunk = g_tree_node_value(node);

		if (g_hash_table_contains(heat->present,
					  GSIZE_TO_POINTER(chunk->space)))
			continue;
		pages += wset_bitmap_count(chunk->bitmap);
		g_ptr_array_add(absent, chunk);
	}
	for (size_t i = 0; drop && i < absent->len; i++)
		g_tree_remove(mapping->chunks, absent->pdata[i]);
	return pages;
}

/* A launcher, or what ran before an exec, would take rows and swell the libraries. */
static void drop_passers_by(const struct heat *heat)
{
	g_autoptr(GList) all = g_hash_table_get_values(heat->mappings);
	uint64_t pages = 0, absent = 0;

	for (GList *item = all; item; item = item->next) {
		pages += ((struct mapping *)item->data)->pages;
		absent += absent_pages(heat, item->data, false);
	}
	if (absent * ABSENT_SHARE >= pages)
		return;
	for (GList *item = all; item; item = item->next)
		((struct mapping *)item->data)->pages -=
			absent_pages(heat, item->data, true);
}

static int by_size(const void *left, const void *right)
{
	const struct mapping *x = left, *y = right;

	if (x->pages != y->pages)
		return x->pages < y->pages ? 1 : -1;
	return g_strcmp0(x->name, y->name);
}

static int by_address(const void *left, const void *right)
{
	const struct mapping *x = left, *y = right;

	return (x->lowest > y->lowest) - (x->lowest < y->lowest);
}

/* The largest, by address. Square roots keep the smaller of them in sight. */
static GList *choose_mappings(const struct heat *heat)
{
	g_autoptr(GList) all =
		g_list_sort(g_hash_table_get_values(heat->mappings), by_size);
	GList *chosen = NULL, *item = all;
	double weight = 0;

	for (int i = 0; item && i < MAX_MAPPINGS; i++, item = item->next) {
		struct mapping *mapping = item->data;

		if (!mapping->pages)
			break;
		weight += sqrt((double)mapping->pages);
		chosen = g_list_prepend(chosen, mapping);
	}
	for (item = chosen; item; item = item->next) {
		struct mapping *mapping = item->data;

		cut_into_bands(mapping,
			       2 + (size_t)(BANDS *
					    sqrt((double)mapping->pages) /
					    weight));
	}
	return g_list_sort(chosen, by_address);
}

static size_t complete_windows(const struct wset_recording *recording,
			       int level)
{
	size_t count = 0;

	for (size_t i = 0; i < recording->report.series[level].count; i++)
		count += recording->windows[level][i].complete;
	return count;
}

/* The longest level that fills the map, or else the shortest that comes closest. */
static int choose_level(const struct wset_recording *recording)
{
	size_t most = 0;
	int best = -1;

	for (int k = WSET_LEVEL_TOTAL - 1; k >= 0 && most < ENOUGH_COLUMNS;
	     k--) {
		size_t count = complete_windows(recording, k);

		if (count && count >= most) {
			most = count;
			best = k;
		}
	}
	return best;
}

static bool answer_overlaps(const struct wset_answer *answer, uint64_t from_ns,
			    uint64_t to_ns)
{
	return answer->scope == WSET_SCOPE_LAST ||
	       (to_ns > answer->from_ns && from_ns <= answer->to_ns);
}

static void note_censuses(struct heat *heat)
{
	const struct wset_recording *recording = heat->owners->recording;

	for (size_t i = 0; i < recording->census_count; i++) {
		const struct wset_census *census = &recording->censuses[i];

		heat->in_answer = answer_overlaps(heat->answer, census->time_ns,
						  census->time_ns);
		split_ranges(heat, census->ranges, note_pages);
	}
}

/* The windows of one column. */
struct slot {
	size_t windows;
	uint64_t start_ns, end_ns;
};

static void visit_windows(struct heat *heat, int level, part_fn *take,
			  struct slot *columns)
{
	const struct wset_recording *recording = heat->owners->recording;
	size_t count = recording->report.series[level].count;

	for (size_t i = 0; i < count; i++) {
		const struct wset_window *window =
			&recording->windows[level][i];
		struct slot *column;

		if (!window->complete)
			continue;
		heat->column = i * MIN(count, MAX_COLUMNS) / count;
		heat->in_answer = answer_overlaps(heat->answer,
						  window->sample->start_ns,
						  window->sample->end_ns);
		split_ranges(heat, window->ranges, take);
		if (!columns)
			continue;
		column = &columns[heat->column];
		if (!column->windows++)
			column->start_ns = window->sample->start_ns;
		column->end_ns = window->sample->end_ns;
	}
}

static json_t *json_of_band(const struct band *band, const struct slot *columns)
{
	struct column percents = { 0 };

	/* Rounded up, so that one page in a large band still shows. */
	for (size_t i = 0; i < MAX_COLUMNS; i++)
		if (columns[i].windows)
			column_add(&percents,
				   (int64_t)ceil(100.0 *
						 (double)band->touched[i] /
						 (double)(band->pages *
							  columns[i].windows)));
	return json_pack("{s:s, s:f, s:o}", "addresses",
			 format_label("%#" PRIx64 " to %#" PRIx64, band->start,
				      band->end)
				 .text,
			 "bytes", (double)band->pages * WSET_PAGE_SIZE,
			 "percents", column_finish(&percents, 1));
}

static json_int_t count_copies(const struct mapping *mapping)
{
	const struct chunk *last = NULL;
	json_int_t copies = 0;

	for (GTreeNode *node = g_tree_node_first(mapping->chunks); node;
	     node = g_tree_node_next(node)) {
		const struct chunk *chunk = g_tree_node_value(node);

		copies += !last || last->space != chunk->space;
		last = chunk;
	}
	return copies;
}

static json_t *json_of_mappings(const GList *chosen, const struct slot *columns)
{
	json_t *mappings = json_array();

	for (; chosen; chosen = chosen->next) {
		const struct mapping *mapping = chosen->data;
		json_t *bands = json_array();

		for (size_t i = 0; i < mapping->band_count; i++)
			json_push(bands,
				  json_of_band(&mapping->bands[i], columns));
		json_push(mappings,
			  json_pack("{s:o, s:I, s:o}", "name",
				    json_text(mapping->name), "copies",
				    count_copies(mapping), "bands", bands));
	}
	return mappings;
}

static void put_columns(json_t *map, const struct wset_recording *recording,
			const struct slot *columns)
{
	struct spans spans = { 0 };

	for (size_t i = 0; i < MAX_COLUMNS; i++)
		if (columns[i].windows)
			spans_add(&spans, recording, columns[i].start_ns,
				  columns[i].end_ns);
	spans_finish(&spans, map);
}

bool page_put_heat(json_t *run, const struct page_source *source)
{
	g_autoptr(GList) chosen = NULL;
	g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable)
		mappings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 free_mapping);
	const struct wset_recording *recording = source->owners.recording;
	int level = wset_recording_has_addresses(recording) ?
			    choose_level(recording) :
			    -1;
	struct heat heat = { .owners = &source->owners,
			     .mappings = mappings,
			     .answer = &source->view->answer,
			     .present = present };
	struct slot columns[MAX_COLUMNS] = { 0 };
	json_t *map;

	if (level < 0)
		return true;
	note_censuses(&heat);
	visit_windows(&heat, level, note_pages, NULL);
	drop_passers_by(&heat);
	chosen = choose_mappings(&heat);
	visit_windows(&heat, level, count_pages, columns);
	map = json_pack(
		"{s:s?, s:o, s:i}", "window",
		recording->report.series[level].stats.regular ?
			format_window(&recording->report.target, level).text :
			NULL,
		"mappings", json_of_mappings(chosen, columns), "left_out",
		g_hash_table_size(mappings) - g_list_length(chosen));
	put_columns(map, recording, columns);
	json_put(run, "heat", map);
	return true;
}
