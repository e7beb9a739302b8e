-- SPDX-License-Identifier: GPL-2.0
-- Input for the Lua interpreter: calls, tables, strings, sorting and garbage.
local size = tonumber(arg[1]) ---@type integer

---@param depth integer
---@return table
local function tree(depth)
	return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

---@param node table
---@return integer
local function nodes(node)
	return node[1] and 1 + nodes(node[1]) + nodes(node[2]) or 1
end

local total = 0 ---@type integer
for _ = 1, size // 200 do
	total = total + nodes(tree(8))
end

local seed = 1 ---@type integer
local words = {} ---@type string[]
local counts = {} ---@type table<string, integer>
for i = 1, size do
	seed = (seed * 48271) % 2147483647
	words[i] = "w" .. seed % (size // 4)
	counts[words[i]] = (counts[words[i]] or 0) + 1
end
table.sort(words)
for word in table.concat(words, " "):gmatch("%w+") do
	total = total + counts[word]
end

local composite = {} ---@type boolean[]
for i = 2, size * 4 do
	if not composite[i] then
		total = total + 1
		for multiple = i * i, size * 4, i do
			composite[multiple] = true
		end
	end
end
print(total)
