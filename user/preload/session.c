// SPDX-License-Identifier: GPL-2.0
#include "preload/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/inside.h"
#include "preload/sandbox.h"
#include "preload/unloading.h"
#include "preload/unwinder.h"

/* Ten times what the library maps, which the program then has less. */
#define LEAST_LIMIT_BYTES (10 * (sizeof(struct ring) + sizeof(struct session)))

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
static size_t last_ring_bytes; /* that are still mapped */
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

static bool is_tight(int resource)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	own_syscall(SYS_prlimit64, 0, resource, 0, (long)&limit);
	return limit.rlim_cur < LEAST_LIMIT_BYTES;
}

static bool start_program(void)
{
	if (!libc_is_fit() || !channel_find_recorder())
		return false;
	if (is_tight(RLIMIT_AS) || is_tight(RLIMIT_DATA)) {
		channel_decline();
		return false;
	}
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

/* A signal handler that forks returns to a record in the parent's ring. */
static void trim_last_ring(size_t kept_bytes)
{
	if (last_ring_bytes <= kept_bytes || inside.rings)
		return;
	area_unmap((char *)last_ring + kept_bytes,
		   last_ring_bytes - kept_bytes);
	last_ring_bytes = kept_bytes;
}

/* A process that has no ring is counted in that of its last ancestor with one. */
static bool count_ringless(enum ring_gap gap)
{
	if (last_ring)
		last_ring->gaps[gap]++;
	return false;
}

static bool start_process(void)
{
	if (sandbox_is_closed())
		return count_ringless(RING_GAP_SANDBOX);
	trim_last_ring(PAGE_BYTES);
	if (!channel_open(&session->channel, last_ring_id,
			  inside.fork_ns ? inside.fork_ns : now_ns()))
		return count_ringless(RING_GAP_UNHEARD);
	if (!session->channel.ring)
		return false;
	trim_last_ring(0);
	last_ring = session->channel.ring;
	last_ring_bytes = sizeof(*last_ring);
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

/* A program that only takes malloc's address has an undefined symbol there. */
static bool has_own_malloc(void)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info owner;

	return dladdr1(malloc, &owner, (void **)&symbol, RTLD_DL_SYMENT) &&
	       owner.dli_fbase != own_header && symbol &&
	       symbol->st_shndx != SHN_UNDEF;
}

static __attribute__((constructor)) void session_begin(void)
{
	if (!session_get())
		return;
	session->channel.ring->gaps[RING_GAP_OWN_MALLOC] = has_own_malloc();
	pthread_atfork(before_fork, in_parent, in_child);
}
