// SPDX-License-Identifier: GPL-2.0
/*
 * How long a node is kept after its memory has gone.
 *
 * Allocators give memory back and soon use the same addresses again, and only a
 * node can tell that those are the same pages. So as many are kept as there are
 * nodes in use, and for a while as many as the peak would need.
 */
#include <linux/jiffies.h>
#include <linux/minmax.h>

#include "target/vacancy.h"

#define GRACE_JIFFIES (10 * HZ)
/* Mappings begin and end inside tables. */
#define PAGES_PER_NODE (WSET_NODE_PAGES * 7 / 8)

void wset_vacancy_init(struct wset_vacancy *vacancy, unsigned int least)
{
	*vacancy = (struct wset_vacancy){ .least = least };
	INIT_LIST_HEAD(&vacancy->list);
}

/* Saying again that @node is vacant makes it the newest. */
void wset_vacancy_set(struct wset_vacancy *vacancy, struct wset_vacant *node,
		      bool vacant)
{
	if (node->link.next) {
		list_del(&node->link);
		node->link.next = NULL;
		vacancy->vacant--;
	}
	if (!vacant)
		return;
	list_add_tail(&node->link, &vacancy->list);
	node->since = jiffies;
	vacancy->vacant++;
}

/* Will any go, if nothing but time passes? */
bool wset_vacancy_has_excess(const struct wset_vacancy *vacancy)
{
	return vacancy->vacant > vacancy->least &&
	       vacancy->vacant > vacancy->nodes - vacancy->vacant;
}

/* The next that is to go now, or NULL. */
struct wset_vacant *wset_vacancy_next(const struct wset_vacancy *vacancy,
				      unsigned long peak_pages, bool by_age)
{
	struct wset_vacant *oldest;

	if (!wset_vacancy_has_excess(vacancy))
		return NULL;
	oldest = list_first_entry(&vacancy->list, struct wset_vacant, link);
	if (vacancy->vacant > vacancy->least + peak_pages / PAGES_PER_NODE ||
	    (by_age && time_after(jiffies, oldest->since + GRACE_JIFFIES)))
		return oldest;
	return NULL;
}
