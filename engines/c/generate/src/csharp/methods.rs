//! Imports, and the members that call them. `lj_world_step(world)` becomes `World.Step()`, and `lj_object_get_mass` with
//! `lj_object_set_mass` becomes the property `WorldObject.Mass`.

use std::collections::BTreeMap;

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::summary;
use super::types::{handle, is};
use crate::interface::{Declaration, Field, Interface, Type};

/// The type whose members are the functions that start with a word.
struct Owner {
    word: &'static str,
    declaration: &'static str,
    /// The handle that such a function takes first, unless it is static.
    handle: &'static str,
    /// What a member passes for its first parameters.
    receiver: &'static [&'static str],
}

const fn class(word: &'static str, declaration: &'static str, handle: &'static str) -> Owner {
    Owner { word, declaration, handle, receiver: &["scratch.Keep(this)"] }
}

const OWNERS: [Owner; 8] = [
    class("world", "sealed unsafe partial class World", "WorldId"),
    class("shape", "sealed unsafe partial class Shape", "ShapeId"),
    class("snapshot", "sealed unsafe partial class Snapshot", "SnapshotId"),
    class("scene", "sealed unsafe partial class Scene", "SceneId"),
    class("state", "sealed unsafe partial class State", "StateId"),
    class("session", "sealed unsafe partial class Session", "SessionId"),
    Owner {
        word: "object",
        declaration: "readonly unsafe partial struct WorldObject",
        handle: "WorldId",
        receiver: &["scratch.Keep(_world)", "Id"],
    },
    Owner {
        word: "tick",
        declaration: "readonly unsafe ref partial struct Tick",
        handle: "TickId",
        receiver: &["_raw->Id"],
    },
];

/// Constructors, `Dispose`, indexers, and what gives a frame or a handle that it does not own.
fn is_written_by_hand(name: &str) -> bool {
    let session = name.strip_prefix("lj_session_");
    name.ends_with("_create")
        || name.ends_with("_destroy")
        || matches!(session, Some("update" | "get_world" | "get_state" | "get_config"))
        || matches!(name, "lj_state_get" | "lj_state_set")
}

fn name_of(parameter: &Field) -> String {
    match &*parameter.name {
        "object" => "id".into(),
        "out" => "result".into(),
        name => name.to_lower_camel_case(),
    }
}

pub fn imports(interface: &Interface) -> String {
    let parameter = |field: &Field| {
        let (name, ty) = (name_of(field), interface.raw(&field.ty));
        match field.ty {
            Type::List(_) | Type::Buffer(_) => format!("{ty} {name}, nuint {name}Count"),
            _ => format!("{ty} {name}"),
        }
    };
    let import = |Declaration { name, fields, result, .. }: &Declaration| {
        // Some processors return a struct of one integer in another way than the integer.
        let result = if is(result, "Fx") { "long".into() } else { interface.raw(result) };
        format!(
            "    [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]\n    \
             public static extern {result} {name}({});\n",
            Vec::from_iter(fields.iter().map(parameter)).join(", ")
        )
    };
    let imports = String::from_iter(interface.functions.iter().map(import));
    format!("\ninternal static unsafe partial class Native\n{{\n{imports}}}\n")
}

/// A function as C# calls it.
struct Call<'a> {
    function: &'a Declaration,
    is_static: bool,
    /// The fields that are not the receiver.
    fields: &'a [Field],
    returns: String,
    parameters: Vec<String>,
    statements: Vec<String>,
}

