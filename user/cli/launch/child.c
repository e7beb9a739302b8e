// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/launch/producers.h"
#include "lib/util.h"

#define SIGNAL_STATUS_BASE 128

/* What wsetctl was given, for its children to inherit. */
static struct {
	bool saved;
	sigset_t mask;
	sighandler_t child, pipe, file_size;
} given;

sigset_t child_hold_signals(void)
{
	static const int signals[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM,
				       SIGHUP };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&set, signals[i]);
	if (!given.saved) {
		given.saved = true;
		given.child = signal(SIGCHLD, SIG_DFL);
		given.pipe = signal(SIGPIPE, SIG_IGN);
		given.file_size = signal(SIGXFSZ, SIG_IGN);
		sigprocmask(SIG_BLOCK, &set, &given.mask);
	}
	return set;
}

static void restore_signals(void)
{
	signal(SIGCHLD, given.child);
	signal(SIGPIPE, given.pipe);
	signal(SIGXFSZ, given.file_size);
	sigprocmask(SIG_SETMASK, &given.mask, NULL);
}

/* Returns only on failure, with errno. */
static void exec_program(const struct child *child, char *const *program,
			 bool under_valgrind)
{
	/* It lasts through exec and fork. */
	if (child->no_huge_pages && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		return;
	if (child->before_exec)
		child->before_exec(child->context);
	if (under_valgrind)
		valgrind_tool_exec(program, child->tick_instructions);
	else
		execvp(program[0], program);
}

/*
 * In a cgroup, the child is measured before its exec would close these. The module
 * would take a memfd of ours for a file of tmpfs that the target reads unseen.
 */
static void close_own_files(void)
{
	DIR *descriptors = opendir("/proc/self/fd");
	struct dirent *entry;

	while (descriptors && (entry = readdir(descriptors))) {
		int fd = atoi(entry->d_name);
		struct stat file;

		if (!fstat(fd, &file) && S_ISREG(file.st_mode) &&
		    fcntl(fd, F_GETFD) & FD_CLOEXEC)
			close(fd);
	}
	if (descriptors)
		closedir(descriptors);
}

static _Noreturn void await_and_exec(const struct child *child, int channel,
				     char *const *program, bool under_valgrind)
{
	char go;

	restore_signals();
	close_own_files();
	send(channel, "", 1, MSG_NOSIGNAL);
	if (recv(channel, &go, 1, 0) == 1) {
		exec_program(child, program, under_valgrind);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

int child_fork(struct child *child, char *const *program, bool under_valgrind)
{
	int ends[2], err;
	char ready;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	child_hold_signals();
	child->pid = fork();
	if (!child->pid) {
		close(ends[0]);
		await_and_exec(child, ends[1], program, under_valgrind);
	}
	err = child->pid < 0 ? -errno : 0;
	close(ends[1]);
	if (err) {
		close(ends[0]);
		return err;
	}
	child->channel = ends[0];
	/* If it has died instead, its status will say so. */
	recv(child->channel, &ready, 1, 0);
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

int child_explain_exec(const char *program, int err)
{
	bool missing = err == -ENOENT || err == -ENOTDIR;

	complain("cannot run '%s': %s; %s", program, strerror(-err),
		 missing ? "check the name, and PATH" :
			   "check that it is a program, and executable");
	return missing ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

/*
 * The terminal sends Ctrl-C to the child as well, and twice could mean more
 * than once. Its hangup goes to the session leader alone.
 */
void child_pass_on(const struct child *child, int number, int code)
{
	if (number == SIGHUP || (number != SIGCHLD && code != SI_KERNEL))
		kill(child->pid, number);
}

int child_status(const struct child *child, struct rusage *usage)
{
	siginfo_t end = { 0 };

	/* The C library's waitid() leaves out the usage. */
	if (syscall(SYS_waitid, P_PID, child->pid, &end,
		    WEXITED | WNOHANG | WNOWAIT, usage))
		return EXIT_OWN_FAILURE;
	if (!end.si_pid)
		return -1;
	if (end.si_code == CLD_EXITED)
		return end.si_status;
	return SIGNAL_STATUS_BASE + end.si_status;
}

int child_wait(const struct child *child)
{
	sigset_t awaited = child_hold_signals();
	siginfo_t received;
	int status;

	while ((status = child_status(child, NULL)) < 0)
		if (sigwaitinfo(&awaited, &received) > 0)
			child_pass_on(child, received.si_signo,
				      received.si_code);
	return status;
}

void child_reap(struct child *child)
{
	/* A later fork may hold a copy, which close() would leave open. */
	shutdown(child->channel, SHUT_RDWR);
	close(child->channel);
	waitpid(child->pid, NULL, 0);
}
