// SPDX-License-Identifier: GPL-2.0
/*
 * Which of a target's huge pages are split, and for how long.
 *
 * A round takes every n-th of those that were ever touched, and the next round
 * their neighbours. Only user space can collapse them again, so all this happens
 * at its request, and stops if it goes away.
 */
#include <linux/sched/mm.h>

#include "compat.h"
#include "mm/read.h"
#include "mm/split.h"
#include "target/member.h"
#include "target/rotation.h"
#include "target/splits.h"
#include "target/update.h"

#define PAGES_PER_SPLIT 10
/* A round costs a copy of each of its pages. */
#define LEAST_ROUND_NS (250 * NSEC_PER_MSEC)
/* A round waits this long for the last one's pages to be huge again. */
#define COLLAPSE_PATIENCE_NS (10 * NSEC_PER_SEC)
/* Surveys that find nothing get one part in this many of a CPU. */
#define SURVEY_SHARE 200

/*
 * A round lasts for one whole window of its level. The early ones are short, to go
 * through all pages once. Later ones serve the long windows, and cost little.
 */
static unsigned int level_of(unsigned long round)
{
	static const u8 first_rounds[] = { 0, 0, 0, 11, 16, 20, 23 };
	unsigned int level = ARRAY_SIZE(first_rounds) - 1;

	while (round < first_rounds[level])
		level--;
	return level;
}

static struct list_head *splits_of(struct wset_member *member)
{
	return &member->space->subscriber.splits;
}

/* If it returns true, the source is locked and pinned. */
static bool lock_source(struct wset_subscriber *subscriber,
			struct wset_mmap_ctl *mmap)
{
	struct wset_source *source = subscriber->source;

	if (wset_source_lock(subscriber, false) || !source->pinned) {
		wset_source_unlock(source);
		return false;
	}
	*mmap = wset_read_locking(source, subscriber->observer);
	return true;
}

/* Unless the round goes on, its pages are due. Returns how many are split. */
static unsigned int check_member(struct wset_member *member)
{
	struct wset_subscriber *subscriber = &member->space->subscriber;
	bool watching = member->target->rotation.watching;
	struct wset_split *split, *next;
	struct wset_mmap_ctl mmap;
	unsigned int count = 0;

	if (!list_empty(splits_of(member)) && lock_source(subscriber, &mmap)) {
		list_for_each_entry_safe(split, next, splits_of(member), link) {
			if (split->state != WSET_SPLIT_WATCHED || !watching)
				wset_split_check(subscriber, split, &mmap);
			if (split->state == WSET_SPLIT_WATCHED && !watching)
				WRITE_ONCE(split->state, WSET_SPLIT_DUE);
			if (split->state == WSET_SPLIT_OVER)
				wset_split_free(subscriber, split);
		}
		wset_source_unlock(subscriber->source);
	}
	list_for_each_entry(split, splits_of(member), link)
		count++;
	return count;
}

static unsigned int check_members(struct wset_target *target)
{
	struct wset_member *member;
	unsigned int count = 0;

	wset_for_each_counting(member, target)
		count += check_member(member);
	return count;
}

/* Returns false if some memory was not reached. */
static bool survey_members(struct wset_target *target,
			   struct wset_survey *survey)
{
	struct wset_member *member;
	struct wset_mmap_ctl mmap;
	bool whole = true;

	wset_for_each_counting(member, target) {
		struct wset_subscriber *subscriber = &member->space->subscriber;

		if (!member->space->levels.total.huge ||
		    !lock_source(subscriber, &mmap))
			continue;
		/* process_madvise() goes by the main thread. */
		survey->can_collapse =
			wset_process_has_leader(&member->process);
		whole &= !wset_split_survey(subscriber, &mmap, survey);
		wset_source_unlock(subscriber->source);
	}
	return whole;
}

static void split_chosen(struct wset_subscriber *subscriber,
			 struct wset_split *split)
{
	struct wset_mmap_ctl mmap;
	bool begun;

	if (!lock_source(subscriber, &mmap))
		return;
	begun = wset_split_begin(split, &mmap);
	if (begun)
		mmget(mmap.mm);
	wset_source_unlock(subscriber->source);
	if (!begun)
		return;
	wset_split_pmd(mmap.mm, wset_split_address(split));
	wset_mmap_unlock(&mmap);
	mmput_async(mmap.mm);
}

