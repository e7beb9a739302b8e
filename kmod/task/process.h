/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PROCESS_H
#define _WSET_PROCESS_H

#include <linux/hash.h>
#include <linux/pid.h>
#include <linux/rculist.h>
#include <linux/sched.h>

#define WSET_HOOK_BITS 10

struct cgroup;
struct wset_cache;

/* A thread group, whichever thread leads it and whichever program it runs. */
struct wset_process {
	struct pid *pid; /* so a reused number is never mistaken for it */

	/* Guarded by wset_process_lock. The first two are also read under RCU. */
	struct hlist_node hook;
	struct wset_cache *cache; /* where its use of files counts, or NULL */
	char comm[TASK_COMM_LEN];
};

/* Calls from tracepoints. All but moved() have wset_process_lock. */
struct wset_process_ops {
	/* @child has not run yet. @parent is hooked; one call for each hook. */
	void (*forked)(struct wset_process *parent, struct task_struct *child);
	/* It is about to leave its address space. Older kernels do not say. */
	void (*execing)(struct wset_process *process);
	/* The new program, which is current, has not run yet. */
	void (*execed)(struct wset_process *process);
	/* After a fork or exec, for every process of the machine. */
	void (*started)(struct task_struct *task);
	/* Under a lock that softirqs take. */
	void (*moved)(struct cgroup *to);
};

/* Guards the hooks, and who belongs to which target. */
extern spinlock_t wset_process_lock;

extern struct hlist_head wset_hooks[1 << WSET_HOOK_BITS];

/* The list that has the hooks of @pid, among others. */
static inline struct hlist_head *wset_hooks_of(const struct pid *pid)
{
	return &wset_hooks[hash_ptr(pid, WSET_HOOK_BITS)];
}

/* These need that lock. */
void wset_process_hook(struct wset_process *process, struct task_struct *task);
void wset_process_unhook(struct wset_process *process);
struct wset_process *wset_process_next(struct pid *pid,
				       struct wset_process *previous);

#define wset_for_each_hook(process, pid)                      \
	for (process = wset_process_next(pid, NULL); process; \
	     process = wset_process_next(pid, process))

/* This needs RCU. */
struct task_struct *wset_live_thread(struct task_struct *leader);

const struct mm_struct *wset_process_mm(const struct wset_process *process);
bool wset_process_has_leader(const struct wset_process *process);
bool wset_process_borrows(const struct wset_process *process,
			  const struct mm_struct *mm);
void wset_process_comm(struct wset_process *process, char comm[TASK_COMM_LEN]);

int wset_process_init(const struct wset_process_ops *ops);
void wset_process_exit(void);

#endif /* _WSET_PROCESS_H */
