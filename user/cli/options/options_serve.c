// SPDX-License-Identifier: GPL-2.0
#include "cli/options/options_serve.h"

#include <string.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "lib/cgroup/cgroup.h"
#include "lib/util.h"

struct serve_settings serve_settings = {
	.port = SERVE_PORT,
	.node_root = "/",
	.interval_ns = 15 * NSEC_PER_SEC,
};

/* PORT, HOST, HOST:PORT, [IPV6], [IPV6]:PORT or :PORT. */
#define ADDRESS "^(?:(\\d+)|(?:\\[([^]]+)\\]|([^][:/ ]*))(?::(\\d+))?)$"

enum address_part {
	PORT_ALONE = 1,
	IPV6_HOST,
	PLAIN_HOST,
	PORT_AFTER_HOST,
};

static char **address_parts(const char *text)
{
	g_autofree char *typed = g_strstrip(g_str_to_ascii(text, "C"));

	return g_regex_split_simple(ADDRESS, typed, 0, 0);
}

static const char *part(char **parts, enum address_part which)
{
	return which < g_strv_length(parts) && *parts[which] ? parts[which] :
							       NULL;
}

static bool take_listen(struct request *request G_GNUC_UNUSED, const char *text)
{
	g_auto(GStrv) parts = address_parts(text);
	const char *port = part(parts, PORT_ALONE) ?:
						     part(parts, PORT_AFTER_HOST);
	const char *host = part(parts, IPV6_HOST) ?: part(parts, PLAIN_HOST);
	uint64_t number = SERVE_PORT;

	if ((!host && !port) ||
	    (port && parse_integer(port, 0, UINT16_MAX, &number) != PARSE_OK)) {
		complain(
			"--listen '%.64s' is not an address; give PORT, HOST:PORT, [IPV6]:PORT or, for every address, :PORT, with a port up to 65535",
			text);
		return false;
	}
	g_free(serve_settings.host);
	serve_settings.host = g_strdup(part(parts, PORT_ALONE) ? SERVE_HOST :
				       host		       ?:
								 "");
	serve_settings.port = number;
	return true;
}

static bool take_glob(struct request *request G_GNUC_UNUSED, const char *text)
{
	char *glob = wset_cgroup_name(text);

	if (!glob) {
		complain(
			"--cgroups '%.64s' is empty, too long or only dots; give a pattern such as '/system.slice/docker-*.scope'",
			text);
		return false;
	}
	if (!serve_settings.globs)
		serve_settings.globs = g_ptr_array_new();
	g_ptr_array_add(serve_settings.globs, glob);
	return true;
}

static bool take_interval(struct request *request G_GNUC_UNUSED,
			  const char *text)
{
	return take_duration("interval", text, &serve_settings.interval_ns);
}

static bool take_node_root(struct request *request G_GNUC_UNUSED,
			   const char *text)
{
	serve_settings.node_root = text;
	if (g_file_test(text, G_FILE_TEST_IS_DIR))
		return true;
	complain(
		"--node-root '%.64s' is not a directory; give the one that holds the node's var/log",
		text);
	return false;
}

const struct option_spec serve_options[] = {
	{ "listen", "[HOST:]PORT",
	  "default " SERVE_HOST
	  ":" G_STRINGIFY(SERVE_PORT) "; :PORT is every address",
	  .take = take_listen },
	{ "cgroups", "GLOB", "track the cgroups that match; may be repeated",
	  .take = take_glob },
	{ "nested", NULL, "track a match even above or below a tracked cgroup",
	  .flag = &serve_settings.nested },
	{ "node-root", "DIR", "where the node's /var is, for the names of pods",
	  .take = take_node_root },
	{ "textfile", "FILE", "write FILE; then listen only with --listen",
	  .text = &serve_settings.textfile },
	{ "interval", "T", "time between writes of FILE (default 15s)",
	  .take = take_interval },
	{ "once", NULL, "write FILE, or else standard output, and exit",
	  .flag = &serve_settings.once },
	{},
};

bool serve_options_agree(const struct request *request)
{
	const struct wset_track_options *track = &request->track;
	const char *problem = NULL;

	if (serve_settings.once &&
	    (serve_settings.host || serve_settings.globs))
		problem =
			"--once exits at once, so it cannot go with --listen or --cgroups";
	else if (!serve_settings.globs && serve_settings.nested)
		problem =
			"--nested is for --cgroups; add that, as in --cgroups / --cgroups '/*'";
	else if (!serve_settings.globs &&
		 (track->has_period || track->has_step || track->has_budget ||
		  track->has_shift || track->has_seed || track->options))
		problem =
			"the options of tracking are for --cgroups; add that, or give them to 'wsetctl track'";
	if (problem)
		complain("%s", problem);
	return !problem;
}
