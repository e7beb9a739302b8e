// SPDX-License-Identifier: GPL-2.0
#include "cli/check/engines.h"

#include <signal.h>
#include <unistd.h>

#include "cli/launch/producers.h"
#include "lib/engine/engine.h"

static struct engine_verdict works(const char *message)
{
	return (struct engine_verdict){ true, message };
}

static struct engine_verdict fails(const char *message)
{
	return (struct engine_verdict){ false, message };
}

static struct engine_verdict judge_hints(void)
{
	bool tool = valgrind_tool_is_built(), plugin = gcc_plugin_is_built();

	signal(SIGXFSZ, SIG_IGN);
	if (wset_engine_hints_probe())
		return fails(
			"needs /proc/PID/pagemap, memfd_create and no ulimit -f");
	if (tool && plugin)
		return works(
			"pages, lines and stacks, with --lines or the plugin");
	if (tool)
		return works("pages, lines and stacks, with --lines");
	if (plugin)
		return works(
			"pages, lines and stacks, of programs built with the plugin");
	return fails("needs the Valgrind tool or the plugin");
}

struct engine_verdict engine_judge(enum wset_engine engine, bool module_works)
{
	if (engine == WSET_ENGINE_MODULE)
		return module_works ? works("everything, for any process") :
				      fails("see what has failed above");
	if (engine == WSET_ENGINE_HINTS)
		return judge_hints();
	if (wset_engine_proc_probe(getpid()))
		return fails("needs /proc/PID/smaps and clear_refs");
	return works("estimates by mapping, for any process of yours");
}
