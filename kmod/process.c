// SPDX-License-Identifier: GPL-2.0
/* What the task structs say of a process: its mm, its name, and its execs. */

#include <linux/binfmts.h>
#include <linux/hashtable.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>

#include "probe.h"
#include "process.h"

/* Guards the table and parts of each process. task_lock() nests inside it. */
static DEFINE_SPINLOCK(hooks_lock);
static DEFINE_HASHTABLE(hooks, 8);

static void drop_exec(struct wset_process *process)
{
	lockdep_assert_held(&hooks_lock);

	if (process->exec.mm)
		mmput_async(process->exec.mm);
	process->exec = (struct wset_exec){};
}

/* Holds @mm, which has not run yet, until it can be watched. */
void wset_exec_pin(struct wset_exec *exec, struct mm_struct *mm)
{
	mmget(mm);
	exec->hiwater_vm = mm->hiwater_vm;
	exec->hiwater_rss = mm->hiwater_rss;
	exec->total_vm = mm->total_vm;
	/* wset_process_uses() peeks at it. */
	WRITE_ONCE(exec->mm, mm);
}

static void keep_exec(struct wset_process *process, struct mm_struct *mm)
{
	struct wset_exec *exec = &process->exec;
	bool lost = exec->lost || (exec->mm && exec->mm != process->watched);

	drop_exec(process);
	exec->lost = lost;
	wset_exec_pin(exec, mm);
}

/* This cannot sleep, so it keeps the new mm for the work to register. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct pid *pid = task_tgid(task);
	struct mm_struct *mm = task->mm;
	struct wset_process *process;

	spin_lock(&hooks_lock);
	hash_for_each_possible(hooks, process, hook, (unsigned long)pid) {
		if (process->pid != pid)
			continue;
		get_task_comm(process->comm, task);
		if (process->watched != mm)
			keep_exec(process, mm);
		queue_work(process->queue, process->work);
	}
	spin_unlock(&hooks_lock);
}

/* Has anything been unmapped since? That moves a high-water mark, or the size. */
bool wset_exec_lost_memory(const struct wset_exec *exec)
{
	return exec->lost || READ_ONCE(exec->mm->total_vm) < exec->total_vm ||
	       READ_ONCE(exec->mm->hiwater_vm) != exec->hiwater_vm ||
	       READ_ONCE(exec->mm->hiwater_rss) != exec->hiwater_rss;
}

void wset_process_hook(struct wset_process *process)
{
	spin_lock(&hooks_lock);
	hash_add(hooks, &process->hook, (unsigned long)process->pid);
	spin_unlock(&hooks_lock);
}

/* Afterwards, no exec queues the work. It may be called again. */
void wset_process_unhook(struct wset_process *process)
{
	spin_lock(&hooks_lock);
	hash_del(&process->hook);
	drop_exec(process);
	spin_unlock(&hooks_lock);
}

void wset_process_watching(struct wset_process *process,
			   const struct mm_struct *mm)
{
	spin_lock(&hooks_lock);
	/* wset_process_is_settled() peeks at it. */
	WRITE_ONCE(process->watched, mm);
	/* The exec ended while the watch was being made. */
	if (mm && process->exec.mm == mm)
		process->exec.lost = wset_exec_lost_memory(&process->exec);
	spin_unlock(&hooks_lock);
}

/* A quick test that nothing has changed. False is not certain. */
bool wset_process_uses(struct wset_process *process, const struct mm_struct *mm)
{
	struct task_struct *leader;
	bool uses;

	rcu_read_lock();
	leader = pid_task(process->pid, PIDTYPE_TGID);
	uses = leader && READ_ONCE(leader->mm) == mm;
	rcu_read_unlock();
	return uses && !READ_ONCE(process->exec.mm);
}

/* The same for whatever is watched, where the target's lock is not held. */
bool wset_process_is_settled(struct wset_process *process)
{
	const struct mm_struct *watched = READ_ONCE(process->watched);

	return watched && wset_process_uses(process, watched);
}

/* Is @mm its parent's too, as it is after vfork? */
bool wset_process_borrows(struct wset_process *process,
			  const struct mm_struct *mm)
{
	struct task_struct *leader;
	bool borrows;

	rcu_read_lock();
	leader = pid_task(process->pid, PIDTYPE_TGID);
	borrows = leader &&
		  READ_ONCE(rcu_dereference(leader->real_parent)->mm) == mm;
	rcu_read_unlock();
	return borrows;
}

static void refresh_comm(struct wset_process *process)
{
	struct task_struct *leader = pid_task(process->pid, PIDTYPE_TGID);

	if (leader)
		get_task_comm(process->comm, leader);
}

/*
 * Returns the process's mm, or NULL once it has exited, and hands over @exec,
 * whose mm is that or an older one. Drop both with mmput_async(): the release
 * callback takes the target's lock.
 */
struct mm_struct *wset_process_get_mm(struct wset_process *process,
				      struct wset_exec *exec)
{
	struct task_struct *leader, *thread;
	struct mm_struct *mm = NULL;

	rcu_read_lock();
	spin_lock(&hooks_lock);
	*exec = process->exec;
	process->exec = (struct wset_exec){};
	refresh_comm(process);
	leader = pid_task(process->pid, PIDTYPE_TGID);
	if (leader) {
		/* The leader may have exited before the others. */
		for_each_thread(leader, thread) {
			mm = get_task_mm(thread);
			if (mm)
				break;
		}
	}
	spin_unlock(&hooks_lock);
	rcu_read_unlock();
	return mm;
}

void wset_process_comm(struct wset_process *process, char comm[TASK_COMM_LEN])
{
	rcu_read_lock();
	spin_lock(&hooks_lock);
	refresh_comm(process);
	memcpy(comm, process->comm, TASK_COMM_LEN);
	spin_unlock(&hooks_lock);
	rcu_read_unlock();
}

static struct wset_probe exec_probe = WSET_PROBE(sched_process_exec, on_exec);

int __init wset_process_init(void)
{
	return wset_probe_attach(&exec_probe);
}

void wset_process_exit(void)
{
	wset_probe_detach(&exec_probe);
}
