// SPDX-License-Identifier: GPL-2.0
/* wsetctl record, with the module. */
#include <linux/capability.h>
#include <sys/prctl.h>

#include "actor.h"
#include "common/system.h"
#include "kselftest_harness.h"
#include "lib/recording/overview.h"
#include "support.h"

FIXTURE(live)
{
	const char *path;
};

FIXTURE_SETUP(live)
{
	stop_damon_stat();
	self->path = scratch_path("a.wset");
}

FIXTURE_TEARDOWN(live)
{
	undo_all();
}

struct tally {
	uint64_t inside, unnamed;
};

/* The pages in the actor's region, and those anywhere that have no mapping. */
static struct tally tally(const struct wset_recording *recording,
			  struct wset_ranges ranges, uint64_t region)
{
	struct tally pages = { 0 };
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next)) {
		const struct wset_range *range = &next.range;
		const struct wset_space *space = wset_spaces_find(
			recording->spaces, range->pid, range->time_ns);

		for (size_t i = 0; i < WSET_RANGE_PAGES; i++) {
			uint64_t address = range->address + i * PAGE;
			const struct wset_mapping *mapping;

			if (!(range->bitmap[i / 64] >> i % 64 & 1))
				continue;
			mapping = wset_space_lookup(space, address,
						    range->time_ns, NULL);
			pages.inside += address - region < ACTOR_FILLED;
			pages.unnamed += !mapping ||
					 mapping->time_ns > range->time_ns;
		}
	}
	return pages;
}

static void tick_and_go(const struct invocation *recorder, unsigned int nth,
			pid_t root)
{
	pid_t pid = await_word(recorder, "waiting", nth);

	if (wset_client_tick(client(), WSET_BY_PID(root)))
		fatal("cannot tick");
	kill(pid, SIGUSR1);
}

TEST_F_TIMEOUT(live, windows_hold_the_pages_of_a_child_after_its_exec,
	       TEST_SECONDS)
{
	struct invocation recorder = record_begin(
		NULL, self->path,
		"--period manual -- ./actor pid fork exec fill wait touch wait");
	pid_t root = await_word(&recorder, "pid", 0);
	const struct wset_window *windows;
	struct wset_recording *recording;
	uint64_t region;

	tick_and_go(&recorder, 0, root);
	tick_and_go(&recorder, 1, root);
	recorder = invoke_end(recorder);
	ASSERT_EQ(0, recorder.status);
	EXPECT_SAYS("s in /tmp/", recorder.err);
	EXPECT_FALSE(is_tracked(root));
	region = await_word(&recorder, "filled", 0);
	recording = load(self->path);
	windows = recording->windows[0];
	EXPECT_EQ(0U, recording->gap_count);
	ASSERT_EQ(3U, recording->report.series[0].count);
	EXPECT_EQ(ACTOR_FILLED / PAGE,
		  tally(recording, windows[0].ranges, region).inside);
	EXPECT_EQ(ACTOR_HOT / PAGE,
		  tally(recording, windows[1].ranges, region).inside);
	for (size_t i = 0; i < 3; i++) {
		EXPECT_TRUE(windows[i].complete);
		EXPECT_EQ(0U, tally(recording, windows[i].ranges, 0).unnamed);
	}
	ASSERT_EQ(2U, recording->member_count);
	EXPECT_EQ(root, recording->members[0].target.pid);
	EXPECT_LE(ACTOR_FILLED / PAGE,
		  wset_report_total(&recording->members[1])->pages.value);
}

static bool has_levels(const struct wset_recording *recording)
{
	return recording->has_levels;
}

static bool has_sample(const struct wset_recording *recording)
{
	return recording->report.series[0].count;
}

static struct invocation attach(const char *path, pid_t pid, const char *period)
{
	struct invocation recorder = record_begin(
		NULL, path, text_of("--period %s -p %d", period, pid));

	await_recording(path, has_levels);
	return recorder;
}

TEST_F_TIMEOUT(live, cold_is_what_an_attached_process_left_alone, TEST_SECONDS)
{
	struct wset_recording *recording;
	struct wset_overview overview;
	struct invocation recorder;
	struct puppet puppet;
	pid_t pid = start_target(&puppet);
	uint64_t region = puppet_map(&puppet, ACTOR_FILLED, THP_OFF), rss;

	puppet_write(&puppet, region, ACTOR_FILLED, PAGE);
	recorder = attach(self->path, pid, "manual");
	puppet_write(&puppet, region, ACTOR_HOT, PAGE);
	ASSERT_EQ(0, wset_client_tick(client(), WSET_BY_PID(pid)));
	rss = proc_field(pid, "smaps_rollup", "Rss:") * KIB;
	kill(recorder.pid, SIGINT);
	EXPECT_STATUS(0, invoke_end(recorder));
	EXPECT_FALSE(is_tracked(pid));
	recording = load(self->path);
	EXPECT_TRUE(recording->whole);
	wset_overview_compute(&overview, recording);
	EXPECT_BETWEEN(rss - OWN_PAGES * PAGE, rss,
		       overview.cold[0].resident_bytes);
	EXPECT_BETWEEN(ACTOR_HOT, ACTOR_HOT + OWN_PAGES * PAGE,
		       overview.cold[0].resident_bytes -
			       overview.cold[0].cold_bytes);
}

