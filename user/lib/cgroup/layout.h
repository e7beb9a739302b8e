/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a cgroup's name says of it, as systemd, the kubelet, containerd, CRI-O and
 * Docker lay them out, with either the systemd or the cgroupfs driver.
 */
#ifndef WSET_LIB_CGROUP_LAYOUT_H
#define WSET_LIB_CGROUP_LAYOUT_H

#include <glib.h>
#include <stdbool.h>

/* As "docker ps" shows an ID. No PID has so many digits. */
#define WSET_SHORT_ID_DIGITS 12

/* Of each, the innermost that holds the cgroup; or NULL. */
struct wset_place {
	char *unit, *pod_uid, *container_id;
};

struct wset_place wset_place_of(const char *cgroup);
void wset_place_free(struct wset_place *place);

/* Whether @word has the form of a unit's name, or of a container's ID. */
bool wset_cgroup_is_short_name(const char *word);
/* Whether @word is its path, or names that very unit or container. */
bool wset_cgroup_is_called(const char *cgroup, const char *word);
/*
 * The names of the cgroups that are so called. One that only slices hold, as a
 * unit of the system's, hides those of users and containers.
 */
GPtrArray *wset_cgroups_called(const char *short_name);

#endif /* WSET_LIB_CGROUP_LAYOUT_H */
