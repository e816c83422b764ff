//! Which paths name a variant of one of the attribute's types.
//!
//! A union's variants cannot be imported, so each such import is removed, and its names are spelled out.

use std::collections::HashMap;
use std::mem;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Fields, Item, Pat, Path, Result, Type, UseTree, Visibility, parse_quote};

use super::definition;
use crate::common::spelling::{self, is_punct};
use crate::tailrec::syntax::{self, bare_pattern, name};

/// Under `use Type::*` these are left alone, as are names in lower case and those like `MAX_DEPTH`.
const NEVER_GUESSED: [&str; 5] = ["Some", "None", "Ok", "Err", "Self"];

/// Whether a variant of this name is found under `use Type::*`.
pub fn can_be_guessed(variant: &Ident) -> bool {
    let is_constant = syntax::is_constant(&variant.clone().into()) && name(variant).contains('_');
    syntax::is_capitalised(variant)
        && !is_constant
        && !NEVER_GUESSED.contains(&name(variant).as_str())
}

#[derive(Clone)]
pub struct Names {
    types: Vec<String>,
    /// The name of the type that `Self` is.
    own_type: Option<String>,
    /// One for each block around the code, and one for its module.
    layers: Vec<Layer>,
}

#[derive(Clone, Default)]
struct Layer {
    named: HashMap<String, Meaning>,
    /// The types in `use Type::*`.
    globs: Vec<Path>,
}

#[derive(Clone)]
enum Meaning {
    Variant(Path),
    /// An import of something else.
    Imported,
    /// A constant, a function, or a struct without braces.
    Value,
    Type,
    /// A const parameter.
    Parameter,
}

/// How a name is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Braced,
    Other,
}

/// A variant, or a struct.
pub struct Head {
    pub ty: Path,
    pub variant: Option<Ident>,
}

impl Head {
    /// The path of its hidden method, with errors about that shown at its name.
    pub fn method(&self) -> TokenStream {
        self.hidden(definition::VARIANT)
    }

    /// The same for the one whose name has this prefix.
    pub fn hidden(&self, prefix: &str) -> TokenStream {
        let method = definition::method(prefix, self.variant.as_ref());
        let (ty, method) = (&self.ty, Ident::new(&method, self.span()));
        quote!(#ty::#method)
    }

    pub fn span(&self) -> proc_macro2::Span {
        self.variant
            .as_ref()
            .or(syntax::segment(&self.ty, 0))
            .map_or(proc_macro2::Span::call_site(), Ident::span)
    }
}

impl Names {
    pub fn new(types: &[Ident]) -> Self {
        Self { types: types.iter().map(name).collect(), own_type: None, layers: Vec::new() }
    }

    pub fn add_types(&mut self, types: &[Ident]) {
        self.types.extend(types.iter().map(name));
    }

    /// `Self` is `ty` from here on. On a method alone, the attribute can be given `Self` instead.
    pub fn enter_impl(&mut self, ty: &Type) {
        self.own_type = spelling::name(ty).map(name);
    }

