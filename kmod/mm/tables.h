/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TABLES_H
#define _WSET_TABLES_H

#include "arch/arch.h"
#include "subscriber.h"

/* The frames of a table's pages, from the first that can be shared. */
struct wset_pfn_map {
	/* As each page was last seen. Single words, so they need no lock. */
	unsigned long *frames;
	DECLARE_BITMAP(changed, WSET_NODE_PAGES); /* since last published */
	bool has_files; /* any frame has been of a file or of shared memory */
};

/* Few tables ever need these, so they are allocated apart. */
struct wset_rare_planes {
	struct wset_plane zero;
	struct wset_plane unsure;
};

/* What a source knows of the 2 MiB that one page table maps. */
struct wset_table {
	unsigned long index; /* the address, in units of 2 MiB */
	u64 echo; /* its huge page's hints were published a turn early */

	/* Guarded by the tree's spinlock. */
	struct wset_pfn_map *map; /* set once */
	struct wset_rare_planes *rare;
	struct wset_table *next_fresh;
	bool is_fresh; /* on a list: it has something to publish */
	bool huge;
	struct wset_plane young;
	struct wset_plane owed; /* cleared by us, and not yet told to reclaim */
};

/* An address space's tables. They stay until it goes, so look-ups need no lock. */
struct wset_tables {
	/* Its spinlock, which nests inside page-table locks, guards the rest. */
	struct xarray tree;
	struct wset_table *fresh;
	size_t bytes; /* each subscriber is charged for them */
	/* Leaving takes the source's lock too, so either allows a walk. */
	struct list_head subscribers;
	unsigned int pfn_users; /* those that want frames; scans peek */

	atomic_t flags; /* sample flags that are still to be published */
};

static inline struct wset_table *wset_tables_find(struct wset_tables *tables,
						  unsigned long index)
{
	return xa_load(&tables->tree, index);
}

static inline struct wset_pfn_map *
wset_table_map(const struct wset_table *table)
{
	/* Pairs with wset_tables_get_map(). */
	return table ? smp_load_acquire(&table->map) : NULL;
}

static inline void wset_tables_flag(struct wset_tables *tables,
				    unsigned int flags)
{
	if (~atomic_read(&tables->flags) & flags)
		atomic_or(flags, &tables->flags);
}

void wset_tables_init(struct wset_tables *tables);
void wset_tables_destroy(struct wset_tables *tables);
bool wset_tables_link(struct wset_tables *tables,
		      struct wset_subscriber *subscriber);
void wset_tables_unlink(struct wset_tables *tables,
			struct wset_subscriber *subscriber);

struct wset_table *wset_tables_get(struct wset_tables *tables,
				   unsigned long index);
struct wset_pfn_map *wset_tables_get_map(struct wset_tables *tables,
					 unsigned long index);

void wset_tables_note(struct wset_tables *tables, unsigned long index,
		      struct wset_table *table, const struct wset_found *found);
void wset_tables_note_unsure(struct wset_tables *tables, unsigned long index,
			     const struct wset_plane *pages);
void wset_tables_note_remapped(struct wset_tables *tables, unsigned long index);
struct wset_table *wset_tables_take_list(struct wset_tables *tables);
struct wset_table *wset_tables_take(struct wset_tables *tables,
				    struct wset_table *table,
				    struct wset_touched *touched);

bool wset_tables_repay(struct wset_tables *tables, unsigned long start,
		       unsigned long end, bool taken);
bool wset_tables_owed(struct wset_tables *tables, struct wset_table *table,
		      struct wset_plane *owed);

bool wset_tables_rechecking(struct wset_tables *tables, unsigned long index);
void wset_tables_recheck(struct wset_tables *tables, unsigned long index,
			 bool recheck);
void wset_tables_rechecks(struct wset_tables *tables, unsigned long first,
			  struct wset_plane *slots);

int wset_tables_cache_init(void);
void wset_tables_cache_exit(void);

#endif /* _WSET_TABLES_H */
