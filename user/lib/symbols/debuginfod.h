/* SPDX-License-Identifier: GPL-2.0 */
/* Debug files from the servers in DEBUGINFOD_URLS, by elfutils' client. */
#ifndef WSET_LIB_SYMBOLS_DEBUGINFOD_H
#define WSET_LIB_SYMBOLS_DEBUGINFOD_H

#include <glib.h>

#define WSET_DEBUGINFOD_LIBRARY "libdebuginfod.so.1"
#define WSET_DEBUGINFOD_VARIABLE "DEBUGINFOD_URLS"

struct wset_debuginfod;

/* NULL if the library is not installed. */
struct wset_debuginfod *wset_debuginfod_new(void);
void wset_debuginfod_free(struct wset_debuginfod *debuginfod);

/*
 * Returns a descriptor or a negative errno. It waits for the servers, unless
 * SIGINT or SIGTERM is pending. One thread at a time.
 */
int wset_debuginfod_fetch(struct wset_debuginfod *debuginfod, GBytes *build_id);

#endif /* WSET_LIB_SYMBOLS_DEBUGINFOD_H */
