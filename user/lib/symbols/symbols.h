/* SPDX-License-Identifier: GPL-2.0 */
/* The names of places in code, as a recording holds them. */
#ifndef WSET_LIB_SYMBOLS_SYMBOLS_H
#define WSET_LIB_SYMBOLS_SYMBOLS_H

#include "lib/recording/recording.h"

#define WSET_PLACE_MAX_FRAMES 32

/* What is not known is "" or 0. The strings are a target's: escape them. */
struct wset_frame {
	const char *function; /* demangled */
	const char *file;
	uint32_t line;
	bool inlined; /* into the next frame */
	bool incomplete; /* debug information for it could not be read */
	const char *object; /* its path */
	uint64_t address; /* in the object's ELF file */
};

/* One instruction: the functions inlined there, innermost first, and their host. */
struct wset_place {
	const struct wset_frame *frames;
	size_t count; /* at least 1 */
};

struct wset_symbols;

/* NULL if its blocks are malformed. It must not outlive @recording. */
struct wset_symbols *wset_symbols_load(const struct wset_recording *recording);
void wset_symbols_free(struct wset_symbols *symbols);

size_t wset_symbols_count(const struct wset_symbols *symbols);
/* A @number that was never stored, as in a file cut short, gives a blank frame. */
struct wset_place wset_symbols_place(const struct wset_symbols *symbols,
				     uint64_t number);

/* Appends the function, or else "[libz.so.1]" or "[unknown]": never an address. */
void wset_frame_append_name(GString *out, const struct wset_frame *frame);

/* What follows the last slash. */
const char *wset_base_name(const char *path);

/* Appends the next place, as a record of WSET_BLOCK_SYMBOLS. */
void wset_place_encode(GByteArray *out, struct wset_place place);

#endif /* WSET_LIB_SYMBOLS_SYMBOLS_H */
