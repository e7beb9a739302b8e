// SPDX-License-Identifier: GPL-2.0
/* What each command does when it is given good input. */
#include <sys/prctl.h>

#include "invoke.h"
#include "kselftest_harness.h"

#define HOSTILE_COMM "a \"b\n\xff\033[2J"

FIXTURE(cli)
{
	struct puppet puppet;
	pid_t pid;
};

FIXTURE_SETUP(cli)
{
	stop_damon_stat();
	self->pid = start_target(&self->puppet);
}

FIXTURE_TEARDOWN(cli)
{
	undo_all();
}

static struct wset_target target_by_pid(pid_t pid)
{
	struct wset_target target;

	if (wset_client_target(client(), WSET_BY_PID(pid), &target))
		fatal("PID %d is not tracked", pid);
	return target;
}

static json_t *entry_of(const char *document, pid_t pid)
{
	json_t *targets = json_at(parse_json(document), "targets");

	for (size_t i = 0; i < json_array_size(targets); i++)
		if (integer_at(json_array_get(targets, i), "pid") ==
		    (uint64_t)pid)
			return json_array_get(targets, i);
	fatal("no PID %d in %s", pid, document);
}

/* Ticks after touching 100, 200, ... fresh pages. */
static void touch_and_tick(struct puppet *puppet, uint64_t id, int ticks)
{
	unsigned long start = puppet_map(puppet, 16 * MIB, THP_OFF);

	for (int i = 1; i <= ticks; i++) {
		puppet_write(puppet, start, i * 100 * PAGE, PAGE);
		start += i * 100 * PAGE;
		tick(id);
	}
}

TEST_F_TIMEOUT(cli, track_has_the_documented_defaults, TEST_SECONDS)
{
	struct invocation track = wsetctl("track %d", self->pid);
	struct wset_target target = target_by_pid(self->pid);

	EXPECT_STATUS(0, track);
	EXPECT_STREQ("", track.out);
	EXPECT_STREQ("", track.err);
	EXPECT_EQ(20 * MSEC, target.period_ns);
	EXPECT_EQ(2U, target.step);
	EXPECT_EQ(20000U, target.budget_ppm);
	EXPECT_EQ(0U, target.options);
	EXPECT_STATUS(0, wsetctl("untrack %d", self->pid));
	EXPECT_FALSE(is_tracked(self->pid));
}

TEST_F_TIMEOUT(cli, track_passes_each_option_on, TEST_SECONDS)
{
	struct wset_target target;

	EXPECT_STATUS(
		0,
		wsetctl("track %d --period 0.5S --step=3 --max-overhead 0.5%% --no-snapshots --no-idle-skip",
			self->pid));
	target = target_by_pid(self->pid);
	EXPECT_EQ(500 * MSEC, target.period_ns);
	EXPECT_EQ(3U, target.step);
	EXPECT_EQ(5000U, target.budget_ppm);
	EXPECT_EQ((uint32_t)(WSET_OPT_NO_SNAPSHOTS | WSET_OPT_NO_IDLE_SKIP),
		  target.options);
	EXPECT_SAYS("--no-snapshots", wsetctl("series %d", self->pid).err);
	untrack(target.id);

	wsetctl("track --sample-shift 3 --seed 77 %d", self->pid);
	target = target_by_pid(self->pid);
	EXPECT_EQ(3U, target.shift);
	EXPECT_EQ(77U, target.seed);
	untrack(target.id);

	wsetctl("track --exact %d", self->pid);
	EXPECT_EQ(0U, target_by_pid(self->pid).budget_ppm);
}

TEST_F_TIMEOUT(cli, several_pids_at_once, TEST_SECONDS)
{
	struct puppet second;
	pid_t a = self->pid, b = start_target(&second);
	const char *all;

	EXPECT_STATUS(0, wsetctl("track --period manual %d,%d %d", a, b, a));
	EXPECT_STATUS(0, wsetctl("tick %d %d", a, b));
	EXPECT_STATUS(0, wsetctl("tick %d", b));
	all = wsetctl("levels --json").out;
	EXPECT_EQ(1U, integer_at(entry_of(all, a), "ticks"));
	EXPECT_EQ(2U, integer_at(entry_of(all, b), "ticks"));
	all = wsetctl("levels %d %d", b, a).out;
	EXPECT_EQ(all, strstr(all, text_of("PID %d ", b)));
	EXPECT_SAYS(text_of("\n\nPID %d ", a), all);
	EXPECT_STATUS(0, wsetctl("untrack %d %d", a, b));
	EXPECT_FALSE(is_tracked(a) || is_tracked(b));
}

TEST_F_TIMEOUT(cli, untrack_all_leaves_nothing, TEST_SECONDS)
{
	struct wset_status status = status_of_module();
	struct puppet second;
	uint64_t id;

	if (status.running || status.exited)
		SKIP(return, "somebody else has targets");
	track_manual(self->pid);
	id = track_manual(start_target(&second));
	puppet_exit(&second);
	await_exit(id);
	EXPECT_STATUS(0, wsetctl("untrack --all"));
	status = status_of_module();
	EXPECT_EQ(0U, status.running + status.exited);
	EXPECT_STATUS(0, wsetctl("untrack --all"));
	EXPECT_SAYS("Nothing is tracked", wsetctl("levels").out);
	EXPECT_STREQ("{\"version\": 1, \"targets\": []}\n",
		     wsetctl("--json levels").out);
}

