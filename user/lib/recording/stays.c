// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/stays.h"

#include "lib/util.h"

/* Stays are kept as times, of arrival and of departure by turns. */
GArray *wset_stays_new(void)
{
	return g_array_new(false, false, sizeof(uint64_t));
}

static size_t count_until(const GArray *times, uint64_t time_ns)
{
	size_t low = 0, high = times->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (g_array_index(times, uint64_t, middle) <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void wset_stays_add(GArray *stays, uint64_t from_ns, uint64_t until_ns)
{
	size_t first, last;

	if (from_ns >= until_ns)
		return;
	first = count_until(stays, from_ns);
	last = count_until(stays, until_ns);
	g_array_remove_range(stays, first, last - first);
	/* An end that falls within another stay is no end. */
	if (last % 2 == 0)
		g_array_insert_val(stays, first, until_ns);
	if (first % 2 == 0)
		g_array_insert_val(stays, first, from_ns);
}

bool wset_stays_cover(const GArray *stays, uint64_t time_ns)
{
	return count_until(stays, time_ns) % 2;
}

struct wset_occupancy wset_occupancy_new(void)
{
	return (struct wset_occupancy){ wset_stays_new(), wset_stays_new() };
}

void wset_occupancy_free(struct wset_occupancy *occupancy)
{
	g_array_unref(occupancy->arrivals);
	g_array_unref(occupancy->departures);
}

void wset_occupancy_add(struct wset_occupancy *occupancy, const GArray *stays,
			uint64_t since_ns)
{
	for (size_t i = 0; i < stays->len; i += 2) {
		const uint64_t *stay = &g_array_index(stays, uint64_t, i);
		uint64_t from_ns = MAX(stay[0], since_ns);

		if (from_ns >= stay[1])
			continue;
		g_array_append_val(occupancy->arrivals, from_ns);
		g_array_append_val(occupancy->departures, stay[1]);
	}
}

static int order_times(const void *a, const void *b)
{
	return WSET_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

void wset_occupancy_settle(struct wset_occupancy *occupancy)
{
	g_array_sort(occupancy->arrivals, order_times);
	g_array_sort(occupancy->departures, order_times);
}

uint64_t wset_occupancy_at(const struct wset_occupancy *occupancy,
			   uint64_t time_ns)
{
	return count_until(occupancy->arrivals, time_ns) -
	       count_until(occupancy->departures, time_ns);
}
