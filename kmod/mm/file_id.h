/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_FILE_ID_H
#define _WSET_FILE_ID_H

#include <linux/fs.h>

/* A number that stands for a file, and is never 0. No reference is taken. */
u64 wset_file_id(const struct address_space *mapping);
u64 wset_file_id_nofault(const struct address_space *mapping);
void wset_file_id_init(void);

#endif /* _WSET_FILE_ID_H */
