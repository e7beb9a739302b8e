// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/perf_map.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/symbols/roots.h"

#define LINE_MAX_BYTES 4096
#define FILE_MAX_BYTES (1L << 30)
/* In /proc/PID/stat, counted from the end of the name. */
#define START_TIME_FIELD 20
/* Two clocks are compared, and each is rounded to a second. */
#define SLACK_SECONDS 2

struct entry {
	uint64_t start, end;
	char name[];
};

struct wset_perf_map {
	int root; /* or AT_FDCWD */
	pid_t pid; /* in its own namespace */
	uid_t owner;
	time_t since;
	off_t offset; /* of the first line that has not been read */
	GTree *entries;
};

/* Those that overlap are equal. */
static int by_range(const void *left, const void *right,
		    void *context G_GNUC_UNUSED)
{
	const struct entry *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

/* Empty if the process is gone. */
static char *read_proc(pid_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? text :
							      g_strdup("");
}

/* The last number on the line that begins with @key, or else @otherwise. */
static long last_number(const char *status, const char *key, long otherwise)
{
	const char *line = strstr(status, key);
	const char *tab = NULL;

	if (line)
		tab = memrchr(line, '\t', 1 + strcspn(line + 1, "\n"));
	return tab ? strtol(tab, NULL, 10) : otherwise;
}

static time_t start_of(pid_t pid, time_t otherwise)
{
	g_autofree char *text = read_proc(pid, "stat");
	const char *field = strrchr(text, ')');
	struct timespec uptime;

	for (int i = 0; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return otherwise;
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	return time(NULL) - uptime.tv_sec +
	       strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK);
}

struct wset_perf_map *wset_perf_map_new(pid_t pid, time_t since)
{
	struct wset_perf_map *map = g_new0(struct wset_perf_map, 1);
	g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);
	g_autofree char *status = read_proc(pid, "status");

	map->root = open(root, O_PATH | O_CLOEXEC);
	if (map->root < 0)
		map->root = AT_FDCWD;
	map->pid = last_number(status, "\nNSpid:", pid);
	map->owner = last_number(status, "\nUid:", geteuid());
	map->since = start_of(pid, since) - SLACK_SECONDS;
	map->entries = g_tree_new_full(by_range, NULL, g_free, NULL);
	return map;
}

void wset_perf_map_free(struct wset_perf_map *map)
{
	if (!map)
		return;
	if (map->root >= 0)
		close(map->root);
	g_tree_unref(map->entries);
	g_free(map);
}

static void add_line(struct wset_perf_map *map, char *line)
{
	uint64_t start = g_ascii_strtoull(line, &line, 16);
	uint64_t end = start + g_ascii_strtoull(line, &line, 16);
	struct entry *entry;

	if (end <= start || *line != ' ' || !*g_strstrip(line))
		return;
	entry = g_malloc(sizeof(*entry) + strlen(line) + 1);
	entry->start = start;
	entry->end = end;
	memcpy(entry->name, line, strlen(line) + 1);
	while (g_tree_remove(map->entries, entry))
		;
	g_tree_insert(map->entries, entry, entry);
}

/* A line that is too long is cut. One that has no end yet is left for later. */
static void read_lines(struct wset_perf_map *map, FILE *file)
{
	char line[LINE_MAX_BYTES];
	off_t offset = map->offset;
	size_t length = 0;
	int byte;

	while ((byte = getc_unlocked(file)) != EOF) {
		offset++;
		if (byte == '\n') {
			line[length] = '\0';
			add_line(map, line);
			map->offset = offset;
			length = 0;
		} else if (length < sizeof(line) - 1) {
			line[length++] = (char)byte;
		}
	}
}

/* Anybody can write to /tmp, and an earlier process may have had the PID. */
static bool is_its_own(const struct wset_perf_map *map, const struct stat *file)
{
	return (file->st_uid == map->owner || file->st_uid == geteuid() ||
		!file->st_uid) &&
	       file->st_mtime >= map->since && file->st_size <= FILE_MAX_BYTES;
}

void wset_perf_map_update(struct wset_perf_map *map)
{
	g_autofree char *path = g_strdup_printf(WSET_PERF_MAP_PATH, map->pid);
	int fd = wset_root_open(map->root, path);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct stat status;

	if (!file)
		return;
	if (!fstat(fd, &status) && is_its_own(map, &status)) {
		/* The JVM writes it anew each time. */
		if (status.st_size < map->offset ||
		    (map->offset && (fseeko(file, map->offset - 1, SEEK_SET) ||
				     getc(file) != '\n'))) {
			map->offset = 0;
			fseeko(file, 0, SEEK_SET);
		}
		read_lines(map, file);
	}
	fclose(file);
}

const char *wset_perf_map_find(const struct wset_perf_map *map,
			       uint64_t address)
{
	const struct entry key = { address, address + 1 };
	const struct entry *entry =
		key.end ? g_tree_lookup(map->entries, &key) : NULL;

	return entry ? entry->name : NULL;
}
