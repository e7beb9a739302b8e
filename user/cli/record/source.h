/* SPDX-License-Identifier: GPL-2.0 */
/* A source adds one kind of data to a recording. */
#ifndef WSET_CLI_RECORD_SOURCE_H
#define WSET_CLI_RECORD_SOURCE_H

#include "cli/command.h"
#include "lib/channel/listener.h"
#include "lib/recording/writer.h"

/* One run, as its sources see it. */
struct recorder {
	const struct request *request; /* its program is NULL when attaching */
	struct wset_track_options track; /* prepare() may change it */
	struct wset_thinning thinning; /* prepare() may set it */
	struct wset_client *client; /* NULL if no engine can be used */
	enum wset_engine engine; /* that of the client */
	bool quiet;
	struct wset_channel channel; /* prepare() may make offers on it */

	/* The rest is for start() and what follows it. */
	pid_t pid; /* 0 for a cgroup */
	uint64_t id; /* of the target, if there is a @client */
	struct wset_writer *writer;
	struct wset_spaces *spaces; /* up to @now_ns, less those long ended */
	uint64_t now_ns; /* when this round of poll() or finish() began */
	/* PIDs in the target that were alive when last seen. */
	GHashTable *family;
	/* With a @client: its last word. */
	struct wset_target target;
	struct wset_level levels[WSET_LEVELS];

	uint64_t exit_ns; /* when a thread of @pid last exited, or 0 */
	uint64_t outlived_ns; /* when it was stopped with the target alive, or 0 */
	bool last; /* this round of poll() is the last; tracking has stopped */
	bool failed; /* a source has complained: end the file now, and fail */
	int epoll_fd;
	uint64_t next_flush_ns;
	uint64_t rss_bytes;
	GArray *losses; /* struct wset_gap */
};

/*
 * Any hook may be NULL. All are called for every run, so a source looks at its
 * own options first; and --repeat calls them all again, so release() must reset.
 * Those that return false have complained, and the command fails.
 */
struct source {
	const struct option_spec *options;
	/* Before the fork. Makes what the program needs, and may refuse. */
	bool (*prepare)(struct recorder *recorder);
	/* In the child, just before its exec: the environment, descriptors. */
	void (*in_child)(const struct recorder *recorder);
	/* The target is tracked. A program that we start has not yet run. */
	bool (*start)(struct recorder *recorder);
	/* For each new address space, before its mappings. */
	void (*began)(const struct wset_space *space);
	/* For each new mapping, as soon as it is seen; its process may be gone. */
	void (*mapped)(struct recorder *recorder,
		       const struct wset_mapping *mapping);
	/* @space ended some rounds ago, and is freed now; as for wset_forget_fn. */
	void (*forget)(const struct wset_space *space, bool last);
	/* Every 50 ms, and whenever a watched descriptor is readable. */
	void (*poll)(struct recorder *recorder);
	/* After the last poll(). The target may still be running. */
	void (*finish)(struct recorder *recorder);
	/* Always last, whatever has failed, even if prepare() was not reached. */
	void (*release)(void);
};

/* Called in this order. */
extern const struct source mappings_source, files_source, levels_source,
	rss_source, channel_source, ticks_source, heap_source, faults_source,
	fields_source, sizes_source, cgroup_source, symbols_source,
	languages_source;

/* In that order, and then NULL. */
extern const struct source *const sources[];

/* CLOCK_MONOTONIC. */
uint64_t recorder_clock(void);
/* The CPU time that this thread has used. */
uint64_t recorder_cpu_clock(void);

/* Writes what the sources have gathered, if it is time. False if that failed. */
bool recorder_flush_if_due(struct recorder *recorder);

/* Wakes the recorder while @fd is readable, until it is closed. From start() on. */
void recorder_watch(struct recorder *recorder, int fd);

/* Says, now and in every report, that the recording has no @what, and @why. */
void recorder_missing(struct recorder *recorder, const char *what,
		      const char *why);
/* Likewise, of what the options or the engine never give: -q does not say it now. */
void recorder_left_out(struct recorder *recorder, const char *what,
		       const char *why);
/* Counts @count more lost items, if any, for the last line and every report. */
void recorder_lost(struct recorder *recorder, const char *what, uint64_t count,
		   const char *why);

#endif /* WSET_CLI_RECORD_SOURCE_H */
