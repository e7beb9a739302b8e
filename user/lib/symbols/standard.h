/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the frames of a language's standard library from the user's own. */
#ifndef WSET_LIB_SYMBOLS_STANDARD_H
#define WSET_LIB_SYMBOLS_STANDARD_H

#include "lib/symbols/symbols.h"

/* By name, since templates and static libraries are in the program itself. */
bool wset_frame_is_standard(const struct wset_frame *frame);

#endif /* WSET_LIB_SYMBOLS_STANDARD_H */
