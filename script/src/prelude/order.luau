-- Replaces each library function that would show an address, or the order of addresses.

local native = ...
local advance, first, key, named = native.advance, native.first, native.key, native.named_values
local rawequal, type = rawequal, type
local plain = { format = string.format, next = next, pairs = pairs, rawset = rawset, tostring = tostring }

-- The walk that `next` is in the middle of, so that it sorts the keys once and not at each call.
local cursor, last_key

local function sorted_next(list, last)
    if type(list) ~= "table" then
        return plain.next(list)
    end
    local value
    if last == nil then
        cursor = nil
        last_key, value = first(list)
    else
        if not (cursor and rawequal(cursor[1], list) and rawequal(last, last_key)) then
            cursor = { list }
        end
        last_key, value = advance(cursor, last)
    end
    if last_key == nil then
        cursor = nil
        return nil
    end
    return last_key, value
end

next = sorted_next

function pairs(list)
    if type(list) ~= "table" then
        return plain.pairs(list)
    end
    return sorted_next, list, nil
end

function rawset(list, index, ...)
    return plain.rawset(list, key(index), ...)
end

function tostring(...)
    return plain.tostring(named(...))
end

-- Interpolated strings call it too.
function string.format(...)
    return plain.format(named(...))
end

return sorted_next
