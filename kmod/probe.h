/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PROBE_H
#define _WSET_PROBE_H

struct tracepoint;

/* A function on one of the kernel's tracepoints. It cannot sleep. */
struct wset_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/* Registration takes any function, so the compiler checks its prototype here. */
#define WSET_PROBE(event, probe)                                               \
	{                                                                      \
		.name = #event,                                                \
		.function = __builtin_choose_expr(                             \
			sizeof((check_trace_callback_type_##event(probe), 0)), \
			probe, NULL),                                          \
	}

int wset_probe_attach(struct wset_probe *probe);
void wset_probe_detach(struct wset_probe *probe);

#endif /* _WSET_PROBE_H */
