// SPDX-License-Identifier: GPL-2.0
/* Activities that the whole machine feels. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stress.h"

#define COMPACT "/proc/sys/vm/compact_memory"
#define NOT_ASKED "disrupts the machine, so it needs --disruptive"
/* How often an unload is tried while requests are still being made. */
#define CONTESTED_UNLOADS 50

static long migrations(void)
{
	return file_field("/proc/vmstat", "pgmigrate_success ");
}

static bool compact_memory(void)
{
	long before;

	if (access(COMPACT, F_OK))
		return lacks("the kernel has no compaction");
	before = migrations();
	MUST(file_write(COMPACT, "1"));
	return migrations() > before;
}

static bool take_cpu_offline(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	char path[64];

	if (!board->disruptive)
		return lacks(NOT_ASKED);
	if (cpus < 2 || access("/sys/devices/system/cpu/cpu1/online", F_OK))
		return lacks("no CPU can go offline");
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%lu/online",
		 1 + random_below(cpus - 1));
	if (access(path, F_OK) || !setting_number(path) ||
	    !file_write(path, "0"))
		return false;
	nap_up_to(100);
	MUST(file_write(path, "1"));
	return true;
}

/* A module that is loaded meanwhile has the default again. */
static bool squeeze_targets(void)
{
	const char *limit = WSET_PARAMETER("max_target_mb");
	unsigned int epoch = board->module_epoch;
	char before[32];
	bool squeezed;

	if (!board->disruptive)
		return lacks(NOT_ASKED);
	/* While the module loads, the file is there and still says 0. */
	if (!file_read(limit, before, sizeof(before)) || epoch % 2 ||
	    epoch != board->module_epoch)
		return false;
	board->limit_epoch++;
	squeezed = file_write(limit, "1");
	nap_up_to(2000);
	file_write(limit, before);
	board->limit_epoch++;
	return squeezed;
}

/* A dump or an open file pins the module, so the readers may have to pause. */
static void unload(void)
{
	int error;

	for (int tries = 0; (error = module_unload()) == -EAGAIN; tries++) {
		if (tries == CONTESTED_UNLOADS)
			board->module_away = true;
		nap_up_to(4);
	}
	if (error)
		fail("cannot unload the module: %s", strerror(-error));
	board->module_away = true;
}

static bool reload_module(void)
{
	int error;

	if (!board->disruptive)
		return lacks(NOT_ASKED);
	if (access(getenv("WSET_KO") ?: "", R_OK))
		return lacks("WSET_KO does not name the module");
	nap_up_to(4000);
	if (board->keep_module || !is_tracked(random_of(board->targets)))
		return false;

	board->module_epoch++;
	unload();
	error = module_load();
	/* Asking for the family loads an installed module. */
	if (error && error != -EEXIST)
		fail("cannot load the module: %s", strerror(-error));
	board->module_epoch++;
	board->module_away = false;
	return true;
}

const struct activity machine_activities[] = {
	{ "compaction", compact_memory, 6000 },
	{ "cpu_offline", take_cpu_offline, 10000 },
	{ "memory_limit", squeeze_targets, 4000 },
	{ "module_unload_load", reload_module, 16000 },
	{},
};
