/* SPDX-License-Identifier: GPL-2.0 */
/* Types as their programmer would write them. */
#ifndef WSET_GCC_TYPE_NAMES_H
#define WSET_GCC_TYPE_NAMES_H

#include "gcc.h"

/* What a struct is called in a report: with its scope, and without "struct". */
string_t name_of_struct(tree type);
/* The type of a field, with its typedefs. */
string_t name_of_type(tree type);
/* Differs between unlike types, but not with typedefs or between C and C++. */
string_t signature_of_type(tree type);

#endif /* WSET_GCC_TYPE_NAMES_H */
