//! The fields that an enum can have.

use fastrand::Rng;

use crate::choice::Choose;

/// What `view_mut` gives for a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// A guard for a `Copy` field.
    Guard,
    /// `&mut` to a sized target.
    Target,
    /// `&mut` to the field, or a loan of it.
    Whole,
    ReadOnly,
}

#[derive(Clone)]
pub struct Field {
    pub attribute: String,
    pub ty: String,
    /// The bits that are enough for it on x86-64.
    pub bits: u32,
    pub access: Access,
    /// An expression for a random value.
    pub value: String,
}

/// The bits of a field for which no size can be promised.
pub const WHOLE: u32 = 1000;

const FIXED: &[(&str, &str, u32, Access)] = {
    use Access::{Guard, ReadOnly, Target, Whole};
    &[
        ("", "()", 0, Guard),
        ("", "PhantomData<String>", 0, Guard),
        ("", "bool", 1, Guard),
        ("", "char", 21, Guard),
        ("", "f32", 32, Guard),
        ("", "f64", 64, Guard),
        ("", "fn(u8) -> u8", 48, Guard),
        ("", "&'a u8", 48, Guard),
        ("", "&'static u64", 45, Guard),
        ("", "&'static ()", 48, Guard),
        ("", "&'a str", 112, Guard),
        ("", "&'static [u16]", 112, Guard),
        ("", "&'a mut [u8]", 112, ReadOnly),
        ("", "Box<Tracked>", 46, Target),
        ("", "Box<u8>", 48, Target),
        ("", "Box<u64>", 45, Target),
        ("", "Box<()>", 48, Target),
        ("", "Box<T>", 48, Target),
        ("", "Box<str>", 112, ReadOnly),
        ("", "Box<[Tracked]>", 112, ReadOnly),
        ("", "Box<dyn ::std::fmt::Debug>", 112, ReadOnly),
        ("", "Rc<Tracked>", 45, ReadOnly),
        ("", "Rc<T>", 45, ReadOnly),
        ("", "Rc<str>", 112, ReadOnly),
        ("", "Arc<u8>", 45, ReadOnly),
        ("", "Arc<[Tracked]>", 112, ReadOnly),
        ("", "String", 112, Whole),
        ("", "Vec<Tracked>", 112, Whole),
        ("", "Vec<()>", 112, Whole),
        ("", "Vec<T>", 112, Whole),
        ("", "Vec<Self>", 112, Whole),
        ("", "::std::borrow::Cow<'a, str>", 112, Whole),
        ("", "::std::borrow::Cow<'static, [u16]>", 112, Whole),
        ("", "Box<Self>", 48, ReadOnly),
        ("", "Rc<Self>", 45, ReadOnly),
        ("#[spill]", "i64", 46, Guard),
        ("#[spill]", "u64", 46, Guard),
        ("#[spill]", "isize", 46, Guard),
        ("#[spill]", "usize", 46, Guard),
        ("#[spill]", "f64", 64, Guard),
        ("#[canonical_nan]", "f64", 64, Guard),
        ("#[pack]", "Suit", 2, Guard),
        ("#[pack]", "Small", 8, Guard),
        ("#[pack]", "Id", 16, Guard),
        ("#[pack]", "Pen", 23, Guard),
        ("#[pack(pointer)]", "Owner", 48, ReadOnly),
        ("#[pack(pointer)]", "Symbol", 112, ReadOnly),
        ("#[pack]", "UnionOfBits", 32, Guard),
        ("#[pack]", "UnionOfReferences", 64, Guard),
        ("#[pack]", "UnionOfIntegers", 64, Whole),
        ("#[pack]", "UnionOfBuffers", 128, Whole),
        ("", "UnionOfIntegers", 64, Whole),
        ("", "UnionOfBuffers", 128, Whole),
        ("", "Tracked", 64, Whole),
        ("#[whole]", "String", WHOLE, Whole),
        ("", "[u8; 3]", WHOLE, Whole),
        ("", "T", WHOLE, Whole),
        ("#[whole]", "Box<Tracked>", 64, Whole),
        ("#[whole]", "u16", 64, Whole),
    ]
};

const INTEGERS: [(&str, u32); 12] = [
    ("u8", 8),
    ("i8", 8),
    ("u16", 16),
    ("i16", 16),
    ("u32", 32),
    ("i32", 32),
    ("u64", 64),
    ("i64", 64),
    ("usize", usize::BITS),
    ("isize", usize::BITS),
    ("u128", 128),
    ("i128", 128),
];

