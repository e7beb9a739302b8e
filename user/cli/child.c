// SPDX-License-Identifier: GPL-2.0
#include "cli/child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/producers.h"
#include "lib/util.h"

#define SIGNAL_STATUS_BASE 128

static sigset_t awaited_signals(void)
{
	static const int signals[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM,
				       SIGHUP };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&set, signals[i]);
	return set;
}

static _Noreturn void await_and_exec(int channel, char *const *program,
				     bool under_valgrind)
{
	char go;

	if (recv(channel, &go, 1, 0) == 1) {
		if (under_valgrind)
			valgrind_tool_exec(program);
		else
			execvp(program[0], program);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

int child_fork(struct child *child, char *const *program, bool under_valgrind)
{
	sigset_t awaited = awaited_signals();
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	child->pid = fork();
	if (!child->pid) {
		close(ends[0]);
		await_and_exec(ends[1], program, under_valgrind);
	}
	err = child->pid < 0 ? -errno : 0;
	close(ends[1]);
	if (err) {
		close(ends[0]);
		return err;
	}
	child->channel = ends[0];
	/* Only now, so that the program inherits what wsetctl was given. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	return 0;
}

int child_release(struct child *child)
{
	int exec_errno;

	send(child->channel, "", 1, 0);
	if (recv(child->channel, &exec_errno, sizeof(exec_errno),
		 MSG_WAITALL) == sizeof(exec_errno))
		return -exec_errno;
	return 0;
}

/*
 * The terminal sends Ctrl-C to the child as well, and twice could mean more
 * than once. Its hangup goes to the session leader alone.
 */
static bool should_pass_on(const siginfo_t *received)
{
	return received->si_signo == SIGHUP || (received->si_signo != SIGCHLD &&
						received->si_code != SI_KERNEL);
}

int child_wait(const struct child *child)
{
	sigset_t awaited = awaited_signals();
	siginfo_t end = { 0 }, received;

	while (!waitid(P_PID, child->pid, &end, WEXITED | WNOHANG | WNOWAIT) &&
	       !end.si_pid)
		if (sigwaitinfo(&awaited, &received) > 0 &&
		    should_pass_on(&received))
			kill(child->pid, received.si_signo);
	if (end.si_code == CLD_EXITED)
		return end.si_status;
	return SIGNAL_STATUS_BASE + end.si_status;
}

void child_reap(struct child *child)
{
	close(child->channel);
	waitpid(child->pid, NULL, 0);
}
