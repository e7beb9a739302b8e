// SPDX-License-Identifier: GPL-2.0
#include "puppet.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "system.h"

/* Fixed, so that the puppet finds them again after exec. */
#define SOCKET_FD 200
#define BOARD_FD 201
#define EXEC_NAME "wset-puppet"
#define HEIR_STACK_SIZE (64 * KIB)

/* Shared memory, through which a loop is steered without a system call. */
struct puppet_board {
	atomic_ulong passes;
	atomic_bool stop;
};

struct command {
	uintptr_t step; /* from serve(), as exec moves the program */
	unsigned long arg[PUPPET_ARGS];
};

struct reply {
	long result;
	long tid;
};

/* The side of the puppet. It must never call fatal(). */

static struct puppet_board *own_board;

static int serve(void *unused __attribute__((unused)))
{
	struct reply reply = { .tid = syscall(SYS_gettid) };
	struct command command;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (syscall(SYS_write, SOCKET_FD, &reply, sizeof(reply)) > 0 &&
	       syscall(SYS_read, SOCKET_FD, &command, sizeof(command)) > 0) {
		uintptr_t step = (uintptr_t)serve + command.step;

		reply.result = ((puppet_step *)step)(command.arg);
	}
	_exit(1);
}

/* A later fault would map 16 pages around it, and all would seem touched. */
static int prefault_object(struct dl_phdr_info *object,
			   size_t size __attribute__((unused)),
			   void *unused __attribute__((unused)))
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD)
			syscall(SYS_madvise, start - start % PAGE,
				segment->p_filesz + start % PAGE,
				MADV_POPULATE_READ);
	}
	return 0;
}

static int prefault_and_serve(void *unused)
{
	dl_iterate_phdr(prefault_object, NULL);
	return serve(unused);
}

