# SPDX-License-Identifier: GPL-2.0
# The page of wsetctl, or $WSETCTL, in headless Chromium.

NATIVE_TESTS := page.sh
PROGRAMS := sample

include ../rules.mk

$(OUT)sample: $(OUT)forge.o

$(OUT)forge.o: ../diff/forge.c
	$(compile)
