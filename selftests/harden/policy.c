// SPDX-License-Identifier: GPL-2.0
/* Each kind of wrong request gets its errno and a message, and does nothing. */
#include <sys/wait.h>

#include "harden.h"

#define SELECTOR (BIT(WSET_A_ID) | BIT(WSET_A_PID))
#define NO_SUCH_PID (1 << 22) /* PID_MAX_LIMIT */
#define KTHREADD 2

static const uint64_t takes[] = {
	[WSET_CMD_TRACK] = BIT(WSET_A_PID) | BIT(WSET_A_PERIOD_NS) |
			   BIT(WSET_A_STEP) | BIT(WSET_A_OPTIONS) |
			   BIT(WSET_A_SEED) | BIT(WSET_A_BUDGET_PPM) |
			   BIT(WSET_A_SHIFT) | BIT(WSET_A_CGROUP),
	[WSET_CMD_UNTRACK] = SELECTOR,
	[WSET_CMD_TICK] = SELECTOR,
	[WSET_CMD_GET_STATUS] = 0,
	[WSET_CMD_GET_TARGETS] = SELECTOR | BIT(WSET_A_MEMBER),
	[WSET_CMD_GET_LEVELS] = SELECTOR | BIT(WSET_A_MEMBER),
	[WSET_CMD_GET_SAMPLES] = SELECTOR | BIT(WSET_A_LEVEL) |
				 BIT(WSET_A_FROM) | BIT(WSET_A_MEMBER),
	[WSET_CMD_STOP] = SELECTOR,
	[WSET_CMD_GET_MEMBERS] = SELECTOR | BIT(WSET_A_FROM),
	[WSET_CMD_GET_RANGES] = SELECTOR | BIT(WSET_A_FROM),
	[WSET_CMD_DISOWN] = SELECTOR,
	[WSET_CMD_SPLIT_HUGE] = SELECTOR | BIT(WSET_A_FINAL),
	[WSET_CMD_GET_IDLE] = SELECTOR,
};

static struct raw_reply ask(struct raw_request request)
{
	static struct raw_socket raw;

	if (!raw.socket)
		raw = raw_connect();
	return raw_ask(&raw, &request);
}

static struct raw_request about(uint8_t command, pid_t pid)
{
	return raw_about(command, WSET_A_PID, pid);
}

/* @offset is that of the attribute to blame, or 0 for any. */
static void expect_refusal(struct __test_metadata *_metadata,
			   struct raw_request request, int error,
			   uint32_t offset)
{
	struct raw_reply reply = ask(request);
	const struct nlattr *blamed = (void *)((char *)&request + offset);

	EXPECT_EQ(error, reply.error)
	TH_LOG("command %u, attribute %u: \"%s\"", request.generic.cmd,
	       offset ? blamed->nla_type : 0, reply.message);
	EXPECT_EQ(0U, reply.count);
	if (!can_explain(request.generic.cmd))
		return;
	EXPECT_STRNE("", reply.message)
	TH_LOG("command %u", request.generic.cmd);
	if (offset)
		EXPECT_EQ(offset, reply.offset);
}

static void expect_untracked(TEST_PARAMETERS)
{
	EXPECT_EQ(-ENOENT,
		  wset_client_untrack(client(), WSET_BY_PID(puppet->pid)));
}

TEST_PUPPET(values_out_of_range)
{
	static const struct {
		uint16_t type;
		uint64_t value;
	} cases[] = {
		{ WSET_A_PERIOD_NS, 1 },
		{ WSET_A_PERIOD_NS, WSET_PERIOD_MIN_NS - 1 },
		{ WSET_A_PERIOD_NS, WSET_PERIOD_MAX_NS + 1 },
		{ WSET_A_PERIOD_NS, UINT64_MAX },
		{ WSET_A_STEP, WSET_STEP_MIN - 1 },
		{ WSET_A_STEP, WSET_STEP_MAX + 1 },
		{ WSET_A_STEP, UINT32_MAX },
		{ WSET_A_BUDGET_PPM, WSET_BUDGET_MAX_PPM + 1 },
		{ WSET_A_BUDGET_PPM, UINT32_MAX },
		{ WSET_A_SHIFT, WSET_SHIFT_MAX + 1 },
		{ WSET_A_SHIFT, UINT32_MAX },
	};
	struct raw_request request;
	uint32_t offset;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		request = about(WSET_CMD_TRACK, puppet->pid);
		offset = raw_put_value(&request, cases[i].type, cases[i].value);
		expect_refusal(_metadata, request, ERANGE, offset);
		expect_untracked(_metadata, puppet);
	}
	request = raw_begin(WSET_CMD_GET_SAMPLES);
	raw_put_value(&request, WSET_A_ID, track_manual(puppet->pid));
	offset = raw_put_value(&request, WSET_A_LEVEL, WSET_LEVELS);
	expect_refusal(_metadata, request, ERANGE, offset);
}

