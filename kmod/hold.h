/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_HOLD_H
#define _WSET_HOLD_H

#include <linux/mm_types.h>

#include "pace.h"
#include "ticket.h"

/* One scan's use of an address space's mmap lock. It needs an mm_users ref. */
struct wset_hold {
	struct mm_struct *mm;
	struct wset_ticket *ticket;
	const bool *give_up; /* if it turns true, no more locks are taken */
	bool requested; /* by the current task, which can be killed instead */
	struct wset_pace pace;

	u64 since_ns; /* when the lock was taken */
	u64 quantum_ns; /* how long it is kept from a writer this time */
	u64 held_ns;
	u64 longest_ns;
	u64 blocked_ns;
};

bool wset_hold_pause(struct wset_hold *hold);
void *wset_hold_errand(struct wset_hold *hold,
		       const struct wset_errand *errand);
int wset_hold_lock(struct wset_hold *hold);
void wset_hold_unlock(struct wset_hold *hold);
bool wset_hold_should_yield(const struct wset_hold *hold);

#endif /* _WSET_HOLD_H */
