/* SPDX-License-Identifier: GPL-2.0 */
/* Gives places to code that has no file, by its process's perf map. */
#ifndef WSET_LIB_SYMBOLS_GENERATED_H
#define WSET_LIB_SYMBOLS_GENERATED_H

#include "lib/symbols/languages.h"
#include "lib/symbols/namer.h"

struct wset_generated;

struct wset_generated *wset_generated_new(struct wset_namer *namer);
void wset_generated_free(struct wset_generated *generated);

/* A child goes on running code that only its parent's map has. */
void wset_generated_fork(struct wset_generated *generated, pid_t pid,
			 pid_t parent);

/* One for each function. Code that has no name yet gets one for each address. */
uint32_t wset_generated_place(struct wset_generated *generated, pid_t pid,
			      uint64_t address);
enum wset_language wset_generated_language(struct wset_generated *generated,
					   pid_t pid, uint64_t address);

/* From here on, what was read of any map may be out of date. */
void wset_generated_expire(struct wset_generated *generated);

/* Both name what has got a name since: the JVM writes its map as it exits. */
void wset_generated_forget(struct wset_generated *generated, pid_t pid);
void wset_generated_finish(struct wset_generated *generated);

/* Whether any place so far is a function in @language. */
bool wset_generated_has(const struct wset_generated *generated,
			enum wset_language language);

#endif /* WSET_LIB_SYMBOLS_GENERATED_H */
