//! A private copy of a type for serde's own macro, so that every attribute means what it always does.
//!
//! serde puts a type's name in its messages. So beside the twin that name stands for whatever serde
//! works on, and the user's type is called `__Real`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Generics, LitStr, Meta, Path, Result, Type, Visibility};

use super::attrs::{self, Attrs, Direction};
use super::bounds;
use crate::common::options::Runtime;
use crate::common::spelling::{is_punct, mentions};
use crate::common::visit_mut::VisitMut;
use crate::derives::generated;

pub struct Twin<'a> {
    input: &'a DeriveInput,
    derive: &'a Path,
    runtime: &'a Runtime,
    /// Whether `remote` asks for a function of the type's own, and no impl of the trait.
    is_inherent: bool,
    /// The type that `remote` names, if it is not this one: as written, and parsed.
    pub other: Option<(LitStr, Path)>,
    /// A variant of the runtime's `Buffer`.
    buffer: Ident,
    /// The copy, whose own options are in `container`.
    pub item: DeriveInput,
    pub container: Attrs,
    pub direction: Direction,
    /// Those of the impl.
    pub generics: Generics,
    /// The trait.
    pub implemented: TokenStream,
}

impl<'a> Twin<'a> {
    pub fn new(input: &'a DeriveInput, derive: &'a Path, runtime: &'a Runtime) -> Result<Self> {
        let ident = format_ident!("__Real");
        let mut item = DeriveInput { ident, vis: Visibility::Inherited, ..input.clone() };
        keep_attributes(&mut item, |attr| attr.path().is_ident("serde"));
        if let Data::Enum(data) = &mut item.data {
            data.variants.iter_mut().for_each(|variant| variant.discriminant = None);
        }
        rename(&mut item, input, &format_ident!("__Real"));

        let serializes = derive.segments.last().is_some_and(|last| last.ident == "Serialize");
        let direction = if serializes { Direction::Serialize } else { Direction::Deserialize };
        let (generics, implemented) = bounds::infer(&item, direction, runtime)?;
        let mut container = Attrs::of(&item.attrs)?;
        let remote = container.text("remote");
        let other = remote.as_ref().filter(|ty| ty.value() != "Self" && input.ident != ty.value());
        let other = other.map(|ty| ty.parse().map(|path| (ty.clone(), path))).transpose()?;
        container.remove("remote");
        let (is_inherent, buffer) = (remote.is_some(), format_ident!("{}", attrs::buffer(&item)?));
        Ok(Self {
            input,
            derive,
            runtime,
            is_inherent,
            other,
            buffer,
            item,
            container,
            direction,
            generics,
            implemented,
        })
    }

