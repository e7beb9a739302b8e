/* SPDX-License-Identifier: GPL-2.0 */
/* The table of exported symbols is writable, for wrap_new.c to withdraw some. */
SECTIONS
{
	.dynsym : {
		HIDDEN(own_symbols = .);
		*(.dynsym)
		HIDDEN(own_symbols_end = .);
	}
}
INSERT AFTER .data;
