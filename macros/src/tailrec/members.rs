//! Finds the marked functions in the item that the attribute is on.

use std::collections::HashSet;
use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, FnArg, GenericParam, ImplItem, Item, ItemFn, ItemImpl, ItemMod, Meta,
    ReturnType, Signature, Stmt, Type, parse_quote,
};

use super::markers::ATTRIBUTE;
use super::options::Options;
use super::resolve::{Callee, Callees, Home};
use super::syntax;
use crate::common::attributes::is_named;
use crate::common::diagnostics::Errors;
use crate::common::spelling;
use crate::common::spelling::{is_punct, mentions};

/// What the attribute is on, with the marked functions taken out.
pub enum Container {
    /// The first member. The others were nested in its body.
    Function,
    Impl(ItemImpl),
    Module(ItemMod),
}

pub struct Member {
    pub function: ItemFn,
    pub is_strict: bool,
}

pub struct Group {
    pub container: Container,
    pub members: Vec<Member>,
    /// The members, in the same order, and then the unmarked functions that call them.
    pub callees: Callees,
}

pub fn check_kind(item: &Item, tokens: &TokenStream) -> syn::Result<()> {
    let (span, message) = match item {
        Item::Fn(_) | Item::Impl(_) => return Ok(()),
        Item::Mod(module) if module.content.is_some() => return Ok(()),
        Item::Mod(module) => (
            module.ident.span(),
            "the functions of this module are in another file; put `#[tailrec_mod_constr]` on them there",
        ),
        _ => match syn::parse2::<syn::TraitItemFn>(tokens.clone()) {
            Ok(declaration) => (
                declaration.sig.ident.span(),
                "this method has no body; put `#[tailrec_mod_constr]` on its implementations",
            ),
            Err(_) => (
                Span::call_site(),
                "this item cannot become a loop; put `#[tailrec_mod_constr]` on a function, an `impl` or an inline `mod`",
            ),
        },
    };
    Err(Error::new(span, message))
}

