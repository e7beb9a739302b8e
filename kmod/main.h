/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MAIN_H
#define _WSET_MAIN_H

#include <linux/workqueue.h>

/*
 * Unbound, so that scans find idle CPUs. At normal priority: on a full machine
 * it is better that ticks are late, and say so, than that programs starve.
 */
extern struct workqueue_struct *wset_workqueue;

/* For what must be done before a new program has run far. It takes no ticks. */
extern struct workqueue_struct *wset_urgent_workqueue;

#endif /* _WSET_MAIN_H */
