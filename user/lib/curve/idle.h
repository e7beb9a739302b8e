/* SPDX-License-Identifier: GPL-2.0 */
/* How long the memory at a recording's end had gone untouched. */
#ifndef WSET_LIB_CURVE_IDLE_H
#define WSET_LIB_CURVE_IDLE_H

#include "lib/symbols/globals.h"

/* WSET_IDLE_SECONDS, as the module has them. */
extern const uint32_t wset_age_seconds[WSET_IDLE_AGES];

enum wset_idle_type {
	WSET_IDLE_ANONYMOUS,
	WSET_IDLE_SHARED,
	WSET_IDLE_MAPPED_FILES,
	WSET_IDLE_CACHE, /* read or written, and not mapped */
	WSET_IDLE_TYPES
};

struct wset_idle_row {
	char *name; /* a mapping's, or a file's path */
	enum wset_idle_type type;
	uint64_t bytes[WSET_IDLE_AGES]; /* untouched for at least that age */
};

struct wset_idle {
	struct wset_idle_row all, types[WSET_IDLE_TYPES];
	GPtrArray *rows; /* by name and type; the longest idle first */
	size_t ages; /* those that the recording is long enough to tell */
	uint64_t covered_ns, unsure_ns;
	uint64_t sampling; /* it rests on one page in so many */
	bool has_huge_pages, sees_cache;
};

/* As wset_replay(). It leaves nothing to release if it fails. */
bool wset_idle_compute(struct wset_idle *idle,
		       const struct wset_recording *recording,
		       const struct wset_globals *globals);
void wset_idle_release(struct wset_idle *idle);

#endif /* WSET_LIB_CURVE_IDLE_H */