    /// Starts the scope of a module.
    pub fn enter_module(&mut self, items: &mut [Item]) -> Result<()> {
        // It may import all that its parent has.
        let has_glob = |item: &Item| matches!(item, Item::Use(own) if syntax::any_token(quote!(#own), &mut |token, _| is_punct(Some(token), "*")));
        if !items.iter().any(has_glob) {
            self.layers.clear();
        }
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
        let mut layer = Layer::default();
        for item in items {
            let (ident, meaning) = match item {
                Item::Use(import) => {
                    let prefix =
                        Path { leading_colon: import.leading_colon, segments: <_>::default() };
                    let mut tree = import.tree.clone();
                    let is_left = self.import(&mut tree, &prefix, &mut layer);
                    if matches!(import.vis, Visibility::Inherited) {
                        import.tree = if is_left { tree } else { parse_quote!({}) };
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
        self.layers.push(Layer { named, globs: Vec::new() });
    }

    pub fn leave(&mut self) {
        self.layers.pop();
    }

    /// Whether `enter` has left nothing of this item.
    pub fn is_emptied(item: &Item) -> bool {
        matches!(item, Item::Use(syn::ItemUse { tree: UseTree::Group(group), .. }) if group.items.is_empty())
    }

    /// Notes what `tree` imports. Gives whether any of it is left.
    fn import(&self, tree: &mut UseTree, prefix: &Path, layer: &mut Layer) -> bool {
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
                layer.globs.extend(is_ours.then(|| prefix.clone()));
                return !is_ours;
            }
            UseTree::Name(own) => (&own.ident, &own.ident),
            UseTree::Rename(own) => (&own.ident, &own.rename),
        };
        let is_variant = is_ours && source != "self";
        let meaning = if is_variant {
            Meaning::Variant(parse_quote!(#prefix::#source))
        } else {
            Meaning::Imported
        };
        layer.named.insert(name(local), meaning);
        !is_variant
    }

    fn is_type(&self, ident: &Ident) -> bool {
        let own = self.own_type.as_ref().filter(|_| ident == "Self");
        self.types.contains(&name(ident)) || own.is_some_and(|own| self.types.contains(own))
    }

    fn has_imports(&self) -> bool {
        let mut meanings = self.layers.iter().flat_map(|layer| layer.named.values());
        self.has_glob() || meanings.any(|own| matches!(own, Meaning::Variant(_)))
    }

    /// Whether the variants of `ty` are imported with `*`.
    pub fn is_globbed(&self, ty: &Path) -> bool {
        let mut globs = self.layers.iter().flat_map(|layer| &layer.globs);
        globs.any(|own| syntax::segment(own, 0) == syntax::segment(ty, 0))
    }

    pub fn has_glob(&self) -> bool {
        self.layers.iter().any(|layer| !layer.globs.is_empty())
    }

    /// Puts the type before `path`, if that is an imported variant.
    ///
    /// Under `use Type::*`, a name is taken for a variant unless something else is known to have it.
    pub fn spell_out(&self, path: &mut Path, usage: Usage) -> Result<()> {
        let (None, 1) = (path.leading_colon, path.segments.len()) else { return Ok(()) };
        let written = path.segments[0].clone();
        let own = name(&written.ident);
        // A glob hides what is outside its block, but an imported variant stays one.
        let inner = self.layers.iter().rposition(|layer| !layer.globs.is_empty()).unwrap_or(0);
        let meaning = self.layers.iter().enumerate().rev().find_map(|(at, layer)| {
            layer.named.get(&own).filter(|meaning| match meaning {
                Meaning::Variant(_) | Meaning::Parameter => true,
                Meaning::Type => at >= inner && usage == Usage::Braced,
                Meaning::Imported | Meaning::Value => at >= inner,
            })
        });
        let mut full = match meaning {
            Some(Meaning::Variant(full)) => full.clone(),
            Some(_) => return Ok(()),
            None if !can_be_guessed(&written.ident)
                || usage == Usage::Braced && self.is_type(&written.ident) =>
            {
                return Ok(());
            }
            None => {
                let mut globs = self.layers.iter().flat_map(|layer| &layer.globs);
                let Some(ty) = globs.next_back() else { return Ok(()) };
                if globs.any(|other| syntax::segment(other, 0) != syntax::segment(ty, 0)) {
                    let message = "`#[as_written]` cannot tell which `use ..::*` this comes from; write its type before it, or import it by name";
                    return Err(Error::new(written.ident.span(), message));
                }
                parse_quote!(#ty::#written)
            }
        };
        for segment in &mut full.segments {
            segment.ident.set_span(segment.ident.span().located_at(written.ident.span()));
            segment.arguments = syn::PathArguments::None;
        }
        // A union's arguments go on its type.
        if let Some(ty) = full.segments.iter_mut().nth_back(1) {
            ty.arguments = written.arguments;
        }
        *path = full;
        Ok(())
    }

    /// As `spell_out`, for a pattern that is one name.
    pub fn spell_out_alone(&self, ident: &Ident) -> Result<Option<Pat>> {
        let mut path = Path::from(ident.clone());
        self.spell_out(&mut path, Usage::Other)?;
        if path.segments.len() > 1 {
            return Ok(Some(parse_quote!(#path)));
        }
        // If that import is only a type, a variant of its name would now become a variable.
        let is_imported =
            |layer: &Layer| matches!(layer.named.get(&name(ident)), Some(Meaning::Imported));
        let is_unsure = self.has_glob()
            && syntax::is_constructor(&path)
            && !syntax::is_constant(&path)
            && self.layers.iter().any(is_imported);
        Ok(is_unsure.then(|| parse_quote!(#ident {})))
    }

    /// As `spell_out`, in tokens that cannot be read as code. A name that was left alone there, with its
    /// import gone, could become a pattern that matches anything.
    pub fn spell_out_tokens(&self, tokens: TokenStream) -> Result<TokenStream> {
        if !self.has_imports() {
            return Ok(tokens);
        }
        let (all, mut spelt): (Vec<_>, _) = (tokens.into_iter().collect(), TokenStream::new());
        let is_separator = |at: usize| is_punct(all.get(at), ":") && is_punct(all.get(at + 1), ":");
        for (at, token) in all.iter().enumerate() {
            let is_alone = !is_punct(all[..at].last(), "$'")
                && !at.checked_sub(2).is_some_and(is_separator)
                && !is_separator(at + 1)
                && !is_punct(all.get(at + 1), "!<");
            match token {
                TokenTree::Group(group) => {
                    let mut inner =
                        Group::new(group.delimiter(), self.spell_out_tokens(group.stream())?);
                    inner.set_span(group.span());
                    spelt.extend([TokenTree::from(inner)]);
                }
                TokenTree::Ident(word) if is_alone => {
                    let mut path = Path::from(word.clone());
                    self.spell_out(&mut path, Usage::Other)?;
                    if path.segments.len() > 1
                        && !self.layers.iter().any(|own| own.named.contains_key(&name(word)))
                    {
                        let message = "`#[as_written]` cannot tell whether this is a variant from `use ..::*`; write its path, or import the variants by name";
                        return Err(Error::new(word.span(), message));
                    }
                    spelt.extend(quote!(#path));
                }
                _ => spelt.extend([token.clone()]),
            }
        }
        Ok(spelt)
    }

    /// What `path` names, if that is a variant of one of the types.
    pub fn variant(&self, path: &Path) -> Option<Head> {
        syntax::segment(path, 1).filter(|ty| self.is_type(ty))?;
        let segments = path.segments.iter().take(path.segments.len() - 1).cloned().collect();
        let (mut ty, last) =
            (Path { leading_colon: path.leading_colon, segments }, path.segments.last()?);
        if !last.arguments.is_none() {
            ty.segments.last_mut()?.arguments = last.arguments.clone();
        }
        Some(Head { ty, variant: Some(last.ident.clone()) })
    }

    /// What `pattern` takes apart, if that is one of the types.
    pub fn head(&self, pattern: &Pat) -> Option<Head> {
        let path = match bare_pattern(pattern) {
            Pat::Path(unit) => return self.variant(&unit.path).filter(|_| unit.qself.is_none()),
            Pat::TupleStruct(syn::PatTupleStruct { qself: None, path, .. })
            | Pat::Struct(syn::PatStruct { qself: None, path, .. }) => path,
            _ => return None,
        };
        let is_struct = syntax::segment(path, 0).is_some_and(|last| self.is_type(last))
            && !syntax::segment(path, 1).is_some_and(syntax::is_capitalised);
        self.variant(path).or(is_struct.then(|| Head { ty: path.clone(), variant: None }))
    }
}
