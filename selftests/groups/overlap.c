// SPDX-License-Identifier: GPL-2.0
/* Each of several targets over one process has the figures it would have alone. */
#include "overlap.h"

#define FAST (2 * MSEC)
/* Ticks after which a target is certain to count as idle. */
#define SETTLE 6

/* Two containers, each with memory of its own and then the shared memory. */
struct pod {
	struct cgroup group;
	struct container {
		struct cgroup group;
		struct puppet puppet;
		unsigned long start;
		size_t size;
	} containers[2];
};

#define for_each_container(c, pod)                    \
	for (struct container *c = (pod)->containers; \
	     c < (pod)->containers + 2; c++)

/* The pod, each container, and the first one's process. */
static const struct {
	uint64_t mib, processes;
} pod_truth[] = { { 56, 2 }, { 24, 1 }, { 40, 1 }, { 24, 1 } };

#define POD_TARGETS ARRAY_SIZE(pod_truth)
#define EXPECT_POD(i, sample)                               \
	EXPECT_PAGES_BESIDE(pod_truth[i].mib *(MIB / PAGE), \
			    pod_truth[i].processes *OWN_PAGES, sample)

static void pod_start(struct pod *pod)
{
	const size_t shared = 8 * MIB;
	int fd = memory_file(shared);
	size_t own = 16 * MIB;

	cgroup_make(&pod->group, GIB);
	for_each_container(c, pod) {
		cgroup_make_below(&c->group, &pod->group);
		puppet_start(&c->puppet);
		cgroup_set(&c->group, "cgroup.procs", c->puppet.pid);
		c->size = own + shared;
		c->start = puppet_map(&c->puppet, c->size, THP_OFF);
		puppet_syscall(&c->puppet, SYS_mmap, c->start + own, shared,
			       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			       fd);
		puppet_write(&c->puppet, c->start, c->size, PAGE);
		own *= 2;
	}
}

/* Each has a multiple of @period_ns of its own, and 0 is manual. */
static void pod_track(struct pod *pod, uint64_t period_ns, uint64_t *ids)
{
	const struct container *c = pod->containers;

	ids[0] = track_timed(0, 2 * period_ns,
			     .cgroup = cgroup_name(&pod->group));
	ids[1] = track_timed(0, 3 * period_ns,
			     .cgroup = cgroup_name(&c[0].group));
	ids[2] = track_timed(0, 2 * period_ns,
			     .cgroup = cgroup_name(&c[1].group));
	ids[3] = track_timed(c[0].puppet.pid, period_ns);
}

/* One pass to a window, so that bits which another target kept stay missing. */
TEST_F_TIMEOUT(wset, a_pod_its_containers_and_a_process, TEST_SECONDS)
{
	uint64_t ids[POD_TARGETS];
	struct pod pod;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	pod_start(&pod);
	pod_track(&pod, WSET_PERIOD_MANUAL, ids);
	for (size_t first = 0; first < POD_TARGETS; first++) {
		for_each_container(c, &pod)
			puppet_write(&c->puppet, c->start, c->size, PAGE);
		for (size_t turn = 0; turn < POD_TARGETS; turn++) {
			size_t i = (first + turn) % POD_TARGETS;

			EXPECT_POD(i, tick(ids[i]));
		}
	}
	for (size_t i = 0; i < POD_TARGETS; i++) {
		EXPECT_POD(i, last_of(ids[i], 1));
		EXPECT_POD(i, total_of(ids[i]));
		EXPECT_EQ(0U, tick(ids[i]).pages.value);
	}
}

TEST_F_TIMEOUT(wset, a_pod_on_timers, TEST_SECONDS)
{
	uint64_t ids[POD_TARGETS];
	struct pod pod;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	pod_start(&pod);
	for_each_container(c, &pod)
		puppet_loop(&c->puppet, c->start, c->size, PAGE);
	pod_track(&pod, 50 * MSEC, ids);
	/* On a slow machine, a window need not hold a whole pass. */
	for (size_t i = 0; i < POD_TARGETS; i++)
		WAIT_UNTIL(level_of(ids[i], 1).peak_pages.pages.value >=
			   pod_truth[i].mib * (MIB / PAGE));
	for (size_t i = 0; i < POD_TARGETS; i++) {
		EXPECT_POD(i, level_of(ids[i], 1).peak_pages);
		EXPECT_POD(i, total_of(ids[i]));
	}
}

