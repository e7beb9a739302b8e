// SPDX-License-Identifier: GPL-2.0
/*
 * Fails each allocation of the module's init function in turn. They are the
 * last of a load, so the trials count down until the kernel's loader itself
 * gives up. A load must fail and leave nothing, or give a module that answers.
 */
#include <fcntl.h>
#include <limits.h>

#include "harden.h"

#define CACHES "kmem_cache,kmalloc-[0-9]*"
#define TRACING(name) "/sys/kernel/debug/tracing/" name

static unsigned int count_allocations(void)
{
	int armed = arm(INT_MAX), error = module_load();
	char left[16] = "";

	if (error || pread(armed, left, sizeof(left) - 1, 0) <= 0)
		fatal("cannot count the allocations of a load");
	disarm(armed);
	return INT_MAX - strtoul(left, NULL, 10);
}

/* Has an init function begun since the last call? */
static bool init_began(int trace)
{
	char events[1024];

	return read(trace, events, sizeof(events)) > 0;
}

static bool module_answers(void)
{
	struct wset_client *fresh;
	struct wset_status status;
	int error;

	if (wset_client_open(&fresh))
		return false;
	error = wset_client_status(fresh, &status);
	wset_client_close(fresh);
	return !error;
}

static void expect_no_trace(struct __test_metadata *_metadata)
{
	struct raw_socket raw;

	EXPECT_EQ(-1, access("/sys/module/wset", F_OK));
	EXPECT_EQ(-1, access("/sys/kernel/slab/wset_node", F_OK));
	EXPECT_EQ(-1, access(WSET_DEBUGFS(""), F_OK));
	EXPECT_FALSE(raw_open(&raw));
	/* A probe that stayed attached would now run freed code. */
	EXPECT_EQ(0, system(":"));
}

TEST_F_TIMEOUT(wset, load, 3 * TEST_SECONDS)
{
	unsigned int nth, trials = 0, refused = 0;
	int trace;

	if (!may_unload())
		SKIP(return, NOT_ASKED);
	allow_faults(CACHES);
	/* If this fails, 6.12's own kmem_cache_create() leaks the cache's name. */
	spare_function("sysfs_slab_add");
	ASSERT_EQ(0, unload());
	nth = count_allocations();
	ASSERT_EQ(0, module_unload());
	setting_change(TRACING("events/initcall/initcall_start/enable"), "1");
	trace = open(TRACING("trace_pipe"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ASSERT_LE(0, trace);

	for (; nth; nth--, trials++) {
		int armed = arm(nth), error = module_load();

		disarm(armed);
		if (!init_began(trace))
			break;
		if (error) {
			EXPECT_EQ(-ENOMEM, error);
			expect_no_trace(_metadata);
			refused++;
		} else {
			EXPECT_TRUE(module_answers());
			ASSERT_EQ(0, module_unload());
		}
	}
	close(trace);
	TH_LOG("%u allocations failed, %u of them with a refusal", trials,
	       refused);
	EXPECT_LT(0U, refused);
}

TEST_HARNESS_MAIN
