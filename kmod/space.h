/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SPACE_H
#define _WSET_SPACE_H

#include <linux/xarray.h>

#include "levels.h"
#include "memory.h"
#include "x86.h"

/* A sparse tree of nodes, keyed by address, and the levels that they make. */
struct wset_space {
	/*
	 * Its spinlock, which nests inside page-table locks, also guards fresh,
	 * zero_pages and the nodes' fresh, owed and zero planes. Nodes stay until
	 * the space is destroyed, so looking one up needs no lock.
	 */
	struct xarray nodes;
	struct wset_node *fresh;
	u64 zero_pages;

	atomic_t window_flags; /* sample flags that no tick has collected */
	atomic_t total_flags;
	struct wset_levels levels; /* guarded by the target's lock */
	struct wset_account *account;
	size_t bytes; /* charged to it; guarded by the spinlock */
	bool in_group; /* so the frames of touched pages are noted too */
};

void wset_space_init(struct wset_space *space, struct wset_account *account,
		     u64 seed, bool snapshots);
void wset_space_destroy(struct wset_space *space);
void wset_space_flag(struct wset_space *space, unsigned int flags);

static inline struct wset_node *wset_space_find(struct wset_space *space,
						unsigned long index)
{
	return xa_load(&space->nodes, index);
}

struct wset_node *wset_space_get(struct wset_space *space, unsigned long index);
void *wset_space_alloc(struct wset_space *space, size_t bytes);
void wset_space_undo_alloc(struct wset_space *space, void *memory,
			   size_t bytes);
bool wset_space_get_block(struct wset_space *space, struct wset_node *node,
			  unsigned int word);

void wset_space_note(struct wset_space *space, struct wset_node *node,
		     const struct wset_found *found);
void wset_space_note_at(struct wset_space *space, unsigned long index,
			const struct wset_found *found);
void wset_space_note_gigantic(struct wset_space *space, unsigned long addr,
			      pud_t pud);
struct wset_node *wset_space_take_list(struct wset_space *space);
struct wset_node *wset_space_take_fresh(struct wset_space *space,
					struct wset_node *node,
					struct wset_found *found,
					struct wset_plane *unsure);
void wset_space_discard_fresh(struct wset_space *space);

bool wset_space_repay(struct wset_space *space, unsigned long start,
		      unsigned long end, bool taken);
bool wset_space_owed(struct wset_space *space, struct wset_node *node,
		     struct wset_plane *owed);
void wset_space_note_unsure(struct wset_space *space, unsigned long index,
			    const struct wset_plane *pages);

bool wset_space_rechecking(struct wset_space *space, unsigned long index);
void wset_space_recheck(struct wset_space *space, struct wset_node *node,
			bool recheck);
void wset_space_rechecks(struct wset_space *space, unsigned long first,
			 struct wset_plane *tables);

void wset_space_unsettle(struct wset_space *space, unsigned long index);
struct wset_node *wset_space_take_unsettled(struct wset_space *space,
					    unsigned long *index);

int wset_space_cache_init(void);
void wset_space_cache_exit(void);

#endif /* _WSET_SPACE_H */
