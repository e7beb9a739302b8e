// SPDX-License-Identifier: GPL-2.0
#include "preload/session.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/inside.h"
#include "preload/sandbox.h"
#include "preload/unloading.h"
#include "preload/unwinder.h"

enum state {
	STATE_NEW,
	STATE_STARTING,
	STATE_ON,
	STATE_OFF,
};

static atomic_int program_state;
/* Wiped by a fork, even by one that runs no handlers. */
static struct session *session;
/* These are not. */
static char *program;
static struct ring *last_ring;
static uint64_t last_ring_id;

/* Runs @start once. Other threads wait for it; a signal handler cannot. */
static bool start_once(atomic_int *state, bool (*start)(void))
{
	int expected = STATE_NEW, saved_errno = errno;

	if (inside.starting)
		return false;
	inside.starting = true;
	if (atomic_compare_exchange_strong(state, &expected, STATE_STARTING))
		*state = start() ? STATE_ON : STATE_OFF;
	while (*state == STATE_STARTING)
		nap();
	inside.starting = false;
	errno = saved_errno;
	return *state == STATE_ON;
}

static bool is_on(atomic_int *state, bool (*start)(void))
{
	int seen = *state;

	/* Before libc has set the environment up, it is too soon to say. */
	return seen == STATE_ON ||
	       (seen != STATE_OFF && environ && start_once(state, start));
}

static bool start_program(void)
{
	if (!libc_is_fit() || !channel_find_recorder())
		return false;
	session = area_map(sizeof(*session), -1);
	program = area_map(RING_PATH_SIZE, -1);
	if (!session || !program ||
	    own_syscall(SYS_madvise, (long)session, sizeof(*session),
			MADV_WIPEONFORK))
		return false;
	/* Later on there may be no /proc, as after a chroot. */
	own_syscall(SYS_readlink, (long)"/proc/self/exe", (long)program,
		    RING_PATH_SIZE - 1);
	unloading_start();
	return unwinder_start();
}

const char *session_program(void)
{
	return program;
}

static bool start_process(void)
{
	if (sandbox_is_closed()) {
		if (last_ring)
			last_ring->gaps[RING_GAP_SANDBOX]++;
		return false;
	}
	/* A signal handler that forks returns to a record in the parent's ring. */
	if (last_ring && !inside.rings)
		area_unmap(last_ring, sizeof(*last_ring));
	last_ring = NULL;
	if (!channel_open(&session->channel, last_ring_id,
			  inside.fork_ns ? inside.fork_ns : now_ns()))
		return false;
	last_ring = session->channel.ring;
	last_ring_id = last_ring->id;
	return true;
}

struct session *session_get(void)
{
	if (is_on(&program_state, start_program) &&
	    is_on(&session->state, start_process))
		return session;
	return NULL;
}

static void before_fork(void)
{
	inside.fork_ns = now_ns();
}

static void in_parent(void)
{
	inside.fork_ns = 0;
}

/* At once: a child that never allocates still uses what it has inherited. */
static void in_child(void)
{
	session_get();
	inside.fork_ns = 0;
}

static __attribute__((constructor)) void session_begin(void)
{
	if (session_get())
		pthread_atfork(before_fork, in_parent, in_child);
}
