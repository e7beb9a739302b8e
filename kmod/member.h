/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MEMBER_H
#define _WSET_MEMBER_H

#include "group.h"

/* How a process came to be in its group. */
enum wset_origin {
	WSET_ORIGIN_FOUND, /* running already, so it needs a baseline */
	WSET_ORIGIN_NEW, /* with an address space that a fork or exec just made */
	WSET_ORIGIN_VFORK, /* in its parent's address space */
};

/*
 * One process of a group. It is made where nothing can sleep, then prepared,
 * which starts its watch, and then enlisted, which opens its windows.
 */
struct wset_member {
	struct wset_target target; /* holds a reference to its head */
	u64 number;
	enum wset_origin origin;
	struct hlist_node kin; /* while it runs; guarded by kin_lock */

	/* Guarded by its own lock. Rounds peek at prepared. */
	struct wset_exec birth; /* until it is prepared */
	bool prepared;
	u64 start_ns;
	u64 baseline_ns; /* when its last baseline ended, if it had one */
	u64 retry_ns;
	int error; /* why preparing failed; it is then never enlisted */

	/* What the group's sums have of it. Guarded by the group's lock. */
	unsigned long resident;
	u64 zero_pages;
	u64 execs;
};

#define wset_member_of(t) container_of(t, struct wset_member, target)

static inline struct wset_group *wset_member_group(struct wset_member *member)
{
	return wset_group_of(member->target.head);
}

static inline bool wset_member_is_root(struct wset_member *member)
{
	return member->number == 1 && !wset_member_group(member)->cgroup;
}

/* Once true, it stays so while the group keeps the member. */
static inline bool wset_member_is_enlisted(struct wset_member *member)
{
	return xa_get_mark(&wset_member_group(member)->members, member->number,
			   WSET_MEMBER_ENLISTED);
}

struct wset_member *wset_member_find(struct wset_group *group, u64 first,
				     xa_mark_t mark);
struct wset_member *wset_member_next(struct wset_member *member, xa_mark_t mark,
				     u64 last);

/* Holds a reference for each pass, so the loop must not be left early. */
#define wset_for_each_member(member, group, mark)                    \
	for (u64 last_ = (member = wset_member_find(group, 0, mark), \
			 READ_ONCE((group)->processes));             \
	     member; member = wset_member_next(member, mark, last_))

struct wset_member *wset_member_create(struct wset_group *group,
				       struct task_struct *task,
				       enum wset_origin origin);
int wset_member_prepare(struct wset_member *member, bool requested);
void wset_member_follow(struct wset_member *member);

/* These need wset_target_lock(). */
void wset_member_report_usage(struct wset_member *member);
void wset_member_report(struct wset_member *member);
void wset_member_leave(struct wset_member *member);

#endif /* _WSET_MEMBER_H */
