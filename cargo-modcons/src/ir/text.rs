//! The tokens of LLVM's syntax.

/// The name after the `@` or `%` that `text` starts with, and the rest of the text.
pub fn name(text: &str) -> (&str, &str) {
    let text = &text[1..];
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"').unwrap_or((quoted, ""));
    }
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte);
    text.split_at(text.bytes().position(|byte| !is_in_name(byte)).unwrap_or(text.len()))
}

/// The names of the functions and constants in an instruction.
pub fn globals(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('@').map(|(at, _)| name(&text[at..]).0)
}

/// Splits at each `separator` outside brackets and strings, and ends at a bracket that it did not see open.
pub fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    let parts = std::iter::from_fn(move || {
        let (text, mut depth, mut is_quoted) = (rest.take()?, 0_usize, false);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' if depth == 0 => return Some(&text[..at]),
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ if byte == separator && depth == 0 => {
                    rest = Some(&text[at + 1..]);
                    return Some(&text[..at]);
                }
                _ => {}
            }
        }
        Some(text)
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// The number that follows the first `label`.
pub fn number_after(text: &str, label: &str) -> Option<usize> {
    let (_, rest) = text.split_once(label)?;
    rest[..rest.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

/// The string that `label` opens. LLVM writes a backslash twice, and other special bytes in hexadecimal.
pub fn string_after(text: &str, label: &str) -> Option<String> {
    let (mut rest, _) = text.split_once(label)?.1.split_once('"')?;
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = match escaped.strip_prefix('\\') {
            Some(_) => (b'\\', 1),
            None => (u8::from_str_radix(escaped.get(..2)?, 16).ok()?, 2),
        };
        bytes.push(byte);
        rest = &escaped[length..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_unescaped() {
        let file = r#"!DIFile(filename: "C:\\caf\C3\A9 \22\5Clib.rs", directory: "")"#;
        assert_eq!(string_after(file, "filename: \"").unwrap(), r#"C:\café "\lib.rs"#);
    }

    #[test]
    fn a_list_ends_at_its_bracket() {
        let parts: Vec<_> =
            split(r#"{ i8, ptr } %a, [2 x i8] c",)", ptr @b) #1, !dbg"#, b',').collect();
        assert_eq!(parts, ["{ i8, ptr } %a", r#"[2 x i8] c",)""#, "ptr @b"]);
    }
}
