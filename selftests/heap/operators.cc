// SPDX-License-Identifier: GPL-2.0
// Every form of new and delete: as a program, and as a library for a C program.
#include <cstdint>
#include <cstdlib>
#include <new>

#include "subject.h"

static KEPT bool throws(size_t size)
{
	try {
		USE(operator new(size));
	} catch (const std::bad_alloc &) {
		return true;
	}
	return false;
}

extern "C" KEPT void enter(size_t size)
{
	const std::align_val_t line{ 64 };

	if (!throws(PTRDIFF_MAX))
		abort();

	void *volatile blocks[NEW_CALLS] = {
		operator new(size),
		operator new[](size + 1),
		operator new(size + 2, std::nothrow),
		operator new[](size + 3, std::nothrow),
		operator new(size + 4, line),
		operator new[](size + 5, line),
		operator new(size + 6, line, std::nothrow),
		operator new[](size + 7, line, std::nothrow),
	};

	operator delete(blocks[0], size);
	operator delete[](blocks[1], size + 1);
	operator delete(blocks[2]);
	operator delete[](blocks[3], std::nothrow);
	operator delete(blocks[4], size + 4, line);
	operator delete[](blocks[5], line);
	operator delete(blocks[6], line);
	operator delete[](blocks[7], line, std::nothrow);
}

int main()
{
	enter(MARK(0));
	return 0;
}
