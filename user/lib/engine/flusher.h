/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flushing the TLBs of processes that have flush/ preloaded. clear_refs flushes
 * none, and a page whose translation stays there never sets its bit again.
 */
#ifndef WSET_LIB_ENGINE_FLUSHER_H
#define WSET_LIB_ENGINE_FLUSHER_H

#include <stdbool.h>

#include "lib/levels/smaps.h"

/* Makes the file. Returns it, or -1. */
int wset_flusher_open(void);
bool wset_flusher_is_mapping(const struct wset_smap *map);

/* Has the next flush reach @pid, which maps the file at @address, if it can. */
bool wset_flusher_arm(pid_t pid, uint64_t address);
bool wset_flusher_flush(int fd);

#endif /* WSET_LIB_ENGINE_FLUSHER_H */
