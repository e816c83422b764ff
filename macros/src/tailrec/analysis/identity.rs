//! What can confirm that a call's callee is the member that it seems to be.
//!
//! An attribute on an `impl` or `mod` sees where its functions stand. One on a function does not, and
//! must not write `Self` or a bare name where that may mean nothing.

use super::Facts;
use crate::tailrec::flow::Occurrence;
use crate::tailrec::group::callees::{Home, Spelling};
use crate::tailrec::obstacle::Reason;
use crate::tailrec::plan::Identity;

impl Facts<'_> {
    /// `is_demanded` if the user has said that the call is recursive.
    pub(super) fn identity(
        &self,
        call: &Occurrence,
        is_demanded: bool,
    ) -> Result<Identity, Reason> {
        let callee = &self.group.callees.all[call.callee];
        let is_method = matches!(call.spelling, Spelling::Method);
        // A method that is only called through its trait's name is likely to share its own with
        // another trait's, and then `Self::name` is ambiguous.
        let spellings = || {
            self.flow.calls.iter().filter(|own| own.callee == call.callee).map(|own| &own.spelling)
        };
        let may_be_ambiguous = callee.receiver().is_some()
            && spellings().any(|own| matches!(own, Spelling::Owned(_)))
            && spellings().all(|own| *own != Spelling::OnSelf);
        let is_trait_impl = self.group.container.is_trait_impl();
        let clues = match callee.home {
            Home::Unseen(clues) => clues,
            _ if is_method && may_be_ambiguous && is_trait_impl => return Err(Reason::Unconfirmed),
            _ => return Ok(Identity::Member),
        };
        match &call.spelling {
            Spelling::Bare | Spelling::InModule => Ok(Identity::Bare),
            Spelling::FromModules if clues.is_called_bare || is_demanded => Ok(Identity::Bare),
            Spelling::Method if may_be_ambiguous && !is_demanded => Err(Reason::Unconfirmed),
            Spelling::Owned(owner) if may_be_ambiguous => {
                Ok(Identity::Printed(owner.clone().filter(|_| is_demanded)))
            }
            Spelling::OnSelf | Spelling::Method | Spelling::Owned(_)
                if clues.has_self || is_demanded =>
            {
                Ok(Identity::OnSelf)
            }
            Spelling::Owned(Some(owner)) => Ok(Identity::OfModuleType(owner.clone())),
            _ => Err(Reason::Unconfirmed),
        }
    }
}
