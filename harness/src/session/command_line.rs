//! Command lines as a POSIX shell reads them, for the comments of saved failures.

/// Only words that need it get quotes.
pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = |word: &str| {
        let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "-_=+.,/:@%".contains(letter));
        if is_plain && !word.is_empty() { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words.into_iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Undoes [`join`].
pub fn split(line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            ' ' if !is_quoted => words.extend(word.take()),
            '\\' if !is_quoted && letters.next_if_eq(&'\'').is_some() => word.get_or_insert_default().push('\''),
            '\'' => (is_quoted, word) = (!is_quoted, word.or(Some(String::new()))),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.into_iter().chain(word).collect()
}

#[test]
fn any_words_come_back() {
    let words = ["-DA=1", "-DB=a + b", "it's", "", r"$(x) \"];
    assert_eq!(join(words), r"-DA=1 '-DB=a + b' 'it'\''s' '' '$(x) \'");
    assert_eq!(split(&join(words)), words);
}
