/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CACHE_PROBES_H
#define _WSET_CACHE_PROBES_H

#include <linux/types.h>

/* Whether uses of the page cache are seen. It never changes. */
bool wset_cache_is_probed(void);

int wset_cache_probes_init(void);
void wset_cache_probes_exit(void);

#endif /* _WSET_CACHE_PROBES_H */
