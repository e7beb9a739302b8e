# SPDX-License-Identifier: GPL-2.0
# The flags that every part shares. A compiler is given the warnings, then the
# user's flags, and last those that the part cannot do without.

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1
OBJCOPY ?= objcopy

# Another compiler's new warning must not stop a user. The tests set WERROR=1.
WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)

# The plugin and the code that runs inside a target use what only GCC has.
GCC := $(if $(findstring clang,$(shell $(CC) --version)),gcc,$(CC))

# For code that runs inside a target: it calls exactly what it names, and brings
# no runtime with it. Some distributions pass their fortification through -Wp.
IN_TARGET_CFLAGS := -fno-builtin -Wp,-U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS \
	-U_TIME_BITS -fno-lto -fno-sanitize=all
