// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command diff_command = {
	.name = "diff",
	.synopsis = "[OPTION...]",
	.summary = "Compare recordings",
	.details = "",
	.operands = OPERANDS_FILES,
	.without_module = true,
};
