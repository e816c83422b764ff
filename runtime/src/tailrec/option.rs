//! The context `link.map(|n| ..)` of an `Option`.

use super::{Hole, Path, field};
use crate::verdict::{No, Ty, Yes};

impl Yes {
    /// Whether `option` is `Some`.
    #[inline]
    pub fn is_some<T>(self, option: &Option<T>) -> bool {
        option.is_some()
    }

    /// The value of an option that is `Some`.
    #[inline]
    pub fn item<T>(self, option: Option<T>, _item: Ty<T>) -> T {
        option.unwrap()
    }

    /// `Some(value)`.
    #[inline]
    pub fn some<T>(self, _option: Ty<Option<T>>, value: T) -> Option<T> {
        Some(value)
    }

    /// Goes into the value of [`some`](Self::some).
    #[inline]
    pub fn inside_some<T, Rest: Path<T>>(
        self,
        option: Ty<Option<T>>,
        rest: Rest,
    ) -> impl Path<Option<T>> {
        field(option, |option| Some((option.as_mut()?, ())), rest)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn is_some<T: ?Sized>(self, _option: &T) -> bool {
        self.unreachable()
    }

    pub fn item<T>(self, _option: impl Sized, _item: Ty<T>) -> T {
        self.unreachable()
    }

    pub fn some<T>(self, _option: Ty<T>, _value: impl Sized) -> T {
        self.unreachable()
    }

    pub fn inside_some(self, _option: impl Sized, _rest: impl Sized) -> Hole<false> {
        self.unreachable()
    }
}
