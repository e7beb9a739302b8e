// SPDX-License-Identifier: GPL-2.0
/*
 * Fails the first allocation of an operation, then in a new trial the second,
 * and so on until a trial has none left to fail. The operation must fail
 * cleanly, or leave figures that are right or flagged.
 */
#include <glob.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "harden.h"
#include "lib/huge/rotation.h"
#include "measure/cache.h"

/* An exec makes hundreds of its own from kmalloc(), and the module none. */
#define NODE_CACHES "radix_tree_node,wset*"
/* The module's caches. Failing the checking kernel's own would only be slow. */
#define ALL_CACHES NODE_CACHES ",kmalloc-[0-9]*,skbuff_*"
#define MAX_TRIALS 300
#define MAX_WORKERS 256

/* Far enough apart to need a node, and a branch of the tree, each. */
#define PATCHES 3
#define PATCH_PAGES 64UL
#define PATCH_STRIDE (256 * MIB)
#define AREA (PATCHES * PATCH_STRIDE)
#define PAGES (PATCHES * PATCH_PAGES)

#define AFTER_EXEC "wset-after-exec"
#define PAGES_AFTER_EXEC 1024UL

struct trial {
	struct __test_metadata *metadata;
	struct puppet puppet;
	unsigned int nth;
	bool injected; /* there was an nth allocation */
	bool felt; /* the module refused, or flagged its figures */
};

static void run_trials(struct __test_metadata *_metadata,
		       void (*operation)(struct trial *), const char *caches)
{
	unsigned int nth = 0, felt = 0;
	struct trial trial;

	if (known_targets())
		SKIP(return, IN_USE);
	allow_faults(caches);
	do {
		trial = (struct trial){ .metadata = _metadata, .nth = ++nth };
		puppet_start(&trial.puppet);
		operation(&trial);
		wset_client_untrack(client(), WSET_BY_PID(trial.puppet.pid));
		puppet_kill(&trial.puppet);
		await_no_memory();
		felt += trial.felt;
		ASSERT_TRUE(__test_passed(_metadata))
		TH_LOG("at allocation %u", nth);
		ASSERT_GT(MAX_TRIALS, nth);
	} while (trial.injected);
	TH_LOG("%u allocations failed, %u of them with a refusal or a flag",
	       nth - 1, felt);
	EXPECT_FALSE(trial.felt);
	EXPECT_LT(0U, felt);
}

