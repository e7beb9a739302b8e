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
	WSET_COUNTERS
};

struct wset_counters {
	uint64_t time_ns;
	uint64_t values[WSET_COUNTERS]; /* 0 for one that the kernel lacks */
};

/* From a cgroup's @directory. False if it is gone, or has no memory controller. */
bool wset_counters_read(struct wset_counters *counters, const char *directory);

void wset_write_counters(struct wset_writer *writer,
			 const struct wset_counters *counters);

/* An array of struct wset_counters, perhaps empty; NULL if a block is malformed. */
GArray *wset_counters_load(const struct wset_recording *recording);

#endif /* WSET_LIB_CGROUP_COUNTERS_H */
