// SPDX-License-Identifier: GPL-2.0
/* A tracepoint's symbol is not exported, but the list of all is. */

#include <linux/string.h>
#include <linux/tracepoint.h>

#include "probe.h"

static void __init match(struct tracepoint *tracepoint, void *data)
{
	struct wset_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int __init wset_probe_attach(struct wset_probe *probe)
{
	for_each_kernel_tracepoint(match, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(probe->tracepoint, probe->function,
					 NULL);
}

/* Returns when no call is running. */
void wset_probe_detach(struct wset_probe *probe)
{
	tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	tracepoint_synchronize_unregister();
}