TEST_PUPPET(manual_windows_are_exact_beside_a_fast_timer)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t timed = track_timed(puppet->pid, FAST);
	uint64_t manual = track_owned(puppet->pid, 0);

	/* Each is shorter than the last, and begins 100 pages further on. */
	for (size_t i = 0; i < 4; i++) {
		size_t pages = 400 - 50 * i;

		puppet_write(puppet, start + i * 100 * PAGE, pages * PAGE,
			     PAGE);
		/* By then the timer has the bits, and finds the process idle. */
		await_windows(timed, SETTLE);
		EXPECT_PAGES(pages, tick(manual));
	}
	EXPECT_PAGES(550, last_of(manual, 1));
	EXPECT_EQ(0U, tick(manual).pages.value);
	EXPECT_EQ(5U, level_of(manual, 0).taken);
	EXPECT_PAGES(550, total_of(timed));
}

TEST_PUPPET(a_timed_window_keeps_what_manual_ticks_took)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t timed = track_timed(puppet->pid, WSET_PERIOD_MAX_NS);
	uint64_t manual = track_owned(puppet->pid, 0);

	for (size_t done = 0; done < SIZE; done += MIB) {
		puppet_write(puppet, start + done, MIB, PAGE);
		EXPECT_PAGES(MIB / PAGE, tick(manual));
	}
	stop(timed);
	EXPECT_EQ(1U, level_of(timed, 0).taken);
	EXPECT_PAGES(PAGES, last_of(timed, 0));
}

TEST_PUPPET(an_idle_target_beside_a_faster_one_has_the_right_window)
{
	const uint64_t period = 100 * MSEC;
	unsigned long start = fill(puppet, MIB);
	uint64_t slow = track_timed(puppet->pid, period), began, ended, sum = 0;
	uint64_t fast = track_owned(puppet->pid, 0, .period_ns = FAST,
				    .has_budget = true);
	struct wset_sample *windows;
	size_t count;

	/* Asking brings an idle target up to date, so nobody asks for a while. */
	await_windows(slow, SETTLE);
	sleep_ns(period * 5 / 2);
	began = monotonic_ns();
	puppet_write(puppet, start, MIB, PAGE);
	ended = monotonic_ns();
	sleep_ns(3 * period);
	WAIT_UNTIL(last_of(slow, 0).start_ns > ended);

	windows = samples_of(slow, 0, &count);
	for (size_t i = 0; i < count; i++) {
		if (windows[i].end_ns < began || windows[i].start_ns > ended)
			EXPECT_EQ(0U, windows[i].pages.value);
		sum += windows[i].pages.value;
	}
	free(windows);
	EXPECT_BETWEEN(MIB / PAGE, MIB / PAGE + 2 * OWN_PAGES, sum);
	EXPECT_PAGES(MIB / PAGE, total_of(fast));
}

#define SAMPLERS 3
#define ROUNDS 16 /* one window of level 2, where these samples are whole */
#define SET_PAGES 512UL

static uint64_t track_sampler(struct puppet *puppet, size_t i, bool own_seed)
{
	return track_owned(puppet->pid, 0, .has_shift = true,
			   .shift = i ? 4 : 2, .has_seed = own_seed,
			   .seed = i + 1);
}

/* The set moves on by a quarter, so a bit that is left over shows. */
static void touch_set(struct puppet *puppet, unsigned long start, size_t stride,
		      size_t round)
{
	puppet_write(puppet, start + round * SET_PAGES / 4 * stride,
		     SET_PAGES * stride, stride);
}

static void expect_as_alone(struct __test_metadata *_metadata,
			    struct wset_sample alone, struct wset_sample seen)
{
	EXPECT_EQ(alone.shift, seen.shift);
	EXPECT_EQ(WSET_KIND_ESTIMATE, seen.pages.kind);
	EXPECT_EQ(alone.pages.value, seen.pages.value);
	EXPECT_EQ(alone.pages.low, seen.pages.low);
	EXPECT_EQ(alone.pages.high, seen.pages.high);
}

/* An estimate depends only on the seed and the addresses: it can be repeated. */
static void check_samplers(TEST_PARAMETERS, size_t stride, bool own_seeds,
			   bool with_exact)
{
	const size_t all = SET_PAGES + (ROUNDS - 1) * SET_PAGES / 4;
	unsigned long start = puppet_map(puppet, all * stride, THP_OFF);
	struct wset_sample alone[SAMPLERS][ROUNDS];
	uint64_t ids[SAMPLERS + 1];
	size_t count = SAMPLERS;

	/* The default seed lasts for as long as there is any target. */
	stop(track_manual(puppet->pid));
	puppet_write(puppet, start, all * stride, stride);
	for (size_t i = 0; i < SAMPLERS; i++) {
		uint64_t id = track_sampler(puppet, i, own_seeds);

		for (size_t round = 0; round < ROUNDS; round++) {
			touch_set(puppet, start, stride, round);
			alone[i][round] = tick(id);
		}
		untrack(id);
	}

	for (size_t i = 0; i < SAMPLERS; i++)
		ids[i] = track_sampler(puppet, i, own_seeds);
	EXPECT_EQ(own_seeds, target_of(ids[0]).seed != target_of(ids[1]).seed);
	if (with_exact)
		ids[count++] = track_manual(puppet->pid);
	for (size_t round = 0; round < ROUNDS; round++) {
		touch_set(puppet, start, stride, round);
		for (size_t turn = 0; turn < count; turn++) {
			size_t i = (round + turn) % count;
			struct wset_sample window = tick(ids[i]);

			if (i == SAMPLERS) {
				EXPECT_PAGES(SET_PAGES, window);
				continue;
			}
			expect_as_alone(_metadata, alone[i][round], window);
			/* Only a dense set leaves nothing to luck. */
			if (stride != PAGE)
				continue;
			EXPECT_GE(SET_PAGES + OWN_PAGES, window.pages.low);
			EXPECT_LE(SET_PAGES, window.pages.high);
		}
	}
	for (size_t i = 0; i < count; i++)
		EXPECT_PAGES(all, last_of(ids[i], 2));
}

