// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/charges.h"
#include "lib/util.h"

static void raise_to(uint64_t *peak, uint64_t value)
{
	*peak = MAX(*peak, value);
}

/*
 * The kernel does not say how much of what is mapped is shmem. Shared memory is
 * taken to be mapped first, which gives the larger page cache.
 */
static void add_files(struct wset_charges *peaks, const uint64_t *values)
{
	uint64_t file = values[WSET_COUNTER_FILE];
	uint64_t shmem = values[WSET_COUNTER_SHMEM];
	uint64_t mapped = values[WSET_COUNTER_FILE_MAPPED];
	uint64_t listed =
		wset_excess(values[WSET_COUNTER_ACTIVE_FILE] +
				    values[WSET_COUNTER_INACTIVE_FILE],
			    values[WSET_COUNTER_LAZY_FREE]);

	raise_to(&peaks->tmpfs, wset_excess(shmem, mapped));
	raise_to(&peaks->mapped_files, wset_excess(mapped, shmem));
	raise_to(&peaks->page_cache, wset_excess(file, MAX(mapped, shmem)));
	raise_to(&peaks->locked_files, MIN(wset_excess(file, shmem + listed),
					   values[WSET_COUNTER_UNEVICTABLE]));
}

static void add_reading(struct wset_charges *peaks, const uint64_t *values)
{
	uint64_t swapped = wset_excess(values[WSET_COUNTER_SWAP],
				       values[WSET_COUNTER_SWAP_CACHED]);
	uint64_t held = values[WSET_COUNTER_ANON] + values[WSET_COUNTER_SHMEM] +
			swapped;
	uint64_t kernel = values[WSET_COUNTER_KERNEL] +
			  values[WSET_COUNTER_SOCK];
	uint64_t named = values[WSET_COUNTER_ANON] + values[WSET_COUNTER_FILE] +
			 kernel + values[WSET_COUNTER_HUGETLB];

	add_files(peaks, values);
	raise_to(&peaks->held, held);
	raise_to(&peaks->kept,
		 wset_excess(held, values[WSET_COUNTER_LAZY_FREE]));
	raise_to(&peaks->kernel, kernel);
	raise_to(&peaks->hugetlb, values[WSET_COUNTER_HUGETLB]);
	raise_to(&peaks->locked, values[WSET_COUNTER_UNEVICTABLE]);
	raise_to(&peaks->other,
		 wset_excess(values[WSET_COUNTER_CURRENT], named));
	raise_to(&peaks->current, values[WSET_COUNTER_CURRENT]);
}

static uint64_t growth(const GArray *readings, enum wset_counter counter)
{
	const struct wset_counters *first = (void *)readings->data;

	return wset_excess(first[readings->len - 1].values[counter],
			   first->values[counter]);
}

static void sum_up(struct wset_charges *charges, const GArray *readings)
{
	const struct wset_counters *first = (void *)readings->data;
	uint64_t rise;

	*charges = (struct wset_charges){
		.readings = readings->len,
		.earlier_peak = first->values[WSET_COUNTER_PEAK],
		.released = first->values[WSET_COUNTER_RELEASED],
		.refaults = growth(readings, WSET_COUNTER_REFAULT_ANON) +
			    growth(readings, WSET_COUNTER_REFAULT_FILE),
		.limit_hits = growth(readings, WSET_COUNTER_HIGH) +
			      growth(readings, WSET_COUNTER_MAX),
		.oom_kills = growth(readings, WSET_COUNTER_OOM_KILL),
	};
	for (size_t i = 0; i < readings->len; i++)
		add_reading(charges, first[i].values);
	/* memory.peak is of this recording only if it rose meanwhile. */
	rise = growth(readings, WSET_COUNTER_PEAK);
	if (rise)
		charges->spike = wset_excess(charges->earlier_peak + rise,
					     charges->current);
	charges->current += charges->spike;
}

bool wset_charges_load(struct wset_charges *charges,
		       const struct wset_recording *recording)
{
	g_autoptr(GArray) readings = wset_counters_load(recording);

	*charges = (struct wset_charges){ 0 };
	if (readings && readings->len)
		sum_up(charges, readings);
	return readings;
}

bool wset_charges_read(struct wset_charges *charges, const char *directory,
		       const GArray *pids)
{
	g_autoptr(GArray) readings =
		g_array_new(false, false, sizeof(struct wset_counters));
	struct wset_counters now = { 0 };
	uint64_t bound, lazy = 0;

	if (!wset_counters_read(&now, directory))
		return false;
	bound = wset_counters_lazy_bound(&now);
	for (size_t i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);

		lazy += bound >= WSET_MIN_LAZY_BYTES ?
				wset_lazy_free_bytes(pid) :
				0;
		now.values[WSET_COUNTER_RELEASED] += wset_released_bytes(pid);
	}
	now.values[WSET_COUNTER_LAZY_FREE] = MIN(lazy, bound);
	sum_up(charges, g_array_append_val(readings, now));
	charges->limit_hits = now.values[WSET_COUNTER_HIGH] +
			      now.values[WSET_COUNTER_MAX];
	charges->oom_kills = now.values[WSET_COUNTER_OOM_KILL];
	return true;
}

struct wset_curve_basis wset_charges_basis(const struct wset_charges *charges)
{
	return (struct wset_curve_basis){
		.fixed_bytes = charges->kernel + charges->hugetlb +
			       charges->other,
		.held_bytes = charges->held + charges->spike,
		.kept_bytes = charges->kept + charges->spike,
	};
}
