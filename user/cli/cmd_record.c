// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command record_command = {
	.name = "record",
	.synopsis = "[OPTION...]",
	.summary = "Record a working set into a file",
	.details = "",
	.operands = OPERANDS_TARGET_OR_PROGRAM,
	.without_module = true,
};
