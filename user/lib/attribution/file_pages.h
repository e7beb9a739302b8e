/* SPDX-License-Identifier: GPL-2.0 */
/* The distinct pages of each file in some windows, however they were used. */
#ifndef WSET_LIB_ATTRIBUTION_FILE_PAGES_H
#define WSET_LIB_ATTRIBUTION_FILE_PAGES_H

#include "lib/recording/catalog.h"

enum wset_file_figure {
	WSET_FILE_TOUCHED, /* the sum of the next two */
	WSET_FILE_MAPPED,
	WSET_FILE_CACHE, /* read, and not mapped */
	WSET_FILE_WRITTEN, /* and neither of those */
	WSET_FILE_FIGURES,
};

/* What one file had in the window number @window of a table. */
struct wset_file_point {
	const struct wset_entry *entry;
	uint32_t window;
	bool huge; /* some of it is by a huge page's one bit */
	uint64_t pages[WSET_FILE_FIGURES];
};

struct wset_file_pages {
	const struct wset_recording *recording;
	struct wset_catalog *catalog;
	GHashTable *words;
};

struct wset_file_pages
wset_file_pages_new(const struct wset_recording *recording,
		    struct wset_catalog *catalog);
void wset_file_pages_free(struct wset_file_pages *pages);

/* Takes ranges of files, or those of address spaces. */
void wset_file_pages_add(struct wset_file_pages *pages,
			 struct wset_ranges ranges);
/*
 * Appends a point for each file, and empties @pages. Within one window the
 * module has said which of the pages that were read are mapped; over @several,
 * their offsets must tell.
 */
void wset_file_pages_take(struct wset_file_pages *pages, GArray *points,
			  uint32_t window, bool several);

#endif /* WSET_LIB_ATTRIBUTION_FILE_PAGES_H */
