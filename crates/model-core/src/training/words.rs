//! Tokenisation of column names and labels.

/// Splits `text` into lower-case words at punctuation and at camel-case boundaries.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous_character = ' ';
    for character in text.chars() {
        if !character.is_alphanumeric()
            || (previous_character.is_lowercase() && character.is_uppercase())
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| character.is_alphanumeric()) {
            word.extend(character.to_lowercase());
        }
        previous_character = character;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether `word` occurs in `vocabulary`, a space-separated list.
pub(super) fn is_listed(word: &str, vocabulary: &str) -> bool {
    vocabulary.split(' ').any(|entry| entry == word)
}

/// Whether any of `words` occurs in `vocabulary`, a space-separated list.
pub(super) fn has_listed_word(words: &[String], vocabulary: &str) -> bool {
    words.iter().any(|word| is_listed(word, vocabulary))
}
