// SPDX-License-Identifier: GPL-2.0
/* The module's workqueues. */

#include "work.h"

struct workqueue_struct *wset_workqueue;
struct workqueue_struct *wset_mmap_workqueue;

int __init wset_work_init(void)
{
	wset_workqueue = alloc_workqueue("wset", WQ_UNBOUND, 0);
	if (!wset_workqueue)
		return -ENOMEM;
	/* A new process may be waiting for it. */
	wset_mmap_workqueue =
		alloc_workqueue("wset_mmap", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (wset_mmap_workqueue)
		return 0;
	destroy_workqueue(wset_workqueue);
	return -ENOMEM;
}

void wset_work_exit(void)
{
	destroy_workqueue(wset_mmap_workqueue);
	destroy_workqueue(wset_workqueue);
}
