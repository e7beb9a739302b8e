// SPDX-License-Identifier: GPL-2.0
/*
 * The set of targets, and the limits on it.
 *
 * Lookups see only what the calling task's PID namespace does, and return a
 * reference for wset_target_put().
 */

#include <linux/moduleparam.h>
#include <linux/random.h>
#include <net/sock.h>

#include "work.h"
#include "target/registry.h"

/* The target has started. Until then it only holds its place. */
#define PUBLISHED XA_MARK_0

static unsigned int max_targets = 1024;
module_param(max_targets, uint, 0644);
MODULE_PARM_DESC(max_targets, "How many processes and groups can be tracked");

/* Guards all that follows. It is never held together with a target's lock. */
static DEFINE_MUTEX(registry_lock);
static DEFINE_XARRAY(targets);
static u64 last_id;
static u64 evicted;
static unsigned int generation;
static unsigned int owned; /* closing sockets peek */
static u64 default_seed;

#define wset_for_each_target(id, target) \
	xa_for_each_marked(&targets, id, target, PUBLISHED)

static bool has_exited(const struct wset_target *target)
{
	return READ_ONCE(target->row.end_ns);
}

static void unlist(struct wset_target *target)
{
	lockdep_assert_held(&registry_lock);

	xa_erase(&targets, target->id);
	WRITE_ONCE(owned, owned - !!target->owner);
	WRITE_ONCE(generation, generation + 1);
}

/* A port's number is free again before we hear of it, so ask the socket. */
static bool is_orphan(const struct wset_target *target)
{
	return target->owner && sock_flag(target->owner, SOCK_DEAD);
}

static void abandon_and_put(struct wset_target *target)
{
	wset_target_abandon(target);
	wset_target_put(target);
}

/* Unlists and returns an orphan, or else the first of too many to have exited. */
static struct wset_target *take_surplus(void)
{
	struct wset_target *target, *oldest = NULL;
	unsigned int exited = 0;
	unsigned long id;

	mutex_lock(&registry_lock);
	wset_for_each_target(id, target) {
		if (is_orphan(target))
			break;
		if (!has_exited(target))
			continue;
		exited++;
		if (!oldest || target->row.end_ns < oldest->row.end_ns)
			oldest = target;
	}
	if (!target && exited > READ_ONCE(wset_max_exited)) {
		pr_info_once("forgetting exited targets past max_exited\n");
		target = oldest;
		evicted++;
	}
	if (target)
		unlist(target);
	mutex_unlock(&registry_lock);
	return target;
}

static void evict(struct work_struct *work)
{
	struct wset_target *target;

	while ((target = take_surplus()))
		abandon_and_put(target);
}

static DECLARE_WORK(evict_work, evict);

/* Some socket has been closed. */
void wset_registry_reap(void)
{
	if (READ_ONCE(owned))
		queue_work(wset_workqueue, &evict_work);
}

/* Targets that sample the same pages can share a scan, so they share a seed. */
u64 wset_registry_seed(void)
{
	u64 seed;

	mutex_lock(&registry_lock);
	if (xa_empty(&targets))
		default_seed = get_random_u64();
	seed = default_seed;
	mutex_unlock(&registry_lock);
	return seed;
}

static bool same_name(const struct wset_target *a, const struct wset_target *b)
{
	return !a->owner && !b->owner && a->cgroup == b->cgroup &&
	       (a->cgroup || a->pid == b->pid);
}

static int reserve(struct wset_target *newcomer)
{
	struct wset_target *target;
	unsigned int running = 0;
	unsigned long id;

	lockdep_assert_held(&registry_lock);

	xa_for_each(&targets, id, target) {
		if (has_exited(target))
			continue;
		if (same_name(target, newcomer))
			return -EEXIST;
		running++;
	}
	if (running >= READ_ONCE(max_targets))
		return -ENOSPC;
	newcomer->id = ++last_id;
	if (xa_insert(&targets, newcomer->id, newcomer, WSET_GFP))
		return -ENOMEM;
	WRITE_ONCE(owned, owned + !!newcomer->owner);
	return 0;
}

