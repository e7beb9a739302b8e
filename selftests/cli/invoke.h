/* SPDX-License-Identifier: GPL-2.0 */
/* Runs wsetctl, and looks at what it printed. Nothing here is ever freed. */
#ifndef SELFTESTS_CLI_INVOKE_H
#define SELFTESTS_CLI_INVOKE_H

#include <jansson.h>
#include <string.h>

#include "common/common.h"

struct invocation {
	pid_t pid;
	int out_fd, err_fd;
	int status;
	const char *out, *err;
};

const char *text_of(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
/* A path relative to the directory of the test program. */
const char *beside_test(const char *name);
const char *wsetctl_path(void);

/*
 * @arguments are split at blanks. @prepare, unless NULL, runs in the new
 * process just before its exec.
 */
struct invocation invoke_begin(const char *program, void (*prepare)(void),
			       const char *arguments);
struct invocation invoke_end(struct invocation invocation);
/* What a file holds by now. */
const char *contents_of(int fd);

#define wsetctl_after(prepare, ...) \
	invoke_end(invoke_begin(wsetctl_path(), prepare, text_of(__VA_ARGS__)))
#define wsetctl(...) wsetctl_after(NULL, __VA_ARGS__)

json_t *parse_json(const char *text);
/* @path is like "targets.0.pid". Both fail the test if there is no such. */
json_t *json_at(json_t *root, const char *path);
uint64_t integer_at(json_t *root, const char *path);

/* Starts a puppet, which undo_all() also untracks. */
pid_t start_target(struct puppet *puppet);
bool is_tracked(pid_t pid);

#define EXPECT_SAYS(part, text)                          \
	do {                                             \
		const char *whole = (text);              \
                                                         \
		EXPECT_TRUE(strstr(whole, part) != NULL) \
		TH_LOG("no '%s' in:\n%s", part, whole);  \
	} while (0)

#define EXPECT_STATUS(expected, call)                  \
	do {                                           \
		const struct invocation done = (call); \
                                                       \
		EXPECT_EQ(expected, done.status)       \
		{                                      \
			TH_LOG("%s", done.err);        \
		}                                      \
	} while (0)

#endif /* SELFTESTS_CLI_INVOKE_H */
