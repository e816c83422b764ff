//! Does what an error or a warning offers, to the fields that it names and to no other.

use fastrand::Rng;

use super::layer::{BOX, DEEP, Layer, OPTION};
use super::{Mark, Place, Types};
use crate::diagnostics::Diagnostic;

#[derive(Clone, Copy, PartialEq)]
enum Cure {
    Leaf,
    Deep,
    Option,
    Mark,
    Flat,
}

/// Each with the words by which a message offers it.
const CURES: [(Cure, &str); 5] = [
    (Cure::Leaf, "leaf"),
    (Cure::Deep, "Deep"),
    (Cure::Option, "in `Option`"),
    (Cure::Mark, "on its type"),
    (Cure::Flat, "flat"),
];

impl Types {
    /// The cured types, and the cures that it took.
    pub fn cured(&self, diagnostics: &[Diagnostic]) -> Result<(Self, Vec<&'static str>), String> {
        let (mut cured, mut taken) = (self.clone(), Vec::new());
        let mut rng = Rng::with_seed(self.seed);
        for Diagnostic { text, line, .. } in diagnostics {
            let at = self.places().find(|at| line.ends_with(&at.comment()));
            let at = at.ok_or_else(|| format!("a message is not about a field: {text}"))?;
            if self.field(at).is_cured
                || self.field(at).is_flat
                || self.types[at.ty].mark != Mark::StackSafe
            {
                return Err(format!("a cure does not silence the message: {text}"));
            }
            if cured.field(at).is_cured || cured.types[at.ty].mark == Mark::WithLeaf {
                continue;
            }
            // The quoted source has such words too.
            let prose =
                text.lines().filter(|line| !line.trim_start().starts_with(char::is_numeric));
            let prose: String = prose.collect();
            let offered = CURES.into_iter().filter(|(_, word)| prose.contains(word));
            let fitting: Vec<_> = offered.filter(|&(cure, _)| self.fits(cure, at)).collect();
            // This one seldom fits, so it is taken whenever it does.
            let marking = fitting.iter().copied().find(|(cure, _)| *cure == Cure::Mark);
            let (cure, word) = marking
                .or(rng.choice(fitting))
                .ok_or_else(|| format!("a message offers no cure: {text}"))?;
            cured.apply(cure, at);
            taken.push(word);
        }
        Ok((cured, taken))
    }

    fn fits(&self, cure: Cure, at: Place) -> bool {
        let field = self.field(at);
        match cure {
            Cure::Leaf | Cure::Deep | Cure::Option => true,
            Cure::Flat => field.target().is_none(),
            Cure::Mark => {
                field.layers.iter().all(Layer::is_alias)
                    && field.target().is_some_and(|target| self.types[target].mark == Mark::None)
            }
        }
    }

    fn apply(&mut self, cure: Cure, at: Place) {
        let field = &mut self.types[at.ty].variants[at.variant].fields[at.field];
        field.is_cured = true;
        match (cure, field.target()) {
            (Cure::Flat, _) => field.is_flat = true,
            (Cure::Option, _) => field.layers.insert(0, OPTION),
            (Cure::Deep, _) if field.is_indirect() => field.layers.insert(0, DEEP),
            (Cure::Deep, _) => drop(field.layers.splice(..0, [DEEP, BOX])),
            (Cure::Mark, Some(target)) => self.types[target].mark = Mark::StackSafe,
            (Cure::Leaf | Cure::Mark, _) => self.types[at.ty].mark = Mark::WithLeaf,
        }
    }
}
