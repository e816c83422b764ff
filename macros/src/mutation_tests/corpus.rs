//! The marked items of the behaviour tests.

use std::fs;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Item, Meta};

use crate::common::{attributes, spelling};

pub struct Sample {
    pub args: TokenStream,
    pub item: TokenStream,
}

/// The samples of each attribute or derive in `names`.
pub fn read(names: &[&str]) -> Vec<Vec<Sample>> {
    let mut collector = Collector(names.iter().map(|name| (*name, Vec::new())).collect());
    collector.read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests"));
    collector.0.into_iter().map(|(_, samples)| samples).collect()
}

struct Collector<'a>(Vec<(&'a str, Vec<Sample>)>);

impl Collector<'_> {
    fn read_folder(&mut self, folder: &Path) {
        let mut paths: Vec<_> =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths {
            if path.is_dir() {
                self.read_folder(&path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                // Some tests of diagnostics do not parse.
                if let Ok(mut file) = syn::parse_file(&fs::read_to_string(&path).unwrap()) {
                    self.visit_file_mut(&mut file);
                }
            }
        }
    }
}

fn attributes_of(item: &mut Item) -> Option<&mut Vec<syn::Attribute>> {
    Some(match item {
        Item::Enum(item) => &mut item.attrs,
        Item::Fn(item) => &mut item.attrs,
        Item::Impl(item) => &mut item.attrs,
        Item::Mod(item) => &mut item.attrs,
        Item::Struct(item) => &mut item.attrs,
        Item::Trait(item) => &mut item.attrs,
        _ => return None,
    })
}

impl VisitMut for Collector<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        for (name, samples) in &mut self.0 {
            let is_ours = |attr: &syn::Attribute| {
                attributes::is_named(attr, name)
                    || attributes::is_named(attr, "derive")
                        && spelling::mentions(attr.to_token_stream(), name)
            };
            let Some(at) = attributes_of(item).and_then(|attrs| attrs.iter().position(is_ours))
            else {
                continue;
            };
            let mut item = item.clone();
            let args = match attributes_of(&mut item).unwrap().remove(at).meta {
                Meta::List(list) => list.tokens,
                _ => TokenStream::new(),
            };
            samples.push(Sample { args, item: item.into_token_stream() });
        }
        visit_mut::visit_item_mut(self, item);
    }

    /// A method is given to its macro as if it were a function.
    fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
        if let Ok(mut item) = syn::parse2(method.to_token_stream()) {
            self.visit_item_mut(&mut item);
        }
    }
}
