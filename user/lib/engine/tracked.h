/* SPDX-License-Identifier: GPL-2.0 */
/* A target of an engine: its rows of figures, and its queue of ranges. */
#ifndef WSET_LIB_ENGINE_TRACKED_H
#define WSET_LIB_ENGINE_TRACKED_H

#include "lib/channel/listener.h"
#include "lib/engine/count.h"
#include "lib/levels/referenced.h"

#define NEVER UINT64_MAX

/* The figures of a target, or of one of its processes. */
struct row {
	struct wset_target info;
	struct wset_windows windows;
};

/* The engine's lock guards it. */
struct tracked {
	struct row row;
	struct wset_track_options options;
	GQueue members; /* struct row, by rising number */
	GPtrArray *ranges; /* struct wset_range, each followed by its lines */
	uint64_t next_serial, range_bytes;
	struct wset_referenced_log *referenced;
	uint64_t running_rss;
	uint64_t due_ns; /* when to wake the method, or NEVER */
};

/* What an engine does for itself. All but open() get what that made. */
struct method {
	void *(*open)(void);
	/* A file for the command, or -1. NULL if it shares shadows instead. */
	int (*flush_file)(void *self);
	int (*start)(void *self, struct tracked *tracked);
	/* Answers the call of a process for, or about, a shadow. */
	wset_shadow_fn *answer;
	/* Its time has come, or the period is manual and a tick is asked for. */
	void (*wake)(void *self);
	/* Sees which processes have come and gone. */
	void (*update)(void *self);
	/* Makes the figures final, and forgets the target. */
	void (*finish)(void *self);
	void (*close)(void *self);
};

extern const struct method wset_hints_method, wset_proc_method;

uint64_t wset_tracked_clock(void);
/* The CPU time that this thread has used. */
uint64_t wset_tracked_cpu_clock(void);

/* NULL if memory is short. */
struct tracked *wset_tracked_new(enum wset_engine engine, pid_t pid,
				 const struct wset_track_options *options);
void wset_tracked_free(struct tracked *tracked);

/* The row lasts until some time after wset_tracked_leave(). */
struct row *wset_tracked_join(struct tracked *tracked, pid_t pid);
void wset_tracked_leave(struct tracked *tracked, struct row *member);
/* Member @number, or with 0 the target. NULL if there is none. */
struct row *wset_tracked_row(struct tracked *tracked, uint64_t number);

void wset_tracked_name(struct tracked *tracked, struct row *member,
		       const char *comm);
void wset_tracked_set_rss(struct tracked *tracked, struct row *member,
			  uint64_t bytes);
/* Copies @range and its @lines lines, or counts it as lost. */
void wset_tracked_add_range(struct tracked *tracked,
			    const struct wset_range *range, size_t lines);
/* Hands the queue over. */
GPtrArray *wset_tracked_take_ranges(struct tracked *tracked);

#endif /* WSET_LIB_ENGINE_TRACKED_H */
