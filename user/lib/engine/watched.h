/* SPDX-License-Identifier: GPL-2.0 */
/* One process of the proc engine: what its smaps and its faults say, in pages. */
#ifndef WSET_LIB_ENGINE_WATCHED_H
#define WSET_LIB_ENGINE_WATCHED_H

#include "lib/engine/tracked.h"
#include "lib/levels/smaps.h"
#include "lib/procfs/procfs.h"

/* Since the bits were cleared. */
struct reading {
	uint64_t referenced, file, shared_memory, resident;
	uint64_t huge; /* of those referenced, by a huge page's one bit */
	uint64_t doubtful; /* of the others: perhaps another process's doing */
	uint64_t hidden; /* beside them, the most that was touched unseen */
	uint64_t excluded; /* resident too, but wset's own */
};

struct watched {
	struct row *row;
	struct process_state state;
	uint64_t flush_address, flush_image; /* where, in which program; or 0 */

	/* As of the last clearing. */
	struct process_state at_clearing;
	uint64_t cleared_rss;
	bool flushed, denied;

	/* All 0 for a process that began while it was tracked. */
	struct process_state at_start;
	uint64_t start_rss, start_ahead;
	bool was_read;

	/* The most that any reading found. */
	uint64_t ahead; /* of file and huge pages, which a fault brings in bulk */
	uint64_t touched; /* for certain */
};

int wset_watched_clear(struct watched *watched);
/* Adds its mappings to @smaps. False if it has gone, or may not be read. */
bool wset_watched_read(struct watched *watched, bool among_others,
		       GArray *smaps, struct reading *reading);
/* The most that it can have touched since tracking began. */
uint64_t wset_watched_most(const struct watched *watched);

void wset_reading_add(struct reading *to, const struct reading *from);
/* What was touched for certain. */
uint64_t wset_reading_least(const struct reading *reading);
struct count_sample wset_reading_sample(const struct reading *reading);

#endif /* WSET_LIB_ENGINE_WATCHED_H */
