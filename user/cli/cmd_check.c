// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command check_command = {
	.name = "check",
	.synopsis = "[OPTION...]",
	.summary = "Say whether this machine can run wset",
	.details = "",
	.operands = OPERANDS_NONE,
	.without_module = true,
};
