/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of "wsetctl serve", which user/serve/ parses again. */
#ifndef WSET_CLI_OPTIONS_OPTIONS_SERVE_H
#define WSET_CLI_OPTIONS_OPTIONS_SERVE_H

#include "cli/command.h"

#define SERVE_HOST "127.0.0.1"
#define SERVE_PORT 10486

struct serve_settings {
	char *host; /* NULL without --listen; "" for every address */
	uint32_t port;
	const char *textfile;
	const char *node_root;
	uint64_t interval_ns;
	bool once, nested;
	GPtrArray *globs; /* over the names of cgroups; or NULL */
};

extern struct serve_settings serve_settings;
extern const struct option_spec serve_options[];

bool serve_options_agree(const struct request *request);

#endif /* WSET_CLI_OPTIONS_OPTIONS_SERVE_H */
