/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PROBE_H
#define _WSET_PROBE_H

#include <linux/tracepoint.h>

struct wset_probe {
	const char *name;
	void *function;
	struct tracepoint *attached;
};

/* Registration takes any function, so the compiler checks its prototype here. */
#define WSET_PROBE(event, probe)                                               \
	{                                                                      \
		.name = #event,                                                \
		.function = __builtin_choose_expr(                             \
			sizeof((check_trace_callback_type_##event(probe), 0)), \
			probe, NULL),                                          \
	}

/* @probes ends with an empty one. */
int wset_probes_attach(struct wset_probe *probes);
void wset_probes_detach(struct wset_probe *probes);

#endif /* _WSET_PROBE_H */
