/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_FILE_ID_H
#define _WSET_FILE_ID_H

#include <linux/fs.h>

/* A number that stands for a file, and is never 0. No reference is taken. */
u64 wset_file_id(const struct address_space *mapping);
u64 wset_file_id_nofault(const struct address_space *mapping);
void wset_file_id_init(void);

#define WSET_FILE_STAY_BITS 20

/* Two numbers that have this in common may be one file's, at different times. */
static inline u64 wset_file_stem(u64 id)
{
	return id >> WSET_FILE_STAY_BITS;
}

#endif /* _WSET_FILE_ID_H */
