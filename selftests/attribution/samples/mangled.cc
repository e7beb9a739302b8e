// SPDX-License-Identifier: GPL-2.0
#include <vector>

namespace shop
{
template <typename Item> struct Basket {
	std::vector<Item> items;

	__attribute__((noipa)) void fill(unsigned long count)
	{
		items.resize(count);
		asm volatile(""); // no tail call
	}
};

static __attribute__((noipa)) void open(int)
{
	(new Basket<char>)->fill(1234567);
	asm volatile("");
}
}

int main()
{
	shop::open(1);
	return 0;
}
