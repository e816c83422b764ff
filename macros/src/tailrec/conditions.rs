//! What rustc has to confirm before a call joins the loop.

use proc_macro2::{Ident, TokenStream};

use super::claim::Claim;
use super::obstacle::Obstacle;
use crate::body::code::numbered;

#[derive(Clone, Default)]
pub struct Conditions {
    /// Whether the call has `#[tailcall]`.
    pub has_consent: bool,
    /// The statements that decide the verdicts which have no other place.
    pub decisions: TokenStream,
    /// Each verdict, with what it means if it is no.
    pub verdicts: Vec<(Ident, Obstacle)>,
    /// What is tested as the program runs, once the verdicts hold.
    pub tests: Vec<TokenStream>,
}

impl Conditions {
    /// Requires a verdict that is declared elsewhere.
    pub fn adopt(&mut self, verdict: Ident, obstacle: impl Into<Obstacle>) {
        self.verdicts.push((verdict, obstacle.into()));
    }

    /// Requires `claim`, and calls its verdict `name`.
    pub fn name(&mut self, name: Ident, claim: &Claim, obstacle: impl Into<Obstacle>) {
        self.decisions.extend(claim.decided(&name));
        self.adopt(name, obstacle);
    }

    pub fn require(&mut self, claim: &Claim, obstacle: impl Into<Obstacle>) {
        if !claim.is_known(true) {
            self.name(numbered("holds", self.verdicts.len()), claim, obstacle);
        }
    }
}
