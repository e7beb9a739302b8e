/* SPDX-License-Identifier: GPL-2.0 */
/* The languages whose virtual machines name their code in a perf map. */
#ifndef WSET_LIB_SYMBOLS_LANGUAGES_H
#define WSET_LIB_SYMBOLS_LANGUAGES_H

#include "lib/symbols/symbols.h"

/* The object of a frame that a perf map names, and that is in no language. */
#define WSET_GENERATED_OBJECT "[generated]"

enum wset_language {
	WSET_LANGUAGE_NONE,
	WSET_LANGUAGE_PYTHON,
	WSET_LANGUAGE_JAVASCRIPT,
	WSET_LANGUAGE_JAVA,
	WSET_LANGUAGES,
};

/* The language whose virtual machine the program or library at @path is. */
enum wset_language wset_language_run_by(const char *path);

/* The language of a function that came from a perf map. */
enum wset_language wset_language_of(const struct wset_frame *frame);

/* Cuts up @name, from a perf map. The frame points into it. */
struct wset_frame wset_language_parse(char *name);

#endif /* WSET_LIB_SYMBOLS_LANGUAGES_H */
