//! A union's `Drop`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;
use syn::ext::IdentExt;

use super::kind::Kind;
use super::model::{Names, Union, Variant};
use super::view::Borrow;
use crate::common::attributes::Hot;
use crate::common::spelling::{self, is_one_of};
use crate::derives::links::{self, Search};
use crate::derives::{self, Outline, local};

impl Union {
    /// Whether generated code drops any field.
    fn drops_fields(&self) -> bool {
        self.variants.iter().any(Variant::owns) && !self.drops_by_itself() && !self.derives("Copy")
    }

    /// Whether the storage does that, which leaves `Drop` to the user.
    ///
    /// It cannot name the union's parameters, and follows no link in a loop. A nested union is no link,
    /// and has its own guard. Dropping does not follow a reference.
    fn drops_in_storage(&self) -> bool {
        let is_no_link = |kind: &Kind| {
            matches!(kind, Kind::Declared | Kind::DeclaredOrUnion(_) | Kind::Reference)
        };
        self.drops_fields()
            && self.input.generics.params.is_empty()
            && !self.may_recurse_unless(is_no_link)
    }

    fn has_generated_drop(&self) -> bool {
        self.drops_fields() && !self.drops_in_storage()
    }

    /// The type `bits`, with what makes it drop the fields if that is its job.
    pub fn owning(&self, bits: TokenStream) -> TokenStream {
        if !self.drops_in_storage() {
            return bits;
        }
        let (rt, core, Names { plan, unpacked, .. }) = (&self.rt, &self.core, &self.names);
        let spills = self.slots().any(|slot| slot.kind.spills());
        quote!(#rt::If<{ #spills || #core::mem::needs_drop::<#unpacked>() }, #rt::Owning<#bits, #plan>, #bits>)
    }

    /// The constant that refuses to unpack a union for which the user has implemented `Drop`.
    pub fn drop_check(&self) -> Option<TokenStream> {
        let (runtime, name) = (&self.options.runtime, &self.input.ident);
        let message = format!(
            "`{}` implements `Drop`, which `unpack`, `update` and `From` would skip; match on \
             `view()` or `view_mut()` instead",
            name.unraw()
        );
        (!self.has_generated_drop()).then(|| derives::drop_check(name, &message, runtime))
    }

    pub fn drop_impl(&self, outline: &Outline) -> Option<TokenStream> {
        let core = &self.core;
        let owning: Vec<_> = self.variants.iter().filter(|variant| variant.owns()).collect();
        if !self.drops_fields() {
            return None;
        }
        let (rt, is_packed, unpacked) =
            (&self.rt, self.is_packed(), self.applied(&self.names.unpacked));
        let runtime = &self.options.runtime;
        let this = local("this");
        let tests = owning.iter().map(|variant| {
            if variant.is_shared() {
                let (tag, is_last) = (
                    self.tag_of(variant),
                    self.on_cell(variant, &quote!(&*self), &quote!(is_last)),
                );
                return quote!(#tag => #is_last,);
            }
            let (tag, opening, slots) = (
                self.tag_of(variant),
                self.open(variant, Borrow::Shared, &quote!(&*self)),
                variant.slot_bindings(),
            );
            quote!(#tag => { #opening #(#rt::Field::needs_drop(&#slots))||* })
        });
        // A loop would skip a `Drop` of the user's.
        let may_loop = !self.drops_in_storage();
        let is_listlike = |variant: &&Variant| may_loop && ends_in_a_link(variant);
        let drops = owning.iter().map(|variant| {
            let tag = self.tag_of(variant);
            let dropping = self.drop_fields(variant, is_listlike(variant).then_some(outline));
            quote!(#tag => { #dropping })
        });
        let (imports, step) =
            (links::imports(runtime), quote!(match Self::__tag(__node) { #(#drops)* _ => {} }));
        let moving_drop =
            self.guarded_drop(&quote!(#runtime::list::consume(#this, |__node, __heir| #step)));
        // One that keeps rustc's layout is moved only to follow a link, and only if that is cheap.
        let listlike = self.variants.iter().filter(is_listlike);
        let holds_link =
            outline.holds_link(listlike.flat_map(|variant| &variant.written.fields), runtime);
        let is_moved =
            quote!(const { (#is_packed) || !#runtime::is_large::<Self>() && #holds_link });
        let unpacked_drop = self.guarded_drop(
            &quote!(unsafe { #core::ptr::drop_in_place(#core::ptr::from_mut(self) as *mut #unpacked) }),
        );
        let (inherent, caller) = (self.impl_header(None, &self.input.ident), self.drop_caller());
        Some(quote! {
            #caller

            #inherent {
                #Hot
                unsafe fn __drop_in_place(&mut self) {
                    #imports
                    if !#is_moved {
                        #unpacked_drop
                    } else if match Self::__tag(self) { #(#tests)* _ => false } {
                        // By value, so that a union in registers need not be stored first.
                        unsafe { Self::__drop(#core::mem::ManuallyDrop::new(#core::ptr::read(self))) }
                    }
                }

                #[inline(never)]
                unsafe fn __drop(#this: #core::mem::ManuallyDrop<Self>) {
                    #imports
                    #moving_drop
                }
            }
        })
    }

    /// `call`, under the guard if it may recurse.
    fn guarded_drop(&self, call: &TokenStream) -> TokenStream {
        let runtime = &self.options.runtime;
        if !self.may_recurse() {
            return quote!({ #call });
        }
        quote!(#runtime::guarded_for(#runtime::DEFAULT_FRAME, #runtime::Purpose::Drop, move || { #call }))
    }

    /// The impl that calls `__drop_in_place`.
    fn drop_caller(&self) -> TokenStream {
        let (rt, core, runtime, name) =
            (&self.rt, &self.core, &self.options.runtime, &self.input.ident);
        if self.drops_in_storage() {
            let (plan, own) = (&self.names.plan, self.applied(name));
            return quote! {
                unsafe impl #rt::DropsFields for #plan {
                    #Hot
                    unsafe fn drop_fields(__storage: *mut ()) {
                        unsafe { #own::__drop_in_place(&mut *(__storage as *mut #own)) }
                    }
                }
            };
        }
        let [marker, header] = [quote!(#runtime::GeneratedDrop), quote!(#core::ops::Drop)]
            .map(|implemented| self.impl_header(Some(implemented), name));
        quote! {
            #marker {}

            #header {
                #[inline]
                fn drop(&mut self) {
                    unsafe { Self::__drop_in_place(self) }
                }
            }
        }
    }

    /// Statements that drop the fields of `__node`, less an heir if there is an `outline` to find one in.
    fn drop_fields(&self, variant: &Variant, outline: Option<&Outline>) -> TokenStream {
        let (core, rt, fields) = (&self.core, &self.rt, variant.bindings());
        let (taking, slots) = (self.take_slots(variant, &quote!(__node)), variant.slot_bindings());
        let plain = quote!(let _ = (#(#slots,)*););
        let search = outline.and_then(|outline| {
            outline.find_heir(&outline.variants[variant.number], &fields, &self.options.runtime)
        });
        let Some(Search { can_succeed, statements, drop_rest }) = search else {
            return quote!(#taking #plain);
        };
        let following = if variant.is_boxed {
            quote! {
                let __spare = &mut #core::default::Default::default();
                if let #rt::Some((#(#fields,)* _)) = #rt::Boxed::leave_in(#(#slots)*, __spare) {
                    #statements
                    #drop_rest
                }
            }
        } else {
            quote!(#(let #fields = &mut *#core::mem::ManuallyDrop::new(#fields);)* #statements #drop_rest)
        };
        quote!(#taking if #can_succeed { #following } else { #plain })
    }
}

/// A loop makes every drop of the union dearer, so it is not worth having for children in a collection.
fn ends_in_a_link(variant: &Variant) -> bool {
    let is_collection = |part: &Type| is_one_of(part, &["Vec", "VecDeque"]);
    variant.fields().last().is_some_and(|(_, last)| !spelling::contains(&last.ty, &is_collection))
}
