//! What each scope imports and declares.
//!
//! A union's variants cannot be imported, so each such import is removed, and its names are spelled out.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Fields, Item, Path, Result, UseTree, Visibility, parse_quote};

use super::names::Names;
use crate::body::code::code;
use crate::body::syntax::{self, name};
use crate::common::diagnostics::located;
use crate::common::spelling::{has_punct, is_punct, is_word};

#[derive(Clone, Default)]
pub struct Namespace {
    pub named: HashMap<String, Meaning>,
    /// The types in `use Type::*`.
    pub globs: Vec<Path>,
    /// Those of them that a pattern has had rustc check.
    pub checked: Rc<RefCell<Vec<Ident>>>,
    /// The names of the variants whose imports are gone.
    removed: Vec<Ident>,
    /// The last name before the `*` of each other such import.
    pub other_globs: Vec<Ident>,
}

#[derive(Clone)]
pub enum Meaning {
    Variant(Path),
    /// An import of something else.
    Imported,
    /// A constant, a function, or a struct without braces.
    Value,
    Type,
    /// A const parameter.
    Parameter,
}

impl Namespace {
    /// Makes its paths hold in a module inside its own.
    fn descend(&mut self) {
        let variants = self
            .named
            .values_mut()
            .filter_map(|own| if let Meaning::Variant(path) = own { Some(path) } else { None });
        for path in self.globs.iter_mut().chain(variants) {
            let first = &mut path.segments[0].ident;
            let parent = Ident::new("super", first.span());
            if first == "self" {
                *first = parent;
            } else if first == "super" {
                path.segments.insert(0, parent.into());
            }
        }
    }
}

impl Names {
    /// Starts the scope of a module.
    pub fn enter_module(&mut self, items: &mut [Item]) -> Result<()> {
        // A `use` with `*` anywhere in it may import all that its parent has.
        let has_glob = syntax::any_token(quote!(#(#items)*), &mut |token, after| {
            let import = after.iter().take_while(|own| !is_punct(Some(own), ";")).cloned();
            is_word(Some(token), &["use"]) && has_punct(import.collect(), "*")
        });
        if !has_glob {
            self.layers.clear();
        }
        self.layers.iter_mut().for_each(Namespace::descend);
        self.enter(items.iter_mut());
        let in_file =
            items.iter().find(|item| matches!(item, Item::Mod(own) if own.content.is_none()));
        let message = "`#[as_written]` cannot pass imported variants on to a module in another file; import them in the functions instead";
        in_file
            .filter(|_| self.has_imports())
            .map_or(Ok(()), |module| Err(Error::new_spanned(module, message)))
    }

    /// Starts a scope with these items, and takes the imports of variants out of them.
    pub fn enter<'a>(&mut self, items: impl Iterator<Item = &'a mut Item>) {
        let mut layer = Namespace::default();
        for item in items {
            let (ident, meaning) = match item {
                Item::Use(import) => {
                    let prefix =
                        Path { leading_colon: import.leading_colon, segments: <_>::default() };
                    let (mut tree, count) = (import.tree.clone(), layer.removed.len());
                    let is_left = self.import(&mut tree, &prefix, &mut layer);
                    if matches!(import.vis, Visibility::Inherited) {
                        import.tree = if is_left { tree } else { parse_quote!({}) };
                    } else {
                        layer.removed.truncate(count);
                    }
                    continue;
                }
                Item::Struct(own) if !matches!(own.fields, Fields::Named(_)) => {
                    (&own.ident, Meaning::Value)
                }
                Item::Const(syn::ItemConst { ident, .. })
                | Item::Static(syn::ItemStatic { ident, .. }) => (&*ident, Meaning::Value),
                Item::Fn(function) => (&function.sig.ident, Meaning::Value),
                Item::Struct(syn::ItemStruct { ident, .. })
                | Item::Type(syn::ItemType { ident, .. }) => (&*ident, Meaning::Type),
                _ => continue,
            };
            layer.named.insert(name(ident), meaning);
        }
        self.layers.push(layer);
    }

    /// Notes a const parameter, which is no variant.
    pub fn add_constant(&mut self, ident: &Ident) {
        let named = HashMap::from([(name(ident), Meaning::Parameter)]);
        self.layers.push(Namespace { named, ..Namespace::default() });
    }

    /// Ends the scope that was entered last. Gives the items that fail the build where the loss of its
    /// imports would go unnoticed.
    pub fn leave(&mut self, rt: &TokenStream) -> Vec<Item> {
        let Some(Namespace { globs, checked, removed, .. }) = self.layers.pop() else {
            return Vec::new();
        };
        let is_checked =
            |ty: &Path| checked.borrow().iter().any(|own| Some(own) == syntax::segment(ty, 0));
        let checks = globs.iter().filter(|ty| !is_checked(ty)).map(|ty| {
            let variants = located(code!(&#ty::__variants()), ty.span());
            code!(const _: fn() = || #rt::can_glob(#variants);)
        });
        let stand_ins = removed.iter().map(|name| {
            code! {
                #[allow(dead_code, non_upper_case_globals)]
                const #name: #rt::WriteThePathOfThisVariant = #rt::WriteThePathOfThisVariant;
            }
        });
        checks.chain(stand_ins).map(|item| parse_quote!(#item)).collect()
    }

    /// Whether `enter` has left nothing of this item.
    pub fn is_emptied(item: &Item) -> bool {
        matches!(item, Item::Use(syn::ItemUse { tree: UseTree::Group(group), .. }) if group.items.is_empty())
    }

    /// Notes what `tree` imports. Gives whether any of it is left.
    fn import(&self, tree: &mut UseTree, prefix: &Path, layer: &mut Namespace) -> bool {
        let is_ours = syntax::segment(prefix, 0).is_some_and(|last| self.is_type(last));
        let (source, local) = match tree {
            UseTree::Path(path) => {
                let mut prefix = prefix.clone();
                prefix.segments.push(path.ident.clone().into());
                return self.import(&mut path.tree, &prefix, layer);
            }
            UseTree::Group(group) => {
                let parts = mem::take(&mut group.items).into_iter();
                let left = parts
                    .filter_map(|mut part| self.import(&mut part, prefix, layer).then_some(part));
                group.items = left.collect();
                return !group.items.is_empty();
            }
            UseTree::Glob(_) => {
                if is_ours {
                    layer.globs.push(prefix.clone());
                } else {
                    layer.other_globs.extend(syntax::segment(prefix, 0).cloned());
                }
                return !is_ours;
            }
            UseTree::Name(own) => (&own.ident, &own.ident),
            UseTree::Rename(own) => (&own.ident, &own.rename),
        };
        let is_variant = is_ours && source != "self";
        let meaning = if is_variant {
            layer.removed.extend((local != "_").then(|| local.clone()));
            Meaning::Variant(parse_quote!(#prefix::#source))
        } else {
            Meaning::Imported
        };
        layer.named.insert(name(local), meaning);
        !is_variant
    }
}
