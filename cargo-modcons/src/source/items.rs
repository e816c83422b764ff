//! Lists the items of one file.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Fields, GenericParam, Generics, ReturnType, Signature, Type, TypeParamBound};

use super::{Attribute, Field, File, Item, Kind};
use crate::compile::Unit;
use crate::place::Place;

/// The usual types that have a value which owns nothing.
const EMPTIABLE: [&str; 25] = [
    "bool",
    "char",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "isize",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "usize",
    "String",
    "Option",
    "Vec",
    "VecDeque",
    "BTreeMap",
    "BTreeSet",
    "HashMap",
    "HashSet",
    "PhantomData",
];

/// A file that is not a list of items, as one for `include!` may be, has none.
pub fn read<'a>(path: &Arc<Path>, text: String, unit: &'a Unit) -> File<'a> {
    let around = Around { is_test: unit.is_auxiliary, ..Around::default() };
    let features = unit
        .features
        .iter()
        .filter_map(|name| format!("feature = {name:?}").parse().ok())
        .collect();
    let mut reader = Reader { path, features, around, items: Vec::new(), objects: HashSet::new() };
    if let Ok(file) = syn::parse_file(&text) {
        reader.visit_file(&file);
    }
    File { unit, text, items: reader.items, objects: reader.objects }
}

struct Reader<'a> {
    path: &'a Arc<Path>,
    features: Vec<Cfg>,
    around: Around,
    items: Vec<Item>,
    objects: HashSet<String>,
}

/// What an item takes from those that hold it.
#[derive(Clone, Default)]
struct Around {
    scopes: Vec<String>,
    is_marked: bool,
    is_generic: bool,
    is_test: bool,
}

/// The parts that functions and types share.
struct Outline<'a> {
    attrs: &'a [syn::Attribute],
    /// The first token after the attributes.
    first: Span,
    ident: &'a Ident,
    last: Span,
    is_generic: bool,
}

