// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/idle_ages.h"

#include <errno.h>

#include "lib/util.h"

int wset_idle_ages_fetch(struct wset_idle_ages *idle,
			 struct wset_client *client, uint64_t id)
{
	int err = wset_client_idle(client, WSET_BY_ID(id), idle);

	if (err != -EOPNOTSUPP && err != -EINVAL && err != -ENODATA &&
	    err != -ESRCH)
		return err;
	*idle = (struct wset_idle_ages){ 0 };
	return 0;
}

size_t wset_idle_ages_covered(const struct wset_idle_ages *idle,
			      const struct wset_target *target)
{
	size_t count = 0;

	while (count < idle->count &&
	       target->start_ns + idle->ages[count].seconds * NSEC_PER_SEC <=
		       idle->time_ns)
		count++;
	return count;
}
