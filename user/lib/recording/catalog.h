/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a recording's file records, ranges and mappings are of one file. */
#ifndef WSET_LIB_RECORDING_CATALOG_H
#define WSET_LIB_RECORDING_CATALOG_H

#include "lib/recording/recording.h"

struct wset_entry {
	size_t number; /* from 0, in the order in which they were found */
	/* The last that is known. The path is "" if its name was lost. */
	struct wset_file file;
	const char *earlier_path; /* the one before, or NULL */
};

struct wset_catalog;

/* It needs WSET_LOAD_FILES, and must not outlive @recording. */
struct wset_catalog *wset_catalog_new(const struct wset_recording *recording);
void wset_catalog_free(struct wset_catalog *catalog);

/* These two add an entry for a file that has no record. */
const struct wset_entry *wset_catalog_find(struct wset_catalog *catalog,
					   uint64_t id);
/* NULL if @mapping is of no file. */
const struct wset_entry *
wset_catalog_find_mapped(struct wset_catalog *catalog,
			 const struct wset_mapping *mapping);

/*
 * Fills in what @mapping says of its file. Returns the path, for g_free(); or
 * NULL if it is of memory that no file system shows.
 */
char *wset_file_of_mapping(struct wset_file *file,
			   const struct wset_mapping *mapping);

#endif /* WSET_LIB_RECORDING_CATALOG_H */