    /// The user's type, with its arguments.
    pub fn real(&self) -> TokenStream {
        let (_, arguments, _) = self.input.generics.split_for_impl();
        let arguments = arguments.as_turbofish();
        quote!(__Real #arguments)
    }

    /// The other type that the user's only describes, with its arguments.
    pub fn described(&self) -> Option<TokenStream> {
        let (_, arguments, _) = self.input.generics.split_for_impl();
        self.other.as_ref().map(|(_, path)| quote!(#path #arguments))
    }

    /// The twin with an impl of the trait, under the name of the user's type.
    pub fn itself(&self) -> TokenStream {
        self.named(generated(&self.input.ident), &quote!())
    }

    /// The twin with a function, and a call of that. It works on the user's type, on the one that
    /// this describes, or on a `stand_in` that has the same variants.
    pub fn remote(&self, stand_in: Option<&Ident>) -> (TokenStream, TokenStream) {
        let (name, (_, arguments, _)) =
            (generated(&self.input.ident), self.input.generics.split_for_impl());
        let own = || LitStr::new(&name.to_string(), Span::call_site());
        let remote = self.other.as_ref().map_or_else(own, |(written, _)| written.clone());
        let naming = self.container.naming(&name);
        let twin = self.named(format_ident!("__Twin"), &quote!(#[serde(remote = #remote)] #naming));
        let call = match self.direction {
            Direction::Serialize => quote!(<__Twin #arguments>::serialize(__self, __format)),
            Direction::Deserialize => quote!(<__Twin #arguments>::deserialize(__format)),
        };
        let alias = stand_in.map(|stand_in| self.alias(&name, stand_in));
        (quote!(#alias #twin), call)
    }

    /// A `use` would be ambiguous if a macro had made the type, and an outer scope had its name too.
    fn alias(&self, name: &Ident, target: &Ident) -> TokenStream {
        let mut parameters = self.input.generics.clone();
        parameters.lifetimes_mut().for_each(|param| param.bounds.clear());
        parameters.type_params_mut().for_each(|param| param.bounds.clear());
        let (_, arguments, _) = self.input.generics.split_for_impl();
        quote!(type #name #parameters = #target #arguments;)
    }

    fn named(&self, ident: Ident, more: &TokenStream) -> TokenStream {
        let (derive, container) = (self.derive, &self.container.0);
        let item = DeriveInput { ident, attrs: Vec::new(), ..self.item.clone() };
        quote!(#[derive(#derive)] #[serde(#(#container),*)] #more #item)
    }

    /// The impl for the user's type, beside `items`. It runs `body`, whose arguments are `__self` and
    /// `__format`, under a guard for frames of that size.
    pub fn implement(
        &self,
        items: &TokenStream,
        body: &TokenStream,
        frame: &TokenStream,
    ) -> TokenStream {
        let (Self { runtime, implemented, .. }, real) = (self, self.real());
        let (serde, result) = (quote!(#runtime::serde), quote!(#runtime::core::result::Result));
        let (parameters, _, bounds) = self.generics.split_for_impl();
        let value = self.described().unwrap_or_else(|| quote!(Self));
        let (vis, implemented, this, binding) = if self.is_inherent {
            (Some(&self.input.vis), quote!(), quote!(__self: &#value), quote!())
        } else {
            (None, quote!(#implemented for), quote!(&self), quote!(let __self = self;))
        };
        let (function, unguarded) = if self.direction == Direction::Serialize {
            let function = quote! {
                fn serialize<__S: #serde::Serializer>(#this, __format: __S) -> #result<__S::Ok, __S::Error> {
                    #binding
                    #runtime::serialize(#frame, move || { #body })
                }
            };
            (function, None)
        } else {
            let has_own = self.generics.lifetimes().any(|param| param.lifetime.ident == "de");
            let lifetime = if has_own { quote!('de) } else { quote!('static) };
            let signature = quote! {
                <__D: #serde::Deserializer<#lifetime>>(__format: __D) -> #result<#value, __D::Error>
            };
            let function = quote! {
                fn deserialize #signature { #runtime::deserialize::<Self, #value, __D>(__format) }
            };
            let buffer = &self.buffer;
            let unguarded = quote! {
                impl #parameters #runtime::Unguarded<#lifetime, #value> for #real #bounds {
                    const NEEDS: &'static #runtime::Needs =
                        &#runtime::Needs { frame: #frame, buffer: #runtime::Buffer::#buffer };

                    #[inline]
                    fn read #signature { #body }
                }
            };
            (function, Some(unguarded))
        };
        let alias = self.alias(&format_ident!("__Real"), &generated(&self.input.ident));
        quote! {
            // The user's own type has had these lints, under the user's own settings.
            #[allow(dead_code, deprecated, missing_docs, nonstandard_style, clippy::all, clippy::pedantic)]
            const _: () = {
                #alias
                const _: () = {
                    #items
                    #unguarded
                    impl #parameters #implemented #real #bounds { #vis #function }
                };
            };
        }
    }
}

/// Removes every attribute in `item` that fails `test`.
pub fn keep_attributes(item: &mut DeriveInput, test: fn(&Attribute) -> bool) {
    struct Filter(fn(&Attribute) -> bool);

    impl VisitMut for Filter {
        fn visit_attributes_mut(&mut self, attrs: &mut Vec<Attribute>) {
            attrs.retain(self.0);
        }

        fn visit_type_mut(&mut self, _: &mut Type) {}
    }

    Filter(test).visit_derive_input_mut(item);
}

/// Makes `copy` say `new` wherever it means `original`, in types and in serde's strings of code.
pub fn rename(copy: &mut DeriveInput, original: &DeriveInput, new: &Ident) {
    let (_, arguments, _) = original.generics.split_for_impl();
    let arguments = arguments.as_turbofish().to_token_stream();
    Renamer { old: original.ident.to_string(), new, arguments }.visit_derive_input_mut(copy);
}

struct Renamer<'a> {
    old: String,
    new: &'a Ident,
    /// What `Self` implies.
    arguments: TokenStream,
}

impl Renamer<'_> {
    /// `None` if the tokens do not mention the type.
    fn renamed(&self, tokens: TokenStream) -> Option<TokenStream> {
        if !["Self", &self.old].iter().any(|name| mentions(tokens.clone(), name)) {
            return None;
        }
        let tokens: Vec<_> = tokens.into_iter().collect();
        let rename = |(at, token): (usize, &TokenTree)| {
            let before = |distance| at.checked_sub(distance).map(|at| &tokens[at]);
            // These are another path's segment, and the name of an associated type.
            let is_other = is_punct(before(1), ":") && is_punct(before(2), ":")
                || is_punct(tokens.get(at + 1), "=");
            let mut new = self.new.clone();
            new.set_span(Span::call_site().located_at(token.span()));
            match token {
                TokenTree::Ident(word) if word == "Self" => {
                    [new.into_token_stream(), self.arguments.clone()].into_iter().collect()
                }
                TokenTree::Ident(word) if *word == self.old && !is_other => new.into_token_stream(),
                TokenTree::Group(group) => self
                    .renamed(group.stream())
                    .map_or(group.clone(), |inside| Group::new(group.delimiter(), inside))
                    .into_token_stream(),
                _ => token.to_token_stream(),
            }
        };
        Some(tokens.iter().enumerate().map(rename).collect())
    }

    /// Renames in the strings of an option's tokens.
    fn in_strings(&self, tokens: TokenStream) -> TokenStream {
        let rename = |token: TokenTree| match &token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), self.in_strings(group.stream())).into()
            }
            _ => (syn::parse2::<LitStr>(token.clone().into()).ok())
                .and_then(|text| self.renamed(text.parse().ok()?))
                .map_or(token.clone(), |code| {
                    LitStr::new(&code.to_string(), token.span()).token().into()
                }),
        };
        tokens.into_iter().map(rename).collect()
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Some(Ok(renamed)) = self.renamed(ty.to_token_stream()).map(syn::parse2) {
            *ty = renamed;
        }
    }

    fn visit_attribute_mut(&mut self, attr: &mut Attribute) {
        const CODE: [&str; 9] = [
            "bound",
            "default",
            "deserialize_with",
            "from",
            "into",
            "serialize_with",
            "skip_serializing_if",
            "try_from",
            "with",
        ];
        let Ok(Attrs(options)) = Attrs::of(std::slice::from_ref(attr)) else { return };
        let renamed = options.iter().map(|option| {
            // A `default` that is one word is a function, even if it has the type's name.
            let is_code = CODE.iter().any(|name| option.path().is_ident(name))
                && (!option.path().is_ident("default")
                    || option.to_token_stream().to_string().contains("::"));
            if is_code {
                self.in_strings(option.to_token_stream())
            } else {
                option.to_token_stream()
            }
        });
        if let (Meta::List(list), false) = (&mut attr.meta, options.is_empty()) {
            list.tokens = quote!(#(#renamed),*);
        }
    }
}
