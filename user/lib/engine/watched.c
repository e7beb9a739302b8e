// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/watched.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/engine/engine.h"
#include "lib/engine/flusher.h"
#include "lib/util.h"

/* No x86 CPU keeps more entries; AMD's can hold four small pages in one. */
#define TLB_ENTRIES 4096
#define TLB_SMALL_PAGES (4 * TLB_ENTRIES)
/* A thread that moves leaves entries behind, and may come back to them. */
#define CPUS_PER_THREAD 2

static int open_in_proc(pid_t pid, const char *name, int flags)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	int fd = open(path, flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int wset_engine_proc_probe(pid_t pid)
{
	int fd = open_in_proc(pid, "smaps", O_RDONLY);

	if (fd >= 0) {
		close(fd);
		fd = open_in_proc(pid, "clear_refs", O_WRONLY);
	}
	return fd < 0 ? fd : close(fd);
}

int wset_watched_clear(struct watched *watched)
{
	pid_t thread = watched->state.thread;
	int fd = open_in_proc(thread, "clear_refs", O_WRONLY), err;

	watched->at_clearing = watched->state;
	watched->cleared_rss = procfs_rss_bytes(thread) / WSET_PAGE_SIZE;
	if (fd < 0)
		return fd;
	err = write(fd, "1", 1) == 1 ? 0 : -errno;
	close(fd);
	return err;
}

/* What a reading needs only on its way. */
struct idle {
	uint64_t small, huge;
};

/*
 * A process that reads or unmaps a file's page marks it for all that map it, so
 * on a busy machine all of the C library seems touched. A process is credited
 * with its share of such pages, as in PSS. Returns the rest.
 */
static uint64_t others_share(const struct wset_smap *map, uint64_t of_file)
{
	uint64_t mapped = wset_excess(map->rss, map->anonymous);
	uint64_t own = MIN(mapped, wset_excess(map->pss, map->anonymous));
	double share;

	if (!of_file || wset_smap_is_shared_memory(map))
		return 0;
	share = (double)(mapped - own) / (double)mapped;
	return (uint64_t)((double)of_file * share) / WSET_PAGE_SIZE *
	       WSET_PAGE_SIZE;
}

static void add_mapping(struct wset_smap *map, bool among_others,
			struct reading *reading, struct idle *idle)
{
	uint64_t seen, of_file, others, doubtful, unseen, huge;

	unseen = wset_excess(map->rss - map->hugetlb, map->referenced);
	of_file = MIN(map->referenced,
		      wset_excess(map->rss - map->hugetlb, map->anonymous));
	others = others_share(map, of_file);
	of_file -= others;
	map->referenced -= others;
	seen = map->referenced;
	doubtful = MIN(seen, of_file + (among_others ? map->shared : 0));
	huge = MIN(unseen, map->huge);
	reading->referenced += seen / WSET_PAGE_SIZE;
	reading->resident += map->rss / WSET_PAGE_SIZE;
	reading->doubtful += doubtful / WSET_PAGE_SIZE;
	reading->huge += MIN(seen - doubtful, map->huge) / WSET_PAGE_SIZE;
	reading->hidden += (map->hugetlb + others) / WSET_PAGE_SIZE;
	if (wset_smap_is_shared_memory(map))
		reading->shared_memory += of_file / WSET_PAGE_SIZE;
	else
		reading->file += of_file / WSET_PAGE_SIZE;
	idle->huge += huge / WSET_PAGE_SIZE;
	idle->small += (unseen - huge) / WSET_PAGE_SIZE;
}

static uint64_t in_tlbs(const struct watched *watched, const struct idle *idle)
{
	uint64_t cpus = MIN((uint64_t)sysconf(_SC_NPROCESSORS_ONLN),
			    CPUS_PER_THREAD * watched->state.threads);

	return MIN(idle->small, cpus * TLB_SMALL_PAGES) +
	       MIN(idle->huge, cpus * TLB_ENTRIES * WSET_NODE_PAGES);
}

/* Pages that it had, or that a fault brought, and that took their bits along. */
static uint64_t gone(const struct watched *watched, uint64_t resident)
{
	return wset_excess(watched->cleared_rss + watched->state.faults -
				   watched->at_clearing.faults,
			   resident);
}

/* Mappings come by address, and wset's own begin at exactly these. */
static uint64_t end_of_own(const struct wset_smap *map)
{
	if (map->start == WSET_HINTS_HEADER)
		return WSET_HINTS_SHADOW + WSET_HINTS_SHADOW_SIZE;
	if (map->start == WSET_RUNTIME_AREA)
		return WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE;
	return 0;
}

/* Empties the mappings from @first on that are not the program's. */
static uint64_t exclude_own(struct watched *watched, GArray *smaps,
			    size_t first)
{
	uint64_t own_end = 0, excluded = 0;

	for (size_t i = first; i < smaps->len; i++) {
		struct wset_smap *map =
			&g_array_index(smaps, struct wset_smap, i);

		own_end = MAX(own_end, end_of_own(map));
		if (wset_flusher_is_mapping(map)) {
			watched->flush_address = map->start;
			watched->flush_image = watched->state.image;
		} else if (map->end > own_end) {
			continue;
		}
		excluded += map->rss;
		*map = (struct wset_smap){ .name = map->name };
	}
	return excluded;
}

bool wset_watched_read(struct watched *watched, bool among_others,
		       GArray *smaps, struct reading *reading)
{
	uint64_t ahead = 0, small_anonymous = 0;
	size_t first = smaps->len;
	struct process_state after;
	struct idle idle = { 0 };

	*reading = (struct reading){ 0 };
	wset_smaps_add(smaps, watched->state.thread);
	if (smaps->len == first ||
	    !procfs_state(watched->row->info.pid, &after))
		return false;
	watched->state.faults = after.faults;
	reading->excluded = exclude_own(watched, smaps, first) / WSET_PAGE_SIZE;
	for (size_t i = first; i < smaps->len; i++) {
		struct wset_smap *map =
			&g_array_index(smaps, struct wset_smap, i);
		uint64_t small = wset_excess(map->anonymous, map->huge);

		add_mapping(map, among_others, reading, &idle);
		small_anonymous += small / WSET_PAGE_SIZE;
		ahead += wset_excess(map->rss, small) / WSET_PAGE_SIZE;
	}
	reading->hidden += gone(watched, reading->resident + reading->excluded);
	if (!watched->flushed)
		reading->hidden += in_tlbs(watched, &idle);
	if (watched->start_rss && !watched->was_read)
		watched->start_ahead = ahead;
	watched->was_read = true;
	watched->ahead = MAX(watched->ahead, ahead);
	watched->touched = MAX(watched->touched, wset_reading_least(reading));
	/* A command's own anonymous pages all came by its touching them. */
	if (!watched->start_rss && watched->row->info.member == 1)
		watched->touched = MAX(watched->touched, small_anonymous);
	return true;
}

uint64_t wset_watched_most(const struct watched *watched)
{
	return watched->start_rss +
	       wset_excess(watched->ahead, watched->start_ahead) +
	       watched->state.faults - watched->at_start.faults;
}

void wset_reading_add(struct reading *to, const struct reading *from)
{
	to->referenced += from->referenced;
	to->file += from->file;
	to->shared_memory += from->shared_memory;
	to->resident += from->resident;
	to->huge += from->huge;
	to->doubtful += from->doubtful;
	to->excluded += from->excluded;
	to->hidden += from->hidden;
}

uint64_t wset_reading_least(const struct reading *reading)
{
	return reading->referenced - reading->doubtful - reading->huge +
	       reading->huge / WSET_NODE_PAGES;
}

struct count_sample wset_reading_sample(const struct reading *reading)
{
	uint32_t huge_nodes = DIV_ROUND_UP(reading->huge, WSET_NODE_PAGES);

	return (struct count_sample){
		.pages = reading->referenced,
		.unsure = reading->hidden,
		.recounted = reading->doubtful,
		.file = reading->file,
		.shared = reading->shared_memory,
		.huge_nodes = huge_nodes,
		.has_live = true,
		.live = reading->referenced,
		.live_huge_nodes = huge_nodes,
		.resident = reading->resident,
		.unidentified = reading->doubtful,
	};
}
