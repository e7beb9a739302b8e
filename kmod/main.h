/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MAIN_H
#define _WSET_MAIN_H

#include <linux/workqueue.h>

/* Unbound, so scans run on idle CPUs; high priority, so they run on time. */
extern struct workqueue_struct *wset_workqueue;

#endif /* _WSET_MAIN_H */
