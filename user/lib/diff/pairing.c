// SPDX-License-Identifier: GPL-2.0
#include "lib/diff/pairing.h"

#include <math.h>
#include <string.h>

static void free_pair(void *data)
{
	struct wset_pair *pair = data;

	for (int side = 0; side < WSET_SIDES; side++)
		g_free(pair->sides[side].runs.digests);
	g_free(pair);
}

struct wset_pairing *wset_pairing_new(size_t runs_a, size_t runs_b,
				      double resolution)
{
	struct wset_pairing *pairing = g_new(struct wset_pairing, 1);

	*pairing = (struct wset_pairing){
		.pairs = g_ptr_array_new(),
		.runs = { runs_a, runs_b },
		.resolution = resolution,
		.by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						free_pair),
		.strings = g_string_chunk_new(4096),
	};
	return pairing;
}

void wset_pairing_free(struct wset_pairing *pairing)
{
	if (!pairing)
		return;
	g_ptr_array_unref(pairing->pairs);
	g_hash_table_destroy(pairing->by_key);
	g_string_chunk_free(pairing->strings);
	g_free(pairing);
}

static const char *keep(struct wset_pairing *pairing, const char *text)
{
	if (!text || !*text)
		return NULL;
	return g_string_chunk_insert_const(pairing->strings, text);
}

static struct wset_pair *add_pair(struct wset_pairing *pairing, const char *key,
				  const char *name)
{
	struct wset_pair *pair = g_new0(struct wset_pair, 1);

	pair->name = g_string_chunk_insert(pairing->strings, name);
	pair->resolution = pairing->resolution;
	for (int side = 0; side < WSET_SIDES; side++) {
		size_t runs = pairing->runs[side];

		pair->sides[side].runs.digests =
			g_new0(struct wset_digest, runs);
		pair->sides[side].runs.count = runs;
		pair->sides[side].level = -1;
	}
	g_hash_table_insert(pairing->by_key, g_strdup(key), pair);
	g_ptr_array_add(pairing->pairs, pair);
	return pair;
}

struct wset_pair *wset_pairing_row(struct wset_pairing *pairing,
				   enum wset_side side, const char *key,
				   const char *name)
{
	struct wset_pair *pair = g_hash_table_lookup(pairing->by_key, key);

	if (!pair)
		pair = add_pair(pairing, key, name);
	pair->sides[side].present = true;
	return pair;
}

void wset_pairing_locate(struct wset_pairing *pairing, struct wset_pair *pair,
			 enum wset_side side, const struct wset_source *source)
{
	struct wset_source *own = &pair->source;

	if (!own->object && !own->symbol && !own->file) {
		*own = *source;
		own->object = keep(pairing, source->object);
		own->symbol = keep(pairing, source->symbol);
		own->file = keep(pairing, source->file);
		pair->source_side = side;
	} else if (side == pair->source_side && source->first_line &&
		   own->first_line && !g_strcmp0(own->file, source->file)) {
		own->first_line = MIN(own->first_line, source->first_line);
		own->last_line = MAX(own->last_line, source->last_line);
	}
}

void wset_pair_add(struct wset_pair *pair, enum wset_side side, size_t run,
		   double value)
{
	struct wset_digest *digest = &pair->sides[side].runs.digests[run];

	value += digest->mean;
	*digest = wset_digest_of(&value, 1);
}

void wset_pairing_fill(struct wset_pairing *pairing, enum wset_side side,
		       size_t run, size_t samples)
{
	const struct wset_digest zeros = { .count = samples, .freedom = 1 };

	for (size_t i = 0; i < pairing->pairs->len; i++) {
		struct wset_pair *pair = pairing->pairs->pdata[i];

		if (!pair->sides[side].runs.digests[run].count)
			pair->sides[side].runs.digests[run] = zeros;
	}
}

static void judge(struct wset_pair *pair)
{
	const struct wset_pair_side *a = &pair->sides[WSET_A];
	const struct wset_pair_side *b = &pair->sides[WSET_B];

	pair->change = wset_change_between(a->runs, b->runs, pair->resolution);
	if (a->present && b->present)
		pair->hist = wset_hist_between(a->runs, b->runs);
	else
		pair->change.verdict = a->present ? WSET_ONLY_IN_A :
						    WSET_ONLY_IN_B;
}

void wset_pairing_judge(struct wset_pairing *pairing, double whole)
{
	struct wset_pair **pairs = (struct wset_pair **)pairing->pairs->pdata;
	double sum = 0;

	for (size_t i = 0; i < pairing->pairs->len; i++) {
		judge(pairs[i]);
		sum += fmax(pairs[i]->change.a, 0);
	}
	if (whole <= 0)
		whole = sum;
	for (size_t i = 0; i < pairing->pairs->len; i++)
		pairs[i]->share = whole > 0 && pairs[i]->sides[WSET_A].present ?
					  pairs[i]->change.a / whole :
					  NAN;
}

static bool is_noise(const struct wset_pair *pair)
{
	return fabs(pair->change.b - pair->change.a) <=
	       fmax(pair->change.margin, pair->resolution);
}

static int by_rank(const void *left, const void *right)
{
	const struct wset_pair *x = *(const struct wset_pair *const *)left;
	const struct wset_pair *y = *(const struct wset_pair *const *)right;
	double size_x = fabs(x->change.b - x->change.a);
	double size_y = fabs(y->change.b - y->change.a);

	if (x->unproven != y->unproven)
		return x->unproven ? 1 : -1;
	if (is_noise(x) != is_noise(y))
		return is_noise(x) ? 1 : -1;
	if (size_x != size_y)
		return size_x < size_y ? 1 : -1;
	if (x->change.a != y->change.a)
		return x->change.a < y->change.a ? 1 : -1;
	return strcmp(x->name, y->name);
}

void wset_pairing_rank(struct wset_pairing *pairing)
{
	for (size_t i = pairing->pairs->len; i-- > 0;) {
		const struct wset_pair *pair = pairing->pairs->pdata[i];

		if (!(pair->change.a > 0) && !(pair->change.b > 0))
			g_ptr_array_remove_index_fast(pairing->pairs, i);
	}
	g_ptr_array_sort(pairing->pairs, by_rank);
}
