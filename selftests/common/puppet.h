/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A puppet is a child process that runs steps on command and is otherwise
 * asleep, so a test knows all that it touches. It inherits the test's files
 * and mappings as of puppet_start(), and undo_all() kills it.
 */
#ifndef SELFTESTS_PUPPET_H
#define SELFTESTS_PUPPET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>

/* The most that steps touch of a puppet's own stack, code and libraries. */
#define OWN_PAGES 16UL
/* The most that an exec adds: a new copy of the program and its libraries. */
#define EXEC_PAGES 1024UL

#define PUPPET_ARGS 7

struct puppet {
	pid_t pid; /* the process that puppet_start() made */
	pid_t tid; /* the task that runs the steps now */
	int socket;
	struct puppet_board *board;
};

/* Runs in the puppet. It must be a function of the test program itself. */
typedef long puppet_step(const unsigned long *arg);

void puppet_start(struct puppet *puppet);
/* Makes it call _exit(0), and reaps it. */
void puppet_exit(struct puppet *puppet);
/* Sends SIGKILL, and reaps it. */
void puppet_kill(struct puppet *puppet);

void puppet_send(struct puppet *puppet, puppet_step *step,
		 const unsigned long *arg);
/* Returns the step's result, once the puppet is asleep again. */
long puppet_finish(struct puppet *puppet);

/* Starts a step, with up to PUPPET_ARGS integers. */
#define puppet_begin(puppet, step, ...) \
	puppet_send(puppet, step, (unsigned long[PUPPET_ARGS]){ __VA_ARGS__ })
#define puppet_run(puppet, step, ...) \
	(puppet_begin(puppet, step, __VA_ARGS__), puppet_finish(puppet))

/* A system call, by SYS_ number. The first returns -errno; the other fails. */
#define puppet_try(puppet, ...) puppet_run(puppet, step_syscall, __VA_ARGS__)
#define puppet_syscall(puppet, ...) \
	puppet_succeeded(puppet_try(puppet, __VA_ARGS__), #__VA_ARGS__)
long step_syscall(const unsigned long *arg);
long puppet_succeeded(long result, const char *what);

/* Returns the puppet's number for a file that the test has opened since. */
int puppet_lend(struct puppet *puppet, int fd);
/* Binds it to the @nth of the test's CPUs, counting round and round. */
void puppet_pin(struct puppet *puppet, unsigned int nth);

enum thp {
	THP_OFF,
	THP_ON
};

/* Untouched memory on a 2 MiB boundary. The second is with THP_OFF. */
unsigned long puppet_map(struct puppet *puppet, size_t size, enum thp thp);
unsigned long puppet_map_file(struct puppet *puppet, size_t size, int flags,
			      int fd);

/* One byte at every @stride. */
void puppet_write(struct puppet *puppet, unsigned long start, size_t size,
		  size_t stride);
void puppet_read(struct puppet *puppet, unsigned long start, size_t size,
		 size_t stride);

/* Writes as above, over and over, with no system call, until stopped. */
void puppet_loop(struct puppet *puppet, unsigned long start, size_t size,
		 size_t stride);
/* Returns once a whole pass has begun and ended since the call. */
void puppet_await_pass(struct puppet *puppet);
void puppet_stop_loop(struct puppet *puppet);
/* For a step with a loop of its own: counts a pass; false means stop. */
bool puppet_next_pass(void);

/* Execs the test program anew, as a puppet with nothing mapped. */
void puppet_exec(struct puppet *puppet);

enum puppet_heir {
	HEIR_THREAD, /* the leader sleeps */
	HEIR_LAST_THREAD, /* the leader exits */
	HEIR_FORK,
	HEIR_VFORK,
};

/* Leaves the steps to a new task, whose ID is then in @puppet->tid. */
void puppet_hand_over(struct puppet *puppet, enum puppet_heir heir);
/* Ends a forked or vforked heir. Its parent takes the steps again. */
void puppet_hand_back(struct puppet *puppet);

#endif /* SELFTESTS_PUPPET_H */