TEST_PUPPET(sampled_beside_exact)
{
	check_samplers(_metadata, puppet, PAGE, false, true);
}

TEST_PUPPET(sampled_with_different_seeds_beside_exact)
{
	check_samplers(_metadata, puppet, 3 * PAGE, true, true);
}

TEST_PUPPET(sampled_with_different_seeds_and_nobody_exact)
{
	check_samplers(_metadata, puppet, 3 * PAGE, true, false);
}

TEST_PUPPET(a_baseline_takes_nothing_from_an_earlier_target)
{
	uint64_t first = track_manual(puppet->pid), second, third;

	fill(puppet, SIZE);
	second = track_owned(puppet->pid, WSET_OPT_CHILDREN);
	fill(puppet, SIZE);
	third = track_owned(puppet->pid, 0);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(third));
	EXPECT_PAGES(2 * PAGES, tick(second));
	EXPECT_PAGES(3 * PAGES, tick(first));
}

TEST_PUPPET(bits_that_a_sampled_target_left_set_are_not_a_newcomers)
{
	uint64_t sampled = track_sampler(puppet, 1, false), exact;

	fill(puppet, SIZE);
	tick(sampled);
	exact = track_manual(puppet->pid);
	fill(puppet, MIB);
	EXPECT_PAGES(MIB / PAGE, tick(exact));
	ticks(sampled, ROUNDS - 1);
	EXPECT_PAGES(PAGES + MIB / PAGE, last_of(sampled, 2));
}

static void check_leaving(TEST_PARAMETERS, void (*leave)(uint64_t id))
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t first, second;

	clear_refs(puppet->pid, 1);
	first = track_manual(puppet->pid);
	second = track_owned(puppet->pid, 0);
	puppet_write(puppet, start, SIZE, PAGE);
	EXPECT_PAGES(PAGES, tick(second));
	/* The one that leaves has read some of this, and nobody the rest. */
	fill(puppet, MIB);
	EXPECT_PAGES(PAGES + MIB / PAGE, tick(first));
	fill(puppet, MIB);
	leave(first);
	EXPECT_EQ(0, smaps_pages(puppet->pid, start, "Referenced:"));
	EXPECT_PAGES(2 * MIB / PAGE, tick(second));

	puppet_write(puppet, start, MIB, PAGE);
	EXPECT_PAGES(MIB / PAGE, tick(second));
	leave(second);
	EXPECT_EQ((long)PAGES, smaps_pages(puppet->pid, start, "Referenced:"));
}

TEST_PUPPET(accessed_bits_come_back_when_the_last_is_untracked)
{
	check_leaving(_metadata, puppet, untrack);
}

TEST_PUPPET(accessed_bits_come_back_when_the_last_is_stopped)
{
	check_leaving(_metadata, puppet, stop);
}

TEST_PUPPET(without_snapshots_beside_with)
{
	uint64_t early = track_owned(puppet->pid, WSET_OPT_NO_SNAPSHOTS);
	unsigned long start = fill(puppet, SIZE);
	uint64_t windowed, late;

	/* This clears no bit, and they are not the next target's. */
	tick(early);
	windowed = track_manual(puppet->pid);
	fill(puppet, 2 * MIB);
	late = track_owned(puppet->pid, WSET_OPT_NO_SNAPSHOTS);
	fill(puppet, MIB);
	EXPECT_PAGES(3 * MIB / PAGE, tick(windowed));

	/* Nor does a look without clearing put a page into two windows. */
	puppet_write(puppet, start, MIB, PAGE);
	tick(late);
	EXPECT_PAGES(MIB / PAGE, tick(windowed));
	EXPECT_EQ(0U, tick(windowed).pages.value);

	untrack(windowed);
	fill(puppet, MIB);
	stop(early);
	stop(late);
	EXPECT_PAGES(PAGES + 4 * MIB / PAGE, total_of(early));
	EXPECT_PAGES(3 * MIB / PAGE, total_of(late));
	EXPECT_EQ(0U, level_of(late, 0).taken);
}

