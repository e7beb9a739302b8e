/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TICKET_H
#define _WSET_TICKET_H

#include <linux/mm_types.h>

struct wset_ticket;

struct wset_ticket *wset_ticket_create(struct mm_struct *mm);
void wset_ticket_put(struct wset_ticket *ticket);
bool wset_ticket_lock(struct wset_ticket *ticket, u64 timeout_ns,
		      const bool *give_up);
int wset_ticket_init(void);
void wset_ticket_exit(void);

#endif /* _WSET_TICKET_H */
