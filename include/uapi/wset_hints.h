/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The hint ABI: how a program tells wset.ko which 64-byte lines it uses.
 *
 * A producer maps a shadow, one byte per line, and then publishes a header at
 * WSET_HINTS_HEADER. Before each access to address A it stores any value but
 * zero at shadow + (A >> WSET_HINTS_LINE_SHIFT). At each tick the module swaps
 * the 64 bytes of every touched page with zero.
 *
 * The shadow is private anonymous memory with MADV_WIPEONFORK, which is the
 * module's permission to write to it, and MADV_NOHUGEPAGE. The header is in a
 * private anonymous page that a forked child keeps. The module faults neither
 * in. The 2 MiB from the header on are left out of the figures, and so is the
 * shadow, up to the first memory in it that is of any other kind.
 */
#ifndef _UAPI_WSET_HINTS_H
#define _UAPI_WSET_HINTS_H

#include <linux/types.h>

#define WSET_HINTS_HEADER 0x7fc00000UL
#define WSET_HINTS_MAGIC 0x746e696874657377ULL /* "wsethint" */
#define WSET_HINTS_VERSION 1
#define WSET_HINTS_LINE_SHIFT 6
#define WSET_HINTS_ALIGN (1UL << 21)

/* Where compiled code expects the shadow: it fits a 32-bit displacement. */
#define WSET_HINTS_SHADOW 0x7fe00000UL
#define WSET_HINTS_SHADOW_SIZE (1UL << (47 - WSET_HINTS_LINE_SHIFT))

/*
 * Room for a runtime's own memory, where a shadow never has hints. It is left
 * out of the figures, with no header too, once a mapping with MADV_DONTDUMP
 * starts at exactly this address; up to the first private memory without that.
 */
#define WSET_RUNTIME_AREA 0x13c600000UL
#define WSET_RUNTIME_AREA_SIZE (16UL << 30)

enum wset_producer {
	WSET_PRODUCER_NONE,
	WSET_PRODUCER_RUNTIME, /* the GCC plugin, or wset_touch() */
	WSET_PRODUCER_VALGRIND,
};

/* Every access is hinted, so a page without hints is not the program's. */
#define WSET_HINTS_COMPLETE (1U << 0)

/* The module ignores a header with any other version, flag or alignment. */
struct wset_hints_header {
	__u64 magic; /* stored last */
	__u32 version;
	__u32 flags;
	__u64 shadow; /* a multiple of WSET_HINTS_ALIGN */
	__u64 shadow_size; /* likewise; addresses past it have no hints */
	__u32 producer; /* enum wset_producer, not NONE */
	__u32 reserved; /* zero */
};

#endif /* _UAPI_WSET_HINTS_H */
