// SPDX-License-Identifier: GPL-2.0
/* wset_tick() itself, with the test in the recorder's place. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel/channel.h"
#include "common/common.h"
#include "common/harness.h"
#include "wset.h"

#define NOBODY 65534

static int listen_as(pid_t pid)
{
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, pid);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if (bind(fd, (struct sockaddr *)&address, size) || listen(fd, 8))
		fatal("cannot listen: %m");
	return fd;
}

static int events[2];

static void on_signal(int number __attribute__((unused)))
{
	if (write(events[1], "s", 1) != 1)
		_exit(1);
}

/* The child writes 'r' to @events once its call has returned. */
static pid_t fork_caller(int listener)
{
	pid_t pid = pipe(events) ? -1 : fork();

	if (pid)
		return pid;
	close(listener);
	signal(SIGUSR1, on_signal);
	wset_tick();
	_exit(write(events[1], "r", 1) != 1);
}

static char next_event(void)
{
	char event = 0;

	return read(events[0], &event, 1) == 1 ? event : 0;
}

TEST(without_a_recorder_it_leaves_no_trace)
{
	int lowest = dup(0);

	close(lowest);
	errno = EDOM;
	for (int i = 0; i < 1000; i++)
		wset_tick();
	EXPECT_EQ(EDOM, errno);
	EXPECT_EQ(lowest, dup(0));
}

TEST(it_waits_for_the_answer_through_signals)
{
	int listener = listen_as(getpid());
	pid_t pid = fork_caller(listener);
	int call = accept(listener, NULL, NULL);
	struct pollfd returned = { .fd = events[0], .events = POLLIN };

	for (int i = 0; i < 3; i++) {
		kill(pid, SIGUSR1);
		EXPECT_EQ('s', next_event());
		EXPECT_EQ(0, poll(&returned, 1, 20));
	}
	close(call);
	EXPECT_EQ('r', next_event());
}

TEST(it_is_let_go_when_the_recorder_dies)
{
	struct pollfd called = { .fd = listen_as(getpid()), .events = POLLIN };

	fork_caller(called.fd);
	ASSERT_EQ(1, poll(&called, 1, -1));
	close(called.fd);
	EXPECT_EQ('r', next_event());
}

TEST(it_does_not_wait_for_another_user)
{
	int listener;

	if (seteuid(NOBODY))
		SKIP(return, "only root can listen as another user");
	listener = listen_as(getpid());
	ASSERT_EQ(0, seteuid(0));
	fork_caller(listener);
	EXPECT_EQ('r', next_event());
}

TEST_HARNESS_MAIN
