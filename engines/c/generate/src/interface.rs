//! What the C library exports, as read from its source.

use syn::{Attribute, Expr, FnArg, GenericArgument, Item, Lit, Meta, Pat, PathArguments, ReturnType};

/// A type as the library's source spells it. An enum that C may fill with any number is just that enum.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Named(String),
    Text {
        is_optional: bool,
    },
    In {
        item: Box<Self>,
        is_optional: bool,
    },
    /// A pointer whose count follows it.
    List(Box<Self>),
    Out(Box<Self>),
    /// A pointer to write to, whose capacity follows it.
    Buffer(Box<Self>),
    Optional(Box<Self>),
    /// A callback, a context or an array.
    Opaque,
}

/// A field, a parameter or a member of an enum. The counts of lists and buffers are left out.
pub struct Field {
    pub name: String,
    pub doc: String,
    pub ty: Type,
}

/// A struct, an enum or a function.
pub struct Declaration {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
    pub result: Type,
}

#[derive(Default)]
pub struct Interface {
    pub enums: Vec<Declaration>,
    pub structs: Vec<Declaration>,
    pub functions: Vec<Declaration>,
}

fn doc(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(line).collect::<String>().trim().into()
}

fn type_of(ty: &syn::Type) -> Type {
    let syn::Type::Path(path) = ty else { return Type::Opaque };
    let Some(last) = path.path.segments.last() else { return Type::Opaque };
    let name = last.ident.to_string();
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return Type::Named(name) };
    let Some(GenericArgument::Type(item)) = arguments.args.first() else { return Type::Opaque };
    let (item, is_optional) = (Box::new(type_of(item)), name == "Maybe");
    match &*name {
        "In" | "Maybe" if *item == Type::Named("c_char".into()) => Type::Text { is_optional },
        "In" | "Maybe" => Type::In { item, is_optional },
        "Out" => Type::Out(item),
        "Optional" => Type::Optional(item),
        "Raw" => *item,
        _ => Type::Opaque,
    }
}

fn declaration(name: &syn::Ident, attributes: &[Attribute], all: impl Iterator<Item = Field>) -> Declaration {
    let mut fields = Vec::<Field>::new();
    for field in all {
        match fields.last_mut() {
            Some(Field { name, ty, .. }) => match ty.clone() {
                Type::In { item, .. } if field.name == format!("{name}_count") => *ty = Type::List(item),
                Type::Out(item) if field.name == "capacity" => *ty = Type::Buffer(item),
                _ => fields.push(field),
            },
            None => fields.push(field),
        }
    }
    Declaration { name: name.to_string(), doc: doc(attributes), fields, result: Type::Opaque }
}

impl Interface {
    pub fn read(sources: &[String]) -> syn::Result<Self> {
        let mut interface = Self::default();
        let has_layout = |attributes: &[Attribute]| attributes.iter().any(|it| it.path().is_ident("repr"));
        let field = |name: &syn::Ident, attributes: &[Attribute], ty| Field {
            name: name.to_string(),
            doc: doc(attributes),
            ty,
        };
        for source in sources {
            for item in syn::parse_file(source)?.items {
                match item {
                    Item::Enum(it) if has_layout(&it.attrs) => {
                        let members = it.variants.iter().map(|it| field(&it.ident, &it.attrs, Type::Opaque));
                        interface.enums.push(declaration(&it.ident, &it.attrs, members));
                    }
                    Item::Struct(it) if has_layout(&it.attrs) && it.generics.params.is_empty() => {
                        let fields = it
                            .fields
                            .iter()
                            .filter_map(|it| Some(field(it.ident.as_ref()?, &it.attrs, type_of(&it.ty))));
                        interface.structs.push(declaration(&it.ident, &it.attrs, fields));
                    }
                    Item::Fn(it) if it.sig.abi.is_some() => {
                        let parameters = it.sig.inputs.iter().filter_map(|input| {
                            let FnArg::Typed(input) = input else { return None };
                            let Pat::Ident(name) = &*input.pat else { return None };
                            Some(field(&name.ident, &[], type_of(&input.ty)))
                        });
                        let ReturnType::Type(_, result) = &it.sig.output else {
                            return Err(syn::Error::new_spanned(&it.sig.ident, "an exported function returns nothing"));
                        };
                        let function = declaration(&it.sig.ident, &it.attrs, parameters);
                        interface.functions.push(Declaration { result: type_of(result), ..function });
                    }
                    _ => {}
                }
            }
        }
        Ok(interface)
    }
}
