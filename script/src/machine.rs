//! One script in a Luau state of its own, so that scripts share nothing and each one's memory is counted alone.

use std::sync::{Arc, LazyLock};

use lockjoint_sim::{JointId, ObjectId, World};
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{AppDataRefMut, Error, Function, Lua, LuaOptions, LuaString, Result, StdLib, Table, Value};

use crate::compile::compile;
use crate::limits::MAX_MESSAGE_BYTES;
use crate::message::Remark;
use crate::meter::Meter;
use crate::order::Order;
use crate::read;
use crate::turn::{Turn, joint_name};

/// What Luau calls the script and the prelude in its errors.
const CHUNK: &str = "script";

/// The prelude's files. They have no line numbers, so that the meter and errors only ever give the script's.
static PRELUDE: LazyLock<Result<[Vec<u8>; 4]>> = LazyLock::new(|| {
    let compile = |source: &str| Compiler::new().set_debug_level(0).compile(source);
    Ok([
        compile(include_str!("prelude/order.luau"))?,
        compile(include_str!("prelude/sandbox.luau"))?,
        compile(include_str!("prelude/vec.luau"))?,
        compile(include_str!("prelude/objects.luau"))?,
    ])
});

/// What a script is to be told in one tick.
pub(crate) struct Call {
    /// Its source, if it is to start.
    pub start: Option<Arc<str>>,
    /// Each with the name of its material there.
    pub touched: Vec<(ObjectId, Option<String>)>,
    pub memory_bytes: usize,
}

/// Which handlers a script has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Listens {
    pub touch: bool,
    pub tick: bool,
}

pub(crate) struct Machine {
    lua: Lua,
    meter: Arc<Meter>,
    /// The prelude's function that calls the script's handlers.
    dispatch: Function,
    /// What a compiled script takes: `iterate` and `key`.
    hooks: (Function, Function),
    pub listens: Listens,
}

impl Machine {
    pub fn new(owner: ObjectId, meter: &Arc<Meter>) -> Result<Self> {
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let [order, sandbox, vec, objects] = PRELUDE.as_ref().map_err(Error::clone)?;
        let native = natives(&lua, meter)?;
        Order::install(&lua, &native, meter)?;
        let next = load(&lua, order)?.call(&native)?;
        let hooks = (Order::iterate(&lua, &native, next, meter)?, native.raw_get("key")?);
        load(&lua, sandbox)?.call::<()>((&native, owner.get()))?;
        let (vec, vec_metatable): (Function, Table) = load(&lua, vec)?.call(())?;
        lua.set_named_registry_value(read::VEC_METATABLE, vec_metatable)?;
        let dispatch = load(&lua, objects)?.call((native, owner.get(), vec))?;
        let counter = meter.clone();
        lua.set_interrupt(move |lua| counter.step(lua));
        Ok(Self { lua, meter: meter.clone(), dispatch, hooks, listens: Listens::default() })
    }

    /// Runs a script for one tick. A machine that fails is not given back.
    pub fn take_turn(mut self, turn: Turn, call: Call) -> (Turn, std::result::Result<Self, Remark>) {
        let memory_bytes = call.memory_bytes;
        self.lua.set_app_data(turn);
        let result = self.run(call).map_err(|error| explain(&error, self.meter.line(), memory_bytes));
        let turn = self.lua.remove_app_data().expect("it was put there above");
        (turn, result.map(|()| self))
    }

    fn run(&mut self, call: Call) -> Result<()> {
        let lua = &self.lua;
        self.meter.refill(lua, call.memory_bytes)?;
        if let Some(source) = call.start {
            let main: Function = load(lua, &compile(&source, &self.meter)?)?.call(self.hooks.clone())?;
            turn(lua).map(|mut turn| turn.stored = turn.draft.object(turn.owner).map(|object| object.to_object()))?;
            main.call::<()>(())?;
            turn(lua)?.stored = None;
        }
        let (tick, touched) = (turn(lua)?.draft.tick(), Vec::from_iter(call.touched.iter().map(|(id, _)| id.get())));
        let names = (1..).zip(&call.touched).filter_map(|(at, (_, name))| Some((at, name.as_deref()?)));
        (self.listens.touch, self.listens.tick) =
            self.dispatch.call((tick, touched, lua.create_table_from::<u32, _>(names)?))?;
        self.meter.finish(lua)
    }

