use modcons::Sentinel;

#[derive(Sentinel)]
struct Owner(Box<u8>);

#[derive(Clone, Copy, Sentinel)]
struct Bytes([u8; 4]);

#[derive(Clone, Copy)]
struct PhantomData(u8);

#[derive(Clone, Copy, Sentinel)]
struct LookAlike(u32, PhantomData);

fn main() {}
