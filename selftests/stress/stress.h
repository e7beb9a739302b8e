/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An activity is one kind of trouble, made in rounds. Each target runs all the
 * activities of memory, a thread for each. Every other activity has a process
 * to itself. The first process only watches, and reports.
 */
#ifndef STRESS_STRESS_H
#define STRESS_STRESS_H

#include <stdatomic.h>

#include "harden/support/support.h"

#define TARGETS 3
#define MAX_ACTIVITIES 64
/* With this as its only argument, the program does a little and exits. */
#define AFTER_EXEC "--after-exec"

struct activity {
	const char *name;
	/* Returns whether it really did what its name says. */
	bool (*round)(void);
	/* The longest nap between two rounds. */
	unsigned int nap_ms;
};

/* Each list ends with an empty entry. */
extern const struct activity mapping_activities[];
extern const struct activity paging_activities[];
extern const struct activity file_activities[];
extern const struct activity child_activities[];
extern const struct activity hint_activities[];
extern const struct activity death_activities[];
extern const struct activity stress_ng_activities[];
extern const struct activity group_activities[];
extern const struct activity overlap_activities[];
extern const struct activity split_activities[];
extern const struct activity tracker_activities[];
extern const struct activity reader_activities[];
extern const struct activity machine_activities[];

struct tally {
	const char *_Atomic lacking;
	const struct activity *activity;
	atomic_ulong tries;
	atomic_ulong rounds; /* the tries that count */
	/* When each of its threads began the current round, or 0. */
	atomic_ulong busy_since_ns[TARGETS];
};

/* Shared by all the processes. */
struct board {
	uint32_t seed;
	bool disruptive;
	int hugetlb_file; /* or -1 */
	/* Without cgroups, their paths are empty. */
	struct cgroup oom_group, stress_ng_group, family_groups[2];
	struct cgroup pod, containers[2]; /* those are below it */
	pid_t targets[TARGETS];

	atomic_bool stop;
	atomic_bool keep_module; /* an unload would hide a leak now */
	atomic_uint module_epoch; /* odd during a reload */
	atomic_uint limit_epoch; /* odd while max_target_mb is lowered */
	atomic_bool module_away; /* make no requests */
	atomic_ulong words_checked, words_changed;
	atomic_uint failures;
	struct tally tallies[MAX_ACTIVITIES]; /* up to an empty one */
};

extern struct board *board;
/* Which target this process is. */
extern unsigned int target_number;

/* worker.c */

void start_workers(void);
/* Prints a TAP comment, fails the run and ends the process. */
void fail(const char *format, ...)
	__attribute__((noreturn, format(printf, 1, 2)));
/* Skips the calling activity for good. Returns false. */
bool lacks(const char *reason);
void nap_up_to(unsigned int ms);

#define MUST(condition)                                                        \
	do {                                                                   \
		if (!(condition))                                              \
			fail("%s:%d: %s: %m", __FILE__, __LINE__, #condition); \
	} while (0)

/* region.c: memory with known contents, none of them zero. */

struct region {
	char *start; /* aligned as asked */
	size_t size;
	uint64_t salt;
	char *reserved;
	size_t reserved_size;
};

/* Untouched. With an @fd of -1 it is private, and otherwise shared. */
struct region region_map(size_t size, size_t alignment, int fd);
/* Private and filled, of a random size, and at times across two tables. */
struct region region_random(void);
struct region region_part(const struct region *whole, size_t offset,
			  size_t size);
void region_fill(const struct region *region);
void region_check(const struct region *region);
/* Checks it, and unmaps it. */
void region_finish(const struct region *region);
void region_unmap(const struct region *region);
/* Counts @changed words against the run, and fails if there are any. */
void report_checksum(const void *start, size_t words, size_t changed);
/* A whole number of pages, from one page to @limit bytes. */
size_t random_size(size_t limit);
bool page_is_swapped(const void *address);

/* requests.c: calls to a module that may be unloaded at any moment. */

enum mode {
	MODE_EXACT,
	MODE_BUDGET,
	MODE_SHIFT,
	MODE_NO_SNAPSHOTS,
	MODE_NO_IDLE_SKIP,
	MODE_FROM_EXEC,
	MODE_MANUAL,
	MODES
};

#define MAY(error) (1ULL << (error))

/* This thread's connection, or NULL during a reload. */
struct wset_client *connection(void);
/* Closes it. The next request opens another. */
void hang_up(void);
/*
 * Returns whether @error is 0. Fails unless it is among @allowed, or a reload
 * has begun since connection().
 */
bool succeeded(int error, uint64_t allowed, const char *request);
/* These return the target's ID, or 0. */
uint64_t try_options(pid_t pid, struct wset_track_options options);
uint64_t try_track(pid_t pid, enum mode mode);
/* The tree of @pid, or else @cgroup, in any mode. */
uint64_t try_track_group(pid_t pid, const char *cgroup);
/* @cgroup, or else @pid or its tree, at any period, until hang_up(). */
uint64_t try_track_owned(pid_t pid, const char *cgroup);
bool try_stop(struct wset_selector which);
bool try_untrack(struct wset_selector which);
bool try_tick(struct wset_selector which);
bool exists(struct wset_selector which);
bool is_tracked(pid_t pid);

/* groups.c */

/* Starts three generations. With two @homes, they move between those. */
pid_t start_family(const struct cgroup *homes);
/* Returns how many members it saw. */
size_t read_group(uint64_t id, uint64_t *next_range);
bool has_exited(pid_t pid);
void reap(pid_t pid);

/* readers.c */

bool dump_levels(struct wset_client *link, struct wset_selector which);

/* hints.c */

void publish_hints(void);

/* children.c */

/*
 * Runs @life in a tracked child, which it may untrack as it dies. Returns
 * whether the child was tracked.
 */
bool run_tracked(void (*life)(void), int *status);
void require_clean_exit(int status);
_Noreturn void exec_self(void);
/* Maps, fills, checks and unmaps some memory. */
void live_a_little(void);

#endif /* STRESS_STRESS_H */
