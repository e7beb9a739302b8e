/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /tmp/perf-PID.map, in which a process names the code that it generates. A line
 * is "START SIZE NAME", in hexadecimal, and replaces any earlier one there.
 */
#ifndef WSET_LIB_SYMBOLS_PERF_MAP_H
#define WSET_LIB_SYMBOLS_PERF_MAP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define WSET_PERF_MAP_PATH "/tmp/perf-%d.map"

struct wset_perf_map;

/*
 * The file need not exist yet. If @pid is gone, it is taken to have been like
 * ourselves, and to have begun after @since.
 */
struct wset_perf_map *wset_perf_map_new(pid_t pid, time_t since);
void wset_perf_map_free(struct wset_perf_map *map);

/* Reads the lines that are new. */
void wset_perf_map_update(struct wset_perf_map *map);

/* The name at @address, good until the next update; or NULL. */
const char *wset_perf_map_find(const struct wset_perf_map *map,
			       uint64_t address);

#endif /* WSET_LIB_SYMBOLS_PERF_MAP_H */
