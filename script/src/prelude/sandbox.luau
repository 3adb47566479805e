-- Trims the standard library to what is safe. A library function cannot be interrupted, so each one whose work is not
-- bounded by the script's memory is bounded here.

local native, owner = ...
local error, select, tostring, type, tonumber = error, select, tostring, type, tonumber
local concat, move, sort = table.concat, table.move, table.sort

local MAX_SEARCH = 2 ^ 28 -- bytes of text times bytes of pattern: the worst case of one search
local MAX_MOVE = 2 ^ 20 -- table.move visits every index of its range, even in an empty table

for _, name in { "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "setfenv" } do
    _G[name] = nil
end
table.foreach, table.foreachi = nil, nil

for _, name in { "find", "gmatch", "gsub", "match", "split" } do
    local search = string[name]
    string[name] = function(...)
        local text, pattern = ...
        if type(text) == "string" and type(pattern) == "string" and #text * #pattern > MAX_SEARCH then
            error(`the text and the pattern are too long for string.{name}`, 2)
        end
        return search(...)
    end
end

function table.move(source, first, last, ...)
    local from, to = tonumber(first), tonumber(last)
    -- Luau wraps an index to 32 bits, which could turn a short range into a long one.
    if from and to and not (to - from < MAX_MOVE and from > -2 ^ 31 and from < 2 ^ 31 and to > -2 ^ 31) then
        error("too many elements to move", 2)
    end
    return move(source, first, last, ...)
end

-- Comparing in Lua makes each comparison a step.
function table.sort(list, before)
    sort(list, function(a, b)
        if before then
            return before(a, b)
        end
        return a < b
    end)
end

function print(...)
    local words = {}
    for place = 1, select("#", ...) do
        words[place] = tostring((select(place, ...)))
    end
    native.print(concat(words, "\t"))
end

-- Luau seeds from the clock, and a scene must run the same way twice.
math.randomseed(owner % 2147483647)
