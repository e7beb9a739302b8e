// SPDX-License-Identifier: GPL-2.0
/*
 * A process's life in one target: from its start, through each exec, to its exit.
 *
 * The process itself only leaves news: a new address space, or an old one's last
 * pages. The target sees to that later under its own lock, and always before it
 * closes a window or is read.
 */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "target/files.h"
#include "target/member.h"
#include "target/space.h"
#include "work.h"

/* A group has many members, so each keeps a short history. */
#define MEMBER_SAMPLES 256
#define REST_PER_RETRY 64
/* News waits this long, so that a run of forks costs one update. */
#define UPDATE_JIFFIES DIV_ROUND_UP(HZ, 50)

/* Made in a probe, where one page is easier to get than two. */
static_assert(IS_ENABLED(CONFIG_LOCKDEP) ||
	      sizeof(struct wset_member) <= PAGE_SIZE);

#define TO(state) BIT(WSET_MEMBER_##state)

static const u8 transitions[] = {
	/* Its baseline is over, or it execs; or it turns out to borrow. */
	[WSET_MEMBER_JOINING] = TO(COUNTING) | TO(BORROWING) | TO(EXITED),
	/* It execs. Any exec leads to JOINING if there is no memory for it. */
	[WSET_MEMBER_AWAITING_EXEC] = TO(COUNTING) | TO(JOINING) | TO(EXITED),
	/* It execs; or it is left alone with the address space. */
	[WSET_MEMBER_BORROWING] = TO(COUNTING) | TO(JOINING) | TO(EXITED),
	/* Its source could not be registered. */
	[WSET_MEMBER_COUNTING] = TO(JOINING) | TO(EXITED),
	[WSET_MEMBER_EXITED] = 0,
};

static void set_state(struct wset_member *member, enum wset_member_state state)
{
	struct wset_target *target = member->target;

	lockdep_assert_held(&target->lock);

	WARN_ON_ONCE(state != member->state &&
		     !(transitions[member->state] & BIT(state)));
	member->state = state;
	if (member->listed || state == WSET_MEMBER_JOINING ||
	    state == WSET_MEMBER_EXITED)
		return;
	/* A lone process's row is its target's, so that needs no history. */
	wset_windows_join(&member->row.windows, &target->row.windows,
			  wset_target_is_group(target) ? MEMBER_SAMPLES : 1,
			  member->start_ns);
	wset_windows_thin(&member->row.windows, target->observer.least_shift);
	wset_cost_add(&target->row.cost, &member->row.cost);
	member->listed = true;
}

static void queue_update(struct wset_target *target)
{
	/* No tick will come to a parked target. */
	bool parked = wset_clock_is_parked(&target->clock);

	queue_delayed_work(wset_workqueue, &target->update_work,
			   parked ? 0 : UPDATE_JIFFIES);
}

/* Needs no lock. */
static void post_news(struct wset_member *member)
{
	xa_set_mark(&member->target->members, member->number, WSET_CHANGED);
	queue_update(member->target);
}

static void on_ended(struct wset_subscriber *subscriber)
{
	struct wset_member *member = wset_space_of(subscriber)->member;

	/* It may have been reaped by the time that anybody asks. */
	wset_process_comm(&member->process, NULL);
	wset_files_look(member);
	post_news(member);
}

static void on_changed(struct wset_subscriber *subscriber)
{
	post_news(wset_space_of(subscriber)->member);
}

const struct wset_observer_ops wset_member_observer_ops = {
	.ended = on_ended,
	.changed = on_changed,
	.resident = wset_space_resident,
};

static void flag(struct wset_member *member, unsigned int flags)
{
	wset_windows_flag(&member->row.windows, flags, flags);
	wset_windows_flag(&member->target->row.windows, flags, flags);
}

static unsigned int failure_flag(long err)
{
	return err == -ENOSPC ? WSET_SAMPLE_LIMITED : WSET_SAMPLE_INCOMPLETE;
}

