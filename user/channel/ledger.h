/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ledger is a file in memory in which programs count for `wsetctl record`, so
 * that counts outlive whatever ends a program. The recorder creates it, and offers
 * it in the channel's key. It is a hash table that only grows, without locks.
 * Links are offsets from its start, and 0 is none. Two writers may add the same
 * node, and the recorder then adds up both.
 */
#ifndef WSET_CHANNEL_LEDGER_H
#define WSET_CHANNEL_LEDGER_H

#include <stdint.h>

#include "size_ranges.h"

/* It changes with the layout, since programs are built long before they run. */
#define LEDGER_MAGIC 0x31676c77 /* "wlg1" */
#define LEDGER_CHAINS (1 << 16)
#define LEDGER_ALIGN 64

#define FIELDS_LEDGER_SIZE (4UL << 30)
#define SIZES_LEDGER_SIZE (64UL << 20)

struct ledger_header {
	uint32_t magic;
	uint32_t counts_calls; /* record --sizes */
	uint64_t size, used;
	uint64_t lost; /* threads or values that found no room */
	struct size_ranges ranges;
};

struct ledger {
	struct ledger_header header;
	uint64_t chains[LEDGER_CHAINS];
};

enum ledger_type {
	LEDGER_OBJECT = 1,
	LEDGER_SITE,
	LEDGER_BUCKET,
};

struct ledger_node {
	uint64_t next, hash;
	uint64_t type;
};

/* A program or library that counts fields. */
struct ledger_object {
	struct ledger_node node;
	uint64_t slabs;
	uint64_t hand; /* the slab that is looked at next for reuse */
	uint64_t size;
	unsigned char layouts[]; /* a copy of its LAYOUTS_SECTION */
};

/* Counters that only one thread adds to, and after its death another. */
struct ledger_slab {
	uint64_t next;
	uint64_t owner; /* the inode of its PID namespace, and below it its TID */
	unsigned char counters[] __attribute__((aligned(LEDGER_ALIGN)));
};

struct ledger_site {
	struct ledger_node node;
	uint32_t call; /* enum size_call */
	int32_t pid;
	uint64_t address; /* in the object's ELF file */
	char name[]; /* the object's path, or the name of a value */
};

struct ledger_bucket {
	struct ledger_node node;
	uint64_t site_hash;
	int64_t key, min, max;
	uint64_t count;
};

#endif /* WSET_CHANNEL_LEDGER_H */
