# SPDX-License-Identifier: GPL-2.0

NATIVE_TESTS := runner.sh

include ../rules.mk
