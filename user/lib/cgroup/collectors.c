// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/collectors.h"

#include <glib.h>
#include <string.h>

#include "lib/levels/smaps.h"
#include "lib/util.h"

/* Go is linked statically, but asks for its first arena at this address. */
#define GO_ARENA 0xc000000000ULL

/* Patterns for the name of a program or a library. */
static const struct {
	const char *name, *files[4];
} runtimes[] = {
	{ "Java", { "libjvm.so*", "libj9vm*" } },
	{ ".NET", { "libcoreclr.so*", "libmonosgen*", "mono-sgen" } },
	{ "JavaScript", { "node", "libnode.so*", "deno", "bun" } },
	{ "Python", { "python?.*", "libpython*", "libpypy*" } },
	{ "Ruby", { "ruby", "libruby*" } },
	{ "Erlang", { "beam.smp" } },
};

static const char *runtime_of(const char *path)
{
	g_autofree char *file = NULL;
	const char *slash = strrchr(path, '/');

	if (!slash)
		return NULL;
	/* What follows a blank is "(deleted)", after an upgrade. */
	file = g_strndup(slash + 1, strcspn(slash + 1, " "));
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		for (size_t n = 0; n < ARRAY_SIZE(runtimes[i].files); n++)
			if (runtimes[i].files[n] &&
			    g_pattern_match_simple(runtimes[i].files[n], file))
				return runtimes[i].name;
	return NULL;
}

static bool is_go_heap(uint64_t start, const char *path)
{
	return g_str_has_prefix(path, "[anon: Go") ||
	       (start == GO_ARENA && !*path);
}

const char *wset_find_running_collector(const GArray *pids)
{
	g_autoptr(GArray) smaps = wset_smaps_new();
	const char *name = NULL;

	for (size_t i = 0; !name && i < pids->len; i++) {
		g_array_set_size(smaps, 0);
		wset_smaps_add(smaps, g_array_index(pids, pid_t, i));
		for (size_t n = 0; !name && n < smaps->len; n++) {
			const struct wset_smap *smap =
				&g_array_index(smaps, struct wset_smap, n);

			name = is_go_heap(smap->start, smap->name) ?
				       "Go" :
				       runtime_of(smap->name);
		}
	}
	return name;
}

const char *wset_find_collector(const struct wset_spaces *spaces)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	const char *name = NULL;

	for (size_t i = 0; !name && i < wset_spaces_count(spaces); i++) {
		size_t count;
		const struct wset_mapping *const *mappings =
			wset_space_mappings(wset_spaces_at(spaces, i), &count);

		for (size_t n = 0; !name && n < count; n++) {
			const struct wset_mapping *mapping = mappings[n];

			if (is_go_heap(mapping->start, mapping->path))
				name = "Go";
			else if (g_hash_table_add(seen, (char *)mapping->path))
				name = runtime_of(mapping->path);
		}
	}
	return name;
}
