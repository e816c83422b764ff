use modcons::tailrec_mod_constr;

pub enum Words<'a> {
    End,
    More(&'a str, Box<Words<'a>>),
}

#[tailrec_mod_constr]
fn in_a_parameter<'a>(n: u32, kept: &mut Vec<&'a str>, word: &'a str, short: &str) {
    kept.push(word);
    if n > 0 {
        in_a_parameter(n - 1, kept, short, short);
    }
}

#[tailrec_mod_constr]
fn in_a_static_parameter(n: u32, word: &'static str, short: &str) -> usize {
    if n == 0 { word.len() } else { in_a_static_parameter(n - 1, short, short) }
}

#[tailrec_mod_constr]
fn in_the_result<'a>(n: u32, word: &'a str, short: &str) -> &'a str {
    if n == 0 { word } else { in_the_result(n - 1, short, word) }
}

#[tailrec_mod_constr]
fn in_a_hole<'a>(word: &'a str, short: &str) -> Words<'a> {
    Words::More(word, Box::new(in_a_hole(short, word)))
}

#[tailrec_mod_constr]
fn in_an_error<'a>(word: &'a str, short: &str) -> Result<Words<'static>, &'a str> {
    if word.is_empty() {
        return Err(word);
    }
    Ok(Words::More("", Box::new(in_an_error(short, word)?)))
}

pub struct Holder(String);

impl Holder {
    #[tailrec_mod_constr]
    fn as_the_receiver<'a>(&'a self, short: &Self) -> &'a str {
        if self.0.is_empty() { &self.0 } else { short.as_the_receiver(self) }
    }
}

#[tailrec_mod_constr]
mod group {
    use super::Words;

    #[tailrec_mod_constr]
    fn in_a_hole(short: &str) -> Words<'static> {
        Words::More("", Box::new(#[tailcall] single(short)))
    }

    #[tailrec_mod_constr]
    fn in_the_result(short: &str) -> Words<'static> {
        #[tailcall]
        single(short)
    }

    #[tailrec_mod_constr]
    fn single(word: &str) -> Words<'_> {
        Words::More(word, Box::new(Words::End))
    }

    #[tailrec_mod_constr]
    fn in_a_parameter(kept: &mut Vec<&'static str>, short: &str) {
        #[tailcall]
        keep(kept, short);
    }

    #[tailrec_mod_constr]
    fn keep<'a>(kept: &mut Vec<&'a str>, word: &'a str) {
        kept.push(word);
    }
}

fn main() {}
