use verse::Poem;

use crate::TextStyle;

/// Poems written for the project in the styles that public data has few or none of. The gates learn from them too.
pub fn examples() -> Vec<(Poem, TextStyle)> {
    let example = |entry: &str| {
        let (style, text) = entry.split_once('\n')?;
        Some((Poem::verbatim(text), serde_json::from_value(style.into()).ok()?))
    };
    include_str!("../data/examples.txt").split("# ").filter_map(example).collect()
}
