// SPDX-License-Identifier: GPL-2.0
/* Opens, checks and closes each library that it is given. */
#include <dlfcn.h>

typedef int check_fn(void);

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		check_fn *check = dlsym(library, "check_early");

		if (!library || check() || dlclose(library))
			return 1;
	}
	return 0;
}
