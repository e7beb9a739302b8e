/* SPDX-License-Identifier: GPL-2.0 */
/* Names from an object's ELF symbol tables. */
#ifndef WSET_LIB_SYMBOLS_SYMTAB_H
#define WSET_LIB_SYMBOLS_SYMTAB_H

#include "lib/symbols/object.h"
#include "lib/symbols/spans.h"

/* Settled spans of the symbols of @type, such as STT_FUNC; the data are names. */
GArray *wset_symtab_read(const struct wset_object *object, unsigned int type);

bool wset_name_is_mangled(const char *name);
/* Demangled, and without what differs from build to build. For g_free(). */
char *wset_name_for_people(const char *name);

#endif /* WSET_LIB_SYMBOLS_SYMTAB_H */
