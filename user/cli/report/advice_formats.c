// SPDX-License-Identifier: GPL-2.0
/* report --format: the advised limits, as systemd, Docker and Kubernetes take them. */
#include <inttypes.h>

#include "cli/errors.h"
#include "cli/render/json.h"
#include "cli/report/sizing.h"

/* Docker refuses less. */
#define DOCKER_MIN_BYTES (6ULL << 20)

/* Lines of a unit file, and so also arguments of "systemctl set-property". */
static void print_systemd(FILE *out, const struct wset_limits *limits,
			  const char *container G_GNUC_UNUSED)
{
	fprintf(out, "MemoryHigh=%s\nMemoryMax=%s\n",
		format_limit(limits->high).text,
		format_limit(limits->max).text);
}

/* "docker update" refuses a limit above the container's --memory-swap. */
static void print_docker(FILE *out, const struct wset_limits *limits,
			 const char *container G_GNUC_UNUSED)
{
	struct label max = format_limit(MAX(limits->max, DOCKER_MIN_BYTES));

	fprintf(out, "--memory=%s --memory-swap=%s --memory-reservation=%s\n",
		max.text, max.text,
		format_limit(MAX(limits->high, DOCKER_MIN_BYTES)).text);
}

static void print_kubernetes(FILE *out, const struct wset_limits *limits,
			     const char *container)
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

const struct advice_format advice_formats[] = {
	{ "systemd", print_systemd, false },
	{ "docker", print_docker, false },
	{ "kubernetes", print_kubernetes, true },
	{},
};