    pub fn memory_bytes(&self) -> usize {
        self.lua.used_memory()
    }
}

/// Luau does not check bytecode, so this takes only what its compiler has just made.
fn load(lua: &Lua, bytecode: &[u8]) -> Result<Function> {
    lua.load(bytecode).set_mode(ChunkMode::Binary).set_name(format!("={CHUNK}")).into_function()
}

fn turn(lua: &Lua) -> Result<AppDataRefMut<'_, Turn>> {
    lua.app_data_mut().ok_or_else(|| Error::runtime("the script is not running"))
}

/// The functions that the prelude builds the modules from. Scripts cannot reach them.
fn natives(lua: &Lua, meter: &Arc<Meter>) -> Result<Table> {
    let native = lua.create_table()?;
    let set = |lua: &Lua, (keys, name, update): (Value, Value, bool)| Ok(turn(lua)?.set(&keys, &name, update).err());
    native.raw_set("set", lua.create_function(set)?)?;

    let property = |lua: &Lua, (id, key): (u64, LuaString)| match key.to_str() {
        Ok(key) => read::property(lua, &turn(lua)?.draft, ObjectId::new(id), &key),
        Err(_) => Ok(Value::Nil),
    };
    native.raw_set("property", lua.create_function(property)?)?;

    type Reader = fn(&Lua, &World, JointId) -> Result<Value>;
    for (key, reader) in [("joint", read::joint as Reader), ("joint_reading", read::joint_reading)] {
        let read = move |lua: &Lua, (id, name): (u64, Value)| match joint_name(&name) {
            Ok(name) => Ok((reader(lua, &turn(lua)?.draft, JointId { object: ObjectId::new(id), name })?, None)),
            Err(reason) => Ok((Value::Nil, Some(reason))),
        };
        native.raw_set(key, lua.create_function(read)?)?;
    }

    let named = |lua: &Lua, name: LuaString| match name.to_str() {
        Ok(name) => Ok(Vec::from_iter(turn(lua)?.draft.named(&name).map(|object| object.id().get()))),
        Err(_) => Ok(Vec::new()),
    };
    native.raw_set("named", lua.create_function(named)?)?;

    let meter = meter.clone();
    let print = move |lua: &Lua, text: LuaString| {
        let bytes = text.as_bytes();
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(2 * MAX_MESSAGE_BYTES)]);
        turn(lua).map(|mut turn| turn.print(Remark::new(meter.line(), &text)))
    };
    native.raw_set("print", lua.create_function(print)?)?;
    Ok(native)
}

/// `last_line` stands in where Luau gives none.
fn explain(error: &Error, last_line: Option<u32>, memory_bytes: usize) -> Remark {
    let text = match error {
        Error::CallbackError { cause, .. } => return explain(cause, last_line, memory_bytes),
        Error::MemoryError(_) => format!("it needs more than the {} KiB of memory that it may use", memory_bytes >> 10),
        Error::SyntaxError { message, .. } => format!("{CHUNK}:{message}"),
        Error::RuntimeError(message) => message.split("\nstack traceback:").next().unwrap_or_default().into(),
        other => other.to_string(),
    };
    // `coroutine.wrap` puts its own place in front of the one where the error arose.
    let (mut line, mut reason) = (last_line, text.as_str());
    while let Some((placed, rest)) = split_place(reason) {
        (line, reason) = (if placed > 0 { Some(placed) } else { line }, rest);
    }
    // An error that is not text has been turned into its address.
    match reason.split_once(": 0x") {
        Some((kind @ ("table" | "function" | "thread"), digits)) if u64::from_str_radix(digits, 16).is_ok() => {
            Remark::new(line, &format!("it raised a {kind} as its error"))
        }
        _ => Remark::new(line, reason),
    }
}

fn split_place(text: &str) -> Option<(u32, &str)> {
    let (line, rest) = text.strip_prefix(CHUNK)?.strip_prefix(':')?.split_once(": ")?;
    Some((line.parse().ok()?, rest))
}
