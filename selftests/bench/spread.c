// SPDX-License-Identifier: GPL-2.0
#include "spread.h"

#include <math.h>
#include <stdio.h>

void spread_add(struct spread *spread, double value)
{
	size_t at = spread->count;

	if (at == SPREAD_MAX || isnan(value))
		return;
	for (; at && spread->values[at - 1] > value; at--)
		spread->values[at] = spread->values[at - 1];
	spread->values[at] = value;
	spread->count++;
}

double spread_median(const struct spread *spread)
{
	size_t count = spread->count;

	if (!count)
		return NAN;
	return (spread->values[(count - 1) / 2] + spread->values[count / 2]) /
	       2;
}

double spread_least(const struct spread *spread)
{
	return spread->count ? spread->values[0] : NAN;
}

double spread_most(const struct spread *spread)
{
	return spread->count ? spread->values[spread->count - 1] : NAN;
}

struct spread_text spread_format(const struct spread *spread, int decimals)
{
	struct spread_text out = { "-" };

	if (spread->count)
		snprintf(out.text, sizeof(out.text), "%.*f (%.*f..%.*f)",
			 decimals, spread_median(spread), decimals,
			 spread_least(spread), decimals, spread_most(spread));
	return out;
}
