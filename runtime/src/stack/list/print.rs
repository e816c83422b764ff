//! The brackets that `{:?}` leaves open on its way down a list.

use core::fmt::{Error, Formatter, Result};

use super::follow::Way;

/// A run of nodes that all end in the same text.
#[derive(Default)]
pub struct Closers {
    /// A position in `ENDINGS`.
    ending: usize,
    count: usize,
}

const BATCH: usize = 32;

macro_rules! batches {
    ($($text:literal),*) => { [$(batches!(@ $text, [* * * * *])),*] };
    (@ $text:expr, []) => { $text };
    (@ $text:expr, [* $($doublings:tt)*]) => { batches!(@ concat!($text, $text), [$($doublings)*]) };
}

/// `BATCH` endings of a tuple and of a struct, and then of each after a `Some`.
const ENDINGS: [&str; 4] = batches![")", " }", "))", ") }"];

impl Closers {
    /// Goes on to the node that a link leads to, and writes what comes before it. It does not if the
    /// link's owner ends in another text than the run does.
    ///
    /// `before` is the text before the link, without and with a `Some(`.
    ///
    /// # Errors
    ///
    /// The formatter's.
    #[inline]
    pub fn follow<'a, F: ?Sized, T: ?Sized>(
        &mut self,
        way: impl Way<'a, F, T>,
        link: &'a F,
        before: &[&str; 2],
        is_struct: bool,
        f: &mut Formatter<'_>,
        node: &mut &'a T,
    ) -> core::result::Result<bool, Error> {
        let Some(next) = way(link).filter(|next| next.somes < 2) else { return Ok(false) };
        let somes = usize::from(next.somes);
        let ending = 2 * somes + usize::from(is_struct);
        if self.count > 0 && ending != self.ending {
            return Ok(false);
        }
        f.write_str(before[somes])?;
        *self = Self { ending, count: self.count + 1 };
        *node = next.node;
        Ok(true)
    }

    /// Ends every node that was entered.
    ///
    /// # Errors
    ///
    /// The formatter's.
    #[inline]
    pub fn close(mut self, f: &mut Formatter<'_>) -> Result {
        while self.count > 0 {
            let (endings, count) = (ENDINGS[self.ending], self.count.min(BATCH));
            f.write_str(&endings[..endings.len() / BATCH * count])?;
            self.count -= count;
        }
        Ok(())
    }
}