TEST_F_TIMEOUT(live, a_killed_recorder_leaves_its_samples_and_no_target,
	       TEST_SECONDS)
{
	struct puppet puppet;
	pid_t pid = start_target(&puppet);
	struct invocation recorder = attach(self->path, pid, "100ms");

	await_recording(self->path, has_sample);
	kill(recorder.pid, SIGKILL);
	waitpid(recorder.pid, NULL, 0);
	WAIT_UNTIL(!is_tracked(pid));
	EXPECT_FALSE(load(self->path)->whole);
	EXPECT_TRUE(load(self->path)->windows[0][0].complete);
}

/* Starts processes for a few seconds, whatever the machine's speed. */
static void record_spawns(const char *path, const char *options)
{
	static const char loop[] = "while :; do /bin/true; done";
	const char *script = scratch_path("script");
	struct invocation done;

	put_bytes(script, loop, strlen(loop));
	done = invoke_end(record_begin(
		NULL, path,
		text_of("--exact --duration 6s %s -- sh %s", options, script)));
	if (done.status)
		fatal("record failed: %s", done.err);
}

TEST_F_TIMEOUT(live, a_thinned_recording_has_the_ranges_that_were_drawn,
	       TEST_SECONDS)
{
	struct wset_recording *recording;
	size_t drawn = 0;

	record_spawns(self->path, "--thin 64");
	recording = load(self->path);
	for (size_t i = 0; i < recording->report.series[0].count; i++) {
		const struct wset_window *window = &recording->windows[0][i];

		drawn += window->lot == WSET_LOT_DRAWN;
		EXPECT_TRUE(window->lot == WSET_LOT_OMITTED ?
				    !window->pages :
				    window->pages >=
					    window->sample->pages.value);
	}
	EXPECT_BETWEEN(recording->report.series[0].count / 64,
		       recording->report.series[0].count / 64 + 1, drawn);
	EXPECT_STATUS(0, wsetctl("report %s --maps --level total", self->path));
}

TEST_F_TIMEOUT(live, brief_processes_are_left_out_and_change_no_figure,
	       TEST_SECONDS)
{
	struct wset_recording *all, *plain;
	struct wset_overview of_all, of_plain;
	struct wset_failure failure;

	record_spawns(self->path, "");
	all = load(self->path);
	plain = wset_recording_open_parts(self->path, 0, &failure);
	EXPECT_EQ(all->report.target.processes, all->member_count);
	EXPECT_GT(all->census_count / 2, plain->census_count);
	wset_overview_compute(&of_all, all);
	wset_overview_compute(&of_plain, plain);
	for (int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		EXPECT_EQ(of_all.cold[k].windows, of_plain.cold[k].windows);
		EXPECT_EQ(of_all.cold[k].cold_bytes,
			  of_plain.cold[k].cold_bytes);
	}
}

TEST_F_TIMEOUT(live, each_repeat_ends_its_target_and_no_other, TEST_SECONDS)
{
	struct puppet puppet;
	pid_t pid = start_target(&puppet);
	uint64_t id = track_manual(pid);
	struct wset_status before = status_of_module(), now;
	struct invocation recorder =
		record_begin(NULL, self->path,
			     text_of("--repeat 2 --duration 2s -p %d", pid));

	await_recording(wset_run_path(self->path, 2), has_levels);
	now = status_of_module();
	EXPECT_GE(before.running + before.exited + 1, now.running + now.exited);
	EXPECT_STATUS(0, invoke_end(recorder));
	EXPECT_EQ((uint32_t)WSET_STATE_RUNNING, target_of(id).state);
}

TEST_F_TIMEOUT(live, a_target_that_another_untracks_ends_the_file, TEST_SECONDS)
{
	struct puppet puppet;
	pid_t pid = start_target(&puppet);
	struct invocation recorder = attach(self->path, pid, "manual");

	ASSERT_EQ(0, wset_client_untrack(client(), WSET_BY_PID(pid)));
	recorder = invoke_end(recorder);
	EXPECT_EQ(125, recorder.status);
	EXPECT_SAYS("another process untracked", recorder.err);
	EXPECT_TRUE(load(self->path)->whole);
}

static void lose_privilege(void)
{
	prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN);
	prctl(PR_CAPBSET_DROP, CAP_PERFMON);
}

TEST_F_TIMEOUT(live, without_privilege_it_takes_the_next_engine, TEST_SECONDS)
{
	struct invocation done = invoke_end(
		record_begin(lose_privilege, self->path, "-- ./actor pid"));

	EXPECT_EQ(0, done.status);
	EXPECT_SAYS("using the proc engine", done.err);
	EXPECT_EQ(WSET_ENGINE_PROC, load(self->path)->report.target.engine);
	done = invoke_end(record_begin(lose_privilege, self->path,
				       "--sample-shift 1 -- ./actor pid"));
	EXPECT_EQ(0, done.status);
	EXPECT_SAYS("missing levels: wset needs CAP_SYS_ADMIN", done.err);
	EXPECT_TRUE(load(self->path)->whole);
}

TEST_HARNESS_MAIN
