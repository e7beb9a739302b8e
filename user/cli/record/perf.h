/* SPDX-License-Identifier: GPL-2.0 */
/* Records from perf_event_open(), for all of a target, in the order of time. */
#ifndef WSET_CLI_RECORD_PERF_H
#define WSET_CLI_RECORD_PERF_H

#include <linux/perf_event.h>

#include "cli/record/source.h"

struct perf;

/*
 * Watches every thread of the target, now and to come, with its children if it
 * is a group, through one ring of @ring_bytes (a power of two) per CPU. A ring
 * that fills wakes the recorder. If the recorder starts the program, the event
 * is enabled by its exec.
 *
 * @event gives the type, config, period and what to sample. Of the fields that
 * precede the time in a sample, it may ask for IP only; TID and TIME are added.
 * It must not ask for ID, STREAM_ID or CPU. Returns 0 or a negative errno.
 */
int perf_open(struct perf **perf, struct recorder *recorder,
	      const struct perf_event_attr *event, size_t ring_bytes);
void perf_close(struct perf *perf);

/* @record is whole and aligned, and lasts for the call. */
typedef void perf_take_fn(const struct perf_event_header *record,
			  uint64_t time_ns, void *context);

/* Gives the records up to recorder->now_ns, and keeps later ones for next time. */
void perf_drain(struct perf *perf, perf_take_fn *take, void *context);

/* Records that found a ring full, since the last call. */
uint64_t perf_take_lost(struct perf *perf);

#endif /* WSET_CLI_RECORD_PERF_H */
