// SPDX-License-Identifier: GPL-2.0
#include "invoke.h"

#include <glib.h>
#include <ctype.h>
#include <libgen.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_WORDS 32

const char *text_of(const char *format, ...)
{
	/* Nobody frees these, so the leak check must be able to reach them. */
	static GSList *texts;
	va_list args;

	va_start(args, format);
	texts = g_slist_prepend(texts, g_strdup_vprintf(format, args));
	va_end(args);
	return texts->data;
}

const char *beside_test(const char *name)
{
	return text_of("%s/%s", dirname(realpath("/proc/self/exe", NULL)),
		       name);
}

const char *wsetctl_path(void)
{
	return getenv("WSETCTL") ?: beside_test("../../user/wsetctl");
}

struct invocation invoke_begin(const char *program, void (*prepare)(void),
			       const char *arguments)
{
	struct invocation invocation = {
		.out_fd = memfd_create("out", MFD_CLOEXEC),
		.err_fd = memfd_create("err", MFD_CLOEXEC),
	};
	char *argv[MAX_WORDS + 1] = { "wsetctl" };

	invocation.pid = fork();
	if (invocation.pid < 0)
		fatal("cannot fork: %m");
	if (invocation.pid)
		return invocation;
	for (int i = 1; i < MAX_WORDS; i++)
		argv[i] = strtok(i == 1 ? strdup(arguments) : NULL, " ");
	dup2(invocation.out_fd, STDOUT_FILENO);
	dup2(invocation.err_fd, STDERR_FILENO);
	setenv("LC_ALL", "C", 1);
	/* A shell starts background jobs with this ignored. */
	signal(SIGINT, SIG_DFL);
	/* So that arguments name the workload by a path without blanks. */
	program = realpath(program, NULL);
	if (program && !chdir(beside_test(""))) {
		if (prepare)
			prepare();
		execv(program, argv);
	}
	perror("cannot run wsetctl");
	_exit(99);
}

const char *contents_of(int fd)
{
	struct stat file;
	char *text;

	if (fstat(fd, &file))
		fatal("cannot look at an output: %m");
	text = calloc(file.st_size + 1, 1);
	if (!text || pread(fd, text, file.st_size, 0) < 0)
		fatal("cannot read an output: %m");
	return text;
}

struct invocation invoke_end(struct invocation invocation)
{
	int status;

	WAIT_UNTIL(waitpid(invocation.pid, &status, WNOHANG) == invocation.pid);
	invocation.out = contents_of(invocation.out_fd);
	invocation.err = contents_of(invocation.err_fd);
	close(invocation.out_fd);
	close(invocation.err_fd);
	/* A sanitizer's exit status can be the very one that a test expects. */
	if (!WIFEXITED(status) || strstr(invocation.err, "Sanitizer") ||
	    strstr(invocation.err, "runtime error"))
		fatal("wsetctl broke down (%#x): %s", status, invocation.err);
	invocation.status = WEXITSTATUS(status);
	return invocation;
}

json_t *parse_json(const char *text)
{
	json_error_t error;
	json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);

	if (!root)
		fatal("not JSON: %s: %s", error.text, text);
	return root;
}

json_t *json_at(json_t *root, const char *path)
{
	char *rest = strdup(path);

	while (root && rest) {
		const char *key = strsep(&rest, ".");

		root = isdigit(*key) ? json_array_get(root, atoi(key)) :
				       json_object_get(root, key);
	}
	if (!root)
		fatal("the JSON has no %s", path);
	return root;
}

uint64_t integer_at(json_t *root, const char *path)
{
	if (!json_is_integer(json_at(root, path)))
		fatal("%s is not an integer", path);
	return json_integer_value(json_at(root, path));
}

static void untrack_pid(const void *pid)
{
	wset_client_untrack(client(), WSET_BY_PID(*(const pid_t *)pid));
}

pid_t start_target(struct puppet *puppet)
{
	puppet_start(puppet);
	undo_later(untrack_pid, &puppet->pid, sizeof(puppet->pid));
	return puppet->pid;
}

bool is_tracked(pid_t pid)
{
	struct wset_target target;

	return !wset_client_target(client(), WSET_BY_PID(pid), &target);
}
