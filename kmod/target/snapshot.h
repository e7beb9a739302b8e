/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SNAPSHOT_H
#define _WSET_SNAPSHOT_H

#include "target/types.h"

/* All that the interfaces know of a target or a member, as of one moment. */
struct wset_summary {
	u64 id;
	u64 member; /* or 0 */
	pid_t pid; /* for the calling task */
	char comm[TASK_COMM_LEN];
	const char *cgroup; /* while the caller has the target */
	bool is_group;
	enum wset_state state;
	struct wset_config config;
	unsigned int shift;
	u64 start_ns;
	u64 end_ns;
	u64 ticks;
	u64 missed_ticks;
	u64 execs;
	u64 zero_pages;
	u64 processes;
	u64 running;
	u64 bytes[WSET_USES];
	u64 ranges_lost;
	struct wset_usage usage;
	struct wset_cost cost;
};

/* One level, or one sample of it. The pointers last for the call that gets it. */
struct wset_level_view {
	unsigned int level;
	bool is_group;
	u64 length_ns;
	u64 taken;
	u64 dropped;
	u64 peak_live;
	bool has_cache; /* if so, these two are its peaks */
	u64 peak_cache;
	u64 peak_sum;
	u64 index; /* of the sample */
	const struct wset_sample *sample; /* of a level, its last or NULL */
	const struct wset_sample_ext *ext; /* of that, or NULL */
	const struct wset_sample *peak_pages;
	const struct wset_sample *peak_lines;
};

/* Called under the target's lock. Anything but 0 ends the walk, and is returned. */
typedef int wset_view_fn(void *context, const struct wset_level_view *view);

/*
 * @member is a member's number, or 0 for the target. -ENOENT: no such member.
 * -EINTR: the caller was killed.
 */
int wset_snapshot_summary(struct wset_target *target, u64 member, u64 last,
			  struct wset_summary *summary);
int wset_snapshot_levels(struct wset_target *target, u64 member, u64 *next,
			 wset_view_fn *show, void *context);
int wset_snapshot_samples(struct wset_target *target, u64 member,
			  unsigned int level, u64 *next, u64 *end,
			  wset_view_fn *show, void *context);
int wset_snapshot_idle(struct wset_target *target, struct wset_idle_ages *ages);

#endif /* _WSET_SNAPSHOT_H */
