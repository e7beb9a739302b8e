// SPDX-License-Identifier: GPL-2.0
#include "cgroup.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/common.h"

#define ROOT "/sys/fs/cgroup"
#define SUBTREE_CONTROL ROOT "/cgroup.subtree_control"

static bool lists_memory(const char *path)
{
	char text[256];

	return file_read(path, text, sizeof(text)) && strstr(text, "memory");
}

bool cgroups_available(void)
{
	return lists_memory(ROOT "/cgroup.controllers");
}

static void disable_controller(const void *unused __attribute__((unused)))
{
	file_write(SUBTREE_CONTROL, "-memory");
}

static void remove_group(const void *data)
{
	const struct cgroup *group = data;

	file_write(cgroup_file(group, "cgroup.kill"), "1");
	WAIT_UNTIL(!rmdir(group->path) || errno != EBUSY);
}

void cgroup_make(struct cgroup *group, size_t max_bytes)
{
	if (!lists_memory(SUBTREE_CONTROL)) {
		if (!file_write(SUBTREE_CONTROL, "+memory"))
			fatal("cannot enable the memory controller: %m");
		undo_later(disable_controller, "", 0);
	}
	*group = (struct cgroup){ ROOT "/wset-test-XXXXXX" };
	if (!mkdtemp(group->path))
		fatal("cannot make a cgroup: %m");
	undo_later(remove_group, group, sizeof(*group));
	cgroup_set(group, "memory.max", max_bytes);
}

void cgroup_make_below(struct cgroup *group, const struct cgroup *parent)
{
	*group = *parent;
	strcat(group->path, "/XXXXXX");
	if (!mkdtemp(group->path))
		fatal("cannot make a cgroup: %m");
	undo_later(remove_group, group, sizeof(*group));
}

const char *cgroup_name(const struct cgroup *group)
{
	return group->path + strlen(ROOT);
}

const char *cgroup_file(const struct cgroup *group, const char *name)
{
	static __thread char path[128];

	snprintf(path, sizeof(path), "%s/%s", group->path, name);
	return path;
}

void cgroup_set(const struct cgroup *group, const char *name, size_t value)
{
	char text[32];

	snprintf(text, sizeof(text), "%zu", value);
	if (!file_write(cgroup_file(group, name), text))
		fatal("cannot write %s to %s: %m", text, name);
}
