/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics as a file, for node_exporter's textfile collector. */
#ifndef WSET_SERVE_TEXTFILE_H
#define WSET_SERVE_TEXTFILE_H

#include <stdbool.h>

/*
 * Replaces the file at @path with the metrics, or wset.prom in it if it is a
 * directory. Returns false on failure, and complains at the first of a run.
 */
bool textfile_write(const char *path);

#endif /* WSET_SERVE_TEXTFILE_H */
