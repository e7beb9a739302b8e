# SPDX-License-Identifier: GPL-2.0
# The commands of docs/guide/, as they stand there, with wsetctl or $WSETCTL.

NATIVE_TESTS := unprivileged.sh
SERVICE_TESTS := services.sh
TEST_FILES := lib.sh $(wildcard ../../docs/guide/*.md) ../../docs/reference/json.md
TEST_INCLUDES := ../monitor/lib.sh ../producers/lib.sh

include ../rules.mk
