use modcons::inline_union;

type Text = String;

#[derive(Clone, Debug)]
struct Duration(String);

#[inline_union]
#[derive(Debug)]
enum Refuted {
    Io(#[pack] std::io::Error),
    Wait(Option<Duration>),
    Long(#[spill] Text),
    Short(#[bits(3)] Text),
    Link(#[pack(pointer)] Duration),
}

#[inline_union]
#[derive(Clone, Debug)]
enum Refused<'a, T: Clone> {
    Flag(#[spill] bool),
    Next(&'a T, Box<Self>),
}

impl<'a, T: Clone> Refused<'a, T> {
    fn flag(&mut self) -> RefusedTag {
        if let RefusedMut::Flag(mut flag) = self.view_mut() {
            *flag = self.is_next();
        }
        match self.view() {
            RefusedRef::Flag(flag) => *self = Self::Flag(!flag),
            RefusedRef::Next(..) => drop(self.clone().unpack()),
        }
        RefusedTag::Flag
    }
}

fn main() {
    let _: RefusedOwned<u8> = Refused::Flag(true).unpack();
    if let RefutedRef::Io(error) = Refuted::Long(Text::new()).view() {
        println!("{error}");
    }
}
