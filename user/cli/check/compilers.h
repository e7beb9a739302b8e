/* SPDX-License-Identifier: GPL-2.0 */
/* Whether this machine's Clang and rustc make hints from the manual's flags. */
#ifndef WSET_CLI_CHECK_COMPILERS_H
#define WSET_CLI_CHECK_COMPILERS_H

#include "cli/check/findings.h"

/* Builds and runs a small program with each, and appends to @findings. */
void try_compilers(GArray *findings);

#endif /* WSET_CLI_CHECK_COMPILERS_H */
