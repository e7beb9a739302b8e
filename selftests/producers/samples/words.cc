// SPDX-License-Identifier: GPL-2.0
/*
 * Containers, virtual calls and exceptions: counts the words of its input. It
 * avoids stdio, whose buffers have no hints and would be much of so small a heap.
 */
#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

struct sink {
	virtual ~sink() = default;
	virtual void add(const std::string &word) = 0;
};

struct counter : sink {
	std::map<std::string, std::vector<long>> places;
	long position = 0;

	void add(const std::string &word) override
	{
		if (word.size() > 12)
			throw std::length_error(word);
		places[word].push_back(position++);
	}
};

static char text[1 << 16];

int main()
{
	std::unique_ptr<counter> words(new counter);
	std::vector<long> counts(1);

	if (read(STDIN_FILENO, text, sizeof(text) - 1) < 0)
		return 1;
	for (char *word = strtok(text, " \n"); word;
	     word = strtok(NULL, " \n")) {
		try {
			words->add(word);
		} catch (const std::length_error &) {
			counts[0]++;
		}
	}
	for (const auto &entry : words->places)
		counts.push_back(entry.second.size());
	std::sort(counts.begin(), counts.end());
	return write(STDOUT_FILENO, counts.data(),
		     counts.size() * sizeof(long)) < 0;
}
