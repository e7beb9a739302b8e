// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

const struct command serve_command = {
	.name = "serve",
	.synopsis = "[OPTION...]",
	.summary = "Export Prometheus metrics",
	.details = "",
	.operands = OPERANDS_NONE,
	.without_module = true,
};
