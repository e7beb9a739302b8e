/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_COST_H
#define _WSET_COST_H

#include <linux/minmax.h>
#include <linux/types.h>
#include <uapi/wset_netlink.h>

#define WSET_COST_FIELD(NAME, name, ...) u64 name;
#define wset_combine_sum(a, b) ((a) + (b))
#define wset_combine_max(a, b) max(a, b)
#define WSET_COST_COMBINE(NAME, name, number, combine, ...) \
	to->name = wset_combine_##combine(to->name, from->name);

struct wset_cost {
	WSET_COUNTERS(WSET_COST_FIELD)
};

static inline void wset_cost_add(struct wset_cost *to,
				 const struct wset_cost *from)
{
	WSET_COUNTERS(WSET_COST_COMBINE)
}

#endif /* _WSET_COST_H */
