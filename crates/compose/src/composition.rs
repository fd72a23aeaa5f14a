use serde::Serialize;

use crate::line::Line;
use crate::topic::{self, Topic};

/// A finished poem.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Composition {
    /// The lines, with an empty one between stanzas.
    pub text: String,
    pub lines: Vec<ComposedLine>,
    pub metaphors: Vec<Metaphor>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ComposedLine {
    pub text: String,
    pub words: Vec<ComposedWord>,
    /// The topics that are present in this line.
    pub topics: Vec<String>,
    pub metaphors: Vec<verse::Span>,
    pub starts_stanza: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ComposedWord {
    pub text: String,
    pub topic: Option<String>,
    /// Bytes within the line.
    pub span: verse::Span,
    pub by_model: bool,
}

/// Words of two domains that the grammar binds together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metaphor {
    /// The line in which it ends, counted from 1.
    pub line: usize,
    pub text: String,
}

impl ComposedLine {
    /// Finds the topic words and metaphors of a line that the poet has.
    pub fn of(text: &str, topics: &[Topic], space: &crate::WordSpace) -> Self {
        Self::new(&Line::given(text), topics, Some(space), false)
    }
    pub(crate) fn new(line: &Line, topics: &[Topic], space: Option<&crate::WordSpace>, starts_stanza: bool) -> Self {
        let metaphors = space
            .into_iter()
            .flat_map(|space| crate::metaphor::find(None, line, topics, space))
            .filter_map(|figure| figure.span)
            .collect();
        let word = |word: &std::sync::Arc<crate::line::Word>| ComposedWord {
            text: line.text[word.span.clone()].to_owned(),
            topic: topic::owner(topics, word).map(|(index, _)| topics[index].name.clone()),
            span: word.span.clone(),
            by_model: word.span.end > line.typed,
        };
        let words: Vec<_> = line.words.iter().map(word).collect();
        let present = topics
            .iter()
            .map(|topic| topic.name.clone())
            .filter(|name| words.iter().any(|word| word.topic.as_ref() == Some(name)));
        Self { text: line.text.clone(), topics: present.collect(), words, metaphors, starts_stanza }
    }
}

impl Composition {
    pub(crate) fn new(lines: Vec<ComposedLine>, warnings: Vec<String>) -> Self {
        let printed = lines.iter().map(|line| format!("{}{}", if line.starts_stanza { "\n" } else { "" }, line.text));
        let metaphors = (1..).zip(&lines).flat_map(|(number, line)| {
            line.metaphors.iter().map(move |span| Metaphor { line: number, text: line.text[span.clone()].to_owned() })
        });
        Self { text: printed.collect::<Vec<_>>().join("\n"), metaphors: metaphors.collect(), lines, warnings }
    }
}
