/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says is resident. Reading it clears no accessed bit. */
#ifndef WSET_LIB_LEVELS_SMAPS_H
#define WSET_LIB_LEVELS_SMAPS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct wset_smap {
	pid_t pid;
	uint64_t start, end;
	uint64_t rss, pss, swap; /* in bytes, with hugetlb */
	uint64_t referenced, anonymous, shared, huge; /* parts of that RSS */
	uint64_t hugetlb; /* likewise; no bit of it is shown */
	char permissions[5];
	char *name; /* "" if anonymous */
};

/* An array of struct wset_smap that owns the names. */
GArray *wset_smaps_new(void);

bool wset_smap_is_shared_memory(const struct wset_smap *smap);

/* A process that has gone, or may not be read, has no mappings. */
void wset_smaps_add(GArray *smaps, pid_t pid);
/* The same without any sizes, which walks no page table. */
void wset_smaps_add_bare(GArray *smaps, pid_t pid);
uint64_t wset_smaps_pss(pid_t pid);

#endif /* WSET_LIB_LEVELS_SMAPS_H */
