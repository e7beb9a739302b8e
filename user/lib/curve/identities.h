/* SPDX-License-Identifier: GPL-2.0 */
/* Tells which mappings and which reads are of the same file. */
#ifndef WSET_LIB_CURVE_IDENTITIES_H
#define WSET_LIB_CURVE_IDENTITIES_H

#include "lib/recording/recording.h"

/* One file, or one object of shared memory. */
struct wset_identity {
	size_t number; /* from 0 */
	const char *path; /* the last that is known, or "" */
	uint64_t device, inode; /* 0 until something tells them */
	uint32_t generation; /* likewise */
};

struct wset_identities;

struct wset_identities *
wset_identities_new(const struct wset_recording *recording);
void wset_identities_free(struct wset_identities *identities);

const struct wset_identity *
wset_identity_of_mapping(struct wset_identities *identities,
			 const struct wset_mapping *mapping);
/* @file is that of a range. */
const struct wset_identity *
wset_identity_of_read(struct wset_identities *identities, uint64_t file);

#endif /* WSET_LIB_CURVE_IDENTITIES_H */
