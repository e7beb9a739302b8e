// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTION...]",
	.summary = "Report on a recording",
	.details = "",
	.operands = OPERANDS_ONE_FILE,
	.without_module = true,
};
