use modcons::inline_union;

#[inline_union]
enum Lease<'a, T> {
    Held(&'a T),
    Expired(u8),
}

impl<T> Drop for Lease<'_, T> {
    fn drop(&mut self) {}
}

#[inline_union(size = 32)]
enum Path {
    Temporary(String),
    Root,
}

impl Drop for Path {
    fn drop(&mut self) {}
}

fn main() {
    Lease::Held(&1_u8).update(|owned| *owned = LeaseOwned::Expired(0));
    let _ = PathOwned::from(Path::Root);
}
