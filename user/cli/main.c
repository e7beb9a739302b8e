// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/errors.h"

int main(int argc, char **argv)
{
	int status;

	/* The character set only: numbers keep their decimal point. */
	setlocale(LC_CTYPE, "");
	/* A long report goes there, which must not cost a write per letter. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	status = command_dispatch(argc, argv);
	if (!output_succeeded(stdout, "standard output"))
		return EXIT_FAILURE;
	return status;
}
