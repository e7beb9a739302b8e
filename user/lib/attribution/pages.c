// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/pages.h"

#include "lib/util.h"

#define CHUNK_BYTES ((uint64_t)WSET_RANGE_PAGES * WSET_PAGE_SIZE)

struct chunk {
	uint64_t seen[WSET_RANGE_WORDS], counted[WSET_RANGE_WORDS];
	uint64_t huge[WSET_RANGE_WORDS], hinted[WSET_RANGE_WORDS];
	uint64_t *lines; /* for every page, or NULL */
};

static int by_address(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
	return WSET_ORDER((uintptr_t)a, (uintptr_t)b);
}

static void chunk_free(void *data)
{
	struct chunk *chunk = data;

	g_free(chunk->lines);
	g_free(chunk);
}

struct wset_pages *wset_pages_new(pid_t pid, uint32_t execs)
{
	struct wset_pages *pages = g_new0(struct wset_pages, 1);

	pages->pid = pid;
	pages->execs = execs;
	pages->chunks = g_tree_new_full(by_address, NULL, NULL, chunk_free);
	pages->stretches =
		g_array_new(FALSE, FALSE, sizeof(struct wset_stretch));
	return pages;
}

void wset_pages_free(struct wset_pages *pages)
{
	g_tree_unref(pages->chunks);
	g_array_unref(pages->stretches);
	g_free(pages);
}

static void add_lines(struct chunk *chunk, const struct wset_range *range)
{
	const uint64_t *lines = range->lines;

	if (!chunk->lines)
		chunk->lines = g_new0(uint64_t, WSET_RANGE_PAGES);
	for (int word = 0; word < WSET_RANGE_WORDS; word++) {
		for (uint64_t left = range->bitmap[word]; left;
		     left &= left - 1, lines++) {
			chunk->lines[64 * word + __builtin_ctzll(left)] |=
				*lines;
			if (*lines)
				chunk->hinted[word] |= left & -left;
		}
	}
}

static struct chunk *chunk_at(struct wset_pages *pages, uint64_t address)
{
	void *key = GSIZE_TO_POINTER(address & ~(CHUNK_BYTES - 1));
	struct chunk *chunk = g_tree_lookup(pages->chunks, key);

	if (!chunk) {
		chunk = g_new0(struct chunk, 1);
		g_tree_insert(pages->chunks, key, chunk);
	}
	return chunk;
}

void wset_pages_absorb(struct wset_pages *census,
		       const struct wset_pages *touched)
{
	for (GTreeNode *node = g_tree_node_first(touched->chunks); node;
	     node = g_tree_node_next(node)) {
		const struct chunk *from = g_tree_node_value(node);
		struct chunk *to =
			chunk_at(census, (uintptr_t)g_tree_node_key(node));

		for (int word = 0; word < WSET_RANGE_WORDS; word++)
			to->seen[word] |= from->seen[word];
	}
}

/* The pages that @pages, which may be NULL, has in the chunk of @key. */
static const uint64_t *seen_in(const struct wset_pages *pages, const void *key)
{
	static const uint64_t none[WSET_RANGE_WORDS];
	const struct chunk *chunk = pages ? g_tree_lookup(pages->chunks, key) :
					    NULL;

	return chunk ? chunk->seen : none;
}

void wset_pages_narrow(struct wset_pages *pages, const struct wset_pages *other)
{
	for (GTreeNode *node = g_tree_node_first(pages->chunks); node;
	     node = g_tree_node_next(node)) {
		const uint64_t *kept = seen_in(other, g_tree_node_key(node));
		struct chunk *chunk = g_tree_node_value(node);

		for (int word = 0; word < WSET_RANGE_WORDS; word++)
			chunk->seen[word] &= kept[word];
	}
}

void wset_pages_add(struct wset_pages *pages, const struct wset_range *range)
{
	struct chunk *chunk = chunk_at(pages, range->address);

	pages->time_ns = MAX(pages->time_ns, range->time_ns);
	for (int word = 0; word < WSET_RANGE_WORDS; word++) {
		uint64_t fresh = range->bitmap[word] & ~chunk->seen[word];

		chunk->seen[word] |= fresh;
		chunk->counted[word] |= fresh & ~range->repeats[word];
		if (range->flags & WSET_RANGE_HUGE)
			chunk->huge[word] |= fresh;
	}
	if (range->lines)
		add_lines(chunk, range);
}

