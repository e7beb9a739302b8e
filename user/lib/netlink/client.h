/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client of the module's netlink ABI. wset_netlink.h says what each field
 * and each error means. Functions return 0 or a negative errno, and never
 * print. A client is for one thread of one process at a time.
 */
#ifndef WSET_LIB_NETLINK_CLIENT_H
#define WSET_LIB_NETLINK_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "uapi/wset_hints.h"
#include "uapi/wset_netlink.h"

struct wset_client;

/* Names a target by @id or, if that is 0, by @pid; and perhaps its @member. */
struct wset_selector {
	uint64_t id;
	pid_t pid;
	uint64_t member;
};

#define WSET_BY_ID(n) ((struct wset_selector){ .id = (n) })
#define WSET_BY_PID(n) ((struct wset_selector){ .pid = (n) })
#define WSET_BY_MEMBER(group, n) \
	((struct wset_selector){ .id = (group), .member = (n) })

/* What measures a target. */
enum wset_engine {
	WSET_ENGINE_MODULE,
	WSET_ENGINE_HINTS,
	WSET_ENGINE_PROC,
	WSET_ENGINES,
};

/* Beside enum wset_unseen: the proc engine could not flush some process's TLBs. */
#define WSET_UNSEEN_IN_TLB (1U << 31)

/* A value is sent only if its has_ flag is set: all zeros asks for defaults. */
struct wset_track_options {
	bool has_period, has_step, has_budget, has_shift, has_seed;
	uint64_t period_ns;
	uint32_t step;
	uint32_t budget_ppm;
	uint32_t shift;
	uint64_t seed;
	uint32_t options; /* enum wset_option */
	const char *cgroup; /* if set, it is tracked in place of the PID */
	uint64_t tick_instructions; /* never sent: the Valgrind tool ticks */
};

#define WSET_COUNTER_MEMBER(NAME, name, ...) uint64_t name;

struct wset_target {
	uint64_t id;
	pid_t pid;
	char comm[WSET_COMM_SIZE];
	uint32_t state; /* enum wset_state */
	uint32_t producer; /* enum wset_producer */
	uint32_t engine; /* enum wset_engine */
	uint64_t period_ns;
	uint64_t tick_instructions; /* or 0; with it, the period is manual */
	uint32_t step;
	uint32_t options; /* enum wset_option */
	uint32_t budget_ppm;
	uint32_t shift;
	uint64_t seed;
	uint64_t start_ns, end_ns;
	uint64_t ticks, missed_ticks, execs;
	uint64_t rss_bytes, peak_rss_bytes, excluded_bytes, zero_pages;
	uint64_t node_bytes, series_bytes;
	uint64_t ranges_lost;
	uint32_t unseen; /* enum wset_unseen */
	uint64_t member; /* 0 unless it is a member of group @id */
	bool is_group;
	uint64_t processes, running;
	char cgroup[WSET_CGROUP_SIZE]; /* or "" */

	WSET_COUNTERS(WSET_COUNTER_MEMBER)
};

static inline bool wset_target_is_owned(const struct wset_target *target)
{
	return target->options & WSET_OPT_OWNED;
}

/* Of two targets of one name, whether that finds @a, by the rule for PIDs. */
bool wset_target_precedes(const struct wset_target *a,
			  const struct wset_target *b);

/* The @high of a figure that has no high end. */
#define WSET_UNBOUNDED UINT64_MAX

struct wset_figure {
	uint32_t kind; /* enum wset_kind */
	uint64_t value, low, high;
};

struct wset_sample {
	uint64_t index; /* 0 in a struct wset_level */
	uint64_t start_ns, end_ns;
	uint32_t flags; /* enum wset_sample_flag */
	uint32_t shift;
	struct wset_figure pages, lines;
	uint64_t huge_pages, hinted_pages, hinted_lines;
	uint64_t file_pages, shared_pages; /* a group's only */
	uint64_t recounted_pages;
	bool has_live; /* if not, these two are all zeros */
	struct wset_figure live, cold;
	bool has_cache; /* likewise */
	struct wset_figure cache, written;
	bool has_used; /* likewise */
	struct wset_figure used;
};

#define WSET_RANGE_WORDS (WSET_RANGE_PAGES / 64)

/* What a range with WSET_RANGE_NAME says of its file. */
struct wset_file_name {
	uint32_t device, generation;
	uint64_t inode, size;
	const char *path;
};

struct wset_range {
	uint64_t serial;
	uint32_t flags; /* enum wset_range_flag */
	uint32_t level;
	uint64_t index;
	pid_t pid;
	uint32_t execs;
	uint64_t time_ns, address;
	uint64_t bitmap[WSET_RANGE_WORDS], repeats[WSET_RANGE_WORDS];
	const uint64_t *lines; /* one per page of @bitmap, or NULL */
	uint64_t file; /* 0 in a range of an address space */
	struct wset_file_name name;
};

