//! Which paths name a variant of one of the attribute's types.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Error, Pat, Path, Result, Type, parse_quote};

use super::definition;
use super::imports::{Meaning, Namespace};
use crate::body::syntax::{self, bare_pattern, name};
use crate::common::diagnostics::located;
use crate::common::spelling::{self, is_punct};

/// Under `use Type::*` these are left alone, as are names in lower case and those like `MAX_DEPTH`.
const NEVER_GUESSED: [&str; 5] = ["Some", "None", "Ok", "Err", "Self"];

const WHICH_GLOB: &str = "`#[as_written]` cannot tell which `use` this comes from; write its path, or import \
    by name in place of `*`";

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
    pub layers: Vec<Namespace>,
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
    /// A call of its hidden method, with errors about that shown at its name.
    pub fn ask(&self, request: TokenStream) -> TokenStream {
        let (method, request) = (self.hidden(definition::VARIANT), located(request, self.span()));
        quote_spanned!(Span::mixed_site().located_at(self.span())=> #method(#request))
    }

    /// The path of the hidden method whose name has this prefix.
    pub fn hidden(&self, prefix: &str) -> TokenStream {
        let method = definition::method(prefix, self.variant.as_ref());
        let (ty, method) = (&self.ty, Ident::new(&method, self.span()));
        quote!(#ty::#method)
    }

    pub fn span(&self) -> Span {
        self.variant
            .as_ref()
            .or(syntax::segment(&self.ty, 0))
            .map_or(Span::call_site(), Ident::span)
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

    pub fn is_type(&self, ident: &Ident) -> bool {
        let own = self.own_type.as_ref().filter(|_| ident == "Self");
        self.types.contains(&name(ident)) || own.is_some_and(|own| self.types.contains(own))
    }

    pub fn has_imports(&self) -> bool {
        let mut meanings = self.layers.iter().flat_map(|layer| layer.named.values());
        self.has_glob() || meanings.any(|own| matches!(own, Meaning::Variant(_)))
    }

    /// Whether the variants of `ty` are imported with `*`, which the caller then has rustc check.
    pub fn check_glob(&self, ty: &Path) -> bool {
        let name = syntax::segment(ty, 0);
        let has_it =
            |layer: &&Namespace| layer.globs.iter().any(|own| syntax::segment(own, 0) == name);
        let layer = self.layers.iter().rfind(has_it);
        layer.map(|layer| layer.checked.borrow_mut().extend(name.cloned())).is_some()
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
        let found = self.layers.iter().enumerate().rev().find_map(|(at, layer)| {
            let meaning = layer.named.get(&own).filter(|meaning| match meaning {
                Meaning::Variant(_) | Meaning::Parameter => true,
                Meaning::Type => at >= inner && usage == Usage::Braced,
                Meaning::Imported | Meaning::Value => at >= inner,
            });
            Some((at, meaning?))
        });
        let (at, mut full, has_rival) = match found {
            Some((at, Meaning::Variant(full))) => {
                let mut closer = self.layers[at + 1..].iter().flat_map(|layer| &layer.globs);
                let has_rival =
                    closer.any(|own| syntax::segment(own, 0) != syntax::segment(full, 1));
                (at, full.clone(), has_rival)
            }
            Some(_) => return Ok(()),
            None if !can_be_guessed(&written.ident)
                || usage == Usage::Braced && self.is_type(&written.ident) =>
            {
                return Ok(());
            }
            None => {
                let mut globs = self.layers.iter().flat_map(|layer| &layer.globs);
                let Some(ty) = globs.next_back() else { return Ok(()) };
                let has_rival = globs.any(|own| syntax::segment(own, 0) != syntax::segment(ty, 0))
                    || self.layers[inner].other_globs.iter().any(syntax::is_capitalised);
                (inner, parse_quote!(#ty::#written), has_rival)
            }
        };
        let mut closer = self.layers[at + 1..].iter().flat_map(|layer| &layer.other_globs);
        if has_rival || closer.any(|name| name != "super") {
            return Err(Error::new(written.ident.span(), WHICH_GLOB));
        }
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
            |layer: &Namespace| matches!(layer.named.get(&name(ident)), Some(Meaning::Imported));
        let is_unsure = self.has_glob()
            && syntax::is_constructor(&path)
            && !syntax::is_constant(&path)
            && self.layers.iter().any(is_imported);
        Ok(is_unsure.then(|| parse_quote!(#ident {})))
    }

    /// Refuses an imported variant in tokens that cannot be changed. With its import gone, it could
    /// become a pattern that matches anything.
    pub fn check_tokens(&self, tokens: TokenStream) -> Result<()> {
        let all: Vec<_> = tokens.into_iter().filter(|_| self.has_imports()).collect();
        let is_separator = |at: usize| is_punct(all.get(at), ":") && is_punct(all.get(at + 1), ":");
        for (at, token) in all.iter().enumerate() {
            let is_alone = !is_punct(all[..at].last(), "$'")
                && !at.checked_sub(2).is_some_and(is_separator)
                && !is_separator(at + 1)
                && !is_punct(all.get(at + 1), "!<");
            match token {
                TokenTree::Group(group) => self.check_tokens(group.stream())?,
                TokenTree::Ident(word) if is_alone => {
                    let mut path = Path::from(word.clone());
                    self.spell_out(&mut path, Usage::Other)?;
                    if path.segments.len() > 1 {
                        let message = "`#[as_written]` takes this for an imported variant, which it cannot pass to this macro; write its path";
                        return Err(Error::new(word.span(), message));
                    }
                }
                _ => {}
            }
        }
        Ok(())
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