static void expect_lines(struct __test_metadata *_metadata, uint64_t pages,
			 uint64_t lines, struct wset_sample sample)
{
	EXPECT_EQ(pages, sample.pages.value);
	EXPECT_EQ(lines, sample.lines.value);
	EXPECT_EQ(WSET_KIND_EXACT, sample.lines.kind);
}

TEST_PUPPET(hints_reach_both)
{
	const size_t pages = 100, size = pages * PAGE;
	unsigned long start = puppet_map(puppet, size + PAGE, THP_OFF);
	uint64_t first, second;

	shadow_start(puppet, WSET_HINTS_COMPLETE);
	first = track_manual(puppet->pid);
	shadow_write(puppet, start, size, PAGE);
	second = track_owned(puppet->pid, WSET_OPT_CHILDREN);
	shadow_write(puppet, start + LINE, size, PAGE);
	expect_lines(_metadata, pages, 2 * pages, tick(first));
	shadow_write(puppet, start + 2 * LINE, size, PAGE);
	expect_lines(_metadata, pages, 2 * pages, tick(second));
	expect_lines(_metadata, pages, pages, tick(first));

	shadow_write(puppet, start + 3 * LINE, size, PAGE);
	exit_and_await(puppet, first);
	await_exit(second);
	expect_lines(_metadata, pages, 4 * pages, total_of(first));
	expect_lines(_metadata, pages, 3 * pages, total_of(second));
}

TEST_PUPPET(an_exec_and_an_exit_reach_all)
{
	uint64_t ticked = track_manual(puppet->pid);
	uint64_t twin = track_owned(puppet->pid, 0);
	uint64_t tree = track_owned(puppet->pid, WSET_OPT_CHILDREN);
	uint64_t from_exec = track_owned(puppet->pid, WSET_OPT_FROM_EXEC);
	const uint64_t whole[] = { ticked, twin, tree };

	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(ticked));
	fill(puppet, SIZE);
	puppet_exec(puppet);
	fill(puppet, SIZE);
	EXPECT_PAGES_BESIDE(2 * PAGES, EXEC_PAGES, tick(ticked));
	EXPECT_FLAG(WSET_SAMPLE_EXEC, last_of(ticked, 0));
	fill(puppet, SIZE);
	puppet_exit(puppet);

	for (size_t i = 0; i < ARRAY_SIZE(whole); i++) {
		await_exit(whole[i]);
		EXPECT_EQ(1U, target_of(whole[i]).execs);
		EXPECT_PAGES_BESIDE(4 * PAGES, EXEC_PAGES, total_of(whole[i]));
	}
	EXPECT_PAGES(PAGES, last_of(ticked, 0));
	EXPECT_EQ(total_of(ticked).pages.value, last_of(twin, 0).pages.value);
	EXPECT_FLAG(WSET_SAMPLE_EXEC, last_of(twin, 0));
	await_exit(from_exec);
	EXPECT_PAGES_BESIDE(2 * PAGES, EXEC_PAGES, total_of(from_exec));
}

TEST_PUPPET(one_at_its_memory_limit_leaves_the_other_exact)
{
	/* At over 512 bytes for each page table, this needs more than 1 MiB. */
	const size_t sparse = 2048 * HUGE_PAGE;
	struct cgroup group;
	struct puppet greedy;
	uint64_t both, modest;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&group, GIB);
	puppet_start(&greedy);
	cgroup_set(&group, "cgroup.procs", greedy.pid);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	setting_change(WSET_PARAMETER("max_target_mb"), "1");
	both = track_cgroup(&group);
	modest = track_manual(puppet->pid);
	puppet_write(&greedy, puppet_map(&greedy, sparse, THP_OFF), sparse,
		     HUGE_PAGE);
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, tick(both));

	/* The one that has no room for these reads them first. */
	fill(puppet, 4 * SIZE);
	tick(both);
	EXPECT_PAGES(4 * PAGES, tick(modest));
	EXPECT_EQ(0U, total_of(modest).flags);
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, total_of(both));
}

TEST_PUPPET(a_parent_and_its_vforked_child_both_have_their_memory)
{
	uint64_t parent = track_manual(puppet->pid), child;

	puppet_hand_over(puppet, HEIR_VFORK);
	child = track_manual(puppet->tid);
	tick(parent);
	fill(puppet, 4 * MIB);
	EXPECT_PAGES(4 * MIB / PAGE, tick(child));
	EXPECT_PAGES(4 * MIB / PAGE, tick(parent));
	puppet_hand_back(puppet);
}

TEST_HARNESS_MAIN
