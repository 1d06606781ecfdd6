//! As much of Python's literals as a `.npy` header uses.

const SPACES: [char; 2] = [' ', '\t'];

/// The items of a tuple, list or dictionary, each as its text.
pub(super) fn items(literal: &str) -> Option<Vec<&str>> {
    let inside = literal.trim_matches(SPACES).strip_prefix(['(', '[', '{'])?.strip_suffix([')', ']', '}'])?;
    let (mut depth, mut open_quote) = (0, None);
    let ends_item = |c: char| {
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '\'' | '"') => open_quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && open_quote.is_none()
    };
    let mut items: Vec<&str> = inside.split(ends_item).map(|item| item.trim_matches(SPACES)).collect();
    // A comma may follow the last item.
    items.pop_if(|item| item.is_empty());
    Some(items)
}

/// The key, without its quotes, and the value of a dictionary's item.
pub(super) fn key_and_value(item: &str) -> Option<(&str, &str)> {
    let (key, value) = item.split_once(':')?;
    Some((unquoted(key.trim_matches(SPACES))?, value.trim_matches(SPACES)))
}

/// A string without its quotes.
pub(super) fn unquoted(literal: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| literal.strip_prefix(quote)?.strip_suffix(quote))
}
