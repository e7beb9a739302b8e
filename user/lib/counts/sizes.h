/* SPDX-License-Identifier: GPL-2.0 */
/* The sizes that each call site passed, and the values of wset_value(). */
#ifndef WSET_LIB_COUNTS_SIZES_H
#define WSET_LIB_COUNTS_SIZES_H

#include "lib/counts/ledger.h"
#include "lib/recording/recording.h"

struct wset_bucket {
	int64_t key;
	int64_t min, max; /* of the values that were seen */
	uint64_t count;
};

struct wset_site {
	enum size_call call;
	const char *name; /* of a value */
	uint64_t place; /* of a call, for wset_symbols_place() */
	uint64_t count;
	size_t bucket_count;
	struct wset_bucket buckets[]; /* by key */
};

struct wset_sizes {
	struct size_ranges ranges;
	GPtrArray *sites; /* by falling count */
};

enum wset_ranges_fault {
	WSET_RANGES_OK,
	WSET_RANGES_REVERSED,
	WSET_RANGES_OVERFLOW,
	WSET_RANGES_LOW_LARGE,
};

enum wset_ranges_fault wset_size_ranges_check(const struct size_ranges *ranges);

/* "memcpy", "malloc" and so on, or "value". */
const char *wset_size_call_name(enum size_call call);

/* The bucket of one value that has most of a site's count, or NULL. */
const struct wset_bucket *wset_site_dominant(const struct wset_site *site);

/* Numbers the place of a call. @hash is the same for a site each time. */
typedef uint32_t wset_site_placer_t(uint64_t hash, pid_t pid, const char *path,
				    uint64_t address);

/* Appends what programs have counted so far, as a block. */
void wset_sizes_collect(GByteArray *out, const struct wset_ledger *ledger,
			const struct size_ranges *ranges,
			wset_site_placer_t *place);

/* A block of type WSET_BLOCK_SIZES is the ranges, and then any sites. */
void wset_put_size_ranges(GByteArray *out, const struct size_ranges *ranges);
void wset_put_site(GByteArray *out, const struct wset_site *site);

/* False if there is no block, or it is malformed. Else, unref @sizes->sites. */
bool wset_sizes_load(struct wset_sizes *sizes,
		     const struct wset_recording *recording);

#endif /* WSET_LIB_COUNTS_SIZES_H */
