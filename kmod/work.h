/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_WORK_H
#define _WSET_WORK_H

#include <linux/workqueue.h>

/*
 * Unbound, so that scans find idle CPUs. At normal priority: on a full machine
 * it is better that ticks are late, and say so, than that programs starve.
 */
extern struct workqueue_struct *wset_workqueue;

/* For what queues on an mmap lock: apart, since it can be stuck there. */
extern struct workqueue_struct *wset_mmap_workqueue;

/* For new address spaces alone, whose processes may be waiting. */
extern struct workqueue_struct *wset_newborn_workqueue;

int wset_work_init(void);
void wset_work_exit(void);

#endif /* _WSET_WORK_H */
