/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's side of a ledger. The programs that write it are not trusted. */
#ifndef WSET_LIB_COUNTS_LEDGER_H
#define WSET_LIB_COUNTS_LEDGER_H

#include <glib.h>
#include <stdbool.h>

#include "channel/ledger.h"

struct wset_ledger {
	int fd;
	uint64_t size;
	const struct ledger *map; /* NULL until it has been written to */
};

/* @header gives the size and the settings. Returns 0 or a negative errno. */
int wset_ledger_create(struct wset_ledger *ledger, struct ledger_header header);
void wset_ledger_close(struct wset_ledger *ledger);

/* Whether a program has written to it. The rest needs that. */
bool wset_ledger_in_use(struct wset_ledger *ledger);

/* The @size bytes at @offset, or NULL if no item can be there. */
const void *wset_ledger_at(const struct wset_ledger *ledger, uint64_t offset,
			   uint64_t size);
/* How many bytes are left from @item on. */
uint64_t wset_ledger_room(const struct wset_ledger *ledger, const void *item);
/* How many items it holds at most: a longer list has a loop. */
uint64_t wset_ledger_items(const struct wset_ledger *ledger);

/* The nodes of @type, which is @size bytes long. For g_ptr_array_unref(). */
GPtrArray *wset_ledger_nodes(const struct wset_ledger *ledger,
			     enum ledger_type type, size_t size);

/* Reads a word that a program may be changing. */
static inline uint64_t wset_ledger_word(const uint64_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

#endif /* WSET_LIB_COUNTS_LEDGER_H */
