//! How each of the C library's types is spelled in C#, and converted.
//!
//! A plain struct has one form, with C's layout. Any other has a public form, which is lowered to its raw form and raised from it.

use heck::ToUpperCamelCase;

use crate::interface::{Interface, Type};

/// The class that stands for a handle.
pub fn handle(ty: &Type) -> Option<&str> {
    let Type::Named(name) = ty else { return None };
    name.strip_suffix("Id").filter(|&class| class != "Object")
}

fn primitive(name: &str) -> Option<&'static str> {
    let names = [
        ("u8", "byte"),
        ("u16", "ushort"),
        ("u32", "uint"),
        ("u64", "ulong"),
        ("i32", "int"),
        ("i64", "long"),
        ("f64", "double"),
    ];
    names.into_iter().find(|(rust, _)| *rust == name).map(|(_, csharp)| csharp)
}

pub fn is(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Named(it) if it == name)
}

impl Interface {
    /// Whether it is a struct with two forms.
    pub fn is_rich(&self, ty: &Type) -> bool {
        let is_plain = |ty: &Type| matches!(ty, Type::Named(_)) && handle(ty).is_none() && !self.is_rich(ty);
        let found = self.structs.iter().find(|it| is(ty, &it.name) && it.name != "Input");
        found.is_some_and(|it| !it.fields.iter().all(|field| is_plain(&field.ty)))
    }

    pub fn raw(&self, ty: &Type) -> String {
        match ty {
            _ if handle(ty).is_some() => "ulong".into(),
            Type::Named(name) if self.is_rich(ty) => format!("Raw{name}"),
            Type::Named(name) if name == "bool" => "byte".into(),
            Type::Named(name) if name == "usize" => "nuint".into(),
            Type::Named(name) => primitive(name).unwrap_or(name).into(),
            Type::Text { .. } => "byte*".into(),
            Type::In { item, .. } | Type::List(item) | Type::Out(item) | Type::Buffer(item) => self.raw(item) + "*",
            Type::Optional(item) => format!("Optional{}", self.public(item).to_upper_camel_case()),
            Type::Opaque => "IntPtr".into(),
        }
    }

    pub fn public(&self, ty: &Type) -> String {
        match ty {
            Type::Named(name) if name == "usize" => "int".into(),
            Type::Named(name) => handle(ty).or(primitive(name)).unwrap_or(name).into(),
            Type::Text { is_optional: false } => "string".into(),
            Type::Text { is_optional: true } => "string?".into(),
            Type::In { item, is_optional: true } | Type::Optional(item) => self.public(item) + "?",
            Type::In { item, .. } | Type::Out(item) => self.public(item),
            Type::List(item) => self.public(item) + "[]",
            Type::Buffer(item) => format!("Span<{}>", self.public(item)),
            Type::Opaque => "IntPtr".into(),
        }
    }

    /// The raw form of an expression, where a `Scratch` called `scratch` is open.
    pub fn lower(&self, ty: &Type, it: &str) -> String {
        match ty {
            _ if handle(ty).is_some() => format!("scratch.Keep({it})"),
            _ if self.is_rich(ty) => format!("{it}.Lower(scratch)"),
            _ if is(ty, "bool") => format!("(byte)({it} ? 1 : 0)"),
            _ if is(ty, "usize") => format!("Interop.Index({it})"),
            Type::Text { .. } => format!("scratch.Text({it})"),
            Type::In { item, is_optional: false } => format!("scratch.One({})", self.lower(item, it)),
            Type::In { item, .. } => {
                format!("{it}.HasValue ? scratch.One({}) : null", self.lower(item, &format!("{it}.Value")))
            }
            Type::List(item) if self.is_rich(item) => {
                format!(
                    "scratch.List<{}, {}>({it}, static (it, scratch) => it.Lower(scratch))",
                    self.public(item),
                    self.raw(item)
                )
            }
            Type::List(item) => format!("scratch.List<{}>({it})", self.raw(item)),
            Type::Optional(item) => {
                let value = self.lower(item, &format!("{it}.Value"));
                format!("{it}.HasValue ? new {} {{ IsSet = 1, Value = {value} }} : default", self.raw(ty))
            }
            _ => it.into(),
        }
    }

    /// The public form of an expression.
    pub fn raise(&self, ty: &Type, it: &str) -> String {
        let public = self.public(ty);
        match ty {
            _ if handle(ty).is_some() => format!("new {public}({it})"),
            _ if self.is_rich(ty) => format!("new {public}({it})"),
            _ if is(ty, "bool") => format!("{it} != 0"),
            _ if is(ty, "usize") => format!("checked((int){it})"),
            Type::Text { is_optional } => format!("Interop.Text({it}){}", if *is_optional { "" } else { "!" }),
            Type::List(item) if self.is_rich(item) => {
                format!("Interop.List({it}, {it}Count, static it => {})", self.raise(item, "it"))
            }
            Type::List(_) => format!("Interop.Span({it}, {it}Count).ToArray()"),
            Type::Optional(item) => format!("{it}.IsSet != 0 ? {} : null", self.raise(item, &format!("{it}.Value"))),
            _ => it.into(),
        }
    }
}
