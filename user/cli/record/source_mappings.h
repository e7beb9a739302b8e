/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mappings come from two places. The kernel's events miss no short life, and
 * scans of /proc add what was there already and what mremap() has moved.
 */
#ifndef WSET_CLI_RECORD_SOURCE_MAPPINGS_H
#define WSET_CLI_RECORD_SOURCE_MAPPINGS_H

#include "cli/record/perf.h"

/* Both go to the file, to recorder->spaces and to whoever wants to know. */
const struct wset_space *mappings_begin(struct recorder *recorder,
					const struct wset_process *process);
void mappings_add(struct recorder *recorder,
		  const struct wset_mapping *mapping);

/* A thread has exited. The next upkeep will tell whether it was the last. */
void mappings_note_exit(pid_t pid, uint64_t time_ns);

struct mapping_events;

/* Returns 0 or a negative errno. */
int mapping_events_open(struct mapping_events **events,
			struct recorder *recorder);
void mapping_events_drain(struct mapping_events *events);
void mapping_events_close(struct mapping_events *events);

struct mapping_scan;

struct mapping_scan *mapping_scan_new(struct recorder *recorder);
void mapping_scan_read(struct mapping_scan *scan);
/* Adds what is new in what was read. First renew now_ns, and drain the events. */
void mapping_scan_apply(struct mapping_scan *scan);
void mapping_scan_free(struct mapping_scan *scan);

#endif /* WSET_CLI_RECORD_SOURCE_MAPPINGS_H */