TEST_PUPPET(values_at_the_ends_of_their_ranges)
{
	const uint32_t most = WSET_OPT_ALL & ~WSET_OPT_NO_SNAPSHOTS;
	struct wset_target target;

	target = target_of(track_timed(puppet->pid, WSET_PERIOD_MAX_NS,
				       .has_step = true, .step = WSET_STEP_MAX,
				       .budget_ppm = WSET_BUDGET_MAX_PPM,
				       .options = most));
	EXPECT_EQ(WSET_PERIOD_MAX_NS, target.period_ns);
	EXPECT_EQ(WSET_STEP_MAX, target.step);
	EXPECT_EQ(WSET_BUDGET_MAX_PPM, target.budget_ppm);
	EXPECT_EQ(most, target.options);
	untrack(target.id);

	target = target_of(track_manual(
		puppet->pid, .period_ns = WSET_PERIOD_MIN_NS, .has_step = true,
		.step = WSET_STEP_MIN, .has_shift = true,
		.shift = WSET_SHIFT_MAX, .has_seed = true, .seed = UINT64_MAX));
	EXPECT_EQ(WSET_PERIOD_MIN_NS, target.period_ns);
	EXPECT_EQ(WSET_STEP_MIN, target.step);
	EXPECT_EQ(WSET_SHIFT_MAX, target.shift);
	EXPECT_EQ(UINT64_MAX, target.seed);
}

TEST_PUPPET(unknown_options)
{
	for (int bit = 0; bit < 32; bit++) {
		struct raw_request request = about(WSET_CMD_TRACK, puppet->pid);
		uint32_t offset =
			raw_put_value(&request, WSET_A_OPTIONS, BIT(bit));

		if (!(BIT(bit) & WSET_OPT_ALL))
			expect_refusal(_metadata, request, EINVAL, offset);
	}
	expect_untracked(_metadata, puppet);
}

TEST_PUPPET(options_that_do_not_go_together)
{
	static const uint32_t options[] = {
		WSET_OPT_NO_SNAPSHOTS | WSET_OPT_RANGES,
		WSET_OPT_NO_SNAPSHOTS | WSET_OPT_SPLIT_HUGE,
		WSET_OPT_FILE_RANGES,
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		struct raw_request request = about(WSET_CMD_TRACK, puppet->pid);
		uint32_t offset =
			raw_put_value(&request, WSET_A_OPTIONS, options[i]);

		expect_refusal(_metadata, request, EINVAL, offset);
	}
	expect_untracked(_metadata, puppet);
}

TEST_PUPPET(budget_with_shift)
{
	struct raw_request request = about(WSET_CMD_TRACK, puppet->pid);

	raw_put_value(&request, WSET_A_BUDGET_PPM, 1000);
	raw_put_value(&request, WSET_A_SHIFT, 1);
	expect_refusal(_metadata, request, EINVAL, 0);
	expect_untracked(_metadata, puppet);
}

TEST_PUPPET(cgroups_that_are_badly_given)
{
	struct raw_request request = about(WSET_CMD_TRACK, puppet->pid);

	raw_put(&request, WSET_A_CGROUP, "/", sizeof("/"));
	expect_refusal(_metadata, request, EINVAL, 0);
	request = raw_begin(WSET_CMD_TRACK);
	raw_put(&request, WSET_A_CGROUP, "/", strlen("/"));
	expect_refusal(_metadata, request, EINVAL, 0);
	expect_untracked(_metadata, puppet);
}

TEST_PUPPET(attributes_of_another_command)
{
	uint64_t id = track_manual(puppet->pid);

	for_each_command(command) {
		for (uint16_t type = 0; type <= WSET_A_MAX + 1; type++) {
			struct raw_request request =
				about(command, puppet->pid);
			uint32_t offset = raw_put_value(&request, type, 1);

			if (!(takes[command] & BIT(type)))
				expect_refusal(_metadata, request, EINVAL,
					       offset);
		}
	}
	EXPECT_EQ(0U, target_of(id).ticks);
}

