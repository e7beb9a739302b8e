/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SPLIT_H
#define _WSET_SPLIT_H

#include "mm/state.h"

enum wset_split_state {
	WSET_SPLIT_CHOSEN, /* to WATCHED or OVER */
	WSET_SPLIT_WATCHED, /* to DUE or OVER */
	WSET_SPLIT_DUE, /* user space is to collapse it; to OVER */
	WSET_SPLIT_OVER, /* it is huge again, or no longer whole */
};

/* A huge page that one subscriber has had mapped by small entries. */
struct wset_split {
	struct list_head link; /* the subscriber's */
	struct wset_table *table; /* which stays while it does */

	/* Guarded by the source's lock. The target peeks at the state. */
	enum wset_split_state state;
	bool scanned; /* the young bits that the entries inherited are gone */
	struct wset_plane pending;

	/* Guarded by the target's lock. */
	bool counting; /* and so are the pending pages that came of those */
	u8 covered; /* bit k: it has been since level k's window opened */
	struct wset_ages ages;
};

/* A count of the huge pages that were ever touched, and a choice among them. */
struct wset_survey {
	unsigned long splittable;
	unsigned long unsplittable;
	unsigned long stride; /* or 0 to choose none */
	unsigned long phase; /* those are chosen whose rank has this remainder */
	bool can_collapse; /* user space can reach the address space in hand */
	unsigned int room; /* for that many more */
};

static inline unsigned long wset_split_address(const struct wset_split *split)
{
	return split->table->index << PMD_SHIFT;
}

static inline void wset_split_scanned(struct wset_split *split)
{
	split->scanned = split->state != WSET_SPLIT_CHOSEN;
}

/* All need the source's lock. */
bool wset_split_collapsed(struct wset_tables *tables, struct wset_split *split,
			  pmd_t *pmdp);
void wset_split_publish(struct wset_split *split, struct wset_touched *touched);

/* These need the target's too; and those with @mmap, a source that is pinned. */
int wset_split_survey(struct wset_subscriber *subscriber,
		      struct wset_mmap_ctl *mmap, struct wset_survey *survey);
bool wset_split_begin(struct wset_split *split, struct wset_mmap_ctl *mmap);
void wset_split_check(struct wset_subscriber *subscriber,
		      struct wset_split *split, struct wset_mmap_ctl *mmap);
void wset_split_free(struct wset_subscriber *subscriber,
		     struct wset_split *split);

#endif /* _WSET_SPLIT_H */
