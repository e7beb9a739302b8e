/* SPDX-License-Identifier: GPL-2.0 */
struct skewed {
	int often, once;
};

struct lopsided {
	float once;
	double often;
};

union either {
	float narrow;
	double wide;
};

struct nest {
	struct {
		int x, y;
	} inner;
	union either choice;
	char text[10];
};

void first_part(struct skewed *skewed);
void second_part(struct skewed *skewed);
