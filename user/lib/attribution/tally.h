/* SPDX-License-Identifier: GPL-2.0 */
/* A table while it is being added up, window by window. */
#ifndef WSET_LIB_ATTRIBUTION_TALLY_H
#define WSET_LIB_ATTRIBUTION_TALLY_H

#include "lib/attribution/pages.h"
#include "lib/attribution/table.h"

/*
 * Bytes that stay until they change. They are summed over the windows only then,
 * so that a row costs nothing in a window in which nothing happens to it.
 */
struct wset_gauge {
	uint64_t bytes;
	wset_real summed_windows, sum;
};

/* How well the censuses around a window vouch for a page. */
enum wset_standing {
	WSET_STANDING_LASTING,
	WSET_STANDING_DOUBTFUL,
	WSET_STANDINGS,
};

/* The parts, from 0 to 1, of such pages that count as resident in a window. */
struct wset_credit {
	wset_real warm, cold;
};

struct wset_tally {
	struct wset_row row;
	struct wset_tallies *tallies;
	struct wset_gauge live, resident[WSET_STANDINGS];

	/* Of the open window. */
	bool charged;
	struct wset_amount amount;
	wset_real held_beyond_live; /* by allocations that came or went */
	uint64_t warm[WSET_STANDINGS]; /* of @resident, what was touched */

	/* Over the closed ones. */
	uint64_t touched;
	wset_real sums[WSET_MEASURES], held_beyond_live_sum;
	wset_real warm_sum, not_cold_sum; /* @warm, by each of its credits */
};

struct wset_tallies {
	struct wset_table *table;
	uint32_t closed_windows;
	wset_real cold_windows[WSET_STANDINGS]; /* the sum of their credits */
	GPtrArray *charged; /* tallies, in the open window */
};

/* Begins a table, with the windows of @level that can be attributed. */
void wset_tallies_begin(struct wset_tallies *tallies,
			const struct wset_recording *recording,
			unsigned int level);
/* Copies @object and @symbol. */
struct wset_tally *wset_tallies_add(struct wset_tallies *tallies,
				    enum wset_row_kind kind, const char *object,
				    const char *symbol);
void wset_tallies_close_window(
	struct wset_tallies *tallies,
	const struct wset_credit credits[WSET_STANDINGS]);
/*
 * Gives each row its means over the last @windows, and begins its sums anew.
 * @frees_known: whether a stack's live bytes are really what it holds.
 */
void wset_tallies_close_slice(struct wset_tallies *tallies, uint32_t windows,
			      bool frees_known);
struct wset_table *wset_tallies_finish(struct wset_tallies *tallies,
				       bool frees_known);

/* Returns where to add what @tally has in the open window. */
struct wset_amount *wset_tally_charge(struct wset_tally *tally);

/* Both add @bytes, which wrap around to take away. */
void wset_tally_hold(struct wset_tally *tally, uint64_t bytes);
void wset_tally_reside(struct wset_tally *tally, enum wset_standing standing,
		       uint64_t bytes);

#endif /* WSET_LIB_ATTRIBUTION_TALLY_H */
