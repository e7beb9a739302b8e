/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TABLES_H
#define _WSET_TABLES_H

#include "arch/arch.h"
#include "mm/anon.h"
#include "subscriber.h"

enum wset_object_kind {
	WSET_OBJECT_NONE, /* private pages, which count by their address */
	WSET_OBJECT_ANON,
	WSET_OBJECT_FILE,
	WSET_OBJECT_SHARED,
};

/* What pages that can be shared belong to. */
struct wset_object {
	union {
		u64 id; /* of a file */
		struct wset_anon_version *version;
	};
	enum wset_object_kind kind;
};

/* Pages of a table that lie in one object as they do in the address space. */
struct wset_extent {
	struct wset_extent *next;
	struct wset_object object; /* holds a reference to its version */
	long offset; /* of the table's first page in the object */
	struct wset_plane pages; /* as each was last seen, so perhaps gone */
};

/* Few tables ever need these, so they are allocated apart. */
struct wset_rare_planes {
	struct wset_plane zero;
	struct wset_plane unsure;
};

/* What a source knows of the 2 MiB that one page table maps. */
struct wset_table {
	unsigned long index; /* the address, in units of 2 MiB */

	/* Guarded by the source's lock. */
	u64 echo; /* its huge page's hints were published a turn early */
	unsigned int nodes; /* the subscribers' that point to it, and a split */
	bool has_zero; /* it maps the zero page, which is not resident */
	struct wset_split *split; /* if we have split its huge page */
	struct wset_plane resident;

	/* Guarded by the tree's spinlock. */
	struct wset_extent
		*extents; /* freeing one takes the source's lock too */
	struct wset_rare_planes *rare;
	struct wset_table *next_fresh;
	u16 gone_first; /* pages that may have gone since the last scan */
	u16 gone_end;
	bool is_fresh : 1; /* on a list: it has something to publish */
	bool huge : 1;
	bool remapped : 1;
	bool lacks_extents : 1; /* for some page that needs one */
	bool lacked_extents : 1; /* since it was last published */
	struct wset_plane young;
	struct wset_plane owed; /* cleared by us, and not yet told to reclaim */
};

/* A fork has shared pages that are still taken for private. */
enum wset_fork {
	WSET_FORK_NEW = 1,
	WSET_FORK_IN_SCAN,
};

/* Marks in the tree. */
#define WSET_RECHECK \
	XA_MARK_0 /* its PMD entry was made old in the last full scan */
#define WSET_INVALIDATED XA_MARK_1 /* it has pages that may have gone */
#define WSET_RECOUNT XA_MARK_2 /* the scan is to read what is resident */

/*
 * An address space's tables. One is freed under both the spinlock and the source's
 * lock, so either keeps it.
 */
struct wset_tables {
	/* Its spinlock, which nests inside page-table locks, guards the rest. */
	struct xarray tree;
	struct wset_table *fresh;
	unsigned int created; /* by unmaps, since the last scan */
	size_t bytes; /* each subscriber is charged for them */
	/* Leaving takes the source's lock too, so either allows a walk. */
	struct list_head subscribers;
	unsigned int extent_users; /* those that want extents; scans peek */
	unsigned int anon_users; /* of anonymous memory too */

	u64 resident; /* the tables' sum; guarded by the source's lock */
	atomic_t forked; /* 0, or enum wset_fork */
	atomic_t flags; /* sample flags that are still to be published */
};

static inline struct wset_table *wset_tables_find(struct wset_tables *tables,
						  unsigned long index)
{
	return xa_load(&tables->tree, index);
}

static inline bool wset_table_is_used(const struct wset_table *table)
{
	return table->has_zero || wset_plane_any(&table->resident);
}

static inline void wset_tables_flag(struct wset_tables *tables,
				    unsigned int flags)
{
	if (~atomic_read(&tables->flags) & flags)
		atomic_or(flags, &tables->flags);
}

static inline struct wset_anon_version *
wset_object_version(const struct wset_object *object)
{
	return object->kind == WSET_OBJECT_ANON ? object->version : NULL;
}

void wset_tables_init(struct wset_tables *tables);
void wset_tables_destroy(struct wset_tables *tables);
bool wset_tables_link(struct wset_tables *tables,
		      struct wset_subscriber *subscriber);
void wset_tables_unlink(struct wset_tables *tables,
			struct wset_subscriber *subscriber);

/* These need the spinlock. What finds no memory says so in the samples. */
bool wset_tables_wanted(struct wset_tables *tables, unsigned long index);
struct wset_table *wset_tables_get(struct wset_tables *tables,
				   unsigned long index);
void *wset_tables_alloc(struct wset_tables *tables, size_t bytes);
struct wset_anon_version *wset_tables_alloc_version(struct wset_tables *tables);
void wset_extent_set_object(struct wset_extent *extent,
			    struct wset_object object);
void wset_tables_make_fresh(struct wset_tables *tables,
			    struct wset_table *table);
void wset_tables_note(struct wset_tables *tables, struct wset_table *table,
		      const struct wset_found *found);

void wset_tables_note_unsure(struct wset_tables *tables, unsigned long index,
			     const struct wset_plane *pages);
bool wset_tables_repay(struct wset_tables *tables, unsigned long start,
		       unsigned long end, bool taken);

/* These need the source's lock. */
struct wset_table *wset_tables_take_list(struct wset_tables *tables);
struct wset_table *wset_tables_take(struct wset_tables *tables,
				    struct wset_table *table,
				    struct wset_touched *touched);
bool wset_tables_take_owed(struct wset_tables *tables, struct wset_table *table,
			   struct wset_plane *owed);
void __wset_tables_release(struct wset_tables *tables,
			   struct wset_table *table);
void wset_tables_marked(struct wset_tables *tables, unsigned long first,
			xa_mark_t mark, struct wset_plane *slots);

/* Frees @table if it knows of no memory, and nothing else needs it. */
static inline void wset_tables_release(struct wset_tables *tables,
				       struct wset_table *table)
{
	if (!table->nodes && !wset_table_is_used(table))
		__wset_tables_release(tables, table);
}

int wset_tables_cache_init(void);
void wset_tables_cache_exit(void);

#endif /* _WSET_TABLES_H */