/* Gives it the address space that @task has now. Returns its next state. */
static enum wset_member_state attach(struct wset_member *member,
				     struct task_struct *task,
				     enum wset_origin origin)
{
	struct wset_space *space = ERR_PTR(-EEXIST);
	struct mm_struct *mm = get_task_mm(task);
	/* An mm that is not the borrowed one is an exec's, which will be news. */
	bool stays = !mm || (member->borrowed && member->borrowed != mm);

	lockdep_assert_held(&wset_process_lock);

	if (!stays &&
	    (origin != WSET_ORIGIN_FOUND || wset_member_is_root(member) ||
	     !wset_process_borrows(&member->process, mm)))
		space = wset_space_create(member, mm, origin);
	if (mm)
		mmput_async(mm);
	if (stays)
		return member->state;

	member->borrowed = space == ERR_PTR(-EEXIST) ? mm : NULL;
	if (member->borrowed)
		return WSET_MEMBER_BORROWING;
	if (IS_ERR(space)) {
		member->missed |= failure_flag(PTR_ERR(space));
		return WSET_MEMBER_JOINING;
	}
	member->space = space;
	return origin == WSET_ORIGIN_FOUND ? WSET_MEMBER_JOINING :
					     WSET_MEMBER_COUNTING;
}

static void run_baseline(struct wset_member *member, bool requested)
{
	u64 start_ns = ktime_get_ns();

	member->baseline_err = wset_space_baseline(member->space, requested);
	member->baseline_ns = ktime_get_ns();
	if (member->baseline_err)
		member->baseline_ns += min_t(
			u64, 10 * NSEC_PER_SEC,
			REST_PER_RETRY * (member->baseline_ns - start_ns));
}

static void baseline_work(struct work_struct *work)
{
	struct wset_member *member =
		container_of(work, struct wset_member, baseline_work);

	run_baseline(member, false);
	/* Hands the member back: pairs with is_lent(). */
	smp_store_release(&member->in_baseline, false);
	post_news(member);
}

static bool is_lent(const struct wset_member *member)
{
	/* Pairs with baseline_work(). */
	return smp_load_acquire(&member->in_baseline);
}

/* Not a flush: its queue may be full of those who wait for the target's lock. */
static void take_back(struct wset_member *member)
{
	cancel_work_sync(&member->baseline_work);
	member->in_baseline = false;
}

static void count_files(struct wset_member *member)
{
	struct wset_target *target = member->target;

	if (target->sees_cache && member->program >= 0)
		/* Pairs with the probes' dependent loads. */
		smp_store_release(&member->process.cache, &target->cache);
}

/* Its place comes first, so that nothing can fail once it holds references. */
static struct wset_member *allocate(struct wset_target *target, u64 number)
{
	struct wset_account *account = &target->observer.account;
	unsigned int why = WSET_SAMPLE_LIMITED;
	struct wset_member *member;

	if (wset_quota_charge(account, WSET_USE_NODES, sizeof(*member))) {
		member = kzalloc(sizeof(*member), WSET_GFP_NOWAIT);
		if (member && !xa_insert(&target->members, number, member,
					 WSET_GFP_NOWAIT))
			return member;
		kfree(member);
		wset_quota_uncharge(account, WSET_USE_NODES, sizeof(*member));
		why = WSET_SAMPLE_INCOMPLETE;
	}
	atomic_or(why, &target->lost);
	queue_update(target);
	return NULL;
}

/*
 * Adds the process of @task to @target, whose figures say so if that fails.
 * Unless it was found, @task has not run yet.
 */
struct wset_member *wset_member_create(struct wset_target *target,
				       struct task_struct *task,
				       enum wset_origin origin)
{
	u64 number = target->processes + 1, start_ns = ktime_get_ns();
	struct wset_member *member = allocate(target, number);
	struct wset_cost *cost;

