/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SHARED_SET_H
#define _WSET_SHARED_SET_H

#include <linux/mutex.h>
#include <linux/rbtree.h>

#include "count/windows.h"
#include "mm/tables.h"
#include "target/vacancy.h"

struct wset_shared_node;

/* The pages that a group's members can have in common. Its lock guards this. */
struct wset_shared_set {
	struct rb_root nodes;
	struct hlist_head levels[WSET_WINDOWS]; /* a node is on its lowest */
	struct wset_vacancy anon;
	struct wset_vacancy files;
	struct wset_retired retired; /* of files: a version never comes back */
	struct wset_windows *windows; /* whose carries get the counts */
	struct wset_pool pool;
	const struct mutex *lock; /* its group's, to assert */
	bool files_whole; /* file and shared memory is not being sampled */
};

/* Some pages of one shared node, on their way into one level. */
struct wset_sharing {
	struct wset_plane pages; /* afterwards, the repeats among them */
	unsigned int level;
	unsigned int shift; /* each stands for 2^shift */
	bool huge;
	bool overlaps; /* and may stand for the same as another's */
};

/* A target's pages by their idle ages, and by what each stands for. */
struct wset_idle_counts {
	u32 now; /* a stamp */
	struct wset_idle_count sampled;
	struct wset_idle_count whole;
	/* Sampled too, but others may have them, and have touched them unseen. */
	struct wset_idle_count doubtful;
};

void wset_shared_set_init(struct wset_shared_set *set,
			  struct wset_windows *windows,
			  struct wset_account *account,
			  const struct mutex *lock);
void wset_shared_set_destroy(struct wset_shared_set *set);
void wset_shared_set_close(struct wset_shared_set *set, u64 tick);
bool wset_shared_set_trim(struct wset_shared_set *set, unsigned long peak_pages,
			  bool by_age);
void wset_shared_set_flag(struct wset_shared_set *set);

struct wset_shared_node *wset_shared_get(struct wset_shared_set *set,
					 struct wset_object object, u64 index);
void wset_shared_put(struct wset_shared_set *set,
		     struct wset_shared_node *node);
void wset_shared_map(struct wset_shared_set *set, struct wset_shared_node *node,
		     const struct wset_plane *pages, int sign);
void wset_shared_add(struct wset_shared_set *set, struct wset_shared_node *node,
		     struct wset_sharing *sharing);
void wset_shared_add_lines(struct wset_shared_set *set,
			   struct wset_shared_node *node,
			   const struct wset_sharing *sharing,
			   unsigned int page, u64 lines);

const struct wset_generations *
wset_shared_generations(const struct wset_shared_node *node);
void wset_shared_date(struct wset_shared_set *set,
		      struct wset_shared_node *node,
		      const struct wset_plane *pages,
		      const struct wset_plane *coming, struct wset_span span);
void wset_shared_keep_undated(const struct wset_shared_node *node,
			      struct wset_plane *pages);
void wset_shared_sample(struct wset_shared_node *node,
			const struct wset_plane *pages);
void wset_shared_set_count_idle(struct wset_shared_set *set,
				struct wset_idle_counts *counts);

int wset_shared_cache_init(void);
void wset_shared_cache_exit(void);

#endif /* _WSET_SHARED_SET_H */
