// SPDX-License-Identifier: GPL-2.0
/*
 * The set of targets, and the limits on it.
 *
 * Lookups see only what the calling task's PID namespace does, and return a
 * reference for wset_target_put().
 */

#include <linux/moduleparam.h>

#include "group.h"
#include "main.h"
#include "registry.h"

/* The target has started. Until then it only holds its place. */
#define PUBLISHED XA_MARK_0

static unsigned int max_targets = 1024;
module_param(max_targets, uint, 0644);
MODULE_PARM_DESC(max_targets, "How many processes and groups can be tracked");

static unsigned int max_exited = 256;
module_param(max_exited, uint, 0644);
MODULE_PARM_DESC(max_exited, "How many exited targets stay readable");

/* Guards all that follows. It is never held together with a target's lock. */
static DEFINE_MUTEX(registry_lock);
static DEFINE_XARRAY(targets);
static u64 last_id;
static u64 evicted;
static unsigned int generation;

#define wset_for_each_target(id, target) \
	xa_for_each_marked(&targets, id, target, PUBLISHED)

static bool has_exited(const struct wset_target *target)
{
	/* Pairs with set_exited(), which sets end_ns first. */
	return smp_load_acquire(&target->state) == WSET_STATE_EXITED;
}

static void unlist(struct wset_target *target)
{
	lockdep_assert_held(&registry_lock);

	xa_erase(&targets, target->id);
	WRITE_ONCE(generation, generation + 1);
}

static void abandon_and_put(struct wset_target *target)
{
	wset_target_abandon(target);
	wset_target_put(target);
}

/* Unlists and returns the target that exited first, if too many have. */
static struct wset_target *take_surplus(void)
{
	struct wset_target *target, *oldest = NULL;
	unsigned int exited = 0;
	unsigned long id;

	mutex_lock(&registry_lock);
	wset_for_each_target(id, target) {
		if (!has_exited(target))
			continue;
		exited++;
		if (!oldest || target->end_ns < oldest->end_ns)
			oldest = target;
	}
	if (exited > READ_ONCE(max_exited)) {
		unlist(oldest);
		evicted++;
	} else {
		oldest = NULL;
	}
	mutex_unlock(&registry_lock);
	return oldest;
}

static void evict(struct work_struct *work)
{
	struct wset_target *target;

	while ((target = take_surplus())) {
		pr_info_once("forgetting exited targets past max_exited\n");
		abandon_and_put(target);
	}
}

static DECLARE_WORK(evict_work, evict);

static int reserve(struct wset_target *newcomer)
{
	struct wset_target *target;
	unsigned int running = 0;
	unsigned long id;

	lockdep_assert_held(&registry_lock);

	xa_for_each(&targets, id, target) {
		if (has_exited(target))
			continue;
		if (target->process.pid == newcomer->process.pid &&
		    !wset_target_is_cgroup(target) &&
		    !wset_target_is_cgroup(newcomer))
			return -EEXIST;
		running++;
	}
	if (running >= READ_ONCE(max_targets))
		return -ENOSPC;
	newcomer->id = ++last_id;
	return xa_insert(&targets, newcomer->id, newcomer, WSET_GFP);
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
		xa_erase(&targets, target->id);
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

static bool is_visible(const struct wset_target *target)
{
	return pid_vnr(target->process.pid) &&
	       !READ_ONCE(target->watcher.stopping);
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
struct wset_target *wset_registry_by_pid(pid_t nr)
{
	struct wset_target *target, *newest = NULL;
	unsigned long id;

	mutex_lock(&registry_lock);
	wset_for_each_target(id, target)
		if (nr && is_visible(target) && wset_target_pid(target) == nr)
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

unsigned int wset_registry_max_exited(void)
{
	return READ_ONCE(max_exited);
}

void wset_registry_status(struct wset_registry_status *status)
{
	struct wset_target *target;
	unsigned long id;

	*status = (struct wset_registry_status){
		.max_targets = READ_ONCE(max_targets),
		.max_exited = READ_ONCE(max_exited),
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
