//! Reads and rewrites Rust source word by word.

/// An identifier or a keyword, with the source on each side of it.
pub struct Word<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

impl Word<'_> {
    pub fn follows(&self, token: &str) -> bool {
        self.before.trim_end().ends_with(token)
    }

    pub fn precedes(&self, token: &str) -> bool {
        self.after.trim_start().starts_with(token)
    }
}

/// All words, those in strings too: a format string may name a variable.
pub fn words(source: &str) -> impl Iterator<Item = Word<'_>> {
    let pieces = source.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    pieces.filter(|piece| piece.starts_with(|first: char| !first.is_ascii_digit())).map(|text| {
        let start = text.as_ptr().addr() - source.as_ptr().addr();
        Word { before: &source[..start], text, after: &source[start + text.len()..] }
    })
}

/// Replaces each word for which `replacement` has something.
pub fn replace_words<'a>(source: &str, replacement: impl Fn(&Word) -> Option<&'a str>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for word in words(source) {
        if let Some(new) = replacement(&word) {
            result += &source[copied..word.before.len()];
            result += new;
            copied = source.len() - word.after.len();
        }
    }
    result + &source[copied..]
}

/// Leaves out line comments and the insides of strings.
pub fn without_prose(source: &str) -> String {
    let (mut code, mut letters) = (String::new(), source.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            '"' => {
                while let Some(inside) = letters.next().filter(|inside| *inside != '"') {
                    letters.next_if(|_| inside == '\\');
                }
            }
            '/' if letters.peek() == Some(&'/') => _ = letters.find(|next| *next == '\n'),
            _ => code.push(letter),
        }
    }
    code
}

/// Indents by braces, and drops empty lines.
pub fn indented(source: &str) -> String {
    let (mut result, mut depth) = (String::new(), 0_usize);
    for line in source.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let level = depth.saturating_sub(line.starts_with('}').into());
        result += &format!("{}{line}\n", "  ".repeat(level));
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
    }
    result
}
