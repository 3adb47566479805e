//! Enums and structs.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::summary;
use super::types::{handle, is};
use crate::interface::{Declaration, Field, Interface, Type};

/// These have their public forms written by hand, which lend the library's memory or take callbacks.
const RAW_ONLY: [&str; 5] = ["Rules", "Tick", "View", "Frame", "Command"];

fn each(it: &Declaration, line: impl Fn(&Field, &str) -> String) -> String {
    it.fields.iter().map(|field| line(field, &field.name.to_upper_camel_case())).collect()
}

fn enumeration(it: &Declaration) -> String {
    let members = each(it, |member, name| format!("{}    {name},\n", summary("    ", &member.doc, name)));
    format!("\n{}public enum {}\n{{\n{members}}}\n", summary("", &it.doc, &it.name), it.name)
}

fn raw(interface: &Interface, it: &Declaration) -> String {
    let fields = each(it, |Field { ty, .. }, name| {
        let count = if let Type::List(_) = ty { format!("    public nuint {name}Count;\n") } else { String::new() };
        format!("    public {} {name};\n{count}", interface.raw(ty))
    });
    format!("\ninternal unsafe struct Raw{}\n{{\n{fields}}}\n", it.name)
}

/// A bool is kept as a byte, so that the struct needs no marshalling.
fn plain_members(interface: &Interface, it: &Declaration) -> String {
    each(it, |Field { doc, ty, .. }, name| match (summary("    ", doc, name), is(ty, "bool")) {
        (doc, true) => format!(
            "    private byte _{name};\n{doc}    public bool {name} {{ readonly get => _{name} != 0; set => _{name} = (byte)(value ? 1 : 0); }}\n"
        ),
        (doc, false) => format!("{doc}    public {} {name};\n", interface.public(ty)),
    })
}

fn rich_members(interface: &Interface, it: &Declaration) -> String {
    let fields = each(it, |Field { doc, ty, .. }, name| {
        let optional = if handle(ty).is_some() { "?" } else { "" };
        format!("{}    public {}{optional} {name};\n", summary("    ", doc, name), interface.public(ty))
    });
    let raises = each(it, |Field { ty, .. }, name| {
        let guard = if handle(ty).is_some() { format!("raw.{name} == 0 ? null : ") } else { String::new() };
        format!("        {name} = {guard}{};\n", interface.raise(ty, &format!("raw.{name}")))
    });
    let lowers = each(it, |Field { ty, .. }, name| {
        let count = if let Type::List(_) = ty {
            format!("        {name}Count = (nuint)({name}?.Length ?? 0),\n")
        } else {
            String::new()
        };
        format!("        {name} = {},\n{count}", interface.lower(ty, name))
    });
    let name = &it.name;
    format!(
        "{fields}\n    internal {name}(in Raw{name} raw)\n    {{\n{raises}    }}\n\n    \
         internal readonly Raw{name} Lower(Scratch scratch) => new()\n    {{\n{lowers}    }};\n"
    )
}

fn structure(interface: &Interface, it @ Declaration { name, doc, .. }: &Declaration) -> String {
    let ty = Type::Named(name.clone());
    if handle(&ty).is_some() || name == "Input" {
        return String::new();
    } else if RAW_ONLY.contains(&&**name) {
        return raw(interface, it);
    }
    let (kind, mut members, raw) = match interface.is_rich(&ty) {
        true => ("struct", rich_members(interface, it), raw(interface, it)),
        false => ("record struct", plain_members(interface, it), String::new()),
    };
    let default = format!("lj_default_{}", name.to_snake_case());
    if let Some(function) = interface.functions.iter().find(|function| function.name == default) {
        let value = interface.raise(&ty, &format!("Native.{default}()"));
        members += &format!("\n{}    public {name}() => this = {value};\n", summary("    ", &function.doc, name));
    }
    format!("\n{}public unsafe partial {kind} {name}\n{{\n{members}}}\n{raw}", summary("", doc, name))
}

/// Mono passes no generic struct to C, so there is one for each type.
fn optionals(interface: &Interface) -> String {
    let fields = interface.structs.iter().flat_map(|it| &it.fields);
    let declare = |Field { ty, .. }: &Field| {
        let Type::Optional(item) = ty else { return None };
        let (name, value) = (interface.raw(ty), interface.raw(item));
        Some(format!("\ninternal struct {name}\n{{\n    public byte IsSet;\n    public {value} Value;\n}}\n"))
    };
    BTreeSet::from_iter(fields.filter_map(declare)).into_iter().collect()
}

pub fn all(interface: &Interface) -> String {
    let structs = interface.structs.iter().map(|it| structure(interface, it));
    interface.enums.iter().map(enumeration).chain(structs).chain([optionals(interface)]).collect()
}
