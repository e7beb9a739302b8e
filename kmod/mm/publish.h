/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PUBLISH_H
#define _WSET_PUBLISH_H

#include "mm/state.h"

void wset_publish(struct wset_source *source, struct wset_mmap_ctl *mmap,
		  bool with_hints);
void wset_publish_resident(struct wset_subscriber *subscriber);
void wset_publish_flags(struct wset_source *source, unsigned int flags);
void wset_publish_cost(struct wset_source *source,
		       const struct wset_cost *cost);

#endif /* _WSET_PUBLISH_H */
