// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/smaps.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIB 1024

static void clear_smap(void *smap)
{
	g_free(((struct wset_smap *)smap)->name);
}

GArray *wset_smaps_new(void)
{
	GArray *smaps = g_array_new(false, false, sizeof(struct wset_smap));

	g_array_set_clear_func(smaps, clear_smap);
	return smaps;
}

bool wset_smap_is_shared_memory(const struct wset_smap *smap)
{
	static const char *const names[] = { "/dev/zero", "/dev/shm/",
					     "/memfd:", "/SYSV",
					     "[anon_shmem:" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_str_has_prefix(smap->name, names[i]))
			return true;
	return false;
}

/* Those from @first on are of this reading. */
static void add_heading(GArray *smaps, size_t first, pid_t pid,
			const char *line)
{
	struct wset_smap smap = { .pid = pid };
	int name = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %*s %n",
		   &smap.start, &smap.end, smap.permissions, &name) != 3)
		return;
	/* One that has grown since the last read() comes again, whole. */
	while (smaps->len > first &&
	       g_array_index(smaps, struct wset_smap, smaps->len - 1).end >
		       smap.start)
		g_array_set_size(smaps, smaps->len - 1);
	smap.name = g_strndup(line + name, strcspn(line + name, "\n"));
	g_array_append_val(smaps, smap);
}

static void add_field(struct wset_smap *smap, const char *line)
{
	uint64_t bytes = KIB * strtoull(line + strcspn(line, " "), NULL, 10);
	bool private_huge, hugetlb;

	if (!bytes)
		return;
	private_huge = g_str_has_prefix(line, "Private_Hugetlb:");
	hugetlb = private_huge || g_str_has_prefix(line, "Shared_Hugetlb:");
	if (hugetlb || g_str_has_prefix(line, "Rss:"))
		smap->rss += bytes;
	if (private_huge || g_str_has_prefix(line, "Pss:"))
		smap->pss += bytes;
	if (hugetlb)
		smap->hugetlb += bytes;
	else if (g_str_has_prefix(line, "Swap:"))
		smap->swap = bytes;
	else if (g_str_has_prefix(line, "Referenced:"))
		smap->referenced = bytes;
	else if (g_str_has_prefix(line, "Anonymous:"))
		smap->anonymous = bytes;
	else if (g_str_has_prefix(line, "Shared_"))
		smap->shared += bytes;
	else if (g_str_has_prefix(line, "AnonHugePages:") ||
		 strstr(line, "PmdMapped:"))
		smap->huge += bytes;
}

static void add_file(GArray *smaps, pid_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0, first = smaps->len;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0)
		if (!g_ascii_isupper(*line))
			add_heading(smaps, first, pid, line);
		else if (smaps->len)
			add_field(&g_array_index(smaps, struct wset_smap,
						 smaps->len - 1),
				  line);
	free(line);
	fclose(file);
}

void wset_smaps_add(GArray *smaps, pid_t pid)
{
	add_file(smaps, pid, "smaps");
}

void wset_smaps_add_bare(GArray *smaps, pid_t pid)
{
	add_file(smaps, pid, "maps");
}

uint64_t wset_smaps_pss(pid_t pid)
{
	g_autoptr(GArray) rollup = wset_smaps_new();

	add_file(rollup, pid, "smaps_rollup");
	return rollup->len ? g_array_index(rollup, struct wset_smap, 0).pss : 0;
}
