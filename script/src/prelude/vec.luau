-- The module "vec". Luau's own vectors hold single floats, which are too coarse for positions.

local freeze, getmetatable, setmetatable, sqrt, type = table.freeze, getmetatable, setmetatable, math.sqrt, type

local methods = {}
local Vec = { class = "vec", __index = methods }

-- A part that is not a number is kept, so that the verb which gets it can say what is wrong.
local function vec(x, y, z)
    return freeze(setmetatable({ x = x, y = y, z = z }, Vec))
end

function Vec.__add(a, b) return vec(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vec.__sub(a, b) return vec(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vec.__unm(a) return vec(-a.x, -a.y, -a.z) end
function Vec.__div(a, k) return vec(a.x / k, a.y / k, a.z / k) end
function Vec.__eq(a, b) return a.x == b.x and a.y == b.y and a.z == b.z end
function Vec.__tostring(a) return `vec({a.x}, {a.y}, {a.z})` end

function Vec.__mul(a, k)
    if type(a) == "number" then
        a, k = k, a
    end
    if getmetatable(k) == Vec then
        error("two vectors cannot be multiplied; use :dot or :cross", 2)
    end
    return vec(a.x * k, a.y * k, a.z * k)
end

function methods.dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
function methods.cross(a, b) return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x) end
function methods.length(a) return sqrt(methods.dot(a, a)) end

freeze(methods)
return vec, freeze(Vec)
