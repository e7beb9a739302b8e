// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded, mangled requests to the wset family. They are sent from a new PID
 * namespace, so whatever they happen to mean, they reach no one else's targets.
 */
#include <sched.h>
#include <sys/wait.h>

#include "harden.h"

#define SEED 1
#define REQUESTS 3000
#define LAST_REQUEST_ATTRIBUTE WSET_A_FROM
#define SELF 1 /* the sender's PID in its namespace */

static uint8_t any_command(void)
{
	return WSET_CMD_TRACK + random_below(LAST_COMMAND);
}

/* Each of these makes any request invalid. */
static void add_defect(struct raw_request *request)
{
	uint32_t end = request->header.nlmsg_len;
	struct nlattr *added = (void *)((char *)request + end);
	uint16_t type = WSET_A_ID + random_below(LAST_REQUEST_ATTRIBUTE - 1);

	raw_put_value(request, type, 1);
	switch (random_below(7)) {
	case 0:
		added->nla_type = WSET_A_MAX + 1 + random_below(0x3000);
		break;
	case 1:
		added->nla_type |= NLA_F_NESTED;
		break;
	case 2:
		added->nla_len = random_below(added->nla_len);
		break;
	case 3:
		added->nla_len += 1 + random_below(60000);
		break;
	case 4:
		request->header.nlmsg_len -= 1 +
					     random_below(added->nla_len - 1);
		break;
	case 5:
		request->header.nlmsg_len = NLMSG_HDRLEN +
					    random_below(GENL_HDRLEN);
		break;
	default:
		request->header.nlmsg_len = end;
		request->generic.reserved = 1 + random_below(UINT16_MAX);
	}
}

static void send_defective(struct __test_metadata *_metadata,
			   struct raw_socket *raw,
			   uint64_t outsider __attribute__((unused)))
{
	uint64_t id;

	ASSERT_EQ(0, wset_client_track(client(), SELF,
				       &(struct wset_track_options){
					       .has_period = true },
				       &id));
	for (int i = 0; i < REQUESTS; i++) {
		struct raw_request request =
			raw_about(any_command(), WSET_A_PID, SELF);
		struct raw_reply reply;

		add_defect(&request);
		reply = raw_ask(raw, &request);
		EXPECT_EQ(EINVAL, reply.error);
		EXPECT_EQ(0U, reply.count);
		if (reply.error != EINVAL) {
			TH_LOG("request %d, command %u", i,
			       request.generic.cmd);
			break;
		}
	}
	EXPECT_EQ(0U, target_of(id).ticks);
}

static struct raw_request make_noise(uint64_t outsider)
{
	const uint64_t values[] = {
		0,
		SELF,
		SELF,
		2,
		4,
		7,
		8,
		24,
		25,
		outsider,
		WSET_PERIOD_MIN_NS,
		WSET_PERIOD_MAX_NS,
		INT32_MAX,
		1UL << 31,
		UINT32_MAX,
		1UL << 32,
		1UL << 63,
		UINT64_MAX,
		random_u64(),
	};
	struct raw_request request = raw_begin(any_command());
	size_t size;

	if (one_in(2))
		request = raw_about(request.generic.cmd, WSET_A_PID, SELF);
	while (!one_in(2) && request.header.nlmsg_len < sizeof(request) / 2) {
		uint16_t type = random_below(LAST_REQUEST_ATTRIBUTE + 2);

		if (one_in(16))
			type = WSET_A_MEMBER;
		raw_put_value(&request, type, random_of(values));
	}
	/* From the generic header on: the rest addresses the family. */
	size = request.header.nlmsg_len - NLMSG_HDRLEN;
	while (one_in(4)) {
		size_t place = NLMSG_HDRLEN + random_below(size);

		((unsigned char *)&request)[place] ^= 1 << random_below(8);
	}
	if (one_in(16))
		request.header.nlmsg_flags ^= NLM_F_ECHO << random_below(9);
	return request;
}

static bool is_documented(int error)
{
	return !error || error == EINVAL || error == ERANGE || error == ESRCH ||
	       error == ENOENT || error == EEXIST || error == EBUSY ||
	       error == EOPNOTSUPP || error == ENODATA;
}

static void send_noise(struct __test_metadata *_metadata,
		       struct raw_socket *raw, uint64_t outsider)
{
	unsigned int accepted[UINT8_MAX + 1] = {};

	for (int i = 0; i < REQUESTS; i++) {
		struct raw_request request = make_noise(outsider);
		struct raw_reply reply = raw_ask(raw, &request);

		EXPECT_TRUE(is_documented(reply.error))
		TH_LOG("request %d: %s", i, strerror(reply.error));
		accepted[request.generic.cmd] += !reply.error;
		/* A manual period is too rare to leave to chance. */
		if (!reply.error && one_in(2))
			wset_client_track(client(), SELF,
					  &(struct wset_track_options){
						  .has_period = true,
						  .options =
							  WSET_OPT_SPLIT_HUGE },
					  NULL);
	}
	/* Or the noise never got past the policies. */
	for_each_command(command)
		EXPECT_LT(0U, accepted[command]);
}

typedef void sender(struct __test_metadata *_metadata, struct raw_socket *raw,
		    uint64_t outsider);

static void send_from_namespace(TEST_PARAMETERS, sender *send_all)
{
	uint64_t outsider = track_manual(puppet->pid);
	int status;
	pid_t pid;

	pid = (pid_t)syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);
	ASSERT_LE(0, pid);
	if (!pid) {
		struct raw_socket raw = raw_connect();

		random_seed(SEED, 0);
		send_all(_metadata, &raw, outsider);
		/* Each one that was stopped is still there. */
		while (!wset_client_untrack(client(), WSET_BY_PID(SELF)))
			;
		_exit(0);
	}
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_EQ(-ENOENT, wset_client_untrack(client(), WSET_BY_PID(pid)));
	EXPECT_EQ(0U, target_of(outsider).ticks);
}

TEST_PUPPET(one_defect_is_enough_for_a_refusal)
{
	send_from_namespace(_metadata, puppet, send_defective);
}

TEST_PUPPET(noise_gets_documented_answers)
{
	send_from_namespace(_metadata, puppet, send_noise);
}

TEST_HARNESS_MAIN
