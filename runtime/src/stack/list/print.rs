//! The brackets that `{:?}` leaves open on its way down a list.

use core::fmt::{Error, Formatter, Result};

use super::Next;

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
    /// Writes what comes before the next node, and gives that node, unless its owner ends differently.
    ///
    /// `before` is the text before the link, without and with a `Some(`.
    ///
    /// # Errors
    ///
    /// The formatter's.
    #[inline(always)]
    pub fn enter<'a, T: ?Sized>(
        &mut self,
        next: Option<Next<'a, T>>,
        before: [&str; 2],
        is_struct: bool,
        f: &mut Formatter<'_>,
    ) -> core::result::Result<Option<&'a T>, Error> {
        let Some(Next { node, somes, .. }) = next.filter(|next| next.somes < 2) else {
            return Ok(None);
        };
        let ending = 2 * usize::from(somes) + usize::from(is_struct);
        if self.count > 0 && ending != self.ending {
            return Ok(None);
        }
        f.write_str(before[usize::from(somes)])?;
        *self = Self { ending, count: self.count + 1 };
        Ok(Some(node))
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
