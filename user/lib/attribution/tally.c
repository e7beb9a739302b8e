// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/tally.h"

#include <string.h>

#include "lib/attribution/choice.h"
#include "lib/util.h"

void wset_tallies_begin(struct wset_tallies *tallies,
			const struct wset_recording *recording,
			unsigned int level)
{
	struct wset_table *table = g_new0(struct wset_table, 1);

	table->level = level;
	table->rows = g_ptr_array_new();
	table->names = g_string_chunk_new(4096);
	table->windows = g_ptr_array_new();
	wset_choose_windows(table, recording);
	*tallies = (struct wset_tallies){ .table = table,
					  .charged = g_ptr_array_new() };
}

struct wset_tally *wset_tallies_add(struct wset_tallies *tallies,
				    enum wset_row_kind kind, const char *object,
				    const char *symbol)
{
	struct wset_tally *tally = g_new0(struct wset_tally, 1);
	GStringChunk *names = tallies->table->names;

	tally->tallies = tallies;
	tally->row.kind = kind;
	tally->row.object = g_string_chunk_insert_const(names, object);
	tally->row.symbol = g_string_chunk_insert_const(names, symbol);
	g_ptr_array_add(tallies->table->rows, tally);
	return tally;
}

struct wset_amount *wset_tally_charge(struct wset_tally *tally)
{
	if (!tally->charged)
		g_ptr_array_add(tally->tallies->charged, tally);
	tally->charged = true;
	return &tally->amount;
}

static void gauge_add(struct wset_gauge *gauge, wset_real windows,
		      uint64_t bytes)
{
	gauge->sum += (wset_real)gauge->bytes *
		      (windows - gauge->summed_windows);
	gauge->summed_windows = windows;
	gauge->bytes += bytes;
}

void wset_tally_hold(struct wset_tally *tally, uint64_t bytes)
{
	gauge_add(&tally->live, tally->tallies->closed_windows, bytes);
	tally->row.usage.peak = MAX(tally->row.usage.peak, tally->live.bytes);
}

void wset_tally_reside(struct wset_tally *tally, enum wset_standing standing,
		       uint64_t bytes)
{
	gauge_add(&tally->resident[standing],
		  tally->tallies->cold_windows[standing], bytes);
}

static uint64_t whole_bytes(wset_real bytes)
{
	return (uint64_t)CLAMP((double)bytes + 0.5, 0, 0x1p62);
}

static void add_point(struct wset_tally *tally, uint64_t bytes)
{
	struct wset_point point = { tally->tallies->closed_windows, bytes };
	struct wset_row *row = &tally->row;

	if (!bytes)
		return;
	if (!row->points)
		row->points = g_array_new(FALSE, FALSE, sizeof(point));
	g_array_append_val(row->points, point);
	tally->touched += bytes;
}

static void close_residence(struct wset_tally *tally,
			    const struct wset_credit *credits)
{
	for (int i = 0; i < WSET_STANDINGS; i++) {
		/* A page may have changed hands since it was found resident. */
		uint64_t warm = MIN(tally->warm[i], tally->resident[i].bytes);

		tally->warm_sum += credits[i].warm * warm;
		tally->not_cold_sum += credits[i].cold * warm;
		tally->warm[i] = 0;
	}
}

static void close_tally(struct wset_tally *tally)
{
	wset_real held = tally->live.bytes + tally->held_beyond_live;
	wset_real *of = tally->amount.of;

	/* A child's copies are touched apart. */
	of[WSET_MEASURE_WARM] = MIN(of[WSET_MEASURE_WARM], held);
	for (int measure = 0; measure < WSET_MEASURES; measure++)
		tally->sums[measure] += of[measure];
	tally->held_beyond_live_sum += tally->held_beyond_live;
	tally->held_beyond_live = 0;
	tally->amount = (struct wset_amount){ 0 };
	tally->charged = false;
}

/* What is rounded is the running sum, so that the whole bytes add up too. */
void wset_tallies_close_window(struct wset_tallies *tallies,
			       const struct wset_credit credits[WSET_STANDINGS])
{
	wset_real exact = 0;
	uint64_t given = 0;

	for (unsigned int i = 0; i < tallies->charged->len; i++) {
		struct wset_tally *tally = tallies->charged->pdata[i];

		exact += tally->amount.of[WSET_MEASURE_TOUCHED];
		if (whole_bytes(exact) > given) {
			add_point(tally, whole_bytes(exact) - given);
			given = whole_bytes(exact);
		}
		close_residence(tally, credits);
		close_tally(tally);
	}
	g_ptr_array_set_size(tallies->charged, 0);
	tallies->closed_windows++;
	for (int i = 0; i < WSET_STANDINGS; i++)
		tallies->cold_windows[i] += credits[i].cold;
}

