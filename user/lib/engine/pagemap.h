/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc shows any user of the pages of one address space. */
#ifndef WSET_LIB_ENGINE_PAGEMAP_H
#define WSET_LIB_ENGINE_PAGEMAP_H

#include "lib/engine/count.h"

/* Of an aligned 2 MiB. */
struct page_states {
	struct wset_plane present;
	struct wset_plane file; /* or shared memory */
	/* Anonymous, and not its alone: shared by a fork, or the zero page. */
	struct wset_plane borrowed;
};

/* The descriptor stays with the address space that @pid has now. Or -1. */
int wset_pagemap_open(pid_t pid);
/* False once that has ended, by an exit or an exec. */
bool wset_pagemap_lives(int fd);
/* Reads @wanted at least, which is not empty. False, and no pages, if it has ended. */
bool wset_pagemap_read(int fd, unsigned long index,
		       const struct wset_plane *wanted,
		       struct page_states *states);

#endif /* WSET_LIB_ENGINE_PAGEMAP_H */
