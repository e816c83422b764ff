//! Items in a body that hide those of the module: from the body and the functions nested in it, but
//! not from its signature.

use fastrand::Rng;

use super::group::{Style, Wrapper};
use crate::choice::Choose;

/// What the names mean in the module.
pub const ORIGINALS: &str = "type Unit = u32;\ntype Error = Failure;\nconst WIDTH: usize = 1;\n\
    fn helper(at: At) -> u32 { note(at, 0) }\n\
    mod other { pub type Unit = ::harness::prelude::Tracked; pub const WIDTH: usize = 3; }\n\
    enum Choice { Unit, Error }\n";

/// The parameter whose type may be hidden. Its argument fits whatever type it has.
pub const PARAMETER: [&str; 2] = ["shadowed", "(Unit, [u32; WIDTH])"];

/// The same, for where `Unit` is a variant.
const PARAMETER_BESIDE_VARIANTS: [&str; 2] = ["shadowed", "(u32, [u32; WIDTH])"];

/// A statement that shows what the names mean.
pub const PROBE: &str = "peek(&(WIDTH, helper(at), &shadowed), at, 0);\n";

const BY_MACRO: &str = "declare!();";
const BY_VARIANTS: &str = "use Choice::*;";

#[derive(Clone, Copy)]
pub struct Shadow(pub &'static str);

impl Shadow {
    pub fn random(rng: &mut Rng, style: Style, wrapper: Wrapper) -> Self {
        let has_error = u32::from(wrapper == Wrapper::Result);
        Self(rng.weighted(&[
            (20 * u32::from(style == Style::Lying), BY_MACRO),
            (2, "type Unit = bool;"),
            (1, "use ::harness::prelude::Tracked as Unit;"),
            (1, "use other::*;"),
            (1, BY_VARIANTS),
            (2, "const WIDTH: usize = 2;"),
            (1, "fn helper(at: At) -> u32 { !note(at, 1) }"),
            (3 * has_error, "type Error = Lapse;"),
            (3 * has_error, "use ::harness::prelude::Lapse as Error;"),
        ]))
    }

    pub fn is_of_error(self) -> bool {
        self.0.contains("Lapse")
    }

    pub fn parameter(self, is_nested: bool) -> [&'static str; 2] {
        if is_nested && self.0 == BY_VARIANTS { PARAMETER_BESIDE_VARIANTS } else { PARAMETER }
    }

    pub fn error(self, is_nested: bool) -> &'static str {
        if is_nested && self.0 == BY_VARIANTS { "Failure" } else { "Error" }
    }

    pub fn macro_definition(self) -> &'static str {
        match self.0 {
            BY_MACRO => {
                "macro_rules! declare { () => { type Unit = (); const WIDTH: usize = 2; } }\n"
            }
            _ => "",
        }
    }
}