impl Reader<'_> {
    fn place(&self, span: Span) -> Place {
        Place { file: self.path.clone(), line: span.start().line, column: span.start().column + 1 }
    }

    /// The position of an attribute. Under `cfg_attr` it counts if the build's features are enough for it.
    fn find(&self, attrs: &[syn::Attribute], wanted: &str) -> Option<usize> {
        attrs.iter().position(|attr| {
            let syn::Meta::List(list) = &attr.meta else { return has_word(attr.path(), wanted) };
            if !list.path.is_ident("cfg_attr") {
                return has_word(&list.path, wanted);
            }
            let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',');
            let condition: TokenStream = list.tokens.clone().into_iter().take_while(|token| !is_comma(token)).collect();
            has_word(list, wanted) && condition.to_string().parse::<CfgExpr>().is_ok_and(|it| it.matches(&self.features))
        })
    }

    fn within(
        &mut self,
        attrs: &[syn::Attribute],
        scope: Option<&Ident>,
        is_generic: bool,
        walk: impl FnOnce(&mut Self),
    ) {
        let outer = self.around.clone();
        self.around.scopes.extend(scope.map(|scope| scope.unraw().to_string()));
        self.around.is_marked |= self.find(attrs, "stack_safe").is_some();
        self.around.is_test |= is_for_tests(attrs);
        self.around.is_generic = is_generic;
        walk(self);
        self.around = outer;
    }

    fn add(&mut self, Outline { attrs, first, ident, last, is_generic }: Outline, kind: Kind) {
        let is_outer = |attr: &&syn::Attribute| matches!(attr.style, syn::AttrStyle::Outer);
        let written = attrs.iter().filter(is_outer).find(|attr| !attr.path().is_ident("doc"));
        let start = self.place(written.map_or(first, |attr| attr.pound_token.span));
        let attribute = match self.find(attrs, "stack_safe") {
            Some(at) => Attribute::Present {
                is_below_a_derive: self.find(&attrs[..at], "derive").is_some(),
                has_no_drop: has_word(&attrs[at].meta, "no_drop"),
            },
            None if self.around.is_marked => Attribute::Around,
            None => Attribute::Absent,
        };
        self.items.push(Item {
            ident: ident.unraw().to_string(),
            place: self.place(ident.span()),
            lines: start.line..=last.end().line,
            start,
            scopes: self.around.scopes.clone(),
            attribute,
            is_generic,
            is_test: self.around.is_test || is_for_tests(attrs),
            kind,
        });
    }

    fn function(
        &mut self,
        attrs: &[syn::Attribute],
        vis: Option<&syn::Visibility>,
        sig: &Signature,
        body: &syn::Block,
    ) {
        let takes_impl = sig.inputs.iter().any(|input| has_word(input, "impl"));
        let is_generic = self.around.is_generic || is_generic(&sig.generics) || takes_impl;
        let obstacle = (sig.constness.map(|_| "a `const fn`"))
            .or(self.find(attrs, "track_caller").map(|_| "a function with `#[track_caller]`"));
        let has_result = !matches!(sig.output, ReturnType::Default);
        let (first, last) = (first_of(vis, sig.span()), body.brace_token.span.close());
        self.add(
            Outline { attrs, first, ident: &sig.ident, last, is_generic },
            Kind::Function { obstacle, has_result, is_in_a_trait: vis.is_none() },
        );
        self.visit_signature(sig);
        self.within(attrs, Some(&sig.ident), false, |this| this.visit_block(body));
    }

    fn ty(&mut self, outline: Outline, variants: &[&Fields]) {
        let has_leaf =
            variants.iter().any(|fields| fields.iter().all(|field| is_emptiable(&field.ty)));
        let fields = variants.iter().copied().flatten();
        let fields = fields
            .map(|field| Field { place: self.place(field.ty.span()), words: words(&field.ty) });
        self.add(outline, Kind::Type { has_leaf, fields: fields.collect() });
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.within(&item.attrs, Some(&item.ident), false, |this| {
            visit::visit_item_mod(this, item);
        });
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        self.within(&item.attrs, None, is_generic(&item.generics), |this| {
            visit::visit_item_impl(this, item);
        });
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.within(&item.attrs, Some(&item.ident), true, |this| {
            visit::visit_item_trait(this, item);
        });
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, Some(&item.vis), &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, Some(&item.vis), &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        match &item.default {
            Some(body) => self.function(&item.attrs, None, &item.sig, body),
            None => self.visit_signature(&item.sig),
        }
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let syn::ItemStruct { attrs, vis, struct_token, ident, generics, fields, .. } = item;
        let (first, is_generic) = (first_of(Some(vis), struct_token.span), is_generic(generics));
        let last = item.semi_token.map_or_else(|| fields.span(), |semi| semi.span);
        self.ty(Outline { attrs, first, ident, last, is_generic }, &[fields]);
        visit::visit_item_struct(self, item);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let syn::ItemEnum { attrs, vis, enum_token, ident, generics, variants, .. } = item;
        let (first, is_generic) = (first_of(Some(vis), enum_token.span), is_generic(generics));
        let (last, variants) =
            (item.brace_token.span.close(), variants.iter().map(|variant| &variant.fields));
        self.ty(Outline { attrs, first, ident, last, is_generic }, &variants.collect::<Vec<_>>());
        visit::visit_item_enum(self, item);
    }

    /// Many macros take items, and give them back with something added.
    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if let Ok(inside) = item.mac.parse_body::<syn::File>() {
            self.visit_file(&inside);
        }
    }

    fn visit_type_trait_object(&mut self, object: &syn::TypeTraitObject) {
        for bound in &object.bounds {
            if let TypeParamBound::Trait(bound) = bound {
                self.objects.extend(bound.path.segments.last().map(|last| last.ident.to_string()));
            }
        }
        visit::visit_type_trait_object(self, object);
    }
}

fn first_of(vis: Option<&syn::Visibility>, next: Span) -> Span {
    vis.filter(|vis| !matches!(vis, syn::Visibility::Inherited)).map_or(next, Spanned::span)
}

fn is_generic(generics: &Generics) -> bool {
    generics.params.iter().any(|parameter| !matches!(parameter, GenericParam::Lifetime(_)))
}

fn is_emptiable(ty: &Type) -> bool {
    let Type::Path(ty) = ty else { return false };
    ty.path.segments.last().is_some_and(|last| EMPTIABLE.iter().any(|name| last.ident == name))
}

fn is_for_tests(attrs: &[syn::Attribute]) -> bool {
    attrs.iter().any(|attr| attr.path().is_ident("cfg") && words(&attr.meta) == ["cfg", "test"])
}

fn has_word(syntax: &impl ToTokens, wanted: &str) -> bool {
    words(syntax).iter().any(|word| word == wanted)
}

fn words(syntax: &impl ToTokens) -> Vec<String> {
    let (mut streams, mut words): (Vec<TokenStream>, _) =
        (vec![syntax.to_token_stream()], Vec::new());
    while let Some(stream) = streams.pop() {
        for token in stream {
            match token {
                TokenTree::Group(group) => streams.push(group.stream()),
                TokenTree::Ident(word) => words.push(word.unraw().to_string()),
                _ => {}
            }
        }
    }
    words
}
