/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TICKET_H
#define _WSET_TICKET_H

#include <linux/mm_types.h>

struct wset_ticket;

/* Something that has to wait for an mmap lock. */
struct wset_errand {
	/* Runs in the stand-in. Returns anything but NULL. */
	void *(*get)(struct mm_struct *mm);
	/* Undoes that, if it is no longer wanted. */
	void (*drop)(void *result);
};

struct wset_ticket *wset_ticket_create(void);
void wset_ticket_put(struct wset_ticket *ticket);
void *wset_ticket_try(struct wset_ticket *ticket,
		      const struct wset_errand *errand, struct mm_struct *mm);
int wset_ticket_init(void);
void wset_ticket_exit(void);

#endif /* _WSET_TICKET_H */
