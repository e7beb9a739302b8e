/* SPDX-License-Identifier: GPL-2.0 */
/* One table of a comparison: the rows of many runs on two sides, paired by key. */
#ifndef WSET_LIB_DIFF_PAIRING_H
#define WSET_LIB_DIFF_PAIRING_H

#include <glib.h>
#include <stdint.h>

#include "lib/diff/noise.h"

enum wset_side {
	WSET_A,
	WSET_B,
	WSET_SIDES
};

/* Beside enum wset_kind, whose bound is the upper end. */
#define WSET_KIND_LOW_END 3

/* What is not known is NULL, "" or 0. */
struct wset_source {
	const char *object, *symbol, *file;
	uint32_t first_line, last_line;
};

struct wset_pair_side {
	struct wset_runs runs;
	bool present;
	uint32_t kind, flags; /* the weakest of any run, as of a sample */
	bool may_be_high; /* of cold memory: accesses may have been missed */
	int level; /* in the first run that has it, if the row is a level; or -1 */
};

struct wset_pair {
	const char *name;
	struct wset_source source; /* A's, if A has one */
	enum wset_side source_side;
	struct wset_pair_side sides[WSET_SIDES];
	double window; /* a level's: in ns, or minus its ticks; the total's is infinite */
	double resolution; /* the pairing's, unless the caller raises it */
	bool unproven; /* as of a row's usage, in some run */
	unsigned int stacks; /* the most that one run adds up in it */
	/* From wset_pairing_judge(). */
	struct wset_change change;
	struct wset_hist hist;
	double share; /* of A's whole, from 0 to 1; or NAN */
};

struct wset_pairing {
	GPtrArray *pairs;
	size_t runs[WSET_SIDES];
	double resolution;
	GHashTable *by_key;
	GStringChunk *strings;
};

struct wset_pairing *wset_pairing_new(size_t runs_a, size_t runs_b,
				      double resolution);
void wset_pairing_free(struct wset_pairing *pairing);

/* Finds or adds the row, and marks it present on @side. Strings are copied. */
struct wset_pair *wset_pairing_row(struct wset_pairing *pairing,
				   enum wset_side side, const char *key,
				   const char *name);

/* Gives @pair a source, or widens its range of lines. A's runs come first. */
void wset_pairing_locate(struct wset_pairing *pairing, struct wset_pair *pair,
			 enum wset_side side, const struct wset_source *source);

/* Adds to a figure of which a run has one sample. */
void wset_pair_add(struct wset_pair *pair, enum wset_side side, size_t run,
		   double value);

/* Once all rows are in: those that a run lacks were 0 in its @samples samples. */
void wset_pairing_fill(struct wset_pairing *pairing, enum wset_side side,
		       size_t run, size_t samples);

/* Shares are of @whole; or, if that is 0, of the sum of A's rows. */
void wset_pairing_judge(struct wset_pairing *pairing, double whole);

/*
 * Real changes first and unproven rows last, then by the size of the difference.
 * Drops rows of zeros.
 */
void wset_pairing_rank(struct wset_pairing *pairing);

#endif /* WSET_LIB_DIFF_PAIRING_H */
