// SPDX-License-Identifier: GPL-2.0
#include "cli/record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/errors.h"

#define OPEN_FLAGS (O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY)

static bool is_regular(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && S_ISREG(file.st_mode);
}

/* Whether what is written to @other would land in the recording. */
static bool is_shared(int fd, int other)
{
	struct stat ours, theirs;

	return fd != other && !fstat(fd, &ours) && !fstat(other, &theirs) &&
	       !S_ISCHR(ours.st_mode) && ours.st_dev == theirs.st_dev &&
	       ours.st_ino == theirs.st_ino;
}

static bool is_inherited(const struct output *output)
{
	return !strcmp(output->path, OUTPUT_STDOUT);
}

static int open_path(struct output *output)
{
	int fd = open(output->path, OPEN_FLAGS | O_EXCL, DEFFILEMODE);

	output->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(output->path, OPEN_FLAGS, DEFFILEMODE);
	return fd;
}

static const char *open_problem(struct output *output)
{
	output->fd = is_inherited(output) ?
			     fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC,
				   STDERR_FILENO + 1) :
			     open_path(output);
	if (output->fd < 0)
		return strerror(errno);
	if (isatty(output->fd))
		return "it is a terminal";
	if (is_shared(output->fd, STDERR_FILENO))
		return "standard error goes there too";
	if (is_regular(output->fd) && flock(output->fd, LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		return "another recording is being written to it";
	return NULL;
}

/* As with -o /dev/fd/3: a program that wrote to it would spoil the file. */
static void close_others_on_exec(const struct output *output)
{
	g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
	const char *name;

	while (descriptors && (name = g_dir_read_name(descriptors))) {
		int fd = (int)g_ascii_strtoll(name, NULL, 10);

		if (fd > STDERR_FILENO && is_shared(output->fd, fd))
			fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
}

bool output_open(struct output *output, const char *path)
{
	const char *problem;

	*output = (struct output){ .path = path };
	problem = open_problem(output);
	if (problem) {
		complain(
			"cannot record to '%s': %s; give -o a file that can be written",
			path, problem);
		if (output->fd >= 0)
			close(output->fd);
		return false;
	}
	close_others_on_exec(output);
	output->is_stream = lseek(output->fd, 0, SEEK_CUR) < 0;
	output->is_stdout = is_shared(output->fd, STDOUT_FILENO);
	output->writer = wset_writer_new(output->fd);
	wset_writer_hold(output->writer, true);
	return true;
}

bool output_begin(struct output *output)
{
	if (!is_inherited(output) && is_regular(output->fd) &&
	    ftruncate(output->fd, 0)) {
		complain("cannot replace '%s': %s; give -o another file",
			 output->path, strerror(errno));
		return false;
	}
	output->begun = true;
	wset_writer_hold(output->writer, false);
	return true;
}

bool output_close(struct output *output, const struct wset_ending *ending)
{
	struct stat file;
	int err;

	wset_writer_flush(output->writer);
	output->bytes = wset_writer_bytes(output->writer);
	err = wset_writer_close(output->writer, ending);
	if (!fstat(output->fd, &file) && S_ISREG(file.st_mode))
		output->bytes = file.st_size;
	if (close(output->fd) && !err)
		err = -errno;
	if (!output->begun && output->created)
		unlink(output->path);
	if (err == -ETIMEDOUT)
		complain(
			"nothing reads '%s' any more, so the recording is cut short; keep its reader going, or give -o a file",
			output->path);
	else if (err)
		complain(
			"cannot write to '%s': %s; %s. Make room, or give -o a file elsewhere",
			output->path, strerror(-err),
			output->bytes ?
				"the recording is cut short, and opens up to its last whole block" :
				"nothing was recorded");
	return !err;
}
