// SPDX-License-Identifier: GPL-2.0
#include "system.h"

#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

#define CPUID_HYPERVISOR_NAME 0x40000000

struct setting {
	char path[128];
	char value[96];
};

static void close_keeping_errno(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
}

bool file_read(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length = 0;
	ssize_t got;

	if (fd < 0)
		return false;
	while ((got = read(fd, text + length, size - 1 - length)) > 0)
		length += got;
	text[length] = '\0';
	close_keeping_errno(fd);
	return got == 0;
}

bool file_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	ssize_t written;

	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text));
	close_keeping_errno(fd);
	return written >= 0;
}

static void setting_read(const char *path, char *value, size_t size)
{
	char *chosen;

	if (!file_read(path, value, size))
		fatal("cannot read %s: %m", path);
	chosen = strchr(value, '[');
	if (chosen)
		memmove(value, chosen + 1, strlen(chosen));
	value[strcspn(value, "]\n")] = '\0';
}

void file_put(const char *path, const char *text)
{
	if (!file_write(path, text))
		fatal("cannot write %s to %s: %m", text, path);
}

void file_put_number(const char *path, unsigned long number)
{
	char text[32];

	snprintf(text, sizeof(text), "%lu", number);
	file_put(path, text);
}

long setting_number(const char *path)
{
	char value[32];

	setting_read(path, value, sizeof(value));
	return strtol(value, NULL, 0);
}

static void setting_restore(const void *data)
{
	const struct setting *old = data;

	if (!file_write(old->path, old->value))
		fatal("cannot restore %s to %s: %m", old->path, old->value);
}

void setting_change(const char *path, const char *format, ...)
{
	struct setting old;
	char value[sizeof(old.value)];
	va_list args;

	va_start(args, format);
	vsnprintf(value, sizeof(value), format, args);
	va_end(args);

	snprintf(old.path, sizeof(old.path), "%s", path);
	setting_read(path, old.value, sizeof(old.value));
	undo_later(setting_restore, &old, sizeof(old));
	if (!file_write(path, value))
		fatal("cannot set %s to %s: %m", path, value);
}

void stop_damon_stat(void)
{
	if (!access(DAMON_STAT_SWITCH, F_OK))
		setting_change(DAMON_STAT_SWITCH, "N");
}

void clear_refs(pid_t pid, int mode)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/clear_refs", pid);
	file_put_number(path, mode);
}

/* With an @address, looks only from the heading of its mapping on. */
static long find_field(const char *path, unsigned long address, const char *key)
{
	FILE *file = fopen(path, "re");
	bool inside = !address;
	char line[PATH_MAX];

	if (!file)
		fatal("cannot open %s: %m", path);
	while (fgets(line, sizeof(line), file)) {
		char *rest;
		unsigned long start = strtoul(line, &rest, 16);

		if (address && *rest == '-')
			inside = start <= address &&
				 address < strtoul(rest + 1, NULL, 16);
		if (inside && !strncmp(line, key, strlen(key))) {
			fclose(file);
			return strtol(line + strlen(key), NULL, 10);
		}
	}
	fatal("no %s in %s", key, path);
}

long file_field(const char *path, const char *key)
{
	return find_field(path, 0, key);
}

long proc_field(pid_t pid, const char *file, const char *key)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return file_field(path, key);
}

long smaps_pages(pid_t pid, unsigned long address, const char *key)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/smaps", pid);
	return find_field(path, address, key) / (long)(PAGE / KIB);
}

int scratch_file(size_t size)
{
	const char *directory = getenv("WSET_SCRATCH") ?: "/var/tmp";
	int fd = open(directory, O_TMPFILE | O_RDWR, 0600);
	char page[PAGE];

	if (fd < 0)
		fatal("cannot create a file in %s: %m", directory);
	/* A page at a time, since a larger write may make a larger folio. */
	memset(page, 'w', sizeof(page));
	for (size_t done = 0; done < size; done += PAGE)
		if (write(fd, page, PAGE) != PAGE)
			fatal("cannot fill a file in %s: %m", directory);
	if (fsync(fd))
		fatal("cannot sync a file in %s: %m", directory);
	return fd;
}

bool swap_available(void)
{
	return file_field("/proc/meminfo", "SwapFree:") > 0;
}

bool kernel_is_checking(void)
{
	return !access("/sys/kernel/debug/kmemleak", F_OK);
}

bool machine_is_disposable(void)
{
	return !strcmp(getenv("WSET_DISPOSABLE") ?: "", "1");
}

bool cpu_is_emulated(void)
{
	unsigned int last_leaf, name[3];

	__cpuid(CPUID_HYPERVISOR_NAME, last_leaf, name[0], name[1], name[2]);
	return !memcmp(name, "TCGTCGTCGTCG", sizeof(name));
}

unsigned int cpu_count(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		fatal("cannot list the CPUs: %m");
	return CPU_COUNT(&cpus);
}
