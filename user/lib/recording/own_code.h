/* SPDX-License-Identifier: GPL-2.0 */
/* Where wset's preloaded library lies in a process, and what only it needs. */
#ifndef WSET_LIB_RECORDING_OWN_CODE_H
#define WSET_LIB_RECORDING_OWN_CODE_H

#include "lib/recording/recording.h"

#define WSET_OWN_LIBRARIES 5

/* From @data on, its pages are taken to have been written. */
struct wset_own_library {
	const char *path;
	uint64_t start, data, end;
};

/* A process shares it with all that it forks. */
struct wset_own_code {
	size_t count;
	struct wset_own_library libraries[WSET_OWN_LIBRARIES];
};

bool wset_is_preload(const char *path);

/* By a space's number, or NULL if none has any. For g_ptr_array_unref(). */
GPtrArray *wset_own_code_find(const struct wset_spaces *spaces);

/* NULL if none holds @address. */
const struct wset_own_library *
wset_own_library_at(const struct wset_own_code *code, uint64_t address);

/* Takes those pages out of @unpacked. One that has hints is the program's. */
void wset_own_code_mask(const struct wset_own_code *code,
			struct wset_unpacked *unpacked);

#endif /* WSET_LIB_RECORDING_OWN_CODE_H */
