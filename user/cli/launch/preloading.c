// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/preloading.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/paths.h"
#include "lib/symbols/object.h"

#define LIBRARY "preload/libwset-preload.so"
#define FLUSHER "flush/libwset-flush.so"
#define ASAN_ANY_ORDER "verify_asan_link_order=0"

static const char linked_statically[] = "is statically linked";

static bool is_static(Elf *elf)
{
	GElf_Phdr segment;
	size_t count = 0;

	elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count; i++)
		if (gelf_getphdr(elf, i, &segment) &&
		    segment.p_type == PT_INTERP)
			return false;
	return count;
}

/* NULL, which libelf takes too, if it cannot be read. */
static Elf *open_elf(const char *path)
{
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	return elf;
}

bool program_has_section(const char *program, const char *name)
{
	g_autofree char *path = g_find_program_in_path(program);
	Elf *elf = open_elf(path);
	bool found = wset_section_data(elf, name);

	elf_end(elf);
	return found;
}

static const char *obstacle_in_contents(const char *path)
{
	const char *obstacle = NULL;
	Elf *elf = open_elf(path);

	if (gelf_getclass(elf) == ELFCLASS32)
		obstacle = "is a 32-bit program";
	else if (is_static(elf))
		obstacle = linked_statically;
	elf_end(elf);
	return obstacle;
}

bool program_is_static(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	return path && obstacle_in_contents(path) == linked_statically;
}

/* The loader ignores LD_PRELOAD in a program that gains privilege. */
static const char *obstacle_in_mode(const char *path, const char *option)
{
	struct stat file;

	if (stat(path, &file))
		return NULL;
	if ((file.st_mode & S_ISUID) && file.st_uid != getuid())
		return "is setuid";
	if ((file.st_mode & S_ISGID) && file.st_gid != getgid())
		return "is setgid";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	if (file.st_mode & (S_ISUID | S_ISGID))
		complain(
			"note: '%s' is setuid or setgid; %s works only because it is your own",
			path, option);
	return NULL;
}

/* One that is not found is left for exec to complain of. */
static bool takes_preload(const char *program, const char *option)
{
	g_autofree char *path = g_find_program_in_path(program);
	const char *obstacle;

	if (!path)
		return true;
	obstacle = obstacle_in_contents(path);
	if (!obstacle)
		obstacle = obstacle_in_mode(path, option);
	if (obstacle)
		complain(
			"'%s' %s, so %s cannot load its library into it; %s",
			program, obstacle, option,
			strcmp(option, "--stacks") ?
				"record it without that option" :
				"start it yourself, and get first-touch stacks with 'record --stacks -p PID'");
	return !obstacle;
}

static void prepend_once(const char *variable, const char *item)
{
	const char *old = getenv(variable);
	g_autofree char *joined =
		g_strjoin(":", item, old && *old ? old : NULL, NULL);

	if (!old || !g_str_has_prefix(old, item))
		setenv(variable, joined, 1);
}

static void preload(const char *library)
{
	prepend_once("LD_PRELOAD", library);
	/* A program built with ASan would refuse to come second. */
	prepend_once("ASAN_OPTIONS", ASAN_ANY_ORDER);
}

bool preload_into(const char *program, const char *option)
{
	struct path library = path_of_part(LIBRARY);

	if (access(library.text, R_OK)) {
		complain(
			"%s needs %s, which is missing; run make again, or reinstall wset",
			option, library.text);
		return false;
	}
	if (strpbrk(library.text, " :")) {
		complain(
			"%s cannot preload '%s', as the loader splits paths at blanks and colons; move wset elsewhere",
			option, library.text);
		return false;
	}
	if (!takes_preload(program, option))
		return false;
	preload(library.text);
	return true;
}

void preload_flusher(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);
	struct path library = path_of_part(FLUSHER);

	if (!access(library.text, R_OK) && !strpbrk(library.text, " :") &&
	    !obstacle_in_contents(path))
		preload(library.text);
}
