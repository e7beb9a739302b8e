/* SPDX-License-Identifier: GPL-2.0 */
/* Where programs and libraries were loaded, and their global variables. */
#ifndef WSET_LIB_SYMBOLS_GLOBALS_H
#define WSET_LIB_SYMBOLS_GLOBALS_H

#include "lib/recording/recording.h"

struct wset_variable {
	const char *name;
	uint64_t offset, size; /* from the start of an image */
};

/* An object, as one process loaded it: from its header to the end of its bss. */
struct wset_image {
	uint32_t object; /* from 1, in the order of first use */
	pid_t pid;
	uint64_t time_ns, start, end;
	uint64_t code; /* an address in it that is mapped from its file */
};

/* These two append a record of WSET_BLOCK_GLOBALS. An image comes first. */
void wset_image_encode(GByteArray *out, const struct wset_image *image);
void wset_variable_encode(GByteArray *out, uint32_t object,
			  const struct wset_variable *variable);

struct wset_globals;

/* NULL if its blocks are malformed. It must not outlive @recording. */
struct wset_globals *wset_globals_load(const struct wset_recording *recording);
void wset_globals_free(struct wset_globals *globals);

/* @path is NULL outside any image, and @variable outside any variable. */
struct wset_global {
	const char *path;
	const struct wset_variable *variable;
};

/* These two are as wset_space_lookup(). The first gives only the path. */
const char *wset_globals_image(const struct wset_globals *globals,
			       const struct wset_space *space, uint64_t address,
			       uint64_t time_ns, uint64_t *end);
struct wset_global wset_globals_lookup(const struct wset_globals *globals,
				       const struct wset_space *space,
				       uint64_t address, uint64_t time_ns,
				       uint64_t *end);

#endif /* WSET_LIB_SYMBOLS_GLOBALS_H */
