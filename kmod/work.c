// SPDX-License-Identifier: GPL-2.0
/* The module's workqueues. */

#include "work.h"

struct workqueue_struct *wset_workqueue;
struct workqueue_struct *wset_mmap_workqueue;
struct workqueue_struct *wset_newborn_workqueue;

int __init wset_work_init(void)
{
	const unsigned int urgent = WQ_UNBOUND | WQ_HIGHPRI;

	wset_workqueue = alloc_workqueue("wset", WQ_UNBOUND, 0);
	wset_mmap_workqueue = alloc_workqueue("wset_mmap", urgent, 0);
	wset_newborn_workqueue =
		alloc_workqueue("wset_newborn", urgent, WQ_MAX_ACTIVE);
	if (wset_workqueue && wset_mmap_workqueue && wset_newborn_workqueue)
		return 0;
	wset_work_exit();
	return -ENOMEM;
}

void wset_work_exit(void)
{
	if (wset_newborn_workqueue)
		destroy_workqueue(wset_newborn_workqueue);
	if (wset_mmap_workqueue)
		destroy_workqueue(wset_mmap_workqueue);
	if (wset_workqueue)
		destroy_workqueue(wset_workqueue);
}