struct wset_split {
	pid_t pid;
	uint64_t address;
	bool due;
};

struct wset_splits {
	size_t count;
	struct wset_split pages[WSET_MAX_SPLITS];
};

/* The mapped and resident pages that have gone untouched for so long, at least. */
struct wset_idle_age {
	uint32_t seconds;
	struct wset_figure pages;
};

struct wset_idle_ages {
	uint64_t time_ns;
	size_t count;
	struct wset_idle_age ages[WSET_IDLE_AGES]; /* rising from 0 */
};

struct wset_level {
	uint32_t number;
	uint64_t taken, dropped, peak_live, peak_cache, peak_sum;
	bool has_last; /* if not, the three samples are all zeros */
	struct wset_sample last, peak_pages, peak_lines;
};

struct wset_status {
	uint64_t running, max_targets;
	uint64_t exited, max_exited, evicted;
	uint64_t memory_bytes, max_memory_bytes, max_target_bytes, limit_hits;
	uint64_t timers;
};

/* -ENODEV: the module is not loaded. -EPROTO: it speaks another version. */
int wset_client_open(struct wset_client **client);
void wset_client_close(struct wset_client *client);

/* The module's own words for the last refusal, or "". */
const char *wset_client_message(const struct wset_client *client);

/* @options and @id may be NULL. */
int wset_client_track(struct wset_client *client, pid_t pid,
		      const struct wset_track_options *options, uint64_t *id);
int wset_client_untrack(struct wset_client *client, struct wset_selector which);
int wset_client_tick(struct wset_client *client, struct wset_selector which);
int wset_client_stop(struct wset_client *client, struct wset_selector which);
int wset_client_disown(struct wset_client *client, struct wset_selector which);
/* On failure, @splits stays as it was. */
int wset_client_split_huge(struct wset_client *client,
			   struct wset_selector which, bool final,
			   struct wset_splits *splits);
int wset_client_idle(struct wset_client *client, struct wset_selector which,
		     struct wset_idle_ages *idle);
int wset_client_status(struct wset_client *client, struct wset_status *status);
int wset_client_target(struct wset_client *client, struct wset_selector which,
		       struct wset_target *target);

/*
 * Every target, by rising ID; the caller frees *@targets. A dump that raced is
 * repeated. -EINTR: every try raced.
 */
int wset_client_targets(struct wset_client *client,
			struct wset_target **targets, size_t *count);

/* A group's members from number @from on; the caller frees *@members. */
int wset_client_members(struct wset_client *client, struct wset_selector which,
			uint64_t from, struct wset_target **members,
			size_t *count);

int wset_client_levels(struct wset_client *client, struct wset_selector which,
		       struct wset_level levels[WSET_LEVELS]);

/* The kept samples from index @from on; the caller frees *@samples. */
int wset_client_samples(struct wset_client *client, struct wset_selector which,
			uint32_t level, uint64_t from,
			struct wset_sample **samples, size_t *count);

/* @range lasts for the call. Returns 0, or a negative errno to give up with. */
typedef int wset_range_fn(const struct wset_range *range, void *context);

/* Has the module forget the ranges before serial @from, and gets the others. */
int wset_client_ranges(struct wset_client *client, struct wset_selector which,
		       uint64_t from, wset_range_fn *take, void *context);

/* An engine other than the module answers the same requests, for one target. */
struct wset_client_ops {
	int (*track)(void *engine, pid_t pid,
		     const struct wset_track_options *options, uint64_t *id);
	/* One of enum wset_cmd that takes only a selector. */
	int (*command)(void *engine, int command);
	int (*target)(void *engine, uint64_t member,
		      struct wset_target *target);
	int (*members)(void *engine, uint64_t from,
		       struct wset_target **members, size_t *count);
	int (*levels)(void *engine, uint64_t member, struct wset_level *levels);
	int (*samples)(void *engine, uint64_t member, uint32_t level,
		       uint64_t from, struct wset_sample **samples,
		       size_t *count);
	int (*ranges)(void *engine, wset_range_fn *take, void *context);
	void (*close)(void *engine);
};

/* NULL if memory is short. Requests that @ops lacks must not be made. */
struct wset_client *wset_client_of(const struct wset_client_ops *ops,
				   void *engine);
/* That @engine, or NULL for the module. */
void *wset_client_engine(const struct wset_client *client);

#endif /* WSET_LIB_NETLINK_CLIENT_H */
