// SPDX-License-Identifier: GPL-2.0
/*
 * The tool names no source lines, so the linker puts this in place of Valgrind's
 * reader of them. That of 3.19 ends the run at the DWARF 5 that Clang writes.
 */
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void)
{
}