impl<'a> Call<'a> {
    /// A setter's one parameter is called `value`.
    fn new(interface: &Interface, owner: &Owner, function: &'a Declaration, is_setter: bool) -> Self {
        let is_static = !function.fields.first().is_some_and(|first| is(&first.ty, owner.handle));
        let receiver = if is_static { &[] } else { owner.receiver };
        let fields = &function.fields[receiver.len()..];
        let mut arguments = Vec::from_iter(receiver.iter().map(ToString::to_string));
        let mut statements = vec!["using var scratch = Scratch.Open();".to_owned()];
        let (mut returns, mut parameters, mut pins, mut result) = ("void".to_owned(), Vec::new(), String::new(), None);
        let last_given = fields.iter().rposition(|field| !matches!(field.ty, Type::Out(_)));
        for (at, field @ Field { ty, .. }) in fields.iter().enumerate() {
            let (name, public) = (if is_setter { "value".into() } else { name_of(field) }, interface.public(ty));
            let default = if last_given == Some(at) && name != "value" { " = null" } else { "" };
            match ty {
                Type::Out(item) => {
                    statements.push(format!("{} {name};", interface.raw(item)));
                    arguments.push(format!("&{name}"));
                    (returns, result) = match is(item, "Hit") {
                        true => ("Hit?".into(), Some(format!("return {name}.Object.IsNone ? null : {name};"))),
                        false => (public, Some(format!("return {};", interface.raise(item, &name)))),
                    };
                }
                Type::Buffer(item) => {
                    pins += &format!("fixed ({}* {name}Start = {name}) ", interface.raw(item));
                    parameters.push(format!("{public} {name}"));
                    arguments.push(format!("{name}Start, (nuint){name}.Length"));
                }
                Type::List(item) => {
                    parameters.push(format!("ReadOnlySpan<{}> {name}", interface.public(item)));
                    arguments.push(format!("{}, (nuint){name}.Length", interface.lower(ty, &name)));
                }
                _ if is(ty, "Filter") => {
                    parameters.push(format!("Filter? {name}{default}"));
                    arguments.push(format!("{name} ?? new Filter()"));
                }
                _ => {
                    let is_class = handle(ty).is_some() || *ty == Type::Text { is_optional: false };
                    let is_optional =
                        matches!(ty, Type::Text { is_optional: true } | Type::In { is_optional: true, .. });
                    // C takes a null state for an empty one.
                    if is(ty, "StateId") {
                        parameters.push(format!("{public}? {name}{default}"));
                    } else if is_optional {
                        parameters.push(format!("{public} {name}{default}"));
                    } else if is_class {
                        statements
                            .insert(0, format!("if ({name} is null) throw new ArgumentNullException(nameof({name}));"));
                        parameters.push(format!("{public} {name}"));
                    } else {
                        parameters
                            .push(format!("{}{public} {name}", if let Type::In { .. } = ty { "in " } else { "" }));
                    }
                    arguments.push(interface.lower(ty, &name));
                }
            }
        }
        statements.push(format!("{pins}Interop.Check(Native.{}({}));", function.name, arguments.join(", ")));
        statements.extend(result);
        Self { function, is_static, fields, returns, parameters, statements }
    }

    fn body(&self, indent: &str) -> String {
        let lines = String::from_iter(self.statements.iter().map(|line| format!("{indent}    {line}\n")));
        format!("{indent}{{\n{lines}{indent}}}\n")
    }

    fn method(&self, name: &str) -> String {
        let mut doc = self.function.doc.clone();
        if self.fields.iter().any(|field| field.name == "items") {
            doc += " It writes as many as fit, and returns how many there are.";
        } else if self.returns == "Hit?" {
            doc += " It is null if nothing is met.";
        }
        format!(
            "\n{}    public {}{} {}({})\n{}",
            summary("    ", &doc, name),
            if self.is_static { "static " } else { "" },
            self.returns,
            name.to_upper_camel_case(),
            self.parameters.join(", "),
            self.body("    ")
        )
    }

    fn property(&self, name: &str, setter: Option<&Self>) -> String {
        // An accessor of the table starts by naming its property.
        let doc = &self.function.doc;
        let doc =
            doc.split_once("`. ").filter(|_| doc.starts_with("Reads an object's")).map_or(&**doc, |(_, rest)| rest);
        format!(
            "\n{}    public {} {}\n    {{\n        get\n{}{}    }}\n",
            summary("    ", doc, name),
            self.returns,
            name.to_upper_camel_case(),
            self.body("        "),
            setter.map(|setter| format!("        set\n{}", setter.body("        "))).unwrap_or_default()
        )
    }
}

fn members(interface: &Interface, owner: &Owner) -> String {
    let prefix = format!("lj_{}_", owner.word);
    let functions = interface.functions.iter().filter(|function| !is_written_by_hand(&function.name));
    let mut functions = BTreeMap::from_iter(functions.filter_map(|it| Some((it.name.strip_prefix(&prefix)?, it))));
    let mut text = String::new();
    // A getter sorts before its setter, and takes it out.
    while let Some((name, function)) = functions.pop_first() {
        let call = Call::new(interface, owner, function, false);
        let noun = name.strip_prefix("get_").or((name.starts_with("is_") || name == "exists").then_some(name));
        let (Some(noun), [Field { ty: Type::Out(item), .. }]) = (noun, call.fields) else {
            text += &call.method(name);
            continue;
        };
        // What has to be disposed of is never a property, and what is built anew is one only if it can be set.
        let setter = format!("set_{noun}");
        if handle(item).is_some() || interface.is_rich(item) && !functions.contains_key(&*setter) {
            text += &call.method(name);
        } else {
            let setter = functions.remove(&*setter).map(|setter| Call::new(interface, owner, setter, true));
            text += &call.property(noun, setter.as_ref());
        }
    }
    text
}

pub fn all(interface: &Interface) -> String {
    OWNERS.iter().map(|owner| format!("\npublic {}\n{{{}}}\n", owner.declaration, members(interface, owner))).collect()
}
