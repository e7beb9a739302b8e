// SPDX-License-Identifier: GPL-2.0
/* What the task structs say of a process, and news of its forks and execs. */

#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "probe.h"
#include "task/process.h"

DEFINE_SPINLOCK(wset_process_lock);
struct hlist_head wset_hooks[1 << WSET_HOOK_BITS];
static const struct wset_process_ops *listener __ro_after_init;

/* The caller puts process->pid when it has done with it. */
void wset_process_hook(struct wset_process *process, struct task_struct *task)
{
	lockdep_assert_held(&wset_process_lock);

	process->pid = get_pid(task_tgid(task));
	get_task_comm(process->comm, task);
	hlist_add_head_rcu(&process->hook, wset_hooks_of(process->pid));
}

/* It may be called again. Readers can see @process for a grace period yet. */
void wset_process_unhook(struct wset_process *process)
{
	lockdep_assert_held(&wset_process_lock);

	hlist_del_init_rcu(&process->hook);
}

struct wset_process *wset_process_next(struct pid *pid,
				       struct wset_process *previous)
{
	struct hlist_node *next = previous ? previous->hook.next :
					     wset_hooks_of(pid)->first;
	struct wset_process *process =
		hlist_entry_safe(next, struct wset_process, hook);

	lockdep_assert_held(&wset_process_lock);

	hlist_for_each_entry_from(process, hook)
		if (process->pid == pid)
			break;
	return process;
}

/* The leader may have exited before the others. */
struct task_struct *wset_live_thread(struct task_struct *leader)
{
	struct task_struct *thread;

	if (!leader || leader->flags & PF_KTHREAD)
		return NULL;
	for_each_thread(leader, thread)
		if (READ_ONCE(thread->mm))
			return thread;
	return NULL;
}

/* Only to be compared. NULL: the process has exited. */
const struct mm_struct *wset_process_mm(const struct wset_process *process)
{
	const struct mm_struct *mm = NULL;
	struct task_struct *thread;

	rcu_read_lock();
	/* It goes round again only if that thread has just exited. */
	while (!mm && (thread = wset_live_thread(
			       pid_task(process->pid, PIDTYPE_TGID))))
		mm = READ_ONCE(thread->mm);
	rcu_read_unlock();
	return mm;
}

/* Does its main thread still run? */
bool wset_process_has_leader(const struct wset_process *process)
{
	struct task_struct *leader;
	bool runs;

	rcu_read_lock();
	leader = pid_task(process->pid, PIDTYPE_TGID);
	runs = leader && READ_ONCE(leader->mm);
	rcu_read_unlock();
	return runs;
}

/* Is @mm its parent's too, as it is after vfork? */
bool wset_process_borrows(const struct wset_process *process,
			  const struct mm_struct *mm)
{
	struct task_struct *leader;
	bool borrows;

	rcu_read_lock();
	leader = pid_task(process->pid, PIDTYPE_TGID);
	borrows = leader && pid_alive(leader) &&
		  READ_ONCE(rcu_dereference(leader->real_parent)->mm) == mm;
	rcu_read_unlock();
	return borrows;
}

/* Its name now, or the last that it was seen to have. @comm may be NULL. */
void wset_process_comm(struct wset_process *process, char comm[TASK_COMM_LEN])
{
	struct task_struct *leader;

	rcu_read_lock();
	spin_lock(&wset_process_lock);
	leader = pid_task(process->pid, PIDTYPE_TGID);
	if (leader)
		get_task_comm(process->comm, leader);
	if (comm)
		memcpy(comm, process->comm, TASK_COMM_LEN);
	spin_unlock(&wset_process_lock);
	rcu_read_unlock();
}

static void on_fork(void *data, struct task_struct *parent,
		    struct task_struct *child)
{
	struct wset_process *process;

	if (!child->mm || !thread_group_leader(child))
		return;
	rcu_read_lock();
	spin_lock(&wset_process_lock);
	wset_for_each_hook(process, task_tgid(parent))
		listener->forked(process, child);
	listener->started(child);
	spin_unlock(&wset_process_lock);
	rcu_read_unlock();
}

static void __maybe_unused on_prepare_exec(void *data, struct task_struct *task,
					   struct linux_binprm *bprm)
{
	struct wset_process *process;

	spin_lock(&wset_process_lock);
	wset_for_each_hook(process, task_tgid(task))
		listener->execing(process);
	spin_unlock(&wset_process_lock);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct wset_process *process;

	rcu_read_lock();
	spin_lock(&wset_process_lock);
	wset_for_each_hook(process, task_tgid(task)) {
		get_task_comm(process->comm, task);
		listener->execed(process);
	}
	listener->started(task);
	spin_unlock(&wset_process_lock);
	rcu_read_unlock();
}

static void on_move(void *data, struct cgroup *to, const char *path,
		    struct task_struct *task, bool threadgroup)
{
	rcu_read_lock();
	listener->moved(to);
	rcu_read_unlock();
}

static struct wset_probe probes[] = { WSET_PROBE(sched_process_fork, on_fork),
#ifdef WSET_HAVE_PREPARE_EXEC
				      WSET_PROBE(sched_prepare_exec,
						 on_prepare_exec),
#endif
				      WSET_PROBE(sched_process_exec, on_exec),
				      WSET_PROBE(cgroup_attach_task, on_move),
				      {} };

int __init wset_process_init(const struct wset_process_ops *ops)
{
	listener = ops;
	return wset_probes_attach(probes);
}

void wset_process_exit(void)
{
	wset_probes_detach(probes);
}
