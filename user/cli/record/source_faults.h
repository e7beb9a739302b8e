/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_CLI_RECORD_SOURCE_FAULTS_H
#define WSET_CLI_RECORD_SOURCE_FAULTS_H

#include "cli/record/source.h"

/* Whether --stacks takes them from page faults, as nothing can be preloaded. */
bool stacks_come_from_faults(const struct recorder *recorder);

#endif /* WSET_CLI_RECORD_SOURCE_FAULTS_H */
