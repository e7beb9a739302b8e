/* SPDX-License-Identifier: GPL-2.0 */
/* The pages of one address space in a window or a census, as sorted runs. */
#ifndef WSET_LIB_ATTRIBUTION_PAGES_H
#define WSET_LIB_ATTRIBUTION_PAGES_H

#include "lib/recording/recording.h"

enum wset_measure {
	WSET_MEASURE_TOUCHED, /* a hinted page's bytes lie on its used lines */
	WSET_MEASURE_HUGE,
	WSET_MEASURE_LINES,
	WSET_MEASURE_HINTED, /* of TOUCHED, what hints show */
	WSET_MEASURE_WARM, /* the same as TOUCHED, but at most what is there */
	WSET_MEASURES,
};

/* Shares of bytes are fractions, and large ones nearly cancel. */
typedef long double wset_real;

struct wset_amount {
	wset_real of[WSET_MEASURES];
};

/* Pages that are all alike. */
struct wset_stretch {
	uint64_t start, end;
	uint64_t lines; /* if not 0, it is one page, and these are its hints */
	bool counted; /* here, rather than under another mapping of its frames */
	bool huge;
	bool resident, lasting; /* it is in those sets of wset_pages_settle() */
};

struct wset_pages {
	pid_t pid;
	uint32_t execs;
	uint64_t time_ns; /* at which the address space was last seen */
	GTree *chunks;
	GArray *stretches; /* by address, from wset_pages_settle() */
	uint64_t counted_bytes;
};

struct wset_pages *wset_pages_new(pid_t pid, uint32_t execs);
void wset_pages_free(struct wset_pages *pages);

void wset_pages_add(struct wset_pages *pages, const struct wset_range *range);
/* Makes @census hold the pages of @touched too, for later settling of others. */
void wset_pages_absorb(struct wset_pages *census,
		       const struct wset_pages *touched);
/* Keeps only the pages that @other has too. */
void wset_pages_narrow(struct wset_pages *pages,
		       const struct wset_pages *other);
/* Either set may be NULL. */
void wset_pages_settle(struct wset_pages *pages,
		       const struct wset_pages *resident,
		       const struct wset_pages *lasting);

/* Adds to @amount what @stretch has between two addresses. */
void wset_stretch_measure(const struct wset_stretch *stretch, uint64_t start,
			  uint64_t end, struct wset_amount *amount);

#endif /* WSET_LIB_ATTRIBUTION_PAGES_H */
