// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/cost.h"

#include <string.h>

#include "lib/levels/report.h"

#define COUNTER(NAME, name, number, combine, description, cost, key) \
	{ key, description, WSET_COST_##cost,                        \
	  offsetof(struct wset_target, name) },

const struct wset_counter wset_counters[] = { WSET_COUNTERS(COUNTER) };

uint64_t wset_counter_value(const struct wset_counter *counter,
			    const struct wset_target *target)
{
	uint64_t value;

	memcpy(&value, (const char *)target + counter->offset, sizeof(value));
	return value;
}

int wset_counter_stem(const struct wset_counter *counter)
{
	return (int)(strlen(counter->key) - strlen("_ns"));
}

double wset_cost_percent(const struct wset_target *target, enum wset_cost parts)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < WSET_COUNTER_COUNT; i++)
		if (wset_counters[i].cost & parts)
			ns += wset_counter_value(&wset_counters[i], target);
	return wset_target_percent(target, ns);
}