static int by_bytes(const void *left, const void *right)
{
	const struct wset_point *a = left, *b = right;

	return WSET_ORDER(a->bytes, b->bytes);
}

/* By nearest rank, as for a level. */
static uint64_t median_of(GArray *points, uint32_t windows)
{
	g_autoptr(GArray) sorted = NULL;
	uint32_t rank = (windows - 1) / 2;

	if (!points || rank < windows - points->len)
		return 0;
	sorted = g_array_copy(points);
	g_array_sort(sorted, by_bytes);
	rank -= windows - points->len;
	return g_array_index(sorted, struct wset_point, rank).bytes;
}

/* It never has a page to itself, so a neighbour may have set the bit. */
static bool is_unproven(const struct wset_tally *tally)
{
	return tally->row.kind == WSET_ROW_GLOBAL &&
	       tally->row.size < WSET_PAGE_SIZE &&
	       !(tally->sums[WSET_MEASURE_HINTED] > 0);
}

/* Over the last @windows, which are all that its sums have. */
static void average(struct wset_tally *tally, uint32_t windows,
		    bool frees_known)
{
	struct wset_usage *usage = &tally->row.usage;
	const wset_real *sums = tally->sums;
	wset_real held, resident_cold = -tally->not_cold_sum;

	gauge_add(&tally->live, tally->tallies->closed_windows, 0);
	held = tally->live.sum + tally->held_beyond_live_sum;
	for (int i = 0; i < WSET_STANDINGS; i++) {
		wset_tally_reside(tally, i, 0);
		resident_cold += tally->resident[i].sum;
	}

	usage->huge = whole_bytes(sums[WSET_MEASURE_HUGE] / windows);
	usage->unproven = is_unproven(tally) ? usage->touched : 0;
	usage->lines = whole_bytes(sums[WSET_MEASURE_LINES] / windows);
	usage->resident_cold = whole_bytes(resident_cold / windows);
	usage->resident =
		whole_bytes((resident_cold + tally->warm_sum) / windows);
	if (frees_known && tally->row.kind == WSET_ROW_STACK) {
		usage->held = whole_bytes(held / windows);
		usage->cold =
			whole_bytes((held - sums[WSET_MEASURE_WARM]) / windows);
	} else {
		usage->held = usage->resident;
		usage->cold = usage->resident_cold;
	}
}

static void forget_sums(struct wset_tally *tally)
{
	tally->touched = 0;
	memset(tally->sums, 0, sizeof(tally->sums));
	tally->held_beyond_live_sum = tally->live.sum = 0;
	tally->warm_sum = tally->not_cold_sum = 0;
	for (int i = 0; i < WSET_STANDINGS; i++)
		tally->resident[i].sum = 0;
}

void wset_tallies_close_slice(struct wset_tallies *tallies, uint32_t windows,
			      bool frees_known)
{
	const GPtrArray *rows = tallies->table->rows;

	for (unsigned int i = 0; i < rows->len; i++) {
		struct wset_tally *tally = rows->pdata[i];

		tally->row.usage.touched = tally->touched / windows;
		average(tally, windows, frees_known);
		forget_sums(tally);
	}
}

struct wset_table *wset_tallies_finish(struct wset_tallies *tallies,
				       bool frees_known)
{
	struct wset_table *table = tallies->table;
	uint32_t windows = tallies->closed_windows;
	uint64_t touched = 0;

	for (unsigned int i = 0; windows && i < table->rows->len; i++) {
		struct wset_tally *tally = table->rows->pdata[i];
		struct wset_usage *usage = &tally->row.usage;

		touched += tally->touched;
		usage->touched = touched / windows - table->touched;
		table->touched = touched / windows;
		usage->median = median_of(tally->row.points, windows);
		average(tally, windows, frees_known);
		/* A census knows nothing of the frees since. */
		usage->resident_cold = MIN(usage->resident_cold, usage->cold);
	}
	g_ptr_array_unref(tallies->charged);
	wset_table_rank(table, WSET_USAGE(allocated));
	wset_table_rank(table, WSET_USAGE(held));
	wset_table_rank(table, WSET_USAGE(touched));
	return table;
}