TEST_PUPPET(attributes_of_the_wrong_size)
{
	uint64_t id = track_manual(puppet->pid);

	for_each_command(command) {
		for (uint16_t type = 0; type <= WSET_A_MAX; type++) {
			for (size_t size = 0; size <= 8; size++) {
				struct raw_request request = raw_begin(command);
				uint32_t offset =
					raw_put_number(&request, type, 1, size);

				if (takes[command] & BIT(type) &&
				    type != WSET_A_CGROUP &&
				    size != attribute_size(type))
					expect_refusal(_metadata, request,
						       attribute_size(type) ?
							       EINVAL :
							       ERANGE,
						       offset);
			}
		}
	}
	EXPECT_EQ(0U, target_of(id).ticks);
}

TEST_PUPPET(missing_attributes)
{
	struct raw_request request = raw_begin(WSET_CMD_GET_SAMPLES);

	raw_put_value(&request, WSET_A_ID, track_manual(puppet->pid));
	expect_refusal(_metadata, request, EINVAL, 0);
	for_each_command(command) {
		if (command == WSET_CMD_GET_STATUS ||
		    command == WSET_CMD_GET_TARGETS)
			continue;
		request = raw_begin(command);
		if (command == WSET_CMD_GET_SAMPLES)
			raw_put_value(&request, WSET_A_LEVEL, 0);
		expect_refusal(_metadata, request, EINVAL, 0);
	}
}

TEST_PUPPET(selectors_that_select_nothing)
{
	uint64_t id = track_manual(puppet->pid);

	for_each_command(command) {
		struct raw_request both = about(command, puppet->pid);

		if (!(takes[command] & BIT(WSET_A_ID)))
			continue;
		raw_put_value(&both, WSET_A_ID, id);
		expect_refusal(_metadata, both, EINVAL, 0);
		expect_refusal(_metadata, about(command, getpid()), ENOENT, 0);
		expect_refusal(_metadata, about(command, NO_SUCH_PID), ENOENT,
			       0);
		/* The low half is that of a real ID. */
		expect_refusal(_metadata,
			       raw_about(command, WSET_A_ID, id + BIT(32)),
			       ENOENT, 0);
	}
	EXPECT_EQ(0U, target_of(id).ticks);
}

/* Generic netlink itself refuses these, and gives no message. */
TEST_PUPPET(commands_that_do_not_exist)
{
	track_manual(puppet->pid);
	EXPECT_EQ(EOPNOTSUPP, ask(raw_begin(WSET_CMD_UNSPEC)).error);
	EXPECT_EQ(EOPNOTSUPP, ask(raw_begin(UINT8_MAX)).error);
	for_each_command(command) {
		struct raw_request request = about(command, puppet->pid);

		request.header.nlmsg_flags ^= NLM_F_DUMP;
		EXPECT_EQ(EOPNOTSUPP, ask(request).error);
	}
}

TEST_PUPPET(processes_that_are_gone)
{
	siginfo_t info;

	expect_refusal(_metadata, about(WSET_CMD_TRACK, NO_SUCH_PID), ESRCH, 0);
	ASSERT_EQ(0, kill(puppet->pid, SIGKILL));
	ASSERT_EQ(0, waitid(P_PID, puppet->pid, &info, WEXITED | WNOWAIT));
	expect_refusal(_metadata, about(WSET_CMD_TRACK, puppet->pid), ESRCH, 0);
	expect_untracked(_metadata, puppet);
}

TEST_F(wset, kernel_thread)
{
	char name[32];

	if (!file_read("/proc/2/comm", name, sizeof(name)) ||
	    strcmp(name, "kthreadd\n"))
		SKIP(return, "this PID namespace has no kernel threads");
	expect_refusal(_metadata, about(WSET_CMD_TRACK, KTHREADD), EINVAL, 0);
}

TEST_PUPPET(tracking_twice)
{
	uint64_t id = track_manual(puppet->pid);

	expect_refusal(_metadata, about(WSET_CMD_TRACK, puppet->pid), EEXIST,
		       0);
	EXPECT_EQ(WSET_PERIOD_MANUAL, target_of(id).period_ns);
}

TEST_PUPPET(ticks_that_cannot_happen)
{
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_MAX_NS);

	expect_refusal(_metadata, about(WSET_CMD_TICK, puppet->pid), EINVAL, 0);
	untrack(id);
	exit_and_await(puppet, track_manual(puppet->pid));
	expect_refusal(_metadata, about(WSET_CMD_TICK, puppet->pid), ESRCH, 0);
}

TEST_HARNESS_MAIN
