// SPDX-License-Identifier: GPL-2.0
int check_early(void);

int main(void)
{
	return check_early();
}
