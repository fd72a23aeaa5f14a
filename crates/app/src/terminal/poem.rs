//! A composed poem as it streams in, with each topic in a colour of its own.

use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use workbench::{ComposedLine, Listener, Progress, TopicRecipe, Watcher};

use super::Terminal;

const COLOURS: [AnsiColor; 6] =
    [AnsiColor::Magenta, AnsiColor::Cyan, AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Blue, AnsiColor::Red];

fn style_of(topics: &[TopicRecipe], name: Option<&str>) -> Style {
    let index = topics.iter().position(|topic| Some(topic.name.as_str()) == name);
    index.map_or(Style::new(), |index| COLOURS[index % COLOURS.len()].on_default())
}

/// Topic words are coloured, and the words of a metaphor underlined.
pub fn painted(line: &ComposedLine, topics: &[TopicRecipe]) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for word in &line.words {
        let style = style_of(topics, word.topic.as_deref());
        let style =
            if line.metaphors.iter().any(|span| span.contains(&word.span.start)) { style.underline() } else { style };
        text += &format!("{}{style}{}{style:#}", &line.text[done..word.span.start], word.text);
        done = word.span.end;
    }
    text + &line.text[done..]
}

/// The topics as they would be typed, in their colours.
pub fn legend(topics: &[TopicRecipe]) -> String {
    let entry = |topic: &TopicRecipe| {
        let style = style_of(topics, Some(&topic.name));
        format!("{style}{}{style:#}:{}:{}  ", topic.name, topic.wave.alpha(), topic.wave.beta())
    };
    topics.iter().map(entry).collect()
}

pub struct Stream<'a> {
    terminal: &'a Terminal,
    topics: Mutex<Vec<TopicRecipe>>,
}

impl<'a> Stream<'a> {
    pub fn new(terminal: &'a Terminal) -> Self {
        Self { terminal, topics: Mutex::default() }
    }
}

impl Watcher for Stream<'_> {
    fn progress(&self, progress: Progress<'_>) {
        self.terminal.progress(progress);
    }

    fn cancelled(&self) -> bool {
        self.terminal.cancelled()
    }
}

impl Listener for Stream<'_> {
    fn topics(&self, topics: &[TopicRecipe]) {
        *self.topics.lock().unwrap_or_else(PoisonError::into_inner) = topics.to_vec();
    }

    fn line(&self, line: &ComposedLine) {
        if !self.terminal.json {
            let painted = painted(line, &self.topics.lock().unwrap_or_else(PoisonError::into_inner));
            self.terminal.print(&format!("{}{painted}", if line.starts_stanza { "\n" } else { "" }));
        }
    }
}
