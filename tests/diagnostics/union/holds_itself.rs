#[modcons::inline_union]
enum List<T> {
    Nil,
    Cons(T, List<T>),
}

fn main() {}
