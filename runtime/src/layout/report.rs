//! A layout in words.

use core::fmt::{self, Display, Formatter};

use super::{Declaration, DeclaredVariant, NAN_ROOM, Place, Plan, Size, Spot, Stored};

/// Which bits of an [`inline_union`](crate::inline_union) hold what. Print it with `{}`.
///
/// It describes this build only: the bits change with the target and the version.
#[derive(Clone, Copy)]
pub struct Layout {
    name: &'static str,
    variants: &'static [DeclaredVariant],
    tags: &'static [usize],
    places: &'static [Place],
    /// The variant that has no tag.
    host: Option<usize>,
    size: Size,
    bytes: usize,
    plain_bytes: usize,
}

impl Layout {
    /// The layout of a union of `bytes`, whose enum as written has `plain_bytes`.
    #[doc(hidden)]
    pub const fn new<const VARIANTS: usize, const FIELDS: usize>(
        declaration: &'static Declaration<VARIANTS, FIELDS>,
        plan: &'static Plan<VARIANTS, FIELDS>,
        bytes: usize,
        plain_bytes: usize,
    ) -> Self {
        let Declaration { name, variants, .. } = declaration;
        let (tags, places) = (&plan.tags.heads, &plan.places);
        let host = if let Some(host) = plan.tags.host { Some(host.variant) } else { None };
        Self { name, variants, tags, places, host, size: plan.size, bytes, plain_bytes }
    }

    /// The size of the union in bytes.
    #[must_use]
    pub const fn size(&self) -> usize {
        self.bytes
    }

    /// The size in bytes of the enum as it was written.
    #[must_use]
    pub const fn plain_size(&self) -> usize {
        self.plain_bytes
    }

    /// False if the union keeps rustc's layout.
    #[must_use]
    pub const fn is_packed(&self) -> bool {
        self.size.is_packed()
    }
}

impl Display for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, bytes, plain_bytes, .. } = self;
        write!(f, "{name}: {bytes} bytes, where the plain enum has {plain_bytes}")?;
        if !self.is_packed() {
            return f.write_str("; it keeps rustc's layout");
        }
        let column = self.variants.iter().map(|variant| variant.name.chars().count()).max();
        let (column, digits) = (column.unwrap_or(0), 2 + 2 * self.size.head_bytes);
        let mut places = self.places.iter();
        for (number, (variant, tag)) in self.variants.iter().zip(self.tags).enumerate() {
            write!(f, "\n  {:column$}  ", variant.name)?;
            if self.host == Some(number) {
                f.write_str("no tag, as the others have values that it never has")?;
            } else {
                write!(f, "tag {tag:#0digits$x}")?;
            }
            for (field, place) in variant.fields.iter().zip(&mut places) {
                write!(f, "; {field}: {}", Described(place))?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

struct Described<'a>(&'a Place);

impl Display for Described<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Place { stored, pointer, is_wide, pieces, .. } = *self.0;
        let mut separator = "";
        match stored {
            Stored::Spilling { .. } => {
                return write!(f, "{pointer}, on the heap beyond {} bits", pointer.width - 1);
            }
            Stored::InNanBox { .. } => {
                return write!(f, "a float, whenever the first word is {NAN_ROOM:#x} or more");
            }
            Stored::Whole { offset } => return write!(f, "as it is, from byte {offset}"),
            Stored::Exactly if pointer.width > 0 => {
                write!(f, "address in {pointer}")?;
                if is_wide {
                    write!(f, ", length or vtable in word {}", pointer.word + 1)?;
                }
                separator = ", ";
            }
            Stored::Exactly if pieces[0].width == 0 => return f.write_str("no bits"),
            Stored::Exactly => {}
        }
        for piece in pieces.iter().filter(|piece| piece.width > 0) {
            write!(f, "{separator}{piece}")?;
            separator = ", ";
        }
        Ok(())
    }
}

impl Display for Spot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "bits {}..{}", self.offset, self.offset + self.width)?;
        if self.word > 0 { write!(f, " of word {}", self.word) } else { Ok(()) }
    }
}
