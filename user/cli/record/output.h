/* SPDX-License-Identifier: GPL-2.0 */
/* The file of a recording. An older one stays until the new one has begun. */
#ifndef WSET_CLI_RECORD_OUTPUT_H
#define WSET_CLI_RECORD_OUTPUT_H

#include "lib/recording/writer.h"

struct output {
	const char *path;
	int fd;
	bool created, begun;
	bool is_stream; /* its reader may stall */
	bool is_stdout; /* so the program must not write there */
	struct wset_writer *writer;
	uint64_t bytes; /* once it is closed */
};

#define OUTPUT_STDOUT "-"

/* All three complain and return false on failure. */
bool output_open(struct output *output, const char *path);
bool output_begin(struct output *output);
/* One that has not begun leaves no trace. */
bool output_close(struct output *output, const struct wset_ending *ending);

#endif /* WSET_CLI_RECORD_OUTPUT_H */
