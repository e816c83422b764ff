#[allow(non_camel_case_types)]
type i64 = i128;

#[modcons::inline_union]
enum Amount {
    Cents(#[spill] i64),
    Unknown,
}

fn main() {}