static void append(struct wset_pages *pages, const struct wset_stretch *next)
{
	GArray *all = pages->stretches;
	struct wset_stretch *last =
		all->len ?
			&g_array_index(all, struct wset_stretch, all->len - 1) :
			NULL;

	/* No process has the last page there is, but a damaged file may say so. */
	if (next->end < next->start)
		return;
	if (next->counted)
		pages->counted_bytes += next->end - next->start;
	if (last && last->end == next->start && !last->lines && !next->lines &&
	    last->counted == next->counted && last->huge == next->huge &&
	    last->resident == next->resident && last->lasting == next->lasting)
		last->end = next->end;
	else
		g_array_append_vals(all, next, 1);
}

static uint64_t changes(uint64_t bits)
{
	return bits ^ bits << 1;
}

static void settle_word(struct wset_pages *pages, uint64_t address,
			const struct chunk *chunk, int word, uint64_t resident,
			uint64_t lasting)
{
	uint64_t hinted = chunk->hinted[word];
	uint64_t firsts = 1 | changes(chunk->seen[word]) |
			  changes(chunk->counted[word]) |
			  changes(chunk->huge[word]) | changes(resident) |
			  changes(lasting) | hinted | hinted << 1;

	while (firsts) {
		int first = __builtin_ctzll(firsts), end;

		firsts &= firsts - 1;
		end = firsts ? __builtin_ctzll(firsts) : 64;
		if (!(chunk->seen[word] >> first & 1))
			continue;
		append(pages,
		       &(struct wset_stretch){
			       .start = address + first * WSET_PAGE_SIZE,
			       .end = address + end * WSET_PAGE_SIZE,
			       .lines =
				       hinted ?
					       chunk->lines[64 * word + first] :
					       0,
			       .counted = chunk->counted[word] >> first & 1,
			       .huge = chunk->huge[word] >> first & 1,
			       .resident = resident >> first & 1,
			       .lasting = lasting >> first & 1,
		       });
	}
}

void wset_pages_settle(struct wset_pages *pages,
		       const struct wset_pages *resident,
		       const struct wset_pages *lasting)
{
	for (GTreeNode *node = g_tree_node_first(pages->chunks); node;
	     node = g_tree_node_next(node)) {
		const struct chunk *chunk = g_tree_node_value(node);
		void *key = g_tree_node_key(node);
		const uint64_t *known = seen_in(resident, key);
		const uint64_t *lasts = seen_in(lasting, key);

		for (int word = 0; word < WSET_RANGE_WORDS; word++)
			settle_word(pages,
				    (uintptr_t)key + word * 64 * WSET_PAGE_SIZE,
				    chunk, word, known[word], lasts[word]);
	}
}

static uint64_t hinted_bytes_below(uint64_t lines, uint64_t offset)
{
	unsigned int line = offset / WSET_LINE_SIZE;

	if (offset == WSET_PAGE_SIZE)
		return __builtin_popcountll(lines) * WSET_LINE_SIZE;
	return __builtin_popcountll(lines & ((1ULL << line) - 1)) *
		       WSET_LINE_SIZE +
	       (lines >> line & 1) * (offset % WSET_LINE_SIZE);
}

void wset_stretch_measure(const struct wset_stretch *stretch, uint64_t start,
			  uint64_t end, struct wset_amount *amount)
{
	uint64_t from = MAX(start, stretch->start), to = MIN(end, stretch->end);
	double bytes = (double)(to - from), lines = bytes, touched = bytes;

	if (!stretch->counted)
		return;
	if (stretch->lines) {
		lines = (double)(hinted_bytes_below(stretch->lines,
						    to - stretch->start) -
				 hinted_bytes_below(stretch->lines,
						    from - stretch->start));
		touched = lines * WSET_PAGE_SIZE /
			  (double)hinted_bytes_below(stretch->lines,
						     WSET_PAGE_SIZE);
	}
	amount->of[WSET_MEASURE_TOUCHED] += touched;
	amount->of[WSET_MEASURE_LINES] += lines;
	amount->of[WSET_MEASURE_WARM] += MIN(touched, bytes);
	if (stretch->lines)
		amount->of[WSET_MEASURE_HINTED] += touched;
	if (stretch->huge)
		amount->of[WSET_MEASURE_HUGE] += touched;
}
