// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/rotator.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/render/format.h"
#include "lib/huge/rotation.h"

#define CHANNEL_FD (STDERR_FILENO + 1)

/* Carries the outcome of its start here, and then IDs there. */
static int channel = -1;

static void step_all(GArray *rotations, bool ending)
{
	for (size_t i = rotations->len; i--;) {
		struct wset_rotation *rotation =
			&g_array_index(rotations, struct wset_rotation, i);
		int err = ending ? -ESRCH : wset_rotation_step(rotation);

		if (err == -ESRCH || err == -ENOENT || err == -ENODEV) {
			wset_rotation_end(rotation);
			g_array_remove_index_fast(rotations, i);
		}
	}
}

/* False once wsetctl has gone. */
static bool take_targets(GArray *rotations, struct wset_client *client)
{
	struct wset_rotation rotation = { .client = client };
	ssize_t got;

	while ((got = recv(CHANNEL_FD, &rotation.target.id,
			   sizeof(rotation.target.id), MSG_DONTWAIT)) > 0)
		g_array_append_val(rotations, rotation);
	return got < 0 && errno == EAGAIN;
}

static void rotate(struct wset_client *client, int signal_fd)
{
	g_autoptr(GArray) rotations =
		g_array_new(false, false, sizeof(struct wset_rotation));
	struct pollfd signals = { .fd = signal_fd, .events = POLLIN };
	bool more, ending;

	do {
		more = take_targets(rotations, client);
		step_all(rotations, false);
		ending = poll(&signals, 1,
			      WSET_ROTATION_STEP_NS / NSEC_PER_MSEC) > 0;
	} while (!ending && (more || rotations->len));
	step_all(rotations, true);
}

/*
 * Leaves the terminal, and all descriptors but @fd: a pipe would keep its reader
 * waiting, and wsetctl's socket would keep an owned target alive.
 */
static bool detach(int fd)
{
	int null;

	if (setsid() < 0 || chdir("/") || dup2(fd, CHANNEL_FD) < 0)
		return false;
	closefrom(CHANNEL_FD + 1);
	null = open("/dev/null", O_RDWR);
	for (int i = 0; i < CHANNEL_FD; i++)
		if (dup2(null, i) < 0)
			return false;
	return true;
}

static _Noreturn void become_rotator(int fd)
{
	struct wset_client *client = NULL;
	int signal_fd, err;
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGHUP);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	prctl(PR_SET_NAME, "wset-rotator");
	if (!detach(fd))
		_exit(EXIT_FAILURE);
	signal_fd = signalfd(-1, &endings, 0);
	err = signal_fd < 0 ? -errno : wset_client_open(&client);
	send(CHANNEL_FD, &err, sizeof(err), MSG_NOSIGNAL);
	if (!err)
		rotate(client, signal_fd);
	_exit(err ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* Two forks, so that it descends from nothing that is about to be tracked. */
static int spawn(void)
{
	int ends[2], err = -ECHILD;
	pid_t parent;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	parent = fork();
	if (!parent) {
		if (!fork())
			become_rotator(ends[1]);
		_exit(EXIT_SUCCESS);
	}
	if (parent < 0)
		err = -errno;
	else
		waitpid(parent, NULL, 0);
	close(ends[1]);
	recv(ends[0], &err, sizeof(err), 0);
	if (err)
		close(ends[0]);
	else
		channel = ends[0];
	return err;
}

/* Without these the module would split pages that nothing maps huge again. */
static bool may_collapse(void)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	uint32_t needed = CAP_TO_MASK(CAP_SYS_NICE) |
			  CAP_TO_MASK(CAP_SYS_PTRACE) |
			  CAP_TO_MASK(CAP_DAC_OVERRIDE);

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[0].effective & needed) == needed;
}

bool rotator_start(void)
{
	int err;

	if (!may_collapse()) {
		complain(
			"--split-huge needs CAP_SYS_NICE, CAP_SYS_PTRACE and CAP_DAC_OVERRIDE, to map the pages huge again; run wsetctl as root, as with sudo");
		return false;
	}
	err = channel < 0 ? spawn() : 0;
	if (err)
		complain("cannot start the process that --split-huge needs: %s",
			 strerror(-err));
	return !err;
}

bool rotator_add(uint64_t id)
{
	if (send(channel, &id, sizeof(id), MSG_NOSIGNAL) == sizeof(id))
		return true;
	complain(
		"the process that --split-huge needs, wset-rotator, was ended; try again");
	return false;
}

void rotator_end(struct wset_client *client, uint64_t id)
{
	struct wset_rotation rotation = { .client = client,
					  .target = WSET_BY_ID(id) };
	struct wset_target target;
	size_t left;

	if (wset_client_target(client, rotation.target, &target) ||
	    !(target.options & WSET_OPT_SPLIT_HUGE))
		return;
	left = wset_rotation_end(&rotation);
	if (left)
		complain(
			"%s of %s could not be mapped huge again, for lack of a free huge page or because a child shares the memory; no data is changed, and khugepaged may do it later",
			format_count(left, "huge page").text,
			format_target(&target).text);
}
