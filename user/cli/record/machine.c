// SPDX-License-Identifier: GPL-2.0
#include "cli/record/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "cli/render/format.h"

#define DECIMAL 10
#define KIB 1024

static char *read_cache(unsigned int index, const char *name)
{
	struct label path = format_label(
		"/sys/devices/system/cpu/cpu0/cache/index%u/%s", index, name);
	char *text = NULL;

	g_file_get_contents(path.text, &text, NULL, NULL);
	return text;
}

static void describe_caches(struct wset_info *info)
{
	for (unsigned int i = 0; i < WSET_MAX_CACHES; i++) {
		g_autofree char *type = read_cache(i, "type");
		g_autofree char *level = read_cache(i, "level");
		g_autofree char *kib = read_cache(i, "size");

		if (!type || !level || !kib ||
		    g_str_has_prefix(type, "Instruction"))
			continue;
		info->caches[info->cache_count++] = (struct wset_cache){
			.level = strtoul(level, NULL, DECIMAL),
			.bytes = strtoull(kib, NULL, DECIMAL) * KIB,
		};
	}
}

/* The first CPU's lines are enough, and the whole file is slow to make. */
static const char *cpu_name(void)
{
	FILE *in = fopen("/proc/cpuinfo", "re");
	const char *name = NULL;
	char line[256];

	while (in && !name && fgets(line, sizeof(line), in))
		if (g_str_has_prefix(line, "model name") && strchr(line, ':'))
			name = g_intern_string(
				g_strstrip(strchr(line, ':') + 1));
	if (in)
		fclose(in);
	return name;
}

void machine_describe(struct wset_info *info)
{
	struct utsname system;

	uname(&system);
	info->kernel = g_intern_string(system.release);
	info->cpu = cpu_name();
	describe_caches(info);
}
