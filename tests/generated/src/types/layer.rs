//! What may lie between a field and the value that it leads to.

use fastrand::Rng;

use crate::choice::Choose;

/// Sets of traits that can be derived, beside `Debug`.
pub const CLONE: u8 = 1;
pub const EQ: u8 = 2;
pub const ORD: u8 = 4;
pub const HASH: u8 = 8;

/// Whether it has a value that costs nothing, and so can be emptied.
#[derive(Clone, Copy, PartialEq)]
pub enum Cheap {
    Yes,
    No,
    IfInnerIs,
}

/// In each template `$` stands for what is inside, and `~` for another, shallow value of that type.
#[derive(Clone, Copy, PartialEq)]
pub struct Layer {
    pub ty: &'static str,
    pub make: &'static str,
    /// A value that has nothing inside.
    pub empty: Option<&'static str>,
    pub cheap: Cheap,
    pub is_indirect: bool,
    pub lacks: u8,
}

const fn inline(ty: &'static str, make: &'static str) -> Layer {
    Layer { ty, make, empty: None, cheap: Cheap::No, is_indirect: false, lacks: 0 }
}

const fn transparent(ty: &'static str, make: &'static str, lacks: u8) -> Layer {
    Layer { cheap: Cheap::IfInnerIs, lacks, ..inline(ty, make) }
}

const fn pointer(ty: &'static str, make: &'static str) -> Layer {
    Layer { is_indirect: true, ..inline(ty, make) }
}

const fn collection(ty: &'static str, make: &'static str) -> Layer {
    Layer { empty: Some("Default::default()"), cheap: Cheap::Yes, ..pointer(ty, make) }
}

pub const BOX: Layer = pointer("Box<$>", "Box::new($)");
pub const RC: Layer = pointer("Rc<$>", "Rc::new($)");
pub const ARC: Layer = pointer("Arc<$>", "Arc::new($)");
pub const OPTION: Layer = Layer { is_indirect: false, ..collection("Option<$>", "Some($)") };
pub const REF_CELL: Layer = transparent("RefCell<$>", "RefCell::new($)", HASH);
pub const VEC: Layer = collection("Vec<$>", "vec![$]");
pub const DEEP: Layer = transparent("Deep<$>", "Deep::new($)", 0);
pub const SET: Layer = collection("BTreeSet<$>", "BTreeSet::from([$])");
/// A marked generic struct, which each case defines.
pub const HOLDER: Layer = inline("Holder<$>", "Holder(Some(ids.loud()), $)");
/// These two get an alias each. The second has the name of a type that the macros know.
pub const ALIAS: Layer = transparent("alias", "$", 0);
pub const FALSE_NAME: Layer = transparent("false name", "$", 0);

const WATCHED: Layer = pointer("Rc<$>", "ids.watched($)");
const ARRAY: Layer = transparent("[$; 2]", "[~, $]", 0);

const ANY: &[(u32, Layer)] = &[
    (8, BOX),
    (2, RC),
    (2, ARC),
    (1, WATCHED),
    (6, OPTION),
    (2, REF_CELL),
    (1, transparent("std::sync::Mutex<$>", "std::sync::Mutex::new($)", !0)),
    (
        1,
        Layer {
            lacks: ORD | HASH,
            ..Layer {
                is_indirect: false,
                ..collection("std::cell::OnceCell<$>", "std::cell::OnceCell::from($)")
            }
        },
    ),
    (2, VEC),
    (1, collection("Vec<$>", "vec![$, ~]")),
    (1, collection("Box<[$]>", "Box::<[_]>::from([~, $])")),
    (1, Layer { cheap: Cheap::No, ..collection("Rc<[$]>", "Rc::<[_]>::from([$])") }),
    (2, collection("VecDeque<$>", "VecDeque::from([$])")),
    (1, collection("LinkedList<$>", "LinkedList::from([$, ~])")),
    (2, collection("BTreeMap<u8, $>", "BTreeMap::from([(0, $)])")),
    (1, Layer { lacks: ORD | HASH, ..collection("HashMap<u8, $>", "HashMap::from([(0, $)])") }),
    (1, SET),
    (1, Layer { empty: Some("Err(ids.loud())"), ..inline("Result<$, Loud>", "Ok($)") }),
    (2, inline("(Loud, $)", "(ids.loud(), $)")),
    (1, inline("($, Loud)", "($, ids.loud())")),
    (1, transparent("(u32, $)", "(ids.number(), $)", 0)),
    (1, ARRAY),
    (1, transparent("[$; 2]", "[$, ~]", 0)),
    (2, inline("Spanned<$>", "Spanned($, ids.loud())")),
    (2, HOLDER),
    (2, ALIAS),
    (1, FALSE_NAME),
    (1, pointer("own::Box<$>", "own::Box(ids.loud(), Box::new($))")),
    (1, inline("own::Deep<$>", "own::Deep($, ids.loud())")),
    (
        1,
        Layer {
            empty: Some("own::Vec(vec![], ids.loud())"),
            ..pointer("own::Vec<$>", "own::Vec(vec![$], ids.loud())")
        },
    ),
    (
        1,
        Layer {
            empty: Some("own::Option::None(ids.loud())"),
            ..inline("own::Option<$>", "own::Option::Some($)")
        },
    ),
];

/// The links that programs usually have, from the outside in.
const USUAL: &[(u32, &[Layer])] = &[
    (8, &[]),
    (6, &[BOX]),
    (2, &[RC]),
    (6, &[OPTION, BOX]),
    (1, &[OPTION, ARC]),
    (1, &[OPTION, WATCHED]),
    (1, &[OPTION, RC, REF_CELL]),
    (1, &[ARRAY, OPTION, BOX]),
    (2, &[VEC]),
    (1, &[VEC, BOX]),
    (1, &[DEEP, BOX]),
    (1, &[DEEP, VEC]),
    (1, &[OPTION, DEEP, BOX]),
    (1, &[OPTION, DEEP, RC]),
];

pub fn of_link(rng: &mut Rng) -> Vec<Layer> {
    let mut layers = match rng.one_in(3) {
        true => (0..rng.usize(1..=3)).map(|_| rng.weighted(ANY)).collect(),
        false => rng.weighted(USUAL).to_vec(),
    };
    if rng.one_in(5) {
        layers.insert(0, rng.weighted(&[(3, ALIAS), (1, FALSE_NAME)]));
    }
    layers
}

/// What a union packs with no cell of its own. With no layer, it holds the next type in place.
pub fn of_packed(rng: &mut Rng) -> Vec<Layer> {
    let choices: [&[Layer]; 7] =
        [&[VEC], &[VEC], &[OPTION, VEC], &[VEC, BOX], &[VEC, VEC], &[BOX], &[]];
    rng.pick(&choices).to_vec()
}

pub fn of_payload(rng: &mut Rng) -> Vec<Layer> {
    match rng.u8(..8) {
        0 => vec![OPTION],
        1 | 2 => vec![rng.weighted(ANY)],
        _ => Vec::new(),
    }
}

impl Layer {
    pub fn is_alias(&self) -> bool {
        [ALIAS, FALSE_NAME].contains(self)
    }

    pub fn is_look_alike(&self) -> bool {
        self.ty.starts_with("own::") || *self == FALSE_NAME
    }
}
