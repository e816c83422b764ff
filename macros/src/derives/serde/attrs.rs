//! Reads `#[serde(..)]`. Mistakes in it are left for serde's own derive to report.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Serialize,
    Deserialize,
}

impl Direction {
    /// As in `rename(serialize = "..")`.
    pub fn key(self) -> &'static str {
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

    /// Whether serde infers no bound from the fields that these options are on.
    pub fn infers_no_bound(&self, direction: Direction) -> bool {
        self.skips(direction)
            || self.has("with")
            || self.has(&format!("{}_with", direction.key()))
            || self.directed("bound", direction).is_some()
    }
}

pub fn text(value: &Expr) -> Option<&LitStr> {
    match value {
        Expr::Group(group) => text(&group.expr),
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}
