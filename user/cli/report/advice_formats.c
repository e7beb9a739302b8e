// SPDX-License-Identifier: GPL-2.0
/* --format: the advised limits, as systemd, Docker and Kubernetes take them. */
#include <inttypes.h>

#include "cli/errors.h"
#include "cli/options/parse.h"
#include "cli/render/json.h"
#include "cli/report/sizing.h"

/* Docker refuses less. */
#define DOCKER_MIN_BYTES (6ULL << 20)

static const char *container;

/* Lines of a unit file, and so also arguments of "systemctl set-property". */
static void print_systemd(FILE *out, const struct wset_limits *limits)
{
	fprintf(out, "MemoryHigh=%s\nMemoryMax=%s\n",
		format_limit(limits->high).text,
		format_limit(limits->max).text);
}

/* "docker update" refuses a limit above the container's --memory-swap. */
static void print_docker(FILE *out, const struct wset_limits *limits)
{
	struct label max = format_limit(MAX(limits->max, DOCKER_MIN_BYTES));

	fprintf(out, "--memory=%s --memory-swap=%s --memory-reservation=%s\n",
		max.text, max.text,
		format_limit(MAX(limits->high, DOCKER_MIN_BYTES)).text);
}

static void print_kubernetes(FILE *out, const struct wset_limits *limits)
{
	struct label request =
		format_label("%" PRIu64 "Mi", limits->high >> 20);
	struct label limit = format_label("%" PRIu64 "Mi", limits->max >> 20);

	if (!container)
		complain(
			"the patch has CONTAINER in the place of a name; give it with --container");
	json_document_print(out, or_out_of_memory(json_pack(
					 "{s:{s:[{s:o,s:{s:{s:s},s:{s:s}}}]}}",
					 "spec", "containers", "name",
					 json_text(container ?: "CONTAINER"),
					 "resources", "requests", "memory",
					 request.text, "limits", "memory",
					 limit.text)));
}

static const struct advice_format {
	const char *name;
	void (*print)(FILE *out, const struct wset_limits *limits);
} formats[] = {
	{ "systemd", print_systemd },
	{ "docker", print_docker },
	{ "kubernetes", print_kubernetes },
	{},
};

static const struct advice_format *format;

static bool take_format(struct request *request G_GNUC_UNUSED, const char *text)
{
	for (format = formats; format->name; format++)
		if (parse_is_word(text, format->name))
			return true;
	format = NULL;
	complain("--format takes systemd, docker or kubernetes, not '%s'%s",
		 text, parse_is_word(text, "json") ? "; use --json" : "");
	return false;
}

const struct option_spec advice_format_options[] = {
	{ "format", "TOOL",
	  "only the limits, for systemd, docker or kubernetes",
	  .take = take_format },
	{ "container", "NAME", "the container that a Kubernetes patch is for",
	  .text = &container },
	{},
};

bool advice_check_format(const struct request *request)
{
	if (container && !(format && format->print == print_kubernetes))
		complain(
			"--container is for --format kubernetes; give both, or leave it out");
	else if (format && request->json)
		complain(
			"--format and --json each choose the output; leave one out");
	else
		return true;
	return false;
}

bool advice_has_format(void)
{
	return format;
}

void advice_print_formatted(FILE *out, const struct wset_limits *limits)
{
	format->print(out, limits);
}
