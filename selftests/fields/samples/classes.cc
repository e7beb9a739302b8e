// SPDX-License-Identifier: GPL-2.0
namespace geo
{
template <typename T, int N> struct Box {
	T items[N];
	int used;
};
}

struct Empty {};

struct Named {
	virtual int id()
	{
		return number;
	}
	int number;
};

struct Sized {
	long size;
	void grow()
	{
		size = 1;
	}
};

class Shape : public Empty, public Sized, public Named {
public:
	static int shared;
	char kind;
	union {
		int i;
		float f;
	};
};

struct Left : virtual Sized {
	int left;
};

struct {
	int only;
} nameless;

int Shape::shared;
geo::Box<char, 3> small;
geo::Box<double, 2> large;
Shape shape;
Left left;

int main()
{
	int Named::*member = &Named::number;

	small.used = 1;
	large.items[1] = 2;
	large.items[0] = 3;
	shape.number = 4;
	shape.kind = 5;
	shape.f = 6;
	shape.shared = 7;
	shape.grow();
	left.left = nameless.only;
	try {
		small.used = 9;
		throw 1;
		small.used = 10;
	} catch (int) {
		return shape.*member != 4;
	}
}
