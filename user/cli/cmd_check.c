// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/check/compilers.h"
#include "cli/check/engines.h"
#include "cli/check/findings.h"
#include "cli/options/options.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "lib/engine/engine.h"

static const char *const severities[] = {
	[SEVERITY_OK] = "ok",
	[SEVERITY_WARNING] = "warning",
	[SEVERITY_FAILURE] = "failed",
};

static json_t *engine_array(bool ready)
{
	json_t *engines = json_array();

	for (enum wset_engine engine = 0; engine < WSET_ENGINES; engine++) {
		struct engine_verdict verdict = engine_judge(engine, ready);
		json_t *entry = json_object();

		json_put(entry, "name", json_text(wset_engine_name(engine)));
		json_put(entry, "works", json_boolean(verdict.works));
		json_put(entry, "message", json_text(verdict.message));
		json_push(engines, entry);
	}
	return engines;
}

/* Returns whether any works. */
static bool print_engines(bool ready)
{
	bool any = false;

	puts("\nEngines:");
	for (enum wset_engine engine = 0; engine < WSET_ENGINES; engine++) {
		struct engine_verdict verdict = engine_judge(engine, ready);

		printf("%-8s %-12s %s\n", verdict.works ? "works" : "no",
		       wset_engine_name(engine), verdict.message);
		any |= verdict.works;
	}
	return any;
}

static void print_json(const struct finding *findings, size_t count, bool ready)
{
	json_t *document = json_document_new(), *checks = json_array();

	for (size_t i = 0; i < count; i++) {
		json_t *entry = json_object();

		json_put(entry, "name", json_text(findings[i].name));
		json_put(entry, "status",
			 json_text(severities[findings[i].severity]));
		json_put(entry, "message", json_text(findings[i].message));
		json_put(entry, "fix", json_text(findings[i].fix));
		json_push(checks, entry);
	}
	json_put(document, "ready", json_boolean(ready));
	json_put(document, "checks", checks);
	json_put(document, "engines", engine_array(ready));
	json_document_print(stdout, document);
}

static void print_text(const struct finding *findings, size_t count, bool ready)
{
	for (size_t i = 0; i < count; i++)
		printf("%-8s %-12s %s\n", severities[findings[i].severity],
		       findings[i].name, findings[i].message);
	if (print_engines(ready) && !ready)
		puts("\nThe module cannot measure here yet, but run and record work here without it.");
	else
		printf("\nwset %s.\n", ready ? "can measure on this machine" :
					       "cannot measure here yet");
	for (size_t i = 0; i < count; i++) {
		g_autofree char *advice = g_strconcat(findings[i].name, ": ",
						      findings[i].fix, NULL);

		if (findings[i].fix)
			print_wrapped(stdout, advice);
	}
}

static int check(struct wset_client *client G_GNUC_UNUSED,
		 const struct request *request)
{
	g_autoptr(GArray) array = NULL;
	const struct finding *findings;
	struct host host;
	bool ready = true;

	host_examine(&host);
	array = findings_about(&host);
	try_compilers(array);
	findings = &g_array_index(array, struct finding, 0);
	for (size_t i = 0; i < array->len; i++)
		ready &= findings[i].severity != SEVERITY_FAILURE;
	if (request->json)
		print_json(findings, array->len, ready);
	else
		print_text(findings, array->len, ready);
	return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command check_command = {
	.name = "check",
	.synopsis = "[--json]",
	.summary = "Say whether this machine can run wset",
	.details =
		"It looks at the kernel, the module and its ABI, privilege, Secure Boot and\n"
		"lockdown, changes nothing, and says what to do. It lists the engines that work.\n"
		"The exit status is 0 if the module can measure now, and 1 if not.\n",
	.options = OPTION_TABLES(json_options),
	.operands = OPERANDS_NONE,
	.without_module = true,
	.run = check,
};
