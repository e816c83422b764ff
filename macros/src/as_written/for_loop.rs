//! What is written differently for a function that the loop will rewrite next, and how the loop knows it.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, ExprStruct, Macro, Pat, Path, ReturnType, Token};

use super::definition::{IN_ORDER, VARIANT};
use super::shape::{cases, is_of_user_type};
use super::{Writer, is_runtime_path};
use crate::body::code::code;
use crate::body::pattern::{self, children};
use crate::body::syntax::{self, bare};
use crate::common::attributes;
use crate::common::spelling::{self, mentions};

/// Whether `path` stands where the loop can put the holder of an emptied cell.
pub fn is_holder(path: &Path) -> bool {
    is_runtime_path(path) && syntax::ends_in(path, &["TO_STOCK"])
}

/// Whether `path` is the hidden method of a variant.
pub fn is_request(path: &Path) -> bool {
    syntax::segment(path, 0).is_some_and(|last| last.to_string().starts_with(VARIANT))
}

/// The variant, if `path` is its hidden constructor.
pub fn constructed(path: &Path) -> Option<Ident> {
    let last = syntax::segment(path, 0)?;
    last.to_string().strip_prefix(IN_ORDER).map(|name| Ident::new(name, last.span()))
}

/// The place and the witness, if `call` is what [`Writer::emptied`] writes.
pub fn emptied(call: &Macro) -> Option<[Expr; 2]> {
    (is_runtime_path(&call.path) && syntax::ends_in(&call.path, &["emptied"])).then_some(())?;
    let read = |input: ParseStream| {
        let (place, _, witness) = (input.parse()?, input.parse::<Token![,]>()?, input.parse()?);
        input.parse::<TokenStream>().map(|_| [place, witness])
    };
    call.parse_body_with(read).ok()
}

impl Writer {
    /// The statement for the way in which `pattern` only copies from `place`, if `gate` holds.
    ///
    /// The loop cannot tell that the other way is the only one, or that nothing is left to drop. So it is
    /// told that the place has moved here too. Where that could matter, `witness` gets the place's type.
    /// The loop can neither drop nor keep it then, and the call stays a call.
    pub fn emptied(
        &self,
        pattern: &Pat,
        place: &TokenStream,
        witness: &TokenStream,
        gate: &Ident,
    ) -> TokenStream {
        let is_node = |part: &Pat| self.names.head(part).is_some() || is_of_user_type(part);
        let is_flat = |case: &&Pat| {
            self.names.head(case).is_some()
                && !children(case).iter().any(|own| pattern::contains(own, &is_node))
        };
        let rt = &self.rt;
        let is_empty = if !self.leaves(pattern) && cases(pattern).iter().all(is_flat) {
            code!(#rt::drops_only_fields!(#rt::type_of(&#place)))
        } else {
            code!(#rt::No)
        };
        code!(#rt::emptied!(#place, #witness, #rt::asked!(#gate.negated().or(#is_empty)));)
    }
}

/// How to write `Type::Variant { .. }` so that a call in it can loop.
#[derive(PartialEq)]
pub enum Literal {
    /// As it is. The loop only follows a pointer in a field of a real enum.
    Unchanged,
    /// As a call with the fields in order, which is how the loop knows a boxed variant.
    Positional,
}

/// The functions whose calls may loop, and whether the one that is walked returns a pointer.
#[derive(Clone, Default)]
pub struct Looping {
    functions: Vec<Ident>,
    returns_pointer: bool,
}

impl Looping {
    /// Adds those that `item` defines.
    pub fn add_functions(&mut self, item: &impl ToTokens) {
        syntax::any_token(item.to_token_stream(), &mut |token, after| {
            if let (TokenTree::Ident(word), [TokenTree::Ident(name), ..]) = (token, after) {
                self.functions.extend((word == "fn").then(|| name.clone()));
            }
            false
        });
    }

    pub fn enter(&mut self, output: &ReturnType) {
        self.returns_pointer = matches!(output, ReturnType::Type(_, ty) if spelling::contains(ty, &spelling::is_pointer));
    }

    pub fn spelling(&self, literal: &ExprStruct) -> Option<Literal> {
        literal.fields.iter().rev().find_map(|field| self.around_call(&field.expr))
    }

    fn around_call(&self, expr: &Expr) -> Option<Literal> {
        let is_refused = |attr: &syn::Attribute| mentions(code!(#attr), "false");
        let direct =
            || Some(if self.returns_pointer { Literal::Unchanged } else { Literal::Positional });
        match bare(expr) {
            _ if attributes::of_expr(expr).iter().any(is_refused) => None,
            Expr::Try(tried) => self.around_call(&tried.expr),
            Expr::Struct(literal) => self.spelling(literal),
            Expr::MethodCall(call) if self.functions.contains(&call.method) => direct(),
            Expr::MethodCall(call) if call.method == "into" => {
                self.around_call(&call.receiver).map(|_| Literal::Unchanged)
            }
            Expr::Call(call) => {
                let path = syntax::as_path(&call.func)?;
                let inside = || call.args.iter().rev().find_map(|own| self.around_call(own));
                if self.functions.contains(syntax::segment(path, 0)?) {
                    direct()
                } else if syntax::is_associated(path, &["Box", "Rc", "Arc", "Deep"], "new") {
                    inside().map(|_| Literal::Unchanged)
                } else {
                    syntax::is_constructor(path).then(inside)?
                }
            }
            _ => None,
        }
    }
}
