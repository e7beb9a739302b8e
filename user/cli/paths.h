/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the parts that are built apart from wsetctl are. They lie beside it, in
 * user/ of a checkout and in PREFIX/lib/wset alike: PREFIX/bin holds a link.
 */
#ifndef WSET_CLI_PATHS_H
#define WSET_CLI_PATHS_H

#include <limits.h>

/* Returned by value, as a struct label is. */
struct path {
	char text[PATH_MAX + NAME_MAX];
};

/* The absolute path of @name, such as "gcc/wset.so", which need not exist. */
struct path path_of_part(const char *name);

#endif /* WSET_CLI_PATHS_H */
