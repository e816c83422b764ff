//! Reads `#[serde(..)]`. Mistakes in it are left for serde's own derive to report.

use quote::format_ident;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Expr, ExprLit, Ident, Lit, LitStr, Meta, Token, parse_quote,
};

use crate::derives::Outline;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Serialize,
    Deserialize,
}

impl Direction {
    /// As in `rename(serialize = "..")`.
    fn key(self) -> &'static str {
        match self {
            Self::Serialize => "serialize",
            Self::Deserialize => "deserialize",
        }
    }
}

/// The options on one container, variant or field.
#[derive(Default)]
pub struct Attrs(pub Vec<Meta>);

type List = Punctuated<Meta, Token![,]>;

impl Attrs {
    pub fn of(attrs: &[Attribute]) -> syn::Result<Self> {
        let mut options = Vec::new();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("serde")) {
            options.extend(attr.parse_args_with(List::parse_terminated)?);
        }
        Ok(Self(options))
    }

    pub fn get(&self, name: &str) -> Option<&Meta> {
        self.0.iter().find(|option| option.path().is_ident(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|option| !option.path().is_ident(name));
    }

    /// The string in `name = ".."`.
    pub fn text(&self, name: &str) -> Option<LitStr> {
        text(&self.get(name)?.require_name_value().ok()?.value).cloned()
    }

    /// The string in `name = ".."`, or in `name(serialize = "..")` for that direction.
    pub fn directed(&self, name: &str, direction: Direction) -> Option<LitStr> {
        self.0.iter().filter(|option| option.path().is_ident(name)).find_map(
            |option| match option {
                Meta::List(list) => {
                    let both = list.parse_args_with(List::parse_terminated).ok()?;
                    Self(both.into_iter().collect()).text(direction.key())
                }
                _ => text(&option.require_name_value().ok()?.value).cloned(),
            },
        )
    }

    pub fn skips(&self, direction: Direction) -> bool {
        self.has("skip")
            || self.has(match direction {
                Direction::Serialize => "skip_serializing",
                Direction::Deserialize => "skip_deserializing",
            })
    }

    /// Whether serde has no use for the impls of the fields that these options are on.
    pub fn replaces_fields(&self, direction: Direction) -> bool {
        self.skips(direction) || self.has("with") || self.has(&format!("{}_with", direction.key()))
    }

    /// Whether serde infers no bound from those fields.
    pub fn infers_no_bound(&self, direction: Direction) -> bool {
        self.replaces_fields(direction) || self.directed("bound", direction).is_some()
    }

    /// Whether the container goes by way of another type.
    pub fn converts(&self, direction: Direction) -> bool {
        match direction {
            Direction::Serialize => self.has("into"),
            Direction::Deserialize => self.has("from") || self.has("try_from"),
        }
    }

    /// The attribute that calls a container `name`, wherever these options give it no name.
    pub fn naming(&self, name: &Ident) -> Option<Attribute> {
        let name = name.unraw().to_string();
        let ways = [Direction::Serialize, Direction::Deserialize].into_iter();
        let missing = ways.filter(|way| self.directed("rename", *way).is_none());
        let keys: Vec<_> = missing.map(|way| format_ident!("{}", way.key())).collect();
        (!keys.is_empty()).then(|| parse_quote!(#[serde(rename(#(#keys = #name),*))]))
    }
}

/// The variant of the runtime's `Buffer` that says how serde reads this type.
pub fn buffer(input: &DeriveInput) -> syn::Result<&'static str> {
    let container = Attrs::of(&input.attrs)?;
    let mut is_copied = container.has("untagged");
    for attrs in Outline::of(input)?.inner_attrs() {
        let options = Attrs::of(attrs)?;
        is_copied |= options.has("untagged") || options.has("flatten");
    }
    Ok(if is_copied {
        "Copied"
    } else if container.has("tag") && matches!(input.data, Data::Enum(_)) {
        "Moved"
    } else {
        "None"
    })
}

pub fn text(value: &Expr) -> Option<&LitStr> {
    match value {
        Expr::Group(group) => text(&group.expr),
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}