#define TEST_FAULTS(name) TEST_FAULTS_IN(name, ALL_CACHES)
#define TEST_FAULTS_IN(name, caches)                                \
	static void name(struct __test_metadata *, struct trial *); \
	static void try_##name(struct trial *trial)                 \
	{                                                           \
		name(trial->metadata, trial);                       \
	}                                                           \
	TEST_F_TIMEOUT(wset, name, TEST_SECONDS)                    \
	{                                                           \
		run_trials(_metadata, try_##name, caches);          \
	}                                                           \
	static void name(struct __test_metadata *_metadata, struct trial *trial)

/* ENOBUFS is netlink's own: the request or its reply was lost on the way. */
static struct raw_reply ask_failing(struct trial *trial,
				    struct raw_request request)
{
	struct __test_metadata *_metadata = trial->metadata;
	struct raw_socket raw = raw_connect();
	int armed = arm(trial->nth);
	struct raw_reply reply = raw_ask(&raw, &request);

	trial->injected = disarm(armed);
	raw_close(&raw);
	if (reply.error && reply.error != ENOBUFS)
		EXPECT_EQ(ENOMEM, reply.error);
	return reply;
}

/* Ticks again if the request was lost or refused. */
static void tick_failing(struct trial *trial, uint64_t id)
{
	uint64_t before = target_of(id).ticks;

	if (ask_failing(trial, raw_about(WSET_CMD_TICK, WSET_A_ID, id)).error &&
	    target_of(id).ticks == before)
		tick(id);
}

static unsigned long touch_patches(struct puppet *puppet, bool hinted)
{
	unsigned long start = puppet_map(puppet, AREA, THP_OFF);

	for (size_t offset = 0; offset < AREA; offset += PATCH_STRIDE)
		(hinted ? shadow_write : puppet_write)(
			puppet, start + offset, PATCH_PAGES * PAGE, PAGE);
	return start;
}

static void check(struct trial *trial, struct wset_sample sample,
		  uint64_t count, uint64_t own)
{
	trial->felt |= right_or_flagged(trial->metadata, sample, count, own,
					WSET_SAMPLE_INCOMPLETE);
}

static void check_window_and_total(struct trial *trial, uint64_t id)
{
	check(trial, last_of(id, 0), PAGES, OWN_PAGES);
	check(trial, total_of(id), PAGES, OWN_PAGES);
}

TEST_FAULTS(track)
{
	struct puppet *puppet = &trial->puppet;
	struct raw_request request =
		raw_about(WSET_CMD_TRACK, WSET_A_PID, puppet->pid);
	unsigned long start = touch_patches(puppet, false);
	struct wset_target target;
	struct raw_reply reply;

	raw_put_value(&request, WSET_A_PERIOD_NS, WSET_PERIOD_MANUAL);
	reply = ask_failing(trial, request);
	trial->felt = reply.error == ENOMEM;
	if (wset_client_target(client(), WSET_BY_PID(puppet->pid), &target)) {
		EXPECT_NE(0, reply.error);
		await_no_memory();
		target.id = track_manual(puppet->pid);
	} else {
		EXPECT_NE(ENOMEM, reply.error);
	}
	/* What was touched before must not count, cleared or not. */
	puppet_write(puppet, start, PATCH_PAGES * PAGE, PAGE);
	check(trial, tick(target.id), PATCH_PAGES, OWN_PAGES);
}

TEST_FAULTS(track_on_a_new_timer)
{
	struct raw_reply reply =
		ask_failing(trial, raw_about(WSET_CMD_TRACK, WSET_A_PID,
					     trial->puppet.pid));
	struct wset_target target;

	trial->felt = reply.error == ENOMEM;
	if (wset_client_target(client(), WSET_BY_PID(trial->puppet.pid),
			       &target)) {
		EXPECT_NE(0, reply.error);
		WAIT_UNTIL(!status_of_module().timers);
	} else {
		EXPECT_NE(ENOMEM, reply.error);
		WAIT_UNTIL(target_of(target.id).ticks);
	}
}

/* Arms the unbound workers of priority @nice. Returns how many went into @fds. */
static size_t arm_workers(int nice, unsigned int nth, int *fds)
{
	size_t count = 0;
	glob_t names;

	if (glob("/proc/[0-9]*/comm", 0, NULL, &names))
		fatal("cannot list the processes");
	for (size_t i = 0; i < names.gl_pathc && count < MAX_WORKERS; i++) {
		long pid =
			strtol(names.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		char name[128], path[64];

		if (!file_read(names.gl_pathv[i], name, sizeof(name)) ||
		    strncmp(name, "kworker/u", strlen("kworker/u")) ||
		    getpriority(PRIO_PROCESS, pid) != nice)
			continue;
		snprintf(path, sizeof(path), "/proc/%ld/fail-nth", pid);
		fds[count++] = arm_file(path, nth);
	}
	globfree(&names);
	return count;
}

static bool disarm_workers(const int *fds, size_t count)
{
	bool injected = false;

	while (count--)
		injected |= disarm(fds[count]);
	return injected;
}

/* A worker of high priority registers the MMU notifiers. */
TEST_FAULTS(registration)
{
	struct puppet *puppet = &trial->puppet;
	struct wset_track_options manual = { .has_period = true };
	int fds[MAX_WORKERS], error;
	size_t workers;
	uint64_t id;

	/* So that there is such a worker. */
	untrack(track_manual(getpid()));
	workers = arm_workers(-20, trial->nth, fds);
	error = wset_client_track(client(), puppet->pid, &manual, &id);
	trial->injected = disarm_workers(fds, workers);
	trial->felt = error;
	if (error) {
		EXPECT_EQ(-ENOMEM, error);
		await_no_memory();
		id = track_manual(puppet->pid);
	}
	touch_patches(puppet, false);
	EXPECT_PAGES(PAGES, tick(id));
}

/* The worker makes nodes, and then parks the target. */
TEST_FAULTS(timed_tick)
{
	uint64_t id = track_timed(trial->puppet.pid, 100 * MSEC), until;
	int fds[MAX_WORKERS];
	size_t workers = arm_workers(0, trial->nth, fds);

	touch_patches(&trial->puppet, false);
	until = target_of(id).ticks + 4;
	WAIT_UNTIL(target_of(id).ticks >= until);
	trial->injected = disarm_workers(fds, workers);
	EXPECT_LT(0U, workers);
	check(trial, total_of(id), PAGES, OWN_PAGES);
}

TEST_FAULTS(manual_tick)
{
	uint64_t id = track_manual(trial->puppet.pid);

	touch_patches(&trial->puppet, false);
	tick_failing(trial, id);
	EXPECT_EQ(1U, target_of(id).ticks);
	check_window_and_total(trial, id);
}

TEST_FAULTS(zero_pages)
{
	struct puppet *puppet = &trial->puppet;
	unsigned long start = puppet_map(puppet, PAGES * PAGE, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	puppet_read(puppet, start, PAGES * PAGE, PAGE);
	tick_failing(trial, id);
	trial->felt = total_of(id).flags & WSET_SAMPLE_INCOMPLETE;
	if (!trial->felt)
		EXPECT_BETWEEN(PAGES, PAGES + OWN_PAGES,
			       target_of(id).zero_pages);
}

TEST_FAULTS(hint_lines)
{
	struct wset_sample sample;
	uint64_t id;

	shadow_start(&trial->puppet, 0);
	id = track_manual(trial->puppet.pid);
	touch_patches(&trial->puppet, true);
	tick_failing(trial, id);
	check_window_and_total(trial, id);
	sample = last_of(id, 0);
	if (!(sample.flags & WSET_SAMPLE_INCOMPLETE))
		EXPECT_EQ(PAGES, sample.hinted_lines);
}

/* A series that cannot grow drops its oldest sample, and says so. */
/* Without the cache a ring fits in a page, so vmalloc() cannot step in. */
TEST_FAULTS(series_growth)
{
	pid_t pid = trial->puppet.pid;
	uint64_t id = track_manual(pid, .options = WSET_OPT_NO_CACHE);
	uint64_t bytes, full = 0;
	struct wset_sample *samples;
	struct wset_level level;
	size_t count;

	for (bytes = target_of(id).series_bytes;
	     target_of(id).series_bytes == bytes; full++)
		tick(id);
	untrack(id);
	id = track_manual(pid, .options = WSET_OPT_NO_CACHE);
	ticks(id, full - 1);
	tick_failing(trial, id);

	level = level_of(id, 0);
	samples = samples_of(id, 0, &count);
	EXPECT_EQ(full, level.taken);
	EXPECT_EQ(full - level.dropped, count);
	for (size_t i = 0; i < count; i++)
		EXPECT_EQ(level.dropped + i, samples[i].index);
	free(samples);
	trial->felt = level.dropped;
}

static long step_unmap_failing(const unsigned long *arg)
{
	int armed = arm(arg[0]);
	int error = munmap((void *)arg[1], AREA);
	bool injected = disarm(armed);

	if (error)
		munmap((void *)arg[1], AREA);
	return injected;
}

static long step_rehearse(const unsigned long *arg __attribute__((unused)))
{
	return disarm(arm(0));
}

/* The first arming faults in parts of the C library, 16 pages at a time. */
static uint64_t track_rehearsed(struct puppet *puppet)
{
	puppet_run(puppet, step_rehearse, 0);
	return track_manual(puppet->pid);
}

TEST_FAULTS(harvest_at_unmap)
{
	struct puppet *puppet = &trial->puppet;
	uint64_t id = track_rehearsed(puppet);
	unsigned long start = touch_patches(puppet, false);

	trial->injected =
		puppet_run(puppet, step_unmap_failing, trial->nth, start);
	EXPECT_LT(0U, tick(id).pages.value);
	/* Arming touches more of the C library than a step does. */
	check(trial, last_of(id, 0), PAGES, 2 * OWN_PAGES);
	check(trial, total_of(id), PAGES, 2 * OWN_PAGES);
}

static long step_die_failing(const unsigned long *arg)
{
	arm(arg[0]);
	if (arg[1])
		execl("/proc/self/exe", AFTER_EXEC, NULL);
	_exit(1);
}

static void __attribute__((constructor(102))) touch_after_exec(void)
{
	static volatile char pages[PAGES_AFTER_EXEC][PAGE];

	if (strcmp(program_invocation_name, AFTER_EXEC) != 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++)
		pages[i][0] = 1;
	/* The exit has a test of its own, so a fault that is still due never comes. */
	if (setting_number(OWN_FAIL_NTH))
		arm(INT_MAX);
	_exit(0);
}

/* Returns whether the puppet got as far as touch_after_exec(), and through it. */
static bool die_failing(struct trial *trial, uint64_t id, bool exec)
{
	pid_t pid = trial->puppet.pid;
	siginfo_t info;
	char path[64];

	puppet_begin(&trial->puppet, step_die_failing, trial->nth, exec);
	if (waitid(P_PID, pid, &info, WEXITED | WNOWAIT))
		fatal("cannot wait for a puppet: %m");
	snprintf(path, sizeof(path), "/proc/%d/fail-nth", pid);
	trial->injected = !setting_number(path);
	await_exit(id);
	return info.si_code == CLD_EXITED && !info.si_status;
}

TEST_FAULTS(harvest_at_exit)
{
	uint64_t id = track_rehearsed(&trial->puppet);

	touch_patches(&trial->puppet, false);
	EXPECT_FALSE(die_failing(trial, id, false));
	check(trial, last_of(id, 0), PAGES, 2 * OWN_PAGES);
	check(trial, total_of(id), PAGES, 2 * OWN_PAGES);
}

TEST_FAULTS_IN(exec, NODE_CACHES)
{
	uint64_t id = track_manual(trial->puppet.pid), count = PAGES_AFTER_EXEC;

	puppet_syscall(&trial->puppet, SYS_prctl, PR_SET_THP_DISABLE, 1);
	/* So that a lost node outweighs the program's own pages. */
	fill(&trial->puppet, count * PAGE);
	if (die_failing(trial, id, true))
		count += PAGES_AFTER_EXEC;
	else
		EXPECT_TRUE(trial->injected);
	check(trial, total_of(id), count, EXEC_PAGES);
}

/* Asks with @request for a group that has the puppet. */
static void track_group_failing(struct __test_metadata *_metadata,
				struct trial *trial, struct raw_request request)
{
	struct wset_target *targets;
	struct raw_reply reply;
	size_t count;

	raw_put_value(&request, WSET_A_PERIOD_NS, WSET_PERIOD_MANUAL);
	reply = ask_failing(trial, request);
	trial->felt = reply.error == ENOMEM;
	ASSERT_EQ(0, wset_client_targets(client(), &targets, &count));
	if (count) {
		EXPECT_NE(ENOMEM, reply.error);
		fill(&trial->puppet, PATCH_PAGES * PAGE);
		check(trial, tick(targets->id), PATCH_PAGES, OWN_PAGES);
		untrack(targets->id);
	} else {
		EXPECT_NE(0, reply.error);
	}
	free(targets);
}

TEST_FAULTS(track_a_tree)
{
	struct raw_request request =
		raw_about(WSET_CMD_TRACK, WSET_A_PID, trial->puppet.pid);

	raw_put_value(&request, WSET_A_OPTIONS, WSET_OPT_CHILDREN);
	track_group_failing(_metadata, trial, request);
}

TEST_FAULTS(track_a_cgroup)
{
	struct raw_request request = raw_begin(WSET_CMD_TRACK);
	static struct cgroup group;

	if (trial->nth == 1)
		cgroup_make(&group, GIB);
	cgroup_set(&group, "cgroup.procs", trial->puppet.pid);
	raw_put(&request, WSET_A_CGROUP, cgroup_name(&group),
		strlen(cgroup_name(&group)) + 1);
	track_group_failing(_metadata, trial, request);
}

static long step_fork_failing(const unsigned long *arg)
{
	int armed = arm(arg[0]);
	pid_t child = (pid_t)syscall(SYS_fork);
	bool injected;

	if (!child) {
		for (size_t page = 0; page < PATCH_PAGES; page++)
			*(volatile char *)(arg[1] + page * PAGE) = 1;
		syscall(SYS_pause);
	}
	injected = disarm(armed);
	return 2L * MAX(child, 0) + injected;
}

/* The child's entry is made in the fork, and the rest by an urgent worker. */
static void fork_failing(struct __test_metadata *_metadata, struct trial *trial,
			 bool in_worker)
{
	struct puppet *puppet = &trial->puppet;
	unsigned long start = puppet_map(puppet, PATCH_PAGES * PAGE, THP_OFF);
	struct wset_sample total;
	int fds[MAX_WORKERS];
	size_t workers;
	uint64_t id;
	long result;
	pid_t child;

	puppet_run(puppet, step_rehearse, 0);
	id = track_manual(puppet->pid, .options = WSET_OPT_CHILDREN);
	workers = in_worker ? arm_workers(-20, trial->nth, fds) : 0;
	result = puppet_run(puppet, step_fork_failing,
			    in_worker ? 0 : trial->nth, start);
	child = (pid_t)(result / 2);
	if (child)
		WAIT_UNTIL(smaps_pages(child, start, "Rss:") == PATCH_PAGES);
	tick(id);
	trial->injected = in_worker ? disarm_workers(fds, workers) : result % 2;
	total = total_of(id);
	if (!child)
		return;
	ASSERT_EQ(0, kill(child, SIGKILL));
	/* The child maps some of its libraries anew. */
	check(trial, total, PATCH_PAGES, EXEC_PAGES);
}

TEST_FAULTS(birth)
{
	fork_failing(_metadata, trial, false);
}

TEST_FAULTS(admission)
{
	fork_failing(_metadata, trial, true);
}

/* The tick makes a table of frames, the group's sets of them, and ranges. */
TEST_FAULTS(group_tick)
{
	const uint64_t pages = 4;
	struct puppet *puppet = &trial->puppet;
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_CHILDREN |
							   WSET_OPT_RANGES);
	unsigned long start = puppet_map_file(puppet, pages * PAGE,
					      MAP_SHARED | MAP_ANONYMOUS, -1);

	puppet_write(puppet, start, pages * PAGE, PAGE);
	tick_failing(trial, id);
	check(trial, last_of(id, 0), pages, OWN_PAGES);
	check(trial, total_of(id), pages, OWN_PAGES);
	if (!trial->felt)
		EXPECT_EQ(pages, last_of(id, 0).shared_pages);
	trial->felt |= target_of(id).ranges_lost;
}

/* Both map one file, each where the other does not, and touch half of it. */
TEST_FAULTS(tick_of_two_members)
{
	const size_t size = 128 * PAGE;
	struct puppet other, *both[] = { &trial->puppet, &other };
	int fd = memfd_create("shared", 0);
	static struct cgroup group;
	struct wset_sample window;
	uint64_t id;

	ASSERT_EQ(0, ftruncate(fd, size));
	if (trial->nth == 1)
		cgroup_make(&group, GIB);
	puppet_start(&other);
	for (int i = 0; i < 2; i++)
		cgroup_set(&group, "cgroup.procs", both[i]->pid);
	id = track_manual(0, .cgroup = cgroup_name(&group));
	for (int i = 0; i < 2; i++) {
		unsigned long start = puppet_map(both[i], AREA, THP_OFF) +
				      i * PAGE;

		puppet_syscall(both[i], SYS_mmap, start, size,
			       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			       puppet_lend(both[i], fd));
		puppet_write(both[i], start, size / 2, PAGE);
	}
	tick_failing(trial, id);
	window = last_of(id, 0);
	trial->felt |= window.flags & WSET_SAMPLE_INCOMPLETE;
	EXPECT_ENCLOSED(size / 2 / PAGE, 2 * OWN_PAGES, window.pages);
	EXPECT_ENCLOSED(size / 2 / PAGE, 2 * OWN_PAGES, window.live);
	EXPECT_ENCLOSED(size / 2 / PAGE, 2 * OWN_PAGES, total_of(id).pages);
	untrack(id);
	puppet_kill(&other);
	close(fd);
}

/* In a puppet: a test whose own allocations failed could not undo its settings. */
static long step_ask_for_tick(const unsigned long *arg)
{
	struct raw_request request =
		raw_about(WSET_CMD_TICK, WSET_A_ID, arg[0]);
	struct raw_socket raw = raw_connect();

	file_put("/proc/self/make-it-fail", "1");
	return raw_ask(&raw, &request).error;
}

/* A manual tick puts shared pages in the target's set, in the requester's context. */
TEST_PUPPET(a_run_of_failures_is_not_charged)
{
	const size_t size = 8 * MIB;
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_CHILDREN);
	struct puppet requester;
	unsigned long start;
	uint64_t before = 0;

	puppet_start(&requester);
	puppet_hand_over(puppet, HEIR_FORK);
	tick(id);
	start = puppet_map_file(puppet, size, MAP_SHARED | MAP_ANONYMOUS, -1);
	allow_faults("wset_shared_node");
	setting_change(FAILSLAB "task-filter", "Y");
	setting_change(FAILSLAB "times", "%d", INT_MAX);
	setting_change(FAILSLAB "probability", "100");
	for (int round = 0; round <= 16; round++) {
		puppet_write(puppet, start, size, PAGE);
		EXPECT_EQ(0, puppet_run(&requester, step_ask_for_tick, id));
		EXPECT_FLAG(WSET_SAMPLE_INCOMPLETE, last_of(id, 0));
		before = before ?: target_of(id).node_bytes;
	}
	/* A charge for each table in each round would be three times this. */
	EXPECT_GT(before + 16 * KIB, target_of(id).node_bytes);
}

static void try_reading(struct trial *trial, uint8_t command, size_t messages)
{
	struct __test_metadata *_metadata = trial->metadata;
	uint64_t id = track_manual(trial->puppet.pid);
	struct raw_reply reply;

	ticks(id, 4);
	reply = ask_failing(trial, raw_about(command, WSET_A_ID, id));
	trial->felt = reply.error;
	if (!reply.error)
		EXPECT_EQ(messages, reply.count);
	EXPECT_EQ(4U, level_of(id, 0).taken);
}

#define TEST_READING(name, command, messages)                  \
	static void try_##name(struct trial *trial)            \
	{                                                      \
		try_reading(trial, command, messages);         \
	}                                                      \
	TEST_F_TIMEOUT(wset, name, TEST_SECONDS)               \
	{                                                      \
		run_trials(_metadata, try_##name, ALL_CACHES); \
	}

TEST_READING(get_status, WSET_CMD_GET_STATUS, 1)
TEST_READING(get_targets, WSET_CMD_GET_TARGETS, 1)
TEST_READING(get_levels, WSET_CMD_GET_LEVELS, WSET_LEVELS)
TEST_READING(get_samples, WSET_CMD_GET_SAMPLES, 4)

static int count_rows(const char *text)
{
	int rows = 0;

	for (; *text; text++)
		rows += *text == '\n';
	return rows;
}

TEST_FAULTS(debugfs)
{
	static char text[64 * KIB];

	ticks(track_manual(trial->puppet.pid), 4);
	for (int i = 0; i < DEBUGFS_FILES; i++) {
		int armed, rows, error;

		ASSERT_TRUE(file_read(debugfs_files[i], text, sizeof(text)));
		rows = count_rows(text);
		armed = arm(trial->nth);
		error = file_read(debugfs_files[i], text, sizeof(text)) ? 0 :
									  errno;
		trial->injected |= disarm(armed);
		trial->felt |= error != 0;
		EXPECT_TRUE(error ? error == ENOMEM : rows == count_rows(text));
	}
}

static long step_fail_and_use_file(const unsigned long *arg)
{
	static char page[PAGE];
	int armed = arm(arg[0]);

	for (off_t at = 0; at < (off_t)(PATCHES * HUGE_PAGE); at += HUGE_PAGE)
		if (pread((int)arg[1], page, PAGE, at) != PAGE)
			return -errno;
	return disarm(armed);
}

TEST_FAULTS(reads_of_a_file)
{
	struct puppet *puppet = &trial->puppet;
	int fd = puppet_lend(puppet, scratch_file(PATCHES * HUGE_PAGE));
	struct wset_figure cache;
	uint64_t id;

	id = track_manual(puppet->pid,
			  .options = WSET_OPT_RANGES | WSET_OPT_FILE_RANGES);
	trial->injected = puppet_succeeded(
		puppet_run(puppet, step_fail_and_use_file, trial->nth, fd),
		"pread");
	cache = tick(id).cache;
	trial->felt = cache.high == WSET_UNBOUNDED;
	EXPECT_EQ(PATCHES - (uint64_t)trial->felt, cache.value);
}

/* A mapped page that cannot be told from the read ones may count twice. */
TEST_FAULTS(a_file_that_is_mapped_and_read)
{
	struct puppet *puppet = &trial->puppet;
	int fd = puppet_lend(puppet, scratch_file(2 * HUGE_PAGE));
	unsigned long start =
		puppet_map_file(puppet, HUGE_PAGE, MAP_SHARED, fd);
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample total;

	puppet_read(puppet, start, HUGE_PAGE, PAGE);
	tick_failing(trial, id);
	puppet_pread(puppet, fd, 0, 2 * HUGE_PAGE);
	tick(id);
	total = total_of(id);
	trial->felt = total.cache.kind != WSET_KIND_EXACT ||
		      total.flags & WSET_SAMPLE_INCOMPLETE;
	if (!(total.flags & WSET_SAMPLE_INCOMPLETE))
		EXPECT_ENCLOSED(HUGE_PAGE / PAGE, 0, total.cache);
}

TEST_FAULTS(splitting_huge_pages)
{
	struct puppet *puppet = &trial->puppet;
	unsigned long start = fill_huge(puppet, 2 * HUGE_PAGE);
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_SPLIT_HUGE);
	struct wset_rotation rotation = { .client = client(),
					  .target = WSET_BY_ID(id) };
	struct raw_request request =
		raw_about(WSET_CMD_SPLIT_HUGE, WSET_A_ID, id);

	puppet_write(puppet, start, 2 * HUGE_PAGE, HUGE_PAGE);
	tick(id);
	trial->felt = ask_failing(trial, request).error == ENOMEM;
	puppet_write(puppet, start, 2 * HUGE_PAGE, HUGE_PAGE);
	EXPECT_HUGE_PAGES(2, tick(id));
	EXPECT_EQ(0U, wset_rotation_end(&rotation));
	EXPECT_EQ((long)(2 * HUGE_PAGE / PAGE),
		  smaps_pages(puppet->pid, start, "AnonHugePages:"));
}

/* Half of a table's pages are touched again, which needs a second generation. */
TEST_FAULTS(idle_ages)
{
	struct puppet *puppet = &trial->puppet;
	uint64_t id = track_manual(puppet->pid), half = HUGE_PAGE / PAGE / 2;
	unsigned long start = fill(puppet, HUGE_PAGE);
	struct wset_figure idle;

	tick(id);
	sleep_ns(1300 * MSEC);
	puppet_write(puppet, start, HUGE_PAGE / 2, PAGE);
	tick_failing(trial, id);
	idle = idle_for(id, 1);
	EXPECT_ENCLOSED(half, EXEC_PAGES, idle);
	trial->felt = idle.low + half + OWN_PAGES < idle_for(id, 0).value;
}

TEST_HARNESS_MAIN