impl Field {
    pub fn new(attribute: &str, ty: &str, bits: u32, access: Access) -> Self {
        let nested = "Self::make(if depth == 0 { 0 } else { rng.usize(..COUNT) }, rng, depth.saturating_sub(1))";
        let value = match (attribute, ty.strip_suffix("<Self>")) {
            ("#[canonical_nan]", _) => "canonical(rng)".to_owned(),
            (_, Some("Vec")) => format!("(0..rng.u8(..3)).map(|_| {nested}).collect()"),
            (_, Some(pointer)) => format!("{pointer}::new({nested})"),
            _ => "draw(rng)".to_owned(),
        };
        Self { attribute: attribute.to_owned(), ty: ty.to_owned(), bits, access, value }
    }

    /// A field of at most `room` bits that `is_allowed`.
    pub fn random(rng: &mut Rng, room: u32, is_allowed: impl Fn(&Self) -> bool) -> Self {
        loop {
            let (integer, width) = rng.pick(&INTEGERS);
            let mut field = match rng.u8(..10) {
                0 | 1 => Self::new("", integer, width, Access::Guard),
                2 if rng.bool() => {
                    Self::new("", &format!("NonZero<{integer}>"), width, Access::Guard)
                }
                // Often one that fills the room exactly.
                2 | 3 => Self::narrow(
                    integer,
                    if rng.bool() { room } else { rng.u32(..width) }.clamp(1, width),
                ),
                _ => {
                    let (attribute, ty, bits, access) = rng.pick(FIXED);
                    Self::new(attribute, ty, bits, access)
                }
            };
            while ["", "#[pack]"].contains(&&*field.attribute)
                && !field.is_owning_union()
                && rng.one_in(5)
            {
                field = field.optional();
            }
            if field.bits <= room && is_allowed(&field) {
                return field;
            }
        }
    }

    /// Fields that fill `bits`, and so leave no room for a tag but the zero of a `NonZero`.
    pub fn filling(rng: &mut Rng, bits: u32) -> Vec<Self> {
        let width = rng.pick(&[8, 16, 32, 64]).min(bits);
        let mut fields = vec![Self::new("", &format!("NonZero<u{width}>"), width, Access::Guard)];
        let mut room = bits - width;
        while room > 0 {
            let field = match rng.bool() {
                true => Self::random(rng, room, Self::is_copy),
                false => Self::narrow("u64", room.min(64)),
            };
            room -= field.bits;
            fields.push(field);
        }
        rng.shuffle(&mut fields);
        fields
    }

    fn narrow(integer: &str, bits: u32) -> Self {
        let sign = if integer.starts_with('i') { "signed" } else { "unsigned" };
        let value = format!("{sign}(rng, {bits}) as {integer}");
        Self { value, ..Self::new(&format!("#[bits({bits})]"), integer, bits, Access::Guard) }
    }

    fn optional(self) -> Self {
        let access = if self.access == Access::Target { Access::ReadOnly } else { self.access };
        let value = if self.holds_enum() {
            format!("rng.bool().then(|| {})", self.value)
        } else {
            self.value
        };
        // A field has at most 128 bits, and a pointer only one null.
        let is_nullable = self.ty.starts_with("Option<")
            && ["Box<", "c<", "&", "fn(", "String", "Cow<"]
                .iter()
                .any(|word| self.ty.contains(word));
        let bits = if self.bits == 128 || is_nullable { WHOLE } else { self.bits + 1 };
        Self { ty: format!("Option<{}>", self.ty), bits, access, value, ..self }
    }

    pub fn is_owning_union(&self) -> bool {
        self.attribute == "#[pack]" && self.access == Access::Whole
    }

    pub fn holds_enum(&self) -> bool {
        self.ty.contains("Self")
    }

    pub fn has_parameter(&self) -> bool {
        self.ty == "T" || self.ty.contains("<T>")
    }

    pub fn is_copy(&self) -> bool {
        self.access == Access::Guard && self.attribute != "#[spill]"
    }

    pub fn is_float(&self) -> bool {
        self.ty.contains("f32") || self.ty.contains("f64")
    }

    /// Shows `name`, which is the field or any view of it. `Debug` would hide the bits of a NaN.
    pub fn shown(&self, name: &str) -> String {
        let levels = self.ty.matches("Option<").count();
        match self.is_float() {
            true => format!(
                "out.see(&{name}{}.to_bits(){});",
                ".map(|x| x".repeat(levels),
                ")".repeat(levels)
            ),
            false => format!("out.see(&{name});"),
        }
    }
}
