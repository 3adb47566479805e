-- The modules "self" and "objects", and `require`. Each verb is worded as a scene's `set`, which `native.set` carries
-- out; it gives a reason if it refuses.

local native, owner, vec = ...
local error, freeze, next, setmetatable, tostring, type = error, table.freeze, next, setmetatable, tostring, type

-- A table cannot hold nil, so this stands for a scene's null.
local NULL = freeze(setmetatable({}, freeze({ class = "null" })))

local methods = {}
local Object = { class = "object" }

function Object.__index(object, key)
    if type(key) ~= "string" then
        return nil
    end
    return methods[key] or native.property(object.id, key)
end

function Object.__newindex(_, key)
    error(`a field cannot be assigned; call me:set("{tostring(key)}", value)`, 2)
end

function Object.__tostring(object)
    return `object {object.id}`
end

freeze(Object)

-- One value for each object, so that they compare equal and serve as keys.
local handles = setmetatable({}, { __mode = "v" })
local ids = native.ids

local function handle(id)
    local object = handles[id]
    if not object then
        object = freeze(setmetatable({ id = id }, Object))
        handles[id], ids[object] = object, id
    end
    return object
end

local me = handle(owner)
local handlers = {}

local function or_null(value)
    return if value == nil then NULL else value
end

-- `act` gives a reason, or nothing.
local function verb(name, act)
    methods[name] = function(object, ...)
        if not ids[object] then
            return nil, `call it with a colon: me:{name}(...)`
        elseif object ~= me then
            return nil, "a script can change only its own object"
        end
        local reason = act(...)
        if reason then
            return nil, reason
        end
        return true
    end
end

for _, name in { "joint", "joint_reading" } do
    methods[name] = function(object, joint_name)
        if not ids[object] then
            return nil, `call it with a colon: me:{name}()`
        end
        local value, reason = native[name](object.id, joint_name)
        if reason then
            return nil, reason
        end
        return value
    end
end

verb("set", function(keys, value)
    return native.set(if type(keys) == "string" then { [keys] = or_null(value) } else keys)
end)

verb("set_data", function(key, value)
    if type(key) ~= "string" then
        return "a key of `data` must be text"
    end
    return native.set({ data = { [key] = or_null(value) } })
end)

verb("set_joint", function(options, name)
    return native.set({ joint = if options == nil then {} else options }, name)
end)

verb("update_joint", function(options, name)
    local joint, reason = native.joint(owner, name)
    if not joint then
        return reason or `object {owner} has no such joint`
    elseif type(options) ~= "table" then
        return "the options must be a table"
    end
    for key, value in next, options do
        joint[key] = value
    end
    return native.set({ joint = joint }, name, true)
end)

verb("set_motor", function(motor, name)
    return native.set({ motor = or_null(motor) }, name)
end)

verb("clear_joint", function(name)
    return native.set({ joint = NULL }, name)
end)

for _, name in { "on_touch", "on_tick" } do
    verb(name, function(handler)
        if handler ~= nil and type(handler) ~= "function" then
            return `{name} needs a function, or nil`
        end
        handlers[name] = handler
        return nil
    end)
end

local objects = {}

function objects.named(self, name)
    if self ~= objects then
        return nil, "call it with a colon: objects:named(name)"
    elseif type(name) ~= "string" then
        return nil, "a name must be text"
    end
    local found = native.named(name)
    for place, id in found do
        found[place] = handle(id)
    end
    return if #found > 0 then found else nil
end

local modules = { self = me, vec = vec, objects = freeze(objects) }

function require(name)
    return modules[name] or error(`there is no module "{tostring(name)}"; the choices are self, vec, objects`, 2)
end

return function(tick, touched, materials)
    for at, id in touched do
        if handlers.on_touch then
            handlers.on_touch(handle(id), materials[at])
        end
    end
    if handlers.on_tick then
        handlers.on_tick(tick)
    end
    return handlers.on_touch ~= nil, handlers.on_tick ~= nil
end