static struct puppet_board *map_board(int fd)
{
	return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

static void __attribute__((constructor(102))) resume_after_exec(void)
{
	if (strcmp(program_invocation_name, EXEC_NAME) != 0)
		return;
	own_board = map_board(BOARD_FD);
	prefault_and_serve(NULL);
}

long step_syscall(const unsigned long *arg)
{
	long result = syscall((long)arg[0], arg[1], arg[2], arg[3], arg[4],
			      arg[5], arg[6]);

	return result == -1 ? -errno : result;
}

static long step_write(const unsigned long *arg)
{
	for (size_t offset = 0; offset < arg[1]; offset += arg[2])
		*(volatile char *)(arg[0] + offset) = 1;
	return 0;
}

static long step_read(const unsigned long *arg)
{
	for (size_t offset = 0; offset < arg[1]; offset += arg[2])
		(void)*(volatile char *)(arg[0] + offset);
	return 0;
}

bool puppet_next_pass(void)
{
	own_board->passes++;
	return !own_board->stop;
}

static long step_loop(const unsigned long *arg)
{
	do {
		step_write(arg);
	} while (puppet_next_pass());
	return 0;
}

static long step_exec(const unsigned long *arg __attribute__((unused)))
{
	execl("/proc/thread-self/exe", EXEC_NAME, NULL);
	return -errno;
}

/* The heir replies in our place. We reply only if it is a child, and ends. */
static long step_hand_over(const unsigned long *arg)
{
	static char stack[HEIR_STACK_SIZE] __attribute__((aligned(16)));
	int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
		    CLONE_THREAD;
	pid_t heir;

	if (arg[0] == HEIR_FORK)
		flags = SIGCHLD;
	if (arg[0] == HEIR_VFORK)
		flags = SIGCHLD | CLONE_VM | CLONE_VFORK;
	heir = clone(arg[0] == HEIR_FORK ? prefault_and_serve : serve,
		     stack + sizeof(stack), flags, NULL);
	if (heir < 0)
		return -errno;
	if (arg[0] == HEIR_LAST_THREAD)
		syscall(SYS_exit, 0);
	while (arg[0] == HEIR_THREAD)
		pause();
	return waitpid(heir, NULL, 0) == heir ? 0 : -errno;
}

/* The side of the test. */

/* Does nothing unless the PID is still that of our own child. */
static void kill_and_reap(const void *data)
{
	pid_t pid = *(const pid_t *)data;

	if (waitpid(pid, NULL, WNOHANG) == 0) {
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
}

static void release(struct puppet *puppet)
{
	close(puppet->socket);
	munmap(puppet->board, PAGE);
}

void puppet_start(struct puppet *puppet)
{
	int board = memfd_create("board", 0);
	int ends[2];

	if (board < 0 || ftruncate(board, PAGE) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		fatal("cannot make a channel to a puppet: %m");
	puppet->socket = ends[0];
	puppet->board = map_board(board);
	if (puppet->board == MAP_FAILED)
		fatal("cannot map a puppet's board: %m");

	puppet->pid = fork();
	if (puppet->pid < 0)
		fatal("cannot fork a puppet: %m");
	if (!puppet->pid) {
		/* Out of the way first: either may be on the other's number. */
		int socket = fcntl(ends[1], F_DUPFD_CLOEXEC, BOARD_FD + 1);

		close(ends[0]);
		dup2(board, BOARD_FD);
		dup2(socket, SOCKET_FD);
		own_board = puppet->board;
		prefault_and_serve(NULL);
	}
	undo_later(kill_and_reap, &puppet->pid, sizeof(puppet->pid));
	close(ends[1]);
	close(board);
	puppet_finish(puppet);
}

void puppet_exit(struct puppet *puppet)
{
	int status;

	puppet_begin(puppet, step_syscall, SYS_exit_group);
	if (waitpid(puppet->pid, &status, 0) < 0 || status)
		fatal("puppet %d did not exit cleanly", puppet->pid);
	release(puppet);
}

void puppet_kill(struct puppet *puppet)
{
	kill_and_reap(&puppet->pid);
	release(puppet);
}

void puppet_send(struct puppet *puppet, puppet_step *step,
		 const unsigned long *arg)
{
	struct command command = { .step = (uintptr_t)step - (uintptr_t)serve };

	memcpy(command.arg, arg, sizeof(command.arg));
	puppet->board->stop = false;
	if (send(puppet->socket, &command, sizeof(command), MSG_NOSIGNAL) < 0)
		fatal("cannot command puppet %d: %m", puppet->pid);
}

/* The file names a system call only once the task is off its CPU. */
static bool asleep(pid_t tid)
{
	char path[64], text[256];

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	if (!file_read(path, text, sizeof(text)))
		fatal("cannot read %s: %m", path);
	return !strncmp(text, "0 ", 2);
}

long puppet_finish(struct puppet *puppet)
{
	struct reply reply;

	if (read(puppet->socket, &reply, sizeof(reply)) != sizeof(reply))
		fatal("puppet %d died in a step", puppet->pid);
	puppet->tid = (pid_t)reply.tid;
	WAIT_UNTIL(asleep(puppet->tid));
	return reply.result;
}

long puppet_succeeded(long result, const char *what)
{
	if (result < 0)
		fatal("in a puppet, %s: %s", what, strerror((int)-result));
	return result;
}

int puppet_lend(struct puppet *puppet, int fd)
{
	long test = puppet_syscall(puppet, SYS_pidfd_open, getpid());

	return (int)puppet_syscall(puppet, SYS_pidfd_getfd, test, fd);
}

void puppet_pin(struct puppet *puppet, unsigned int nth)
{
	cpu_set_t cpus;
	int cpu = 0;

	nth %= cpu_count();
	sched_getaffinity(0, sizeof(cpus), &cpus);
	while (!CPU_ISSET(cpu, &cpus) || nth--)
		cpu++;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(puppet->tid, sizeof(cpus), &cpus))
		fatal("cannot move puppet %d to CPU %d: %m", puppet->pid, cpu);
}

/* The slack stays reserved, so that no two mappings ever merge. */
unsigned long puppet_map_file(struct puppet *puppet, size_t size, int flags,
			      int fd)
{
	unsigned long start;

	start = puppet_syscall(puppet, SYS_mmap, 0, size + 2 * HUGE_PAGE,
			       PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	start += HUGE_PAGE - start % HUGE_PAGE;
	puppet_syscall(puppet, SYS_mmap, start, size, PROT_READ | PROT_WRITE,
		       flags | MAP_FIXED, fd);
	/* Or khugepaged may collapse a file's pages in the middle of a test. */
	puppet_syscall(puppet, SYS_madvise, start, size, MADV_NOHUGEPAGE);
	return start;
}

unsigned long puppet_map(struct puppet *puppet, size_t size, enum thp thp)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
	unsigned long start = puppet_map_file(puppet, size, flags, -1);

	if (thp == THP_ON)
		puppet_syscall(puppet, SYS_madvise, start, size, MADV_HUGEPAGE);
	return start;
}

void puppet_write(struct puppet *puppet, unsigned long start, size_t size,
		  size_t stride)
{
	puppet_run(puppet, step_write, start, size, stride);
}

void puppet_read(struct puppet *puppet, unsigned long start, size_t size,
		 size_t stride)
{
	puppet_run(puppet, step_read, start, size, stride);
}

void puppet_loop(struct puppet *puppet, unsigned long start, size_t size,
		 size_t stride)
{
	puppet_begin(puppet, step_loop, start, size, stride);
	puppet_await_pass(puppet);
}

void puppet_await_pass(struct puppet *puppet)
{
	unsigned long passes = puppet->board->passes;

	WAIT_UNTIL(puppet->board->passes >= passes + 2);
}

void puppet_stop_loop(struct puppet *puppet)
{
	puppet->board->stop = true;
	puppet_finish(puppet);
}

void puppet_exec(struct puppet *puppet)
{
	puppet_succeeded(puppet_run(puppet, step_exec, 0), "exec");
}

void puppet_hand_over(struct puppet *puppet, enum puppet_heir heir)
{
	puppet_succeeded(puppet_run(puppet, step_hand_over, heir), "clone");
}

void puppet_hand_back(struct puppet *puppet)
{
	puppet_syscall(puppet, SYS_exit_group);
}