fn check_function(function: &ItemFn) -> syn::Result<()> {
    let (span, message) = if let Some(token) = function.sig.asyncness {
        (
            token.span,
            "an `async fn` cannot become a loop; move the recursion to a function that is not `async`",
        )
    } else if let Some(token) = function.sig.constness {
        (token.span, "a `const fn` cannot become a loop; remove `const` or `#[tailrec_mod_constr]`")
    } else if let Some(attribute) =
        function.attrs.iter().find(|attribute| is_named(attribute, "track_caller"))
    {
        (
            attribute.path().span(),
            "a loop cannot give each round its own caller; move the recursion to a function without `#[track_caller]`",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(span, message))
}

/// Removes our attribute from `attributes`, and gives its options.
fn unmark(attributes: &mut Vec<Attribute>) -> Option<syn::Result<Options>> {
    let position = attributes.iter().position(|attribute| is_named(attribute, ATTRIBUTE))?;
    Some(match attributes.remove(position).meta {
        Meta::List(list) => Options::parse(list.tokens),
        Meta::Path(_) => Ok(Options::default()),
        other @ Meta::NameValue(_) => {
            Err(Error::new_spanned(other, "expected `#[tailrec_mod_constr]`"))
        }
    })
}

#[derive(Default)]
struct Collector {
    is_strict: bool,
    members: Vec<Member>,
    /// The other functions, each with the words in its body.
    unmarked: Vec<(Signature, HashSet<String>)>,
    errors: Errors,
}

impl Collector {
    /// Takes `function` if it is marked. Gives whether it did.
    fn offer(&mut self, mut function: ItemFn) -> bool {
        match unmark(&mut function.attrs) {
            Some(Ok(options)) => self
                .members
                .push(Member { function, is_strict: self.is_strict || options.is_strict }),
            Some(Err(error)) => self.errors.push(error),
            None => {
                let mut words = HashSet::new();
                syntax::any_token(function.block.to_token_stream(), &mut |token, _| {
                    if let proc_macro2::TokenTree::Ident(word) = token {
                        words.insert(syntax::name(word));
                    }
                    false
                });
                self.unmarked.push((function.sig, words));
                return false;
            }
        }
        true
    }

    fn takes(&mut self, item: &Item) -> bool {
        matches!(item, Item::Fn(function) if self.offer(function.clone()))
    }

    /// The unmarked functions from which a marked one may be reached.
    fn calling_back(&mut self) -> Vec<Signature> {
        let mut names: Vec<_> =
            self.members.iter().map(|member| syntax::name(&member.function.sig.ident)).collect();
        let mut found = Vec::new();
        while let Some(name) = names.pop() {
            let (callers, others) = mem::take(&mut self.unmarked)
                .into_iter()
                .partition(|(_, words)| words.contains(&name));
            self.unmarked = others;
            for (signature, _) in Vec::into_iter(callers) {
                names.push(syntax::name(&signature.ident));
                found.push(signature);
            }
        }
        found
    }
}

impl Group {
    pub fn collect(item: Item, options: &Options) -> syn::Result<Self> {
        let mut found = Collector { is_strict: options.is_strict, ..Collector::default() };
        let (container, home) = match item {
            Item::Fn(mut function) => {
                function
                    .block
                    .stmts
                    .retain(|stmt| !matches!(stmt, Stmt::Item(item) if found.takes(item)));
                found.members.insert(0, Member { function, is_strict: options.is_strict });
                (Container::Function, Home::Free)
            }
            Item::Impl(mut block) => {
                block.items.retain(|item| {
                    let ImplItem::Fn(method) = item else { return true };
                    let syn::ImplItemFn { attrs, vis, modifiers, sig, block } = method.clone();
                    !found.offer(ItemFn { attrs, vis, modifiers, sig, block: Box::new(block) })
                });
                let (self_type, trait_path) =
                    (&block.self_ty, block.trait_.as_ref().map(|(path, _)| path));
                let header = syntax::words(&quote!(#self_type #trait_path));
                (Container::Impl(block), Home::Impl(header))
            }
            Item::Mod(mut module) => {
                module
                    .content
                    .iter_mut()
                    .for_each(|(_, items)| items.retain(|item| !found.takes(item)));
                (Container::Module(module), Home::Free)
            }
            other => {
                return Err(Error::new_spanned(other, "expected a function, an `impl` or a `mod`"));
            }
        };
        for member in &found.members {
            check_function(&member.function).unwrap_or_else(|error| found.errors.push(error));
        }
        let unmarked = found.calling_back();
        found.errors.finish()?;
        if found.members.is_empty() {
            let message = "no function in here is marked; put `#[tailrec_mod_constr]` on each one that should share the loop";
            return Err(Error::new(Span::call_site(), message));
        }

        let marked = found.members.iter().enumerate().map(|(position, Member { function, .. })| {
            let is_outermost = position == 0 && matches!(container, Container::Function);
            let home = if is_outermost { guess_home(function) } else { home.clone() };
            // A step that is nested in a method could not name `Self`.
            let can_share = !matches!(home, Home::SomeImpl) && can_be_step(function);
            let generics = can_share.then(|| generics_key(&function.sig));
            Callee { signature: function.sig.clone(), home, is_marked: true, generics }
        });
        let unmarked = unmarked.into_iter().map(|signature| Callee {
            signature,
            home: home.clone(),
            is_marked: false,
            generics: None,
        });
        let callees = Callees::new(marked.chain(unmarked).collect());
        Ok(Self { container, members: found.members, callees })
    }
}

fn guess_home(function: &ItemFn) -> Home {
    let outside_items = function.block.stmts.iter().filter(|stmt| !matches!(stmt, Stmt::Item(_)));
    let (signature, body) = (&function.sig, quote!(#(#outside_items)*));
    if signature.receiver().is_some() || mentions(quote!(#signature #body), "Self") {
        return Home::SomeImpl;
    }
    // A path such as `Other::name` is taken for recursion only if `name(..)` alone is never written.
    let mut is_qualified = false;
    let is_called_bare = syntax::any_token(body, &mut |token, after| {
        let is_name =
            matches!(token, proc_macro2::TokenTree::Ident(word) if *word == signature.ident);
        let is_bare = is_name && !is_qualified && !after.is_empty();
        is_qualified = matches!(token, proc_macro2::TokenTree::Punct(mark) if mark.as_char() == '.')
            || is_punct(Some(token), ":") && is_qualified
            || is_punct(Some(token), ":") && is_punct(after.first(), ":");
        is_bare
    });
    if is_called_bare { Home::Free } else { Home::Unknown }
}

/// Whether another function can have this one's return type, wrapped, and run its body.
fn can_be_step(function: &ItemFn) -> bool {
    let returns_never = matches!(&function.sig.output, ReturnType::Type(_, ty) if matches!(spelling::bare(ty), Type::Never(_)));
    let is_special = |attribute| is_named(attribute, "target_feature");
    !returns_never
        && !mentions(function.sig.output.to_token_stream(), "impl")
        && !function.attrs.iter().any(is_special)
}

/// Equal for functions that declare the same type and const parameters, with the same bounds.
fn generics_key(signature: &Signature) -> String {
    let mut signature = signature.clone();
    name_impl_traits(&mut signature);
    let parameters =
        signature.generics.params.iter().filter(|p| !matches!(p, GenericParam::Lifetime(_)));
    let predicates = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(#(#parameters,)* where #(#predicates,)*).to_string()
}

/// Turns each `impl Trait` among the parameters into a type parameter. Gives their names.
pub fn name_impl_traits(signature: &mut Signature) -> Vec<Ident> {
    struct Namer(Vec<Ident>, Vec<GenericParam>);

    impl VisitMut for Namer {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::ImplTrait(opaque) = ty {
                let (name, bounds) = (format_ident!("__Impl{}", self.0.len()), &opaque.bounds);
                self.1.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
                self.0.push(name);
            }
        }
    }

    let mut namer = Namer(Vec::new(), Vec::new());
    for input in &mut signature.inputs {
        if let FnArg::Typed(typed) = input {
            namer.visit_type_mut(&mut typed.ty);
        }
    }
    signature.generics.params.extend(namer.1);
    namer.0
}
