// SPDX-License-Identifier: GPL-2.0
#include "cli/paths.h"

#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

struct path path_of_part(const char *name)
{
	char self[PATH_MAX] = "";
	struct path path = { "" };

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) > 0)
		snprintf(path.text, sizeof(path.text), "%s/%s", dirname(self),
			 name);
	return path;
}