	if (!member)
		return NULL;
	member->target = target;
	member->number = number;
	member->start_ns = start_ns;
	INIT_LIST_HEAD(&member->incoming);
	INIT_WORK(&member->baseline_work, baseline_work);
	wset_process_hook(&member->process, task);
	if (wset_member_is_root(member) &&
	    target->config.options & WSET_OPT_FROM_EXEC) {
		member->state = WSET_MEMBER_AWAITING_EXEC;
		member->program = -1;
		member->followed = -1;
	} else if (origin == WSET_ORIGIN_FORK && task->mm == current->mm) {
		member->state = WSET_MEMBER_BORROWING;
		member->borrowed = task->mm;
	} else {
		member->state = attach(member, task, origin);
	}
	count_files(member);
	cost = &member->row.cost;
	if (origin != WSET_ORIGIN_FOUND)
		*(origin == WSET_ORIGIN_EXEC ?
			  &cost->exec_ns :
			  &cost->fork_ns) = ktime_get_ns() - start_ns;

	WRITE_ONCE(target->running, target->running + 1);
	xa_set_mark(&target->members, number, WSET_RUNNING);
	/* Pairs with wset_target_processes(). */
	smp_store_release(&target->processes, number);
	post_news(member);
	return member;
}

/* The one that it runs in, which its target may not have heard of. Or NULL. */
static struct wset_space *newest_space(struct wset_member *member)
{
	lockdep_assert_held(&wset_process_lock);

	if (list_empty(&member->incoming))
		return member->space;
	return list_last_entry(&member->incoming, struct wset_space, link);
}

/* The pages that it has had by address may now be its child's too. */
void wset_member_forked(struct wset_member *member)
{
	struct wset_space *space = newest_space(member);

	if (space && member->target->observer.shares_pages)
		atomic_set(&space->subscriber.source->tables.forked,
			   WSET_FORK_NEW);
}

/* The teardown may follow perf's exec event, and would date pages after that. */
void wset_member_execing(struct wset_process *process)
{
	struct wset_space *space = newest_space(wset_member_of(process));

	if (space)
		cmpxchg64(&space->subscriber.left_ns, 0, ktime_get_ns());
}

void wset_member_execed(struct wset_process *process)
{
	struct wset_member *member = wset_member_of(process);
	u64 start_ns = ktime_get_ns();
	struct wset_space *space;

	member->program++;
	space = wset_space_create(member, current->mm, WSET_ORIGIN_EXEC);
	if (space == ERR_PTR(-EEXIST))
		member->program--; /* it was found in the middle of this exec */
	else if (IS_ERR(space))
		member->missed |= failure_flag(PTR_ERR(space));
	else
		list_add_tail(&space->link, &member->incoming);
	count_files(member);
	member->exec_ns += ktime_get_ns() - start_ns;
	post_news(member);
}

/* Updates what changes between ticks, and the target's sums of that. */
void wset_member_refresh(struct wset_member *member)
{
	struct wset_usage *sum = &member->target->row.usage;
	struct wset_usage *own = &member->row.usage, now;

	lockdep_assert_held(&member->target->lock);

	if (member->state != WSET_MEMBER_COUNTING)
		return;
	now = wset_source_usage(member->space->subscriber.source);
	member->row.cost.unmap_ns += now.unmap_ns - member->space->unmap_ns;
	member->target->row.cost.unmap_ns += now.unmap_ns -
					     member->space->unmap_ns;
	member->space->unmap_ns = now.unmap_ns;
	sum->resident += now.resident - own->resident;
	own->resident = now.resident;
	sum->excluded += member->space->excluded - own->excluded;
	own->excluded = member->space->excluded;
	own->peak_resident = max(own->peak_resident, now.peak_resident);
	own->producer = now.producer;
	own->unseen |= now.unseen;
	sum->peak_resident =
		max3(sum->peak_resident, sum->resident, own->peak_resident);
	sum->producer = own->producer ?: sum->producer;
	sum->unseen |= own->unseen;
	member->target->largest_peak =
		max(member->target->largest_peak, own->peak_resident);
}

static void pay(struct wset_member *member, const struct wset_cost *cost)
{
	wset_cost_add(&member->row.cost, cost);
	if (member->listed)
		wset_cost_add(&member->target->row.cost, cost);
}