/* Takes over a new @target. The errors are those of WSET_CMD_TRACK. */
int wset_registry_track(struct wset_target *target, u64 *id)
{
	int err;

	target->exited = &evict_work;
	mutex_lock(&registry_lock);
	err = reserve(target);
	mutex_unlock(&registry_lock);
	if (err) {
		wset_target_put(target);
		return err;
	}

	/* Unlocked, since the baseline of a large process takes a while. */
	err = wset_target_start(target);
	*id = target->id;

	mutex_lock(&registry_lock);
	if (err) {
		unlist(target);
	} else {
		xa_set_mark(&targets, target->id, PUBLISHED);
		WRITE_ONCE(generation, generation + 1);
		/* Eviction passed it over if it exited before this. */
		if (has_exited(target))
			queue_work(wset_workqueue, &evict_work);
	}
	mutex_unlock(&registry_lock);
	if (err)
		abandon_and_put(target);
	return err;
}

/* The caller keeps its own reference. -ENOENT: somebody else was first. */
int wset_registry_untrack(struct wset_target *target)
{
	bool listed;

	/* First, so that the process can be tracked anew once it is unlisted. */
	wset_target_abandon(target);
	mutex_lock(&registry_lock);
	listed = xa_load(&targets, target->id);
	if (listed)
		unlist(target);
	mutex_unlock(&registry_lock);
	if (!listed)
		return -ENOENT;
	wset_target_put(target);
	return 0;
}

int wset_registry_disown(struct wset_target *target)
{
	struct sock *owner = NULL;

	if (!has_exited(target))
		return -EBUSY;
	mutex_lock(&registry_lock);
	if (xa_load(&targets, target->id)) {
		owner = target->owner;
		WRITE_ONCE(target->owner, NULL);
		WRITE_ONCE(owned, owned - !!owner);
	}
	mutex_unlock(&registry_lock);
	if (owner)
		sock_put(owner);
	return 0;
}

static bool is_visible(const struct wset_target *target)
{
	return pid_vnr(target->pid) && !is_orphan(target) &&
	       !READ_ONCE(target->observer.stopping);
}

/* The target with the lowest ID from @first_id on. */
struct wset_target *wset_registry_next(u64 first_id)
{
	unsigned long id = first_id;
	struct wset_target *target;

	mutex_lock(&registry_lock);
	target = xa_find(&targets, &id, ULONG_MAX, PUBLISHED);
	while (target && !is_visible(target))
		target = xa_find_after(&targets, &id, ULONG_MAX, PUBLISHED);
	if (target)
		kref_get(&target->refs);
	mutex_unlock(&registry_lock);
	return target;
}

struct wset_target *wset_registry_by_id(u64 id)
{
	struct wset_target *target = wset_registry_next(id);

	if (!target || target->id == id)
		return target;
	wset_target_put(target);
	return NULL;
}

/* A number is reused only after its process is gone, so the newest is right. */
static bool outranks(const struct wset_target *newer,
		     const struct wset_target *older)
{
	if (!older || older->pid != newer->pid)
		return true;
	if (has_exited(older) != has_exited(newer))
		return has_exited(older);
	return older->owner || !newer->owner;
}

struct wset_target *wset_registry_by_pid(pid_t nr)
{
	struct wset_target *target, *newest = NULL;
	unsigned long id;

	mutex_lock(&registry_lock);
	wset_for_each_target(id, target)
		if (nr && is_visible(target) && wset_target_pid(target) == nr &&
		    outranks(target, newest))
			newest = target;
	if (newest)
		kref_get(&newest->refs);
	mutex_unlock(&registry_lock);
	return newest;
}

/* Changes whenever a target comes or goes. Never zero, as netlink wants. */
unsigned int wset_registry_generation(void)
{
	return READ_ONCE(generation) << 1 | 1;
}

void wset_registry_status(struct wset_registry_status *status)
{
	struct wset_target *target;
	unsigned long id;

	*status = (struct wset_registry_status){
		.timers = wset_clock_count(),
		.max_targets = READ_ONCE(max_targets),
		.max_exited = READ_ONCE(wset_max_exited),
	};
	mutex_lock(&registry_lock);
	wset_for_each_target(id, target) {
		if (has_exited(target))
			status->exited++;
		else
			status->running++;
	}
	status->evicted = evicted;
	mutex_unlock(&registry_lock);
}

/* Stops every target. No request can be running, but an eviction can. */
void wset_registry_exit(void)
{
	for (;;) {
		struct wset_target *target;
		unsigned long id = 0;

		mutex_lock(&registry_lock);
		target = xa_find(&targets, &id, ULONG_MAX, XA_PRESENT);
		if (target)
			unlist(target);
		mutex_unlock(&registry_lock);
		if (!target)
			break;
		abandon_and_put(target);
	}
	cancel_work_sync(&evict_work);
	xa_destroy(&targets);
}
