/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sharing the shadow with the hints engine. From outside, a private shadow can be
 * wiped only at the risk of losing a hint, and is gone at an exit or an exec.
 */
#ifndef WSET_RUNTIME_SHARING_H
#define WSET_RUNTIME_SHARING_H

#include "../channel/caller.h"
#include "../channel/shared_shadow.h"
#include "shadow.h"

/* It follows the header, so all copies of the runtime have the same. */
struct sharing {
	union channel_key key;
	unsigned long shadow; /* 0 unless it is shared */
	long owner; /* the process that it was given to */
};

#define SHARING                                 \
	((struct sharing *)(WSET_HINTS_HEADER + \
			    sizeof(struct wset_hints_header)))

/* With @fd negative, it becomes private and empty. */
static inline void sharing_map_part(unsigned long shadow, unsigned long start,
				    unsigned long end, long fd)
{
	raw_syscall6(__NR_mmap, start, end - start, PROT_READ | PROT_WRITE,
		     MAP_FIXED | MAP_NORESERVE |
			     (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS :
				       MAP_SHARED),
		     fd, fd < 0 ? 0 : (long)(start - shadow));
	raw_syscall(__NR_madvise, start, end - start, MADV_NOHUGEPAGE, 0);
	raw_syscall(__NR_madvise, start, end - start, MADV_DONTDUMP, 0);
	if (fd < 0)
		shadow_offer(start, end - start);
}

static inline void sharing_map(unsigned long shadow, long fd)
{
	unsigned long start = shadow;

	if (shadow == WSET_HINTS_SHADOW) {
		sharing_map_part(shadow, start, WSET_RUNTIME_AREA, fd);
		start = WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE;
	}
	sharing_map_part(shadow, start, shadow + WSET_HINTS_SHADOW_SIZE, fd);
	SHARING->shadow = fd < 0 ? 0 : shadow;
	SHARING->owner = raw_syscall(__NR_getpid, 0, 0, 0, 0);
	if (fd >= 0)
		raw_syscall(__NR_close, fd, 0, 0, 0);
}

/* Before the first hint. Without an engine that wants it, nothing changes. */
static inline void sharing_start(unsigned long shadow)
{
	long fd = proc_self_key(&SHARING->key, CHANNEL_SHADOW) ?
			  channel_ask(&SHARING->key, CHANNEL_SHADOW) :
			  -1;

	if (fd >= 0)
		sharing_map(shadow, fd);
}

static inline void sharing_mark(enum sharing_mark mark, bool set)
{
	if (SHARING->shadow)
		((volatile char *)SHARING->shadow)[mark] = set;
}

static inline bool sharing_is_own(void)
{
	return SHARING->owner == raw_syscall(__NR_getpid, 0, 0, 0, 0);
}

/* A child must not store into its parent's. */
static inline void sharing_after_fork(void)
{
	if (!SHARING->shadow || sharing_is_own())
		return;
	sharing_map(SHARING->shadow,
		    channel_ask(&SHARING->key, CHANNEL_SHADOW));
	sharing_mark(SHARING_MARK_FORKED, true);
}

/* Lets the engine see what is resident, while there is still an address space. */
static inline void sharing_leave(void)
{
	if (SHARING->shadow && sharing_is_own())
		channel_ask(&SHARING->key, CHANNEL_LEAVING);
}

#endif /* WSET_RUNTIME_SHARING_H */
