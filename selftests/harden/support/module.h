/* SPDX-License-Identifier: GPL-2.0 */
/* The module as a whole: its files, unloading it and loading it. */
#ifndef HARDEN_MODULE_H
#define HARDEN_MODULE_H

#include <stdbool.h>

#define WSET_DEBUGFS(name) "/sys/kernel/debug/wset/" name
#define DEBUGFS_FILES 3

extern const char *const debugfs_files[DEBUGFS_FILES];

/* These return 0 or a negative errno. */
int module_unload(void);
/* Loads $WSET_KO. */
int module_load(void);
/* Reads to the end, and keeps nothing. */
int file_drain(const char *path);

#endif /* HARDEN_MODULE_H */
