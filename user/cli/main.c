// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/errors.h"

/*
 * A file that took the number of a closed stream would get what is printed. These
 * can be neither read nor written, and a program that we start finds them closed.
 */
static void reserve_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	int status;

	reserve_closed_streams();
	/* The character set only: numbers keep their decimal point. */
	setlocale(LC_CTYPE, "");
	/* A long report goes there, which must not cost a write per letter. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	status = command_dispatch(argc, argv);
	if (!output_succeeded(stdout, "standard output"))
		return EXIT_FAILURE;
	return status;
}
