/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests here add to the frame of the tests in measure/. */
#ifndef HARDEN_HARDEN_H
#define HARDEN_HARDEN_H

#include <sys/utsname.h>

#include "measure/measure.h"
#include "support/support.h"

#define BIT(n) (1ULL << (n))

#define LAST_COMMAND WSET_CMD_GET_IDLE
#define for_each_command(command)                                       \
	for (uint8_t command = WSET_CMD_TRACK; command <= LAST_COMMAND; \
	     command++)

static inline uint64_t known_targets(void)
{
	struct wset_status status = status_of_module();

	return status.running + status.exited;
}

/* Skips a test that would hurt others' targets, or be misled by them. */
#define IN_USE "the module has other targets"

/* Memory may be freed a little after its target has gone. */
static inline void await_no_memory(void)
{
	WAIT_UNTIL(!status_of_module().memory_bytes);
}

/*
 * Either @sample has @count pages, beside at most @own, or it has @flag and no
 * high end. Returns whether it has the flag.
 */
static inline bool right_or_flagged(struct __test_metadata *_metadata,
				    struct wset_sample sample, uint64_t count,
				    uint64_t own, uint32_t flag)
{
	if (!(sample.flags & flag)) {
		EXPECT_PAGES_BESIDE(count, own, sample);
		return false;
	}
	EXPECT_GE(count + own, sample.pages.value);
	EXPECT_EQ(WSET_KIND_ESTIMATE, sample.pages.kind);
	EXPECT_EQ(WSET_UNBOUNDED, sample.pages.high);
	return true;
}

/* Before Linux 6.5, netlink has no way to explain why a dump did not start. */
static inline bool can_explain(uint8_t command)
{
	struct utsname system;

	uname(&system);
	return !command_is_dump(command) ||
	       strverscmp(system.release, "6.5") >= 0;
}

#define NOT_ASKED "unloads the module: needs WSET_DISPOSABLE=1 and WSET_KO"

static inline bool may_unload(void)
{
	return machine_is_disposable() && getenv("WSET_KO");
}

static inline void load_if_missing(const void *unused __attribute__((unused)))
{
	int error = module_load();

	if (error && error != -EEXIST)
		fatal("cannot load the module: %s", strerror(-error));
}

/* undo_all() loads it again. */
static inline int unload(void)
{
	undo_later(load_if_missing, "", 0);
	return module_unload();
}

#define MGLRU_SWITCH "/sys/kernel/mm/lru_gen/enabled"
#define NO_MGLRU "the kernel has no MGLRU"

/* Returns false if the kernel cannot. */
static inline bool choose_mglru(bool on)
{
	if (access(MGLRU_SWITCH, F_OK))
		return !on;
	setting_change(MGLRU_SWITCH, on ? "y" : "n");
	return true;
}

#endif /* HARDEN_HARDEN_H */
