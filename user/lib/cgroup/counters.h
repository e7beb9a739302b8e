/* SPDX-License-Identifier: GPL-2.0 */
/* What the memory controller knows of a cgroup, read now or from a recording. */
#ifndef WSET_LIB_CGROUP_COUNTERS_H
#define WSET_LIB_CGROUP_COUNTERS_H

#include "lib/recording/writer.h"

/* These numbers are in files: new ones go at the end. */
enum wset_counter {
	/* Bytes. */
	WSET_COUNTER_CURRENT,
	WSET_COUNTER_PEAK, /* of CURRENT, since the cgroup was made */
	WSET_COUNTER_SWAP,
	WSET_COUNTER_SWAP_CACHED, /* both in SWAP and in memory */
	WSET_COUNTER_ANON,
	WSET_COUNTER_FILE, /* with SHMEM */
	WSET_COUNTER_FILE_MAPPED, /* with what is mapped of SHMEM */
	WSET_COUNTER_SHMEM,
	WSET_COUNTER_KERNEL,
	WSET_COUNTER_SOCK,
	/* Events since the cgroup was made. */
	WSET_COUNTER_REFAULT_ANON,
	WSET_COUNTER_REFAULT_FILE,
	WSET_COUNTER_HIGH,
	WSET_COUNTER_MAX,
	WSET_COUNTER_OOM_KILL,
	/* Bytes again. Older recordings end before these. */
	WSET_COUNTER_HUGETLB, /* if the cgroup is charged for it */
	WSET_COUNTER_UNEVICTABLE,
	WSET_COUNTER_ACTIVE_FILE, /* these two have what is freed lazily */
	WSET_COUNTER_INACTIVE_FILE,
	/* Sums over its processes, which only they can tell. */
	WSET_COUNTER_LAZY_FREE, /* given back with MADV_FREE, and not yet taken */
	WSET_COUNTER_RELEASED, /* peak RSS less RSS, as the recording began */
	WSET_COUNTERS
};

struct wset_counters {
	uint64_t time_ns;
	uint64_t values[WSET_COUNTERS]; /* 0 for one that the kernel lacks */
};

/*
 * From a cgroup's @directory, but for the sums over its processes. False if it
 * is gone, or has no memory controller.
 */
bool wset_counters_read(struct wset_counters *counters, const char *directory);

/* Less than this is not worth a walk of the page tables. */
#define WSET_MIN_LAZY_BYTES (1U << 20)

/* The most that can have been freed lazily, by the cgroup's own files. */
uint64_t wset_counters_lazy_bound(const struct wset_counters *counters);

/* A process's part of those two sums. The first walks its page tables. */
uint64_t wset_lazy_free_bytes(pid_t pid);
uint64_t wset_released_bytes(pid_t pid);

void wset_write_counters(struct wset_writer *writer,
			 const struct wset_counters *counters);

/* An array of struct wset_counters, perhaps empty; NULL if a block is malformed. */
GArray *wset_counters_load(const struct wset_recording *recording);

#endif /* WSET_LIB_CGROUP_COUNTERS_H */
