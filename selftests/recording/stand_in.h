/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the recorder's own sources against a made-up module, on a made-up clock. */
#ifndef SELFTESTS_RECORDING_STAND_IN_H
#define SELFTESTS_RECORDING_STAND_IN_H

#include "support.h"

#define STAND_IN_PERIOD_NS (1000 * MSEC)
/* What each short process touches of its own program. */
#define SHORT_PAGES 16

/* A cgroup with a service, whose "[heap]" is at DRAFT_BASE. */
struct service {
	uint64_t ticks, bytes;
	/* Set the bits of the pages touched in ticks @from to @to - 1, from 0. */
	void (*touch)(uint64_t *bitmap, uint64_t from, uint64_t to);
	/* The same for those resident after @ticks. */
	void (*reside)(uint64_t *bitmap, uint64_t ticks);
	unsigned int spawns; /* short processes in each tick */
	const char *thin; /* for --thin, or NULL */
	bool has_live; /* samples have it, and so cold needs no census */
	/* After @ticks; if NULL, at random in the top quarter of @bytes. */
	uint64_t (*rss_bytes)(uint64_t ticks);
	bool outlives; /* the service does, the recording */
	bool killed; /* the recorder is, at the end */
};

/* Returns the path. */
const char *record_service(const struct service *service);

#endif /* SELFTESTS_RECORDING_STAND_IN_H */