/* @left pages of earlier rounds are still split. Returns whether any more are. */
static bool begin_round(struct wset_target *target, unsigned int left)
{
	struct wset_rotation *rotation = &target->rotation;
	struct wset_survey survey = {};
	struct wset_member *member;
	struct wset_split *split;
	unsigned long most;

	if (!survey_members(target, &survey))
		return false;
	rotation->splittable = survey.splittable;
	rotation->unsplittable = survey.unsplittable;
	rotation->huge_pages = wset_splits_huge_pages(target);
	most = clamp_t(unsigned long,
		       (survey.splittable + left) / PAGES_PER_SPLIT, 1,
		       WSET_MAX_SPLITS);
	if (!survey.splittable || left > most / 2)
		return false;

	survey = (struct wset_survey){ .room = most - left };
	/* Odd, since layouts repeat in powers of two. */
	survey.stride = min(DIV_ROUND_UP(rotation->splittable, survey.room) | 1,
			    rotation->splittable);
	survey.phase = (target->config.seed % survey.stride + rotation->round) %
		       survey.stride;
	survey_members(target, &survey);
	wset_for_each_counting(member, target)
		list_for_each_entry(split, splits_of(member), link)
			if (READ_ONCE(split->state) == WSET_SPLIT_CHOSEN)
				split_chosen(&member->space->subscriber, split);
	return survey.room < most - left;
}

static void try_round(struct wset_target *target, unsigned int left)
{
	struct wset_rotation *rotation = &target->rotation;
	const struct wset_windows *windows = &target->row.windows;
	u64 ticks = BIT_ULL(windows->step * level_of(rotation->round));
	u64 start_ns = ktime_get_ns(), now;

	rotation->watching = begin_round(target, left);
	if (rotation->watching)
		check_members(target);
	now = ktime_get_ns();
	rotation->due_tick = round_up(windows->tick + 1, ticks) + ticks;
	rotation->due_ns = now + (rotation->watching ?
					  LEAST_ROUND_NS :
					  SURVEY_SHARE * (now - start_ns));
}

/* With a manual period, only ticks count. */
static bool is_time(const struct wset_target *target)
{
	return !target->config.period_ns ||
	       ktime_get_ns() >= target->rotation.due_ns;
}

static void end_round_if_over(struct wset_target *target)
{
	struct wset_rotation *rotation = &target->rotation;
	bool served = target->row.windows.tick >= rotation->due_tick;
	/* The sample does not speak for what came after it. */
	bool outgrown = wset_splits_huge_pages(target) >
			rotation->huge_pages + rotation->splittable / 4 + 1;

	if (!rotation->watching || !is_time(target) || (!served && !outgrown))
		return;
	rotation->round += served;
	rotation->watching = false;
	rotation->patience_ns = ktime_get_ns() + COLLAPSE_PATIENCE_NS;
}

static void rotate(struct wset_target *target, bool final)
{
	struct wset_rotation *rotation = &target->rotation;
	unsigned int left;

	end_round_if_over(target);
	rotation->stopped |= final;
	rotation->watching &= !final;
	left = check_members(target);
	rotation->watching &= !!left;
	if (!rotation->watching && !rotation->stopped && is_time(target) &&
	    (!left || ktime_get_ns() >= rotation->patience_ns))
		try_round(target, left);
}

static int show_splits(struct wset_target *target, wset_split_fn *show,
		       void *context)
{
	struct wset_member *member;
	struct wset_split *split;
	int err = 0;

	wset_for_each_counting(member, target)
		list_for_each_entry(split, splits_of(member), link)
			err = err   ?:
				      show(context,
					   pid_vnr(member->process.pid),
					   wset_split_address(split),
					   READ_ONCE(split->state) ==
						   WSET_SPLIT_DUE);
	return err;
}

/* WSET_CMD_SPLIT_HUGE. */
int wset_rotation_step(struct wset_target *target, bool final,
		       wset_split_fn *show, void *context)
{
	int err = -ESRCH;

	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	wset_update(target, false);
	if (!target->row.end_ns) {
		rotate(target, final);
		err = show_splits(target, show, context);
	}
	mutex_unlock(&target->lock);
	return err;
}
