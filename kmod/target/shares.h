/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SHARES_H
#define _WSET_SHARES_H

#include "target/shared_set.h"

/* All need the target's lock. */
void wset_shares_update(struct wset_shared_set *set, struct wset_pool *pool,
			struct wset_tables *tables, struct wset_node *node);
void wset_shares_free(struct wset_shared_set *set, struct wset_pool *pool,
		      struct wset_share *shares);
void wset_shares_remove(const struct wset_node *node, struct wset_plane *pages);
void wset_shares_map(struct wset_shared_set *set, const struct wset_node *node,
		     int sign);
void wset_shares_add_total(struct wset_shared_set *set,
			   const struct wset_node *node, bool remapped);
void wset_shares_add_window(struct wset_shared_set *set,
			    const struct wset_node *node, unsigned int level,
			    unsigned int shift, const struct wset_plane *sample,
			    struct wset_plane *pages);

void wset_shares_fetch_ages(struct wset_pool *pool, struct wset_node *node);
void wset_shares_give_ages(struct wset_shared_set *set,
			   const struct wset_node *node,
			   const struct wset_plane *pages);
void wset_shares_date(struct wset_shared_set *set, const struct wset_node *node,
		      const struct wset_plane *pages, struct wset_span anon,
		      struct wset_span files);
void wset_shares_sample(const struct wset_node *node,
			const struct wset_plane *pages);

#endif /* _WSET_SHARES_H */
