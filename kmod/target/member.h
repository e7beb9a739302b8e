/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MEMBER_H
#define _WSET_MEMBER_H

#include "target/types.h"

extern const struct wset_observer_ops wset_member_observer_ops;

/* These need wset_process_lock. */
struct wset_member *wset_member_create(struct wset_target *target,
				       struct task_struct *task,
				       enum wset_origin origin);
void wset_member_forked(struct wset_member *member);
void wset_member_execing(struct wset_process *process);
void wset_member_execed(struct wset_process *process);

/* The rest need the target's lock. */
bool wset_member_has_changed(struct wset_member *member);
void wset_member_update(struct wset_member *member, bool ending);
int wset_member_join(struct wset_member *member, bool requested);
void wset_member_refresh(struct wset_member *member);
void wset_member_free(struct wset_member *member);
struct wset_member *wset_member_next_counting(struct wset_target *target,
					      unsigned long after);

#define wset_for_each_counting(member, target)                      \
	for (member = wset_member_next_counting(target, 0); member; \
	     member = wset_member_next_counting(target, member->number))

static inline struct wset_member *wset_member_of(struct wset_process *process)
{
	return container_of(process, struct wset_member, process);
}

/* The levels that a member's windows close, or NULL. */
static inline struct wset_levels *wset_member_levels(struct wset_member *member)
{
	return member->state == WSET_MEMBER_COUNTING ? &member->space->levels :
						       NULL;
}

#endif /* _WSET_MEMBER_H */
