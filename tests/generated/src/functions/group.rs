//! What the functions of one case have in common, and which of them can call which.

use fastrand::Rng;

use super::parameters::{Extra, Input};
use super::shadows::Shadow;
use super::types::{FAMILIES, INPUTS, LINK, Ty};
use crate::choice::Choose;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// No guards and no late effects, so that many calls loop.
    Smooth,
    Obstructed,
    /// Obstructed, with `#[tailcall]` where it is allowed.
    Consenting,
    /// Only shapes that the manual promises to run in constant stack.
    Promised,
    /// Smooth but for a macro that lies.
    Lying,
}

/// Where the functions that are not nested stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Free,
    Inherent,
    GenericImpl,
    TraitImpl,
    TraitDefault,
}

/// What the functions wrap their results in.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    None,
    Result,
    Option,
}

pub struct Function {
    pub returns: Ty,
    pub inputs: Vec<Input>,
    pub is_marked: bool,
    /// The function that it is nested in.
    pub parent: Option<usize>,
}

pub struct Group {
    pub functions: Vec<Function>,
    pub style: Style,
    /// The attribute of the functions that are marked.
    pub attribute: &'static str,
    pub home: Home,
    /// Empty for a function with no `self`.
    receiver: &'static str,
    pub wrapper: Wrapper,
    /// The parameters that all have, after their inputs.
    pub extras: Vec<Extra>,
    /// What each body that has nested functions declares beside them.
    pub shadow: Option<Shadow>,
}

/// The borrowed ones come first.
const RECEIVERS: [&str; 8] = [
    "",
    "&self",
    "&mut self",
    "&mut self",
    "self",
    "mut self",
    "self: Box<Self>",
    "self: &Rc<Self>",
];

impl Group {
    pub fn random(rng: &mut Rng, style: Style) -> Self {
        let (is_promised, may_consent) = (style == Style::Promised, style == Style::Consenting);
        let count = if may_consent { 1 } else { rng.weighted(&[(10, 1), (6, 2), (3, 3), (1, 4)]) };
        let is_nested = count > 1 && rng.bool();
        let home = rng.weighted(&[
            (6, Home::Free),
            (3, Home::Inherent),
            (1 + u32::from(is_nested), Home::GenericImpl),
            (1, Home::TraitImpl),
            (u32::from(count == 1 || is_nested), Home::TraitDefault),
        ]);
        let receivers = &RECEIVERS[..if is_promised { 4 } else { RECEIVERS.len() }];
        let receiver = if home == Home::Free { "" } else { rng.pick(receivers) };
        // With consent an early exit is checked only by what is left, and an arena drops nothing.
        let family = match style {
            Style::Promised => &["Tree"],
            Style::Consenting => rng.weighted(&FAMILIES[1..]),
            _ => rng.weighted(FAMILIES),
        };
        let (common, is_uniform) = (rng.pick(family), rng.bool());
        let functions = (0..count).map(|number| Function {
            returns: if is_uniform { common } else { rng.pick(family) },
            inputs: if is_promised { promised_inputs(rng) } else { inputs(rng, common) },
            is_marked: number == 0 || is_promised || !rng.one_in(12),
            parent: (is_nested && number > 0).then(|| rng.usize(..number)),
        });
        let functions = functions.collect();
        let wrapper = rng.weighted(&[
            (6, Wrapper::None),
            (3, Wrapper::Result),
            (u32::from(!may_consent), Wrapper::Option),
        ]);
        let shadow = (is_nested && !is_promised && !rng.one_in(3))
            .then(|| Shadow::random(rng, style, wrapper));
        let mut extras = if is_promised { Vec::new() } else { Extra::some(rng) };
        extras.extend(common.contains("'a").then_some(Extra::Arena));
        let must_loop = is_promised || may_consent;
        let attribute = rng
            .weighted(&[(3, "#[tailrec_mod_constr]"), (u32::from(!must_loop), "#[reuse_cells]")]);
        Self { functions, style, attribute, home, receiver, wrapper, extras, shadow }
    }

    pub fn may_consent(&self) -> bool {
        self.style == Style::Consenting
    }

    pub fn has_obstacles(&self) -> bool {
        matches!(self.style, Style::Obstructed | Style::Consenting)
    }

    pub fn has(&self, extra: Extra) -> bool {
        self.extras.contains(&extra)
    }

    pub fn home_of(&self, number: usize) -> Home {
        if self.functions[number].parent.is_some() { Home::Free } else { self.home }
    }

    pub fn receiver_of(&self, number: usize) -> &'static str {
        if self.functions[number].parent.is_some() { "" } else { self.receiver }
    }

    pub fn consumes_receiver(&self, number: usize) -> bool {
        ["self", "mut self", "self: Box<Self>"].contains(&self.receiver_of(number))
    }

    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.functions.len()).filter(move |&number| self.functions[number].parent == parent)
    }

    /// The functions whose names `caller` can see. A nested one cannot name `Self`.
    pub fn callees(&self, caller: usize) -> Vec<usize> {
        let scopes = std::iter::successors(Some(caller), |&number| self.functions[number].parent);
        let mut callees: Vec<_> = scopes.flat_map(|scope| self.children(Some(scope))).collect();
        if self.home_of(caller) == self.home {
            callees.extend(self.children(None));
        }
        callees
    }

    pub fn wrapped(&self, ty: Ty, error: &str) -> String {
        match self.wrapper {
            Wrapper::None => ty.to_owned(),
            Wrapper::Result => format!("Result<{ty}, {error}>"),
            Wrapper::Option => format!("Option<{ty}>"),
        }
    }

    /// Whether `Error` is another type in nested functions.
    pub fn has_two_errors(&self) -> bool {
        self.shadow.is_some_and(Shadow::is_of_error)
    }
}

fn inputs(rng: &mut Rng, common: Ty) -> Vec<Input> {
    let count = rng.weighted(&[(3, 0), (5, 1), (3, 2), (1, 3)]);
    let input = |number| {
        let ty = if INPUTS.contains(&common) && rng.bool() { common } else { rng.pick(INPUTS) };
        Input::random(rng, number, ty)
    };
    (0..count).map(input).collect()
}

fn promised_inputs(rng: &mut Rng) -> Vec<Input> {
    let count = rng.usize(..4);
    (0..count).map(|number| Input::whole(number, rng.pick(&["Tracked", "Tree", LINK]))).collect()
}
