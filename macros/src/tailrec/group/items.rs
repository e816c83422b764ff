//! Which member a bare name means, among the items of the blocks around it.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::Ident;
use syn::{Block, Item, LitInt, Stmt, parse_quote};

use crate::body::std_macros;
use crate::body::syntax;

const STAND_IN: &str = "__member";

/// Stands in a block where a marked function was, until that is put back.
pub fn stand_in(member: usize, name: &Ident) -> Item {
    let marker = Ident::new(STAND_IN, name.span());
    parse_quote!(#[#marker(#member)] fn #name() {})
}

/// The member that `item` stands in for.
pub fn member_at(item: &Item) -> Option<usize> {
    let Item::Fn(function) = item else { return None };
    let marker = function.attrs.first().filter(|first| first.path().is_ident(STAND_IN))?;
    marker.parse_args::<LitInt>().ok()?.base10_parse().ok()
}

/// The items of a block that has any. Equal paths among the same items name one thing.
#[derive(Default)]
pub struct Items {
    outer: Option<Rc<Items>>,
    /// `None` for a name that means something else.
    functions: HashMap<String, Option<usize>>,
}

impl Items {
    /// The items in `block`, which is among these.
    pub fn inside(self: &Rc<Self>, block: &Block) -> Rc<Self> {
        let (mut functions, mut has_items) = (HashMap::new(), false);
        for stmt in &block.stmts {
            match stmt {
                Stmt::Item(item @ Item::Fn(function)) => {
                    functions.insert(syntax::name(&function.sig.ident), member_at(item));
                }
                Stmt::Item(Item::Use(import)) => {
                    for name in imported(&import.tree) {
                        functions.entry(syntax::name(name)).or_insert(None);
                    }
                }
                Stmt::Item(_) => {}
                Stmt::Macro(call) if std_macros::kind_of(&call.mac).is_none() => {}
                _ => continue,
            }
            has_items = true;
        }
        if has_items {
            Rc::new(Self { outer: Some(self.clone()), functions })
        } else {
            self.clone()
        }
    }

    fn chain(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Self>> {
        std::iter::successors(Some(self), |items| items.outer.as_ref())
    }

    /// What an item of a block gives `name` to. The outer `None` if none does.
    #[expect(clippy::option_option, reason = "a name is free, another item's or a member's")]
    pub fn find(self: &Rc<Self>, name: &Ident) -> Option<Option<usize>> {
        let name = syntax::name(name);
        self.chain().find_map(|items| items.functions.get(&name).copied())
    }

    /// Whether all the items of `other` can be seen from here.
    pub fn sees(self: &Rc<Self>, other: &Rc<Self>) -> bool {
        self.chain().any(|items| Rc::ptr_eq(items, other))
    }
}

fn imported(tree: &syn::UseTree) -> Vec<&Ident> {
    match tree {
        syn::UseTree::Path(path) => imported(&path.tree),
        syn::UseTree::Name(name) => vec![&name.ident],
        syn::UseTree::Rename(renamed) => vec![&renamed.rename],
        syn::UseTree::Glob(_) => Vec::new(),
        syn::UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
    }
}
