/* SPDX-License-Identifier: GPL-2.0 */
/* What a level's windows touched of each file. See docs/reference/reports.md. */
#ifndef WSET_LIB_ATTRIBUTION_FILE_TABLE_H
#define WSET_LIB_ATTRIBUTION_FILE_TABLE_H

#include "lib/attribution/file_pages.h"

struct wset_file_row {
	const struct wset_entry *entry; /* NULL in the row of all files */
	/* In pages, over all of the table's windows. */
	uint64_t median[WSET_FILE_FIGURES], most[WSET_FILE_FIGURES];
	bool huge;
	const struct wset_file_point *points; /* by window; none is all zeros */
	size_t point_count;
};

struct wset_file_table {
	unsigned int level;
	/* The regular ones that were drawn; the total is one. There may be none. */
	size_t windows;
	GPtrArray *chosen; /* those, as struct wset_window; the total has none */
	size_t mapped_windows; /* of those, the ones with all their mapped pages */
	bool sees_cache;
	bool cache_may_be_low, mapped_may_be_low, widened;
	GArray *rows; /* by their entry's number */
	struct wset_file_row all;
	GArray *points, *sums;
	GHashTable *wanted; /* while it is being made */
};

/*
 * It needs WSET_LOAD_OWNERS and WSET_LOAD_FILES. Unless @wanted is NULL, only the
 * entries in that set have rows of their own.
 */
struct wset_file_table *
wset_file_table_new(const struct wset_recording *recording,
		    struct wset_catalog *catalog, unsigned int level,
		    GHashTable *wanted);
void wset_file_table_free(struct wset_file_table *table);

/* All zeros if the table has nothing of @entry. */
const struct wset_file_row *
wset_file_table_find(const struct wset_file_table *table,
		     const struct wset_entry *entry);

/* How far a figure can be trusted: enum wset_kind, and whether it may be low. */
struct wset_file_trust {
	uint32_t kind;
	bool may_be_low;
};

/* @whole is the file's row in the total, which tells if it was ever mapped. */
struct wset_file_trust wset_file_trust(const struct wset_file_table *table,
				       const struct wset_file_row *whole,
				       enum wset_file_figure figure);

#endif /* WSET_LIB_ATTRIBUTION_FILE_TABLE_H */
