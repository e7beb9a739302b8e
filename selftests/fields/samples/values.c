// SPDX-License-Identifier: GPL-2.0
/* values NAME VALUE... */
#include <stdlib.h>
#include <string.h>
#include <wset.h>

int main(int argc, char **argv)
{
	/* A copy each time: it is the string that names a value, not its address. */
	for (int i = 2; i < argc; i++)
		wset_value(strdup(argv[1]), strtoll(argv[i], NULL, 10));
	return 0;
}
