use modcons::InlineOption;

struct Reader<'a>(&'a u8);

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

fn main() {
    let _option;
    let byte = 1;
    _option = InlineOption::some(InlineOption::some(Box::new(Reader(&byte))));
}
