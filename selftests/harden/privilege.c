// SPDX-License-Identifier: GPL-2.0
/* Without CAP_SYS_ADMIN over the machine, nothing starts, stops or is read. */
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <netlink/msg.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "harden.h"

#define NOBODY 65534

struct stranger {
	uint64_t capabilities;
	int namespaces;
};

/* Namespaces are made while privileged, as users may be denied them. */
static void become(struct __test_metadata *_metadata, struct stranger who)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   0 };
	struct __user_cap_data_struct sets[2];

	ASSERT_EQ(0, prctl(PR_SET_KEEPCAPS, 1));
	ASSERT_EQ(0, setgroups(0, NULL));
	ASSERT_EQ(0, setresgid(NOBODY, NOBODY, NOBODY));
	ASSERT_EQ(0, setresuid(NOBODY, NOBODY, NOBODY));
	ASSERT_EQ(0, syscall(SYS_capget, &header, sets));
	for (int i = 0; i < 2; i++) {
		if (!who.namespaces)
			sets[i].permitted &= who.capabilities >> 32 * i;
		sets[i].effective = sets[i].permitted;
		sets[i].inheritable = 0;
	}
	ASSERT_EQ(0, syscall(SYS_capset, &header, sets));
	/* This trades the capabilities for a full set in the new namespace. */
	ASSERT_EQ(0, unshare(who.namespaces));
}

static void expect_eperm(struct __test_metadata *_metadata,
			 struct raw_socket *raw, struct raw_request request)
{
	struct raw_reply reply = raw_ask(raw, &request);

	EXPECT_EQ(EPERM, reply.error)
	TH_LOG("command %u", request.generic.cmd);
	EXPECT_EQ(0U, reply.count);
	if (can_explain(request.generic.cmd))
		EXPECT_NE(NULL, strstr(reply.message, "CAP_SYS_ADMIN"));
}

/* The answer must not tell a target from any other process, either. */
static void expect_no_requests(struct __test_metadata *_metadata,
			       struct raw_socket *raw, pid_t target)
{
	for_each_command(command) {
		expect_eperm(_metadata, raw,
			     raw_about(command, WSET_A_PID, target));
		expect_eperm(_metadata, raw,
			     raw_about(command, WSET_A_PID, getpid()));
	}
	expect_eperm(_metadata, raw, raw_begin(WSET_CMD_GET_TARGETS));
}

/* From @directory, as an administrator may have opened debugfs's root up. */
static void expect_no_files(struct __test_metadata *_metadata, int directory)
{
	for (int i = 0; i < DEBUGFS_FILES; i++) {
		int fd =
			openat(directory, basename(debugfs_files[i]), O_RDONLY);
		int error = errno;

		EXPECT_EQ(-1, fd);
		EXPECT_TRUE(error == EACCES || error == EPERM);
	}
}

static void expect_shut_out(TEST_PARAMETERS, struct stranger who)
{
	int directory = open(WSET_DEBUGFS(""), O_PATH | O_DIRECTORY);
	struct raw_socket inherited = raw_connect(), own;
	uint64_t id = track_manual(puppet->pid);
	int status;
	pid_t pid;

	ASSERT_LE(0, directory);
	pid = fork();
	ASSERT_LE(0, pid);
	if (!pid) {
		become(_metadata, who);
		expect_no_requests(_metadata, &inherited, puppet->pid);
		/* The family need not exist in another network namespace. */
		if (raw_open(&own))
			expect_no_requests(_metadata, &own, puppet->pid);
		else
			EXPECT_NE(0, who.namespaces & CLONE_NEWNET);
		expect_no_files(_metadata, directory);
		_exit(0);
	}
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_EQ(0U, target_of(id).ticks);
	EXPECT_EQ(-ENOENT, wset_client_untrack(client(), WSET_BY_PID(pid)));
}

TEST_PUPPET(ordinary_user)
{
	expect_shut_out(_metadata, puppet, (struct stranger){});
}

TEST_PUPPET(network_administrator)
{
	expect_shut_out(_metadata, puppet,
			(struct stranger){
				.capabilities = BIT(CAP_NET_ADMIN) });
}

TEST_PUPPET(debugger_and_profiler)
{
	expect_shut_out(_metadata, puppet,
			(struct stranger){ .capabilities = BIT(CAP_SYS_PTRACE) |
							   BIT(CAP_PERFMON) });
}

TEST_PUPPET(root_of_a_user_namespace)
{
	expect_shut_out(_metadata, puppet,
			(struct stranger){ .namespaces = CLONE_NEWUSER });
}

TEST_PUPPET(root_of_a_user_and_a_network_namespace)
{
	expect_shut_out(_metadata, puppet,
			(struct stranger){ .namespaces = CLONE_NEWUSER |
							 CLONE_NEWNET });
}

/* As when a setuid program is given the socket as its standard output. */
TEST_PUPPET(root_writing_to_a_socket_of_an_ordinary_user)
{
	struct raw_socket raw;

	track_manual(puppet->pid);
	ASSERT_EQ(0, seteuid(NOBODY));
	raw = raw_connect();
	ASSERT_EQ(0, seteuid(0));
	expect_no_requests(_metadata, &raw, puppet->pid);
}

static void note_groups(struct nlmsghdr *message, void *has_groups)
{
	*(bool *)has_groups =
		nlmsg_find_attr(message, GENL_HDRLEN, CTRL_ATTR_MCAST_GROUPS);
}

static bool family_has_groups(const char *name)
{
	struct raw_request request = raw_begin(WSET_CMD_UNSPEC);
	struct raw_socket raw = raw_connect();
	bool has_groups;
	struct raw_reply reply = { .visit = note_groups,
				   .context = &has_groups };

	raw.family = GENL_ID_CTRL;
	request.generic.cmd = CTRL_CMD_GETFAMILY;
	raw_put(&request, CTRL_ATTR_FAMILY_NAME, name, strlen(name) + 1);
	raw_start(&raw, &request, &reply);
	if (reply.count != 1)
		fatal("cannot look up the family %s", name);
	raw_close(&raw);
	return has_groups;
}

TEST(no_multicast_group)
{
	EXPECT_FALSE(family_has_groups(WSET_GENL_NAME));
	/* The same look-up does find a group where there is one. */
	EXPECT_TRUE(family_has_groups("nlctrl"));
}

TEST_HARNESS_MAIN
