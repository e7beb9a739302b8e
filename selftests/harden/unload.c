// SPDX-License-Identifier: GPL-2.0
/* The module leaves while it has targets, and they never notice. */
#include "harden.h"

#define SIZE (2 * MIB)
#define DYING 8

/* Not by track_with(), which would untrack it from the next module. */
static uint64_t track_until_unload(struct puppet *puppet, uint64_t period_ns,
				   uint32_t flags)
{
	const struct wset_track_options options = {
		.has_period = true,
		.period_ns = period_ns,
		.options = flags,
	};
	uint64_t id;

	if (wset_client_track(client(), puppet->pid, &options, &id))
		fatal("track: %s", wset_client_message(client()));
	return id;
}

static void expect_fresh_start(struct __test_metadata *_metadata)
{
	struct wset_client *fresh;
	struct wset_status status;

	EXPECT_EQ(-1, access("/sys/module/wset", F_OK));
	EXPECT_EQ(-1, access(WSET_DEBUGFS(""), F_OK));
	ASSERT_EQ(0, module_load());
	ASSERT_EQ(0, wset_client_open(&fresh));
	ASSERT_EQ(0, wset_client_status(fresh, &status));
	EXPECT_EQ(0U, status.running + status.exited);
	wset_client_close(fresh);
}

TEST_PUPPET(targets_of_every_kind_live_on)
{
	struct puppet busy, hinted, waiting, dead;
	unsigned long start, hinted_start;
	uint64_t id;

	if (!may_unload())
		SKIP(return, NOT_ASKED);
	puppet_start(&busy);
	puppet_start(&hinted);
	puppet_start(&waiting);
	puppet_start(&dead);
	exit_and_await(&dead, track_until_unload(&dead, WSET_PERIOD_MIN_NS, 0));
	track_until_unload(&waiting, WSET_PERIOD_MAX_NS, WSET_OPT_FROM_EXEC);
	track_until_unload(puppet, WSET_PERIOD_MANUAL, 0);
	start = fill(puppet, SIZE);

	shadow_start(&hinted, 0);
	hinted_start = fill(&hinted, SIZE);
	id = track_until_unload(&hinted, WSET_PERIOD_MIN_NS, 0);
	shadow_write(&hinted, hinted_start, SIZE, PAGE);
	WAIT_UNTIL(total_of(id).hinted_pages);

	id = track_until_unload(&busy, WSET_PERIOD_MIN_NS, 0);
	puppet_loop(&busy, fill(&busy, SIZE), SIZE, PAGE);
	WAIT_UNTIL(target_of(id).scans >= 10);

	ASSERT_EQ(0, unload());
	/* Each of these would call a notifier or a probe that was left behind. */
	puppet_syscall(puppet, SYS_munmap, start, SIZE);
	puppet_exec(&waiting);
	puppet_stop_loop(&busy);
	puppet_exit(&busy);
	puppet_exit(&hinted);
	expect_fresh_start(_metadata);
}

TEST_PUPPET(accessed_bits_are_given_back)
{
	unsigned long start;
	uint64_t id;

	if (!may_unload())
		SKIP(return, NOT_ASKED);
	start = fill(puppet, SIZE);
	clear_refs(puppet->pid, 1);
	id = track_until_unload(puppet, WSET_PERIOD_MANUAL, 0);
	puppet_read(puppet, start, SIZE, PAGE);
	tick(id);
	ASSERT_EQ(0, smaps_pages(puppet->pid, start, "Referenced:"));
	ASSERT_EQ(0, unload());
	EXPECT_EQ((long)(SIZE / PAGE),
		  smaps_pages(puppet->pid, start, "Referenced:"));
}

static long step_exec_true(const unsigned long *arg __attribute__((unused)))
{
	return execlp("true", "true", NULL);
}

TEST_F_TIMEOUT(wset, targets_exit_and_exec_meanwhile, TEST_SECONDS)
{
	struct puppet dying[DYING];
	int status;

	if (!may_unload())
		SKIP(return, NOT_ASKED);
	for (int i = 0; i < DYING; i++) {
		puppet_start(&dying[i]);
		track_until_unload(&dying[i], WSET_PERIOD_MIN_NS, 0);
		fill(&dying[i], SIZE);
	}
	for (int i = 0; i < DYING; i += 2) {
		puppet_begin(&dying[i], step_exec_true, 0);
		puppet_begin(&dying[i + 1], step_syscall, SYS_exit_group);
	}
	ASSERT_EQ(0, unload());
	for (int i = 0; i < DYING; i++) {
		EXPECT_EQ(dying[i].pid, waitpid(dying[i].pid, &status, 0));
		EXPECT_EQ(0, status);
	}
	expect_fresh_start(_metadata);
}

TEST_PUPPET(dump_under_way_pins_the_module)
{
	struct raw_reply reply = {};
	struct raw_request request;
	struct raw_socket raw;
	uint64_t id;

	if (!may_unload())
		SKIP(return, NOT_ASKED);
	id = track_until_unload(puppet, WSET_PERIOD_MANUAL, 0);
	ticks(id, 256);
	raw = raw_connect();
	request = raw_about(WSET_CMD_GET_SAMPLES, WSET_A_ID, id);
	raw_start(&raw, &request, &reply);
	ASSERT_FALSE(reply.done);
	EXPECT_EQ(-EAGAIN, unload());
	raw_finish(&raw, &reply);
	EXPECT_EQ(256U, reply.count);
	EXPECT_EQ(0, unload());
}

TEST_HARNESS_MAIN
