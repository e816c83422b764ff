//! The bits of an address that a target uses.

use super::{WORD, low_bits};

/// Systems that give a process no higher address unless it asks `mmap` for one.
const IS_KNOWN_SYSTEM: bool = cfg!(all(
    target_pointer_width = "64",
    any(target_os = "linux", target_os = "android", target_os = "macos", windows)
));

/// How many of the low bits may be set.
const LOW: u32 = if !IS_KNOWN_SYSTEM {
    WORD
} else if cfg!(target_arch = "x86_64") {
    47
} else if cfg!(target_arch = "aarch64") {
    48
} else {
    WORD
};

/// How many of the top bits may be set besides. Android's allocator keeps a tag there.
const TOP: u32 = if cfg!(all(target_os = "android", target_arch = "aarch64")) { 8 } else { 0 };

/// Turns an address into a smaller number, and back.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    low: u32,
    top: u32,
    /// How many of the lowest bits are zero, and so are left out.
    shift: u32,
}

impl Address {
    pub const fn without(shift: u32) -> Self {
        Self { low: LOW, top: TOP, shift }
    }

    pub const fn width(self) -> u32 {
        self.low - self.shift + self.top
    }

    pub const fn is_uncompressed(self) -> bool {
        self.top == 0 && self.shift == 0
    }

    #[inline(always)]
    pub const fn fits(self, address: usize) -> bool {
        self.expand(self.compress(address)) == address
    }

    #[inline(always)]
    pub const fn compress(self, address: usize) -> usize {
        let low = (address & mask(self.low)) >> self.shift;
        if self.top == 0 {
            low
        } else {
            low | address >> (WORD - self.top) << (self.low - self.shift)
        }
    }

    /// The address whose number is in the lowest bits of `word`.
    #[inline(always)]
    pub const fn expand_lowest(self, word: usize) -> usize {
        self.expand(word & mask(self.width()))
    }

    #[inline(always)]
    pub const fn expand(self, number: usize) -> usize {
        let low = (number << self.shift) & mask(self.low);
        if self.top == 0 {
            low
        } else {
            low | number >> (self.low - self.shift) << (WORD - self.top)
        }
    }
}

#[inline(always)]
pub(super) const fn mask(count: u32) -> usize {
    low_bits(count) as usize
}

#[cold]
#[inline(never)]
pub(crate) fn refuse_address(address: usize) -> ! {
    panic!("the address {address:#x} does not fit the bits that this `#[inline_union]` has for it")
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::Address;

    #[test]
    fn a_tag_in_the_top_byte_is_kept_where_the_target_has_one() {
        let tagged = 0xB400_7FFF_1234_5670;
        let android = Address { low: 48, top: 8, shift: 3 };
        assert_eq!(android.width(), 53);
        assert_eq!(android.compress(tagged) >> 53, 0);
        assert!(android.fits(tagged));
        assert!(!android.fits(tagged | 1 << 50));
        assert!(!android.fits(tagged | 4));
        assert!(!Address { low: 48, top: 0, shift: 0 }.fits(tagged));
    }
}
