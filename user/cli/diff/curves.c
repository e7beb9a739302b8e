// SPDX-License-Identifier: GPL-2.0
#include "cli/diff/curves.h"

#include "cli/render/json.h"

#define SIDE " %10s %17s"

bool curve_pair_load(struct curve_pair *pair,
		     const struct comparison *comparison)
{
	for (int side = 0; side < WSET_SIDES; side++) {
		const struct run *run = comparison_first(comparison, side);
		struct view view = { run->recording, .path = run->path };

		if (!curve_report_load(&pair->sides[side], &view))
			return false;
	}
	return true;
}

void curve_pair_release(struct curve_pair *pair)
{
	for (int side = 0; side < WSET_SIDES; side++)
		wset_curves_release(&pair->sides[side].curves);
}

static void print_side(FILE *out, const struct wset_curve *curve,
		       uint64_t limit_bytes)
{
	struct wset_rate rate = wset_curve_at(curve, limit_bytes).run;

	if (limit_bytes < curve->floor_bytes)
		fprintf(out, SIDE, "killed", "-");
	else
		fprintf(out, SIDE, format_refaults(rate.value).text,
			format_band(&rate).text);
}

static void print_pool(FILE *out, const struct curve_pair *pair,
		       enum wset_pool pool)
{
	const struct wset_curve *a = &pair->sides[WSET_A].curves.pools[pool];
	const struct wset_curve *b = &pair->sides[WSET_B].curves.pools[pool];
	uint64_t floor = MIN(a->floor_bytes, b->floor_bytes);
	uint64_t top = MAX(a->safe_bytes, b->safe_bytes);

	fprintf(out,
		"\nRefaults a second %s; the knee is ~%s in A, and ~%s in B\n",
		curve_pool_names[pool], format_bytes(a->knee_bytes).text,
		format_bytes(b->knee_bytes).text);
	fprintf(out, "%10s" SIDE SIDE "\n", "limit", "A", "band", "B", "band");
	for (unsigned int row = 0; row < CURVE_ROWS; row++) {
		uint64_t limit_bytes = curve_row_limit(floor, top, row);

		fprintf(out, "%10s", format_bytes(limit_bytes).text);
		print_side(out, a, limit_bytes);
		print_side(out, b, limit_bytes);
		fputc('\n', out);
	}
}

void text_curve_pair(FILE *out, const struct curve_pair *pair)
{
	g_autoptr(GPtrArray) all = notes_new();

	for (enum wset_pool pool = 0; pool < WSET_POOLS; pool++)
		print_pool(out, pair, pool);
	for (int side = 0; side < WSET_SIDES; side++) {
		g_autoptr(GPtrArray) notes = curve_notes(&pair->sides[side]);

		for (size_t i = 0; i < notes->len; i++)
			notes_add(all, "%c: %s", "AB"[side],
				  (const char *)notes -> pdata[i]);
	}
	fputc('\n', out);
	notes_print(out, all);
}

json_t *json_of_curve_pair(const struct curve_pair *pair)
{
	json_t *object = json_object();

	json_put(object, "a", json_of_curves(&pair->sides[WSET_A]));
	json_put(object, "b", json_of_curves(&pair->sides[WSET_B]));
	return object;
}
