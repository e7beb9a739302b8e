/* SPDX-License-Identifier: GPL-2.0 */
/* Counts a value at a site, for wset_value() and the preloaded library. */
#ifndef WSET_RUNTIME_TALLY_H
#define WSET_RUNTIME_TALLY_H

#include <limits.h>
#include <string.h>

#include "ledger_write.h"

struct tally_site {
	enum size_call call;
	const char *name; /* a path may be relative here */
	uint64_t name_hash;
	uint64_t address;
};

/* NULL if nobody records. It looks once, as soon as there is an environment. */
static inline struct ledger *tally_ledger(ledger_open_fn *open_ledger)
{
	static struct ledger *ledger;
	static bool looked;

	if (!__atomic_load_n(&looked, __ATOMIC_ACQUIRE) && environ) {
		struct ledger *found =
			open_ledger(CHANNEL_SIZES, SIZES_ADDRESS);

		if (found)
			__atomic_store_n(&ledger, found, __ATOMIC_RELAXED);
		__atomic_store_n(&looked, true, __ATOMIC_RELEASE);
	}
	return __atomic_load_n(&ledger, __ATOMIC_RELAXED);
}

static inline char *tally_put_directory(char *to)
{
	long size = raw_syscall(__NR_getcwd, (unsigned long)to, PATH_MAX, 0, 0);

	if (size <= 0)
		return to;
	to[size - 1] = '/';
	return to + size;
}

static inline bool tally_add_site(struct ledger *ledger,
				  const struct tally_site *site, uint64_t hash)
{
	size_t size = strlen(site->name) + 1;
	bool relative = site->call != SIZE_VALUE && site->name[0] &&
			site->name[0] != '/';
	struct ledger_site *added = ledger_take(
		ledger, sizeof(*added) + size + (relative ? PATH_MAX : 0));

	if (!added)
		return false;
	added->call = site->call;
	added->pid = raw_syscall(__NR_getpid, 0, 0, 0, 0);
	added->address = site->address;
	ledger_copy(relative ? tally_put_directory(added->name) : added->name,
		    site->name, size);
	ledger_add(ledger, &added->node, LEDGER_SITE, hash);
	return true;
}

static inline void tally_add_bucket(struct ledger *ledger, uint64_t site_hash,
				    int64_t key, int64_t value)
{
	struct ledger_bucket *added = ledger_take(ledger, sizeof(*added));

	if (!added)
		return;
	added->site_hash = site_hash;
	added->key = key;
	added->min = added->max = value;
	added->count = 1;
	ledger_add(ledger, &added->node, LEDGER_BUCKET,
		   ledger_mix(site_hash, key));
}

/* Moves @bound to @value, if that lies beyond it. */
static inline void tally_widen(int64_t *bound, int64_t value, bool upward)
{
	int64_t seen = __atomic_load_n(bound, __ATOMIC_RELAXED);

	while ((upward ? value > seen : value < seen) &&
	       !__atomic_compare_exchange_n(bound, &seen, value, true,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

static inline void tally(struct ledger *ledger, const struct tally_site *site,
			 int64_t value)
{
	uint64_t hash = ledger_mix(site->name_hash,
				   site->address * SIZE_CALLS + site->call);
	int64_t key = size_key(&ledger->header.ranges, value);
	struct ledger_bucket *bucket =
		ledger_find(ledger, LEDGER_BUCKET, ledger_mix(hash, key));

	if (bucket) {
		tally_widen(&bucket->min, value, false);
		tally_widen(&bucket->max, value, true);
		__atomic_fetch_add(&bucket->count, 1, __ATOMIC_RELAXED);
	} else if (ledger_find(ledger, LEDGER_SITE, hash) ||
		   tally_add_site(ledger, site, hash)) {
		tally_add_bucket(ledger, hash, key, value);
	}
}

#endif /* WSET_RUNTIME_TALLY_H */
