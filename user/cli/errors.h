/* SPDX-License-Identifier: GPL-2.0 */
/* Messages on stderr. Each names the cause, and then the fix. */
#ifndef WSET_CLI_ERRORS_H
#define WSET_CLI_ERRORS_H

#include <stdio.h>

#include "lib/netlink/client.h"

#define EXIT_USAGE 2

void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Explains the module's @err. @client may be NULL, and @pid 0. */
void explain(struct wset_client *client, int err, pid_t pid);
void explain_track(struct wset_client *client, int err, pid_t pid);
void explain_track_cgroup(struct wset_client *client, int err,
			  const char *cgroup);
/* False, and silent, unless an older module refused one of these @options. */
bool explain_new_option(struct wset_client *client, int err, uint32_t options);
void explain_missing_cgroup(const char *cgroup);
void explain_target(struct wset_client *client, int err,
		    const struct wset_target *target);
void explain_tick(struct wset_client *client, int err,
		  const struct wset_target *target);

/* Returns @pointer, or exits if the allocation that made it has failed. */
void *or_out_of_memory(void *pointer);

/* Complains and returns false if @path, the value of @option, is a recording. */
bool output_spares_recordings(const char *option, const char *path);

/* Flushes @out, and complains if any write to it has failed. */
bool output_succeeded(FILE *out, const char *name);

#endif /* WSET_CLI_ERRORS_H */
