/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_VACANCY_H
#define _WSET_VACANCY_H

#include "count/node.h"

/* The nodes of one kind that hold no memory. Its target's lock guards it. */
struct wset_vacancy {
	struct list_head list; /* of struct wset_vacant */
	unsigned long vacant;
	unsigned long nodes; /* in all; its user keeps this */
	unsigned int least; /* so many are always kept */
};

void wset_vacancy_init(struct wset_vacancy *vacancy, unsigned int least);
void wset_vacancy_set(struct wset_vacancy *vacancy, struct wset_vacant *node,
		      bool vacant);
bool wset_vacancy_has_excess(const struct wset_vacancy *vacancy);
struct wset_vacant *wset_vacancy_next(const struct wset_vacancy *vacancy,
				      unsigned long peak_pages, bool by_age);

#endif /* _WSET_VACANCY_H */
