/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program's side of a ledger, for the runtime and the preloaded library. It may
 * run inside malloc, memcpy or a signal handler, so it never calls the C library.
 */
#ifndef WSET_RUNTIME_LEDGER_WRITE_H
#define WSET_RUNTIME_LEDGER_WRITE_H

#include <fcntl.h>
#include <linux/prctl.h>
#include <stddef.h>
#include <unistd.h>

#include "../channel/caller.h"
#include "../channel/ledger.h"
#include "shadow.h"

/* The module leaves these out. The area's lower half is the stack recorder's. */
#define SIZES_ADDRESS (WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE / 2)
#define FIELDS_ADDRESS (SIZES_ADDRESS + SIZES_LEDGER_SIZE)

_Static_assert(FIELDS_ADDRESS + FIELDS_LEDGER_SIZE <=
		       WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE,
	       "the ledgers must fit in the area");

static inline struct ledger *ledger_map(long fd, unsigned long address)
{
	struct ledger_header header = { 0 };
	long mapped;

	raw_syscall(__NR_pread64, fd, (unsigned long)&header, sizeof(header),
		    0);
	if (header.magic != LEDGER_MAGIC)
		return NULL;
	mapped = raw_syscall5(__NR_mmap, address, header.size,
			      PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	if (mapped < 0)
		return NULL;
	/* Another thread got there first. */
	if ((unsigned long)mapped != address &&
	    word_is_at(address, LEDGER_MAGIC)) {
		raw_syscall(__NR_munmap, mapped, header.size, 0, 0);
		return (struct ledger *)address;
	}
	raw_syscall(__NR_madvise, mapped, header.size, MADV_DONTDUMP, 0);
	return (struct ledger *)mapped;
}

/* NULL if nobody records. All copies of the runtime share one mapping. */
typedef struct ledger *ledger_open_fn(enum channel_service service,
				      unsigned long address);

static inline struct ledger *ledger_open_anew(enum channel_service service,
					      unsigned long address)
{
	union channel_key key;
	struct ledger *ledger;
	long fd;

	/* A program that has gained privilege must not trust its environment. */
	if (!channel_read_key(&key, channel_variable(environ), service) ||
	    raw_syscall(__NR_prctl, PR_GET_DUMPABLE, 0, 0, 0) != 1)
		return NULL;
	fd = channel_open_file(&key, service, O_RDWR);
	if (fd < 0)
		return NULL;
	ledger = ledger_map(fd, address);
	raw_syscall(__NR_close, fd, 0, 0, 0);
	return ledger;
}

static inline struct ledger *ledger_open(enum channel_service service,
					 unsigned long address)
{
	if (word_is_at(address, LEDGER_MAGIC))
		return (struct ledger *)address;
	return ledger_open_anew(service, address);
}

static inline void *ledger_at(struct ledger *ledger, uint64_t offset)
{
	return offset ? (char *)ledger + offset : NULL;
}

static inline void *ledger_follow(struct ledger *ledger, const uint64_t *link)
{
	return ledger_at(ledger, __atomic_load_n(link, __ATOMIC_ACQUIRE));
}

/* Zeroed memory, or NULL if the ledger is full. */
static inline void *ledger_take(struct ledger *ledger, uint64_t size)
{
	uint64_t rounded = (size + LEDGER_ALIGN - 1) & -LEDGER_ALIGN;
	uint64_t offset = __atomic_fetch_add(&ledger->header.used, rounded,
					     __ATOMIC_RELAXED);

	if (offset + rounded <= ledger->header.size)
		return ledger_at(ledger, offset);
	__atomic_fetch_add(&ledger->header.lost, 1, __ATOMIC_RELAXED);
	return NULL;
}

/* Publishes an item that begins with its link, @next. */
static inline void ledger_push(struct ledger *ledger, uint64_t *head,
			       uint64_t *next)
{
	*next = __atomic_load_n(head, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(head, next,
					    (char *)next - (char *)ledger, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
}

static inline void ledger_add(struct ledger *ledger, struct ledger_node *node,
			      enum ledger_type type, uint64_t hash)
{
	node->type = type;
	node->hash = hash;
	ledger_push(ledger, &ledger->chains[hash % LEDGER_CHAINS], &node->next);
}

static inline void *ledger_find(struct ledger *ledger, enum ledger_type type,
				uint64_t hash)
{
	struct ledger_node *node =
		ledger_follow(ledger, &ledger->chains[hash % LEDGER_CHAINS]);

	while (node && (node->hash != hash || node->type != type))
		node = ledger_at(ledger, node->next);
	return node;
}

/* For one @hash, no two words give the same result. */
static inline uint64_t ledger_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static inline uint64_t ledger_hash(const void *bytes, size_t size)
{
	typedef uint64_t any_word_t __attribute__((aligned(1), may_alias));
	const unsigned char *at = bytes;
	uint64_t hash = ledger_mix(1, size), rest = 0;

	for (; size >= sizeof(hash); size -= sizeof(hash), at += sizeof(hash))
		hash = ledger_mix(hash, *(const any_word_t *)at);
	while (size--)
		rest = rest << 8 | at[size];
	return ledger_mix(hash, rest);
}

/* Returns the end of the copy. */
static inline void *ledger_copy(void *to, const void *from, size_t size)
{
	__asm__ volatile("rep movsb"
			 : "+D"(to), "+S"(from), "+c"(size)
			 :
			 : "memory");
	return to;
}

#endif /* WSET_RUNTIME_LEDGER_WRITE_H */