/* Returns when the process left it. */
static u64 end_space(struct wset_member *member, bool at_exit)
{
	bool counts = member->state == WSET_MEMBER_COUNTING &&
		      !READ_ONCE(member->target->observer.stopping);
	struct wset_space *space = member->space;
	u64 time_ns = ktime_get_ns(), start_ns;
	struct wset_cost cost = {};

	if (!space)
		return time_ns;
	/* Its last pages include those of the windows that it missed. */
	if (space->behind)
		wset_windows_flag(&member->row.windows, WSET_SAMPLE_INCOMPLETE,
				  0);
	start_ns = wset_space_end(space, counts ? &cost : NULL);
	wset_member_refresh(member);
	if (counts)
		time_ns = space->time_ns;
	spin_lock(&wset_process_lock);
	member->space = NULL;
	spin_unlock(&wset_process_lock);
	wset_space_free(space);
	*(at_exit ? &cost.exit_ns : &cost.exec_ns) += ktime_get_ns() - start_ns;
	pay(member, &cost);
	return time_ns;
}

/* Moves on to the next program that it has run. Returns false if there is none. */
static bool follow_exec(struct wset_member *member)
{
	struct wset_cost cost = {};
	struct wset_space *next;
	s64 program, execs;

	spin_lock(&wset_process_lock);
	flag(member, member->missed);
	member->missed = 0;
	swap(cost.exec_ns, member->exec_ns);
	program = member->program;
	spin_unlock(&wset_process_lock);
	if (program == member->followed)
		return false;
	end_space(member, false);

	spin_lock(&wset_process_lock);
	next = list_first_entry_or_null(&member->incoming, struct wset_space,
					link);
	if (next)
		list_del(&next->link);
	member->space = next;
	member->followed = next ? next->program : member->program;
	spin_unlock(&wset_process_lock);

	member->borrowed = NULL;
	member->baseline_ns = 0;
	member->baseline_err = 0;
	set_state(member, next ? WSET_MEMBER_COUNTING : WSET_MEMBER_JOINING);
	pay(member, &cost);
	execs = member->followed - member->row.execs;
	member->row.execs += execs;
	member->target->row.execs += execs;
	if (execs)
		flag(member, WSET_SAMPLE_EXEC);
	return true;
}

static void leave(struct wset_member *member)
{
	struct wset_target *target = member->target;
	struct wset_row *row = &member->row;
	u64 end_ns = end_space(member, true);
	bool last;

	/* A tick may have come between its end and our hearing of that. */
	row->end_ns = max(end_ns, target->row.windows.open[0].start_ns);
	set_state(member, WSET_MEMBER_EXITED);
	if (member->listed) {
		wset_windows_inherit(&target->row.windows, &row->windows);
		wset_windows_finish(&row->windows, row->end_ns);
		target->exited_members++;
		xa_set_mark(&target->members, member->number, WSET_EXITED);
	}
	if (wset_member_is_root(member))
		wset_process_comm(&member->process, target->comm);
	xa_clear_mark(&target->members, member->number, WSET_RUNNING);

	spin_lock(&wset_process_lock);
	WRITE_ONCE(target->running, target->running - 1);
	last = target->closed || (!target->running && !target->cgroup);
	spin_unlock(&wset_process_lock);
	/* A target that ends keeps its size at the end. */
	if (last)
		return;
	target->row.usage.resident -= row->usage.resident;
	target->row.usage.excluded -= row->usage.excluded;
}

/* Takes up the result of a baseline, and the failure of a source. */
static void check_space(struct wset_member *member)
{
	struct wset_space *space = member->space;
	int err = member->baseline_err;

	if (!space)
		return;
	if (member->state == WSET_MEMBER_JOINING && member->baseline_ns &&
	    !err) {
		if (!member->listed)
			member->start_ns = member->baseline_ns;
		set_state(member, WSET_MEMBER_COUNTING);
	} else if (member->state == WSET_MEMBER_JOINING ?
			   err :
			   wset_source_state(space->subscriber.source) ==
				   WSET_SOURCE_FAILED) {
		if (err != -ESRCH)
			flag(member, WSET_SAMPLE_INCOMPLETE);
		end_space(member, false);
		set_state(member, WSET_MEMBER_JOINING);
	}
}

