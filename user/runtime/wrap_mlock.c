// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "hint.h"

/* Locking all that is mapped would fill the 2 TiB shadow: lock on first use. */
int wset_hinted_mlockall(int flags)
{
	return mlockall(flags & MCL_CURRENT ? flags | MCL_ONFAULT : flags);
}
