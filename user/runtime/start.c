// SPDX-License-Identifier: GPL-2.0
/*
 * Maps the shadow. Each executable and shared library has its own copy of the
 * runtime, and the first to run does the work. That is during relocation, so
 * nothing here may call the C library or read a pointer from data.
 */
#include "sharing.h"

#define STDERR 2
#define EXIT_CANNOT_START 127

#define say(text)                                              \
	raw_syscall(__NR_write, STDERR, (unsigned long)(text), \
		    sizeof(text) - 1, 0)

/* The plugin calls this from ifunc resolvers, which may run before ours. */
void wset_runtime_start(void);

static void __attribute__((noreturn)) give_up(long error)
{
	say("wset: cannot map the hint shadow (2 TiB of address space from 0x7fc00000): ");
	if (error == -EEXIST)
		say("the range is in use. Build with -pie and without sanitizers, and use no Valgrind tool but wset's.\n");
	else if (error == -ENOMEM)
		say("the kernel refused. Lift ulimit -v and ulimit -d, and set vm.overcommit_memory to 0 or 1.\n");
	else
		say("mmap or madvise failed. It needs Linux 4.14 or later, and no Valgrind tool but wset's.\n");
	raw_syscall(__NR_exit_group, EXIT_CANNOT_START, 0, 0, 0);
	__builtin_unreachable();
}

static long join_producer(void)
{
	const struct wset_hints_header *header = (void *)WSET_HINTS_HEADER;
	long decoy;

	if (header->shadow == WSET_HINTS_SHADOW)
		return 0;
	if (header->producer != WSET_PRODUCER_VALGRIND)
		return -EEXIST;
	decoy = shadow_reserve(WSET_HINTS_SHADOW, SHADOW_DECOY_SIZE);
	/* Another copy of the runtime may have mapped it. */
	return decoy == -EEXIST ? 0 : decoy;
}

static long reserve_between(unsigned long start, unsigned long end)
{
	long mapped = shadow_reserve(start, end - start);

	return mapped < 0 ? mapped : shadow_offer(start, end - start);
}

/* The preloaded library may be using the runtime area already. */
static long become_producer(void)
{
	long error = reserve_between(WSET_HINTS_SHADOW, WSET_RUNTIME_AREA);

	if (!error)
		error = reserve_between(
			WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE,
			WSET_HINTS_SHADOW + WSET_HINTS_SHADOW_SIZE);
	if (error)
		return error;
	sharing_start(WSET_HINTS_SHADOW);
	shadow_publish(WSET_HINTS_SHADOW, WSET_PRODUCER_RUNTIME, 0);
	return 0;
}

void wset_runtime_start(void)
{
	long result = shadow_reserve(WSET_HINTS_HEADER, WSET_HINTS_ALIGN);

	if (result >= 0)
		result = become_producer();
	else if (word_is_at(WSET_HINTS_HEADER, (__u32)WSET_HINTS_MAGIC))
		result = join_producer();
	if (result < 0)
		give_up(result);
}

static void started(void)
{
}

static __attribute__((used)) void (*resolve_by_starting(void))(void)
{
	wset_runtime_start();
	return started;
}

/*
 * An ifunc is resolved before any constructor of any library runs, in static
 * programs too. The entry in .init_array keeps the linker from discarding it.
 */
static void start_early(void) __attribute__((ifunc("resolve_by_starting")));
static void (*keep_start_early)(void)
	__attribute__((used, section(".init_array"))) = start_early;
