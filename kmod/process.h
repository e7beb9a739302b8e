/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PROCESS_H
#define _WSET_PROCESS_H

#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

/* The address space that an exec or a fork made. */
struct wset_exec {
	struct mm_struct *mm; /* holds mm_users, so even a short life is seen */
	unsigned long hiwater_vm; /* as they were before its first instruction */
	unsigned long hiwater_rss;
	unsigned long total_vm;
	bool lost; /* an exec, or memory since unmapped, went unseen */
};

/* A thread group, whichever thread leads it and whichever program it runs. */
struct wset_process {
	struct pid *pid; /* so a reused number is never mistaken for it */
	struct work_struct *work; /* queued after an exec, and by the clock */
	struct workqueue_struct *queue; /* the only one that it is put on */

	/* Guarded by the lock in process.c. */
	struct hlist_node hook;
	const struct mm_struct *watched; /* only ever compared */
	struct wset_exec exec;
	char comm[TASK_COMM_LEN];
};

void wset_process_hook(struct wset_process *process);
void wset_process_unhook(struct wset_process *process);
void wset_process_watching(struct wset_process *process,
			   const struct mm_struct *mm);
bool wset_process_uses(struct wset_process *process,
		       const struct mm_struct *mm);
bool wset_process_is_settled(struct wset_process *process);
bool wset_process_borrows(struct wset_process *process,
			  const struct mm_struct *mm);
struct mm_struct *wset_process_get_mm(struct wset_process *process,
				      struct wset_exec *exec);
void wset_exec_pin(struct wset_exec *exec, struct mm_struct *mm);
bool wset_exec_lost_memory(const struct wset_exec *exec);
void wset_process_comm(struct wset_process *process, char comm[TASK_COMM_LEN]);
int wset_process_init(void);
void wset_process_exit(void);

#endif /* _WSET_PROCESS_H */
