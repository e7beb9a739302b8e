# SPDX-License-Identifier: GPL-2.0
# The instrumented builds of user space, chosen by VARIANT.

FLAGS_sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
FLAGS_coverage := --coverage -fprofile-abs-path
VARIANT_FLAGS := $(FLAGS_$(VARIANT))

# What user/Makefile must be told.
VARIANT_ARGUMENTS := $(if $(VARIANT),O=$(TOP)/build/$(VARIANT)/user \
	EXTRA_CFLAGS='$(VARIANT_FLAGS)')