TEST_F_TIMEOUT(cli, levels_gives_the_known_figures, TEST_SECONDS)
{
	const char *text;
	json_t *target;

	touch_and_tick(&self->puppet, track_manual(self->pid), 5);
	target =
		entry_of(wsetctl("levels --json %d", self->pid).out, self->pid);
	EXPECT_STREQ("running", json_string_value(json_at(target, "state")));
	EXPECT_EQ(5U, integer_at(target, "ticks"));
	EXPECT_EQ(8U, json_array_size(json_at(target, "levels")));
	EXPECT_EQ(5U, integer_at(target, "levels.0.samples"));
	EXPECT_BETWEEN(500, 500 + OWN_PAGES,
		       integer_at(target, "levels.0.pages.last"));
	EXPECT_BETWEEN(300, 300 + OWN_PAGES,
		       integer_at(target, "levels.0.pages.median"));
	EXPECT_BETWEEN(1000, 1000 + OWN_PAGES,
		       integer_at(target, "levels.1.pages.max"));
	EXPECT_BETWEEN(1500, 1500 + OWN_PAGES,
		       integer_at(target, "levels.7.pages.last"));
	EXPECT_EQ(64 * integer_at(target, "levels.7.pages.last"),
		  integer_at(target, "levels.7.lines.high"));
	EXPECT_STREQ("bound",
		     json_string_value(json_at(target, "levels.7.lines.kind")));
	EXPECT_TRUE(json_is_null(json_at(target, "levels.2.pages.median")));
	EXPECT_LE(1500 * PAGE, integer_at(target, "rss_bytes"));

	text = wsetctl("levels %d", self->pid).out;
	EXPECT_SAYS(text_of("Total: %lu pages",
			    integer_at(target, "levels.7.pages.last")),
		    text);
	EXPECT_SAYS("in a typical window of 1 tick", text);
	EXPECT_SAYS("wsetctl run --lines",
		    wsetctl("levels -v %d", self->pid).out);
}

TEST_F_TIMEOUT(cli, series_lists_each_sample, TEST_SECONDS)
{
	const char *text;
	json_t *root;

	touch_and_tick(&self->puppet, track_manual(self->pid), 4);
	root = parse_json(wsetctl("series --json %d --level 0", self->pid).out);
	text = wsetctl("series %d", self->pid).out;
	ASSERT_EQ(4U, json_array_size(json_at(root, "series")));
	for (uint64_t i = 0; i < 4; i++) {
		json_t *sample = json_at(root, text_of("series.%lu", i));
		uint64_t pages = integer_at(sample, "pages.value");

		EXPECT_EQ(i, integer_at(sample, "index"));
		EXPECT_BETWEEN(100 * (i + 1), 100 * (i + 1) + OWN_PAGES, pages);
		EXPECT_SAYS(text_of(" %lu ", pages), text);
	}
	root = parse_json(wsetctl("series --json %d --level 1", self->pid).out);
	EXPECT_BETWEEN(1000, 1000 + OWN_PAGES,
		       integer_at(root, "series.0.pages.value"));
}

TEST_F_TIMEOUT(cli, a_full_series_shows_what_it_dropped, TEST_SECONDS)
{
	uint64_t id = track_manual(self->pid, .has_step = true, .step = 1);
	json_t *root;

	/* Level 0 holds 32768. */
	for (int i = 0; i < 32768 + 10; i++)
		ASSERT_EQ(0, wset_client_tick(client(), WSET_BY_ID(id)));
	root = entry_of(wsetctl("levels --json %d", self->pid).out, self->pid);
	EXPECT_EQ(32768U, integer_at(root, "levels.0.samples"));
	EXPECT_EQ(10U, integer_at(root, "levels.0.dropped"));
	EXPECT_EQ(5U, integer_at(root, "levels.1.dropped"));
	EXPECT_SAYS("at level 0: 10; level 1: 5",
		    json_string_value(json_at(root, "notes.0")));
}

TEST_F_TIMEOUT(cli, list_shows_targets_and_limits, TEST_SECONDS)
{
	uint64_t id = track_timed(self->pid, 250 * MSEC);
	const char *document;

	EXPECT_SAYS(text_of("%d running   250 ms    2 ", self->pid),
		    wsetctl("list").out);
	puppet_exit(&self->puppet);
	await_exit(id);
	document = wsetctl("list --json").out;
	EXPECT_STREQ("exited",
		     json_string_value(
			     json_at(entry_of(document, self->pid), "state")));
	EXPECT_EQ((uint64_t)setting_number(WSET_PARAMETER("max_targets")),
		  integer_at(parse_json(document), "status.max_targets"));
}

static long step_rename(const unsigned long *arg __attribute__((unused)))
{
	return prctl(PR_SET_NAME, HOSTILE_COMM);
}

TEST_F_TIMEOUT(cli, a_hostile_name_stays_text, TEST_SECONDS)
{
	const char *const commands[] = { "list",
					 text_of("levels %d", self->pid),
					 text_of("series %d", self->pid) };

	ASSERT_EQ(0, puppet_run(&self->puppet, step_rename, 0));
	tick(track_manual(self->pid));
	for (int i = 0; i < 3; i++) {
		const char *json = wsetctl("%s --json", commands[i]).out;
		json_t *named = i < 2 ? entry_of(json, self->pid) :
					parse_json(json);

		EXPECT_SAYS("a \"b\\012\\377\\033[2J",
			    wsetctl("%s", commands[i]).out);
		EXPECT_STREQ("a \"b\n\ufffd\033[2J",
			     json_string_value(json_at(named, "comm")));
	}
}

TEST_F_TIMEOUT(cli, a_thread_stands_for_its_process, TEST_SECONDS)
{
	struct invocation track;

	puppet_hand_over(&self->puppet, HEIR_THREAD);
	track = wsetctl("track %d", self->puppet.tid);
	EXPECT_STATUS(0, track);
	EXPECT_SAYS(text_of("as PID %d", self->pid), track.err);
	EXPECT_TRUE(is_tracked(self->pid));
}

TEST_HARNESS_MAIN
