#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The program is built with TSan, so every variant runs the same one.
exec "$(dirname "$0")/races"
