// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command top_command = {
	.name = "top",
	.synopsis = "[OPTION...]",
	.summary = "Watch the targets live",
	.details = "",
	.operands = OPERANDS_NONE,
	.without_module = true,
};