/* For one that has no address space of its own. Returns whether it has now. */
static bool reattach(struct wset_member *member)
{
	enum wset_member_state state = member->state;
	struct task_struct *thread;

	rcu_read_lock();
	spin_lock(&wset_process_lock);
	thread = wset_live_thread(pid_task(member->process.pid, PIDTYPE_TGID));
	if (thread && member->program == member->followed)
		state = attach(member, thread, WSET_ORIGIN_FOUND);
	spin_unlock(&wset_process_lock);
	rcu_read_unlock();
	set_state(member, state);
	if (member->space) {
		member->baseline_ns = 0;
		member->baseline_err = 0;
	}
	return member->space;
}

/* Does it need an update? Some ends bring no news: the mm has other users. */
bool wset_member_has_changed(struct wset_member *member)
{
	const struct mm_struct *mm = wset_process_mm(&member->process);

	if (xa_get_mark(&member->target->members, member->number, WSET_CHANGED))
		return true;
	if (member->state == WSET_MEMBER_BORROWING)
		return !mm || !wset_process_borrows(&member->process, mm);
	return !mm || member->state == WSET_MEMBER_JOINING;
}

/* Returns whether it goes on. */
static bool follow(struct wset_member *member, bool ending)
{
	/* First, so that all its execs are in what follows. */
	ending |= !wset_process_mm(&member->process);
	if (ending) {
		spin_lock(&wset_process_lock);
		wset_process_unhook(&member->process);
		spin_unlock(&wset_process_lock);
	}
	/* A probe could not open its windows. */
	set_state(member, member->state);
	do
		check_space(member);
	while (follow_exec(member));
	if (member->listed && member->state == WSET_MEMBER_JOINING)
		flag(member, WSET_SAMPLE_INCOMPLETE);
	if (ending)
		leave(member);
	return !ending;
}

/* Brings a running member up to date. With @ending, it ends as if it had exited. */
void wset_member_update(struct wset_member *member, bool ending)
{
	lockdep_assert_held(&member->target->lock);

	xa_clear_mark(&member->target->members, member->number, WSET_CHANGED);
	if (ending)
		take_back(member);
	if (is_lent(member) || !follow(member, ending))
		return;
	if (member->state == WSET_MEMBER_BORROWING)
		reattach(member);
	if (member->state != WSET_MEMBER_JOINING ||
	    ktime_get_ns() < member->baseline_ns ||
	    (!member->space && !reattach(member)))
		return;
	member->in_baseline = true;
	queue_work(wset_workqueue, &member->baseline_work);
}

/*
 * Does a joining member's baseline here and now; wset_member_update() is to
 * follow. @requested says that the current task asked, and so can be patient.
 */
int wset_member_join(struct wset_member *member, bool requested)
{
	lockdep_assert_held(&member->target->lock);

	take_back(member);
	if (member->state != WSET_MEMBER_JOINING)
		return 0;
	if (!member->space && !reattach(member))
		return READ_ONCE(member->missed) ? -ENOMEM : 0;
	if (!member->baseline_ns)
		run_baseline(member, requested);
	xa_set_mark(&member->target->members, member->number, WSET_CHANGED);
	return member->baseline_err;
}

/* It must have exited. */
void wset_member_free(struct wset_member *member)
{
	struct wset_target *target = member->target;

	lockdep_assert_held(&target->lock);

	cancel_work_sync(&member->baseline_work);
	xa_erase(&target->members, member->number);
	target->exited_members -= member->listed;
	wset_windows_destroy(&member->row.windows);
	put_pid(member->process.pid);
	kfree_rcu(member, rcu);
	wset_quota_uncharge(&target->observer.account, WSET_USE_NODES,
			    sizeof(*member));
}

/* The first member past number @after that has an address space, or NULL. */
struct wset_member *wset_member_next_counting(struct wset_target *target,
					      unsigned long after)
{
	unsigned long last = wset_target_processes(target);
	struct wset_member *member;

	lockdep_assert_held(&target->lock);
	do
		member = xa_find_after(&target->members, &after, last,
				       WSET_RUNNING);
	while (member &&
	       (!member->listed || member->state != WSET_MEMBER_COUNTING));
	return member;
}
