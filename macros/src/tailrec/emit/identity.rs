//! Confirms that a site's callee is the member that it seems to be.
//!
//! A path to the member is evaluated outside the user's body, where no name of theirs can hide it. The
//! site then asks whether its callee has that type.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::ItemImpl;

use super::Emitter;
use crate::body::code::{self, code, numbered};
use crate::body::syntax;
use crate::tailrec::claim::{Claim, Type};
use crate::tailrec::conditions::Conditions;
use crate::tailrec::group::Container;
use crate::tailrec::group::callees::Home;
use crate::tailrec::loops::{Loop, Sharing};
use crate::tailrec::plan::{Call, Identity, Plan, Site};

/// A second name for a member in a block, which no other item can hide.
pub fn alias(member: usize) -> Ident {
    format_ident!("__member{member}")
}

/// What identity `number` names, and whether that is the current function, where it may be another.
pub fn own_names(number: usize) -> (Ident, Ident) {
    (numbered("own", number), numbered("is_own", number))
}

impl Loop {
    fn sites<'a>(&'a self, plans: &'a [Plan]) -> impl Iterator<Item = (&'a Call, &'a Site)> {
        self.members.iter().flat_map(|&member| plans[member].sites())
    }

    /// The different ways in which its sites name `member`. Steps side by side are named by their paths.
    pub(super) fn identities<'a>(&'a self, plans: &'a [Plan], member: usize) -> Vec<&'a Identity> {
        let mut identities = Vec::new();
        if self.sharing != Sharing::Shared {
            for (_, site) in self.sites(plans).filter(|(call, _)| call.callee == member) {
                identities.extend(Some(&site.identity).filter(|own| !identities.contains(own)));
            }
        }
        identities
    }
}

impl Emitter<'_> {
    fn turbofish(&self, member: usize) -> TokenStream {
        let generics = self.callees.all[member].named_generics();
        code!(::<#(#generics),*>)
    }

    /// The path to a member whose place the group has seen.
    pub(super) fn member_path(&self, member: usize) -> TokenStream {
        let (callee, turbofish) = (&self.callees.all[member], self.turbofish(member));
        let (name, alias) = (&callee.signature.ident, alias(member));
        match (&callee.home, self.container) {
            (Home::Impl(_), Container::Impl(ItemImpl { trait_: Some((path, _)), .. })) => {
                code!(<Self as #path>::#name #turbofish)
            }
            (Home::Impl(_), _) => code!(Self::#name #turbofish),
            (Home::Module, _) => code!(self::#name #turbofish),
            _ if self.own_loop.sharing == Sharing::Single => code!(#name #turbofish),
            _ => code!(#alias #turbofish),
        }
    }

    /// Declares the [`own_names`] of each identity.
    pub(super) fn own_identities(&self) -> TokenStream {
        let (name, turbofish) =
            (&self.callees.all[self.member].signature.ident, self.turbofish(self.member));
        // Another function of this name need not take the same generic arguments.
        let written = self
            .own_loop
            .sites(self.plans)
            .any(|(_, site)| site.has_turbofish)
            .then_some(&turbofish);
        let (parameters, returns) = (code::parameters(self.member), code::returns(self.member));
        let parameters =
            if self.is_async() { code!(__rt::awaited(#parameters)) } else { code!(#parameters) };
        let declarations = self.identities.iter().enumerate().map(|(number, identity)| {
            let (own, is_own) = own_names(number);
            let mut test = None;
            let path = match identity {
                Identity::Printed(_) => return code!(let __here = || ();),
                Identity::Member => {
                    let path = self.member_path(self.member);
                    return code!(let #own = __rt::instance!(#path, #parameters, #returns););
                }
                Identity::Bare => code!(#name #written),
                Identity::OnSelf => {
                    test = Some(code!(
                        let #is_own = #is_own
                            && { struct __Here; !__rt::may_be_hidden::<__Here, _>(#own) };
                    ));
                    code!(Self::#name #turbofish)
                }
                Identity::OfModuleType(owner) => {
                    let printed = syntax::name(owner);
                    test = Some(code!(
                        let #is_own = #is_own
                            && __rt::is_in_inherent_impl(
                                || (), __rt::core::module_path!(), #printed
                            );
                    ));
                    code!({ #[allow(unused_imports)] use self::*; #owner::#name #written })
                }
            };
            code!(let (#own, #is_own) = __rt::own!(#path, #parameters, #returns); #test)
        });
        declarations.collect()
    }

    /// That the site calls the member, as far as types can tell. Adds the tests for the rest.
    pub(super) fn identity(&self, call: &Call, site: &Site, conditions: &mut Conditions) -> Claim {
        let own = if self.own_loop.sharing == Sharing::Single {
            let number =
                self.identities.iter().position(|own| **own == site.identity).unwrap_or_default();
            let (own, is_own) = own_names(number);
            match &site.identity {
                Identity::Member => {}
                Identity::Printed(vouched) => {
                    let vouched = vouched
                        .as_ref()
                        .map(syntax::name)
                        .map_or(code!(None), |name| code!(Some(#name)));
                    conditions.tests.push(code!(
                        __rt::is_written_in(__here, __callee)
                            && __rt::is_named_uniquely(__callee, __rt::#vouched)
                    ));
                    return Claim::Known(true);
                }
                _ => conditions.tests.push(code!(#is_own)),
            }
            own
        } else if self.is_host(call.callee) {
            // SAFETY: a relayed step is only run by `relay`.
            conditions.tests.push(code!(unsafe { __rt::Round::is_host(__current, __callee) }));
            return Claim::Known(true);
        } else {
            numbered("function", call.callee)
        };
        let (callee, turbofish) = (&self.callees.all[call.callee], self.turbofish(call.callee));
        let name = &callee.signature.ident;
        match site.has_receiver {
            false => Type::of(&code!(__callee)).is(&Type::of(&own)),
            // An inherent method would hide the trait's.
            true if self.container.is_trait_impl() => Type::of(&code!(__method))
                .is(&Type::of(&own))
                .after(&code!(let __method = Self::#name #turbofish;)),
            true => Claim::Known(true),
        }
    }
}
