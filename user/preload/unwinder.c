// SPDX-License-Identifier: GPL-2.0
#include "preload/unwinder.h"

#include <errno.h>
#include <gnu/libc-version.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/util.h"
#include "preload/inside.h"

/* Either side of a fork may hold a lock that the other needs, so both give up. */
#define FORK_WAITS_NS (2 * NSEC_PER_SEC)
#define THREAD_WAITS_NS NSEC_PER_SEC

#define ENTRY_CODE_BYTES 64
#define NO_PAGE UINTPTR_MAX

/* A child finds it zeroed. */
struct gate {
	atomic_int unwinding, forking;
};

/* A function, but only whether it exists matters. */
extern const char __tsan_init[] __attribute__((weak));

static struct gate *gate;
static struct extent libc, loader, libunwind, entry;
static atomic_int doubts;
/* A fork has gone ahead of an unwinding thread. The child never resets this. */
static atomic_bool lock_may_be_held;

/* The stack is in use up to the first, so it need not be probed. */
static __thread uintptr_t stack_in_use, readable_page = NO_PAGE;

/* The kernel reads the mask before it looks at what to do with it. */
static bool is_readable(uintptr_t address)
{
	if (address >= (uintptr_t)&address && address < stack_in_use)
		return true;
	if (address / PAGE_BYTES == readable_page &&
	    address % PAGE_BYTES <= PAGE_BYTES - sizeof(unw_word_t))
		return true;
	if (!syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) ||
	    errno != EINVAL)
		return false;
	readable_page = address / PAGE_BYTES;
	return true;
}

/*
 * libunwind's own checks an address by writing it to a pipe, whose descriptors
 * the program may have closed, and used again for files.
 */
static int access_memory(unw_addr_space_t space, unw_word_t address,
			 unw_word_t *value, int write, void *context)
{
	(void)space;
	(void)context;
	if (write)
		*(unw_word_t *)address = *value;
	else if (is_readable(address))
		*value = *(unw_word_t *)address;
	else
		return -UNW_EINVAL;
	return 0;
}

/* Here only to deny libunwind that pipe. */
EXPORT int pipe2(int ends[2], int flags)
{
	if (!inside.starting)
		return syscall(SYS_pipe2, ends, flags);
	errno = EMFILE;
	return -1;
}

bool unwinder_start(void)
{
	gate = area_map(sizeof(*gate), -1);
	if (!gate || madvise(gate, sizeof(*gate), MADV_WIPEONFORK))
		return false;
	libc = extent_around(gnu_get_libc_version());
	loader = extent_around((void *)getauxval(AT_BASE));
	libunwind = extent_around(unw_backtrace);
	entry.start = getauxval(AT_ENTRY);
	entry.end = entry.start + ENTRY_CODE_BYTES;
	/*
	 * The lock of the shared cache is taken before the loader's, which a
	 * thread may hold as it allocates. Each thread's own cache remains.
	 */
	unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE);
	unw_get_accessors(unw_local_addr_space)->access_mem = access_memory;
	/* libunwind would free a thread's cache after TSan has buried the thread. */
	if (__tsan_init)
		unwinder_doubt();
	return true;
}

/* libc and the loader describe all their code, so only a real end is in them. */
bool unwinder_is_root(const void *frame)
{
	return extent_holds(&entry, frame) || extent_holds(&libc, frame) ||
	       extent_holds(&loader, frame);
}

bool unwinder_holds(const void *code)
{
	return extent_holds(&libunwind, code);
}

static bool gate_enter(void)
{
	uint64_t since_ns = 0;

	for (;;) {
		gate->unwinding++;
		if (!gate->forking || inside.fork_ns)
			return true;
		gate->unwinding--;
		if (!since_ns)
			since_ns = now_ns();
		else if (now_ns() - since_ns > THREAD_WAITS_NS)
			return false;
		nap();
	}
}

void unwinder_pause(void)
{
	uint64_t since_ns = now_ns();

	gate->forking++;
	while (gate->unwinding > inside.unwinder) {
		if (now_ns() - since_ns > FORK_WAITS_NS) {
			lock_may_be_held = true;
			return;
		}
		nap();
	}
}

void unwinder_resume(void)
{
	if (!--gate->forking)
		lock_may_be_held = false;
}

void unwinder_doubt(void)
{
	doubts++;
}

void unwinder_trust(void)
{
	doubts--;
}

static __attribute__((noinline)) int walk_uncached(void **frames, int room)
{
	unw_context_t context;
	unw_cursor_t cursor;
	unw_word_t address;
	int depth = 0;

	if (unw_getcontext(&context) || unw_init_local(&cursor, &context))
		return 0;
	while (depth < room && unw_step(&cursor) > 0 &&
	       !unw_get_reg(&cursor, UNW_REG_IP, &address))
		frames[depth++] = (void *)address;
	return depth;
}

/*
 * The loader allocates while it resizes a thread's table of TLS, and libunwind
 * would have it start that again.
 */
static int walk(void **frames, int room, const void *caller)
{
	int depth = 0;

	if (inside.unwinder || extent_holds(&loader, caller))
		return 0;
	inside.unwinder = true;
	if (gate_enter()) {
		stack_in_use = (uintptr_t)frames;
		readable_page = stack_in_use / PAGE_BYTES;
		if (!lock_may_be_held)
			depth = doubts ? walk_uncached(frames, room) :
					 unw_backtrace(frames, room);
		stack_in_use = 0;
		readable_page = NO_PAGE;
		gate->unwinding--;
	}
	inside.unwinder = false;
	return depth;
}

void unwinder_take(struct backtrace *trace, const void *caller)
{
	int depth = walk(trace->buffer, ARRAY_SIZE(trace->buffer), caller);
	int own = 0;

	while (own < depth && trace->buffer[own] != caller)
		own++;
	if (own == depth) {
		trace->buffer[0] = (void *)caller;
		trace->frames = trace->buffer;
		trace->depth = 1;
		trace->cut = true;
		return;
	}
	trace->frames = trace->buffer + own;
	trace->cut = depth - own > RING_STACK_DEPTH;
	trace->depth = trace->cut ? RING_STACK_DEPTH : depth - own;
}
