//! Universal Dependencies trees, as words with tags and joints.

use super::{Joint, Mark, Tag, Word, untagged};
use crate::{Language, Span};

/// Sentences in their order.
#[derive(Default)]
pub struct Treebank {
    pub(super) sentences: Vec<Vec<Word>>,
    pub texts: Vec<String>,
}

struct Token<'a> {
    span: Span,
    class: &'a str,
    features: &'a str,
    head: Option<usize>,
    relation: &'a str,
}

impl Treebank {
    /// Reads a CoNLL-U file.
    pub fn parse(conllu: &str, language: &Language) -> Self {
        let mut treebank = Self::default();
        for (text, tokens) in conllu.split("\n\n").map(tokens).filter(|(_, tokens)| !tokens.is_empty()) {
            treebank.sentences.push(Tree { tokens: &tokens, language }.words(&text));
            treebank.texts.push(text.trim().to_owned());
        }
        treebank
    }

    /// Takes the last `count` sentences out.
    pub fn reserve(&mut self, count: usize) -> Self {
        let at = self.texts.len().saturating_sub(count);
        Self { sentences: self.sentences.split_off(at), texts: self.texts.split_off(at) }
    }

    pub fn append(&mut self, other: Self) {
        self.sentences.extend(other.sentences);
        self.texts.extend(other.texts);
    }
}

/// A sentence's text and tokens. The tokens of a contraction such as "zum" share its span.
fn tokens(block: &str) -> (String, Vec<Token<'_>>) {
    let (mut text, mut tokens, mut span, mut covered) = (String::new(), Vec::new(), 0..0, 0);
    for row in block.lines().filter(|row| !row.starts_with('#')) {
        let [id, form, _, class, _, features, head, relation, _, misc] = row.split('\t').collect::<Vec<_>>()[..] else {
            continue;
        };
        let Some(last) = id.rsplit('-').next().and_then(|last| last.parse::<usize>().ok()) else { continue };
        if last > covered {
            (span, covered) = (text.len()..text.len() + form.len(), last);
            text.push_str(form);
            text.push_str(if misc.contains("SpaceAfter=No") { "" } else { " " });
        }
        if let Ok(head) = head.parse::<usize>() {
            tokens.push(Token { span: span.clone(), class, features, head: head.checked_sub(1), relation });
        }
    }
    let count = tokens.len();
    tokens.iter_mut().for_each(|token| token.head = token.head.filter(|&head| head < count));
    (text, tokens)
}

struct Tree<'a> {
    tokens: &'a [Token<'a>],
    language: &'a Language,
}

impl Token<'_> {
    fn is(&self, relations: &[&str]) -> bool {
        relations
            .iter()
            .any(|relation| *relation == self.relation || Some(*relation) == self.relation.split(':').next())
    }

    fn tag(&self) -> Tag {
        let finite = self.features.contains("VerbForm=Fin") || self.features.contains("Mood=");
        match self.class {
            "NOUN" | "PROPN" => Tag::Noun,
            "PRON" if self.is(&["nmod:poss", "det"]) => Tag::Determiner,
            "DET" if self.is(&["nsubj", "obj", "obl", "iobj"]) => Tag::Pronoun,
            "PRON" => Tag::Pronoun,
            "DET" => Tag::Determiner,
            "ADJ" => Tag::Adjective,
            "VERB" if self.is(&["amod"]) => Tag::Adjective,
            "ADV" => Tag::Adverb,
            "VERB" if finite => Tag::Verb,
            "AUX" if finite => Tag::Auxiliary,
            "VERB" | "AUX" => Tag::Participle,
            "ADP" if self.is(&["compound:prt"]) => Tag::Particle,
            "ADP" => Tag::Preposition,
            "CCONJ" => Tag::Conjunction,
            "SCONJ" => Tag::Subordinator,
            "PART" => Tag::Particle,
            "NUM" => Tag::Number,
            _ => Tag::Other,
        }
    }
}

impl Tree<'_> {
    fn words(&self, text: &str) -> Vec<Word> {
        let mut words = untagged(0, text, self.language);
        let covered = |word: &Word| {
            let overlaps = |token: &Token<'_>| token.span.start < word.span.end && token.span.end > word.span.start;
            (self.tokens.iter().position(overlaps).unwrap_or(0), self.tokens.iter().rposition(overlaps).unwrap_or(0))
        };
        let edges: Vec<_> = words.iter().map(covered).collect();
        for (index, word) in words.iter_mut().enumerate() {
            let (first, last) = edges[index];
            // "it's" counts as its verb, "zum" as its preposition, "sea-green" as its last part.
            let verb = self.tokens[first..=last].iter().map(Token::tag).find(|tag| tag.is_finite());
            word.tag = if word.folded.contains('-') {
                self.tokens[last].tag()
            } else {
                verb.unwrap_or(self.tokens[first].tag())
            };
            let joint = edges.get(index + 1).map_or(Joint::Sentences, |&(next, _)| self.joint(last, next, word.mark));
            word.joints = Joint::ALL.map(|other| f32::from(other == joint));
        }
        words
    }

    /// A token and those above it.
    fn ancestry(&self, token: usize) -> Vec<usize> {
        std::iter::successors(Some(token), |&token| self.tokens[token].head).take(self.tokens.len()).collect()
    }

    fn has(&self, head: usize, relations: &[&str]) -> bool {
        self.tokens.iter().any(|token| token.head == Some(head) && token.is(relations))
    }

    fn is_clause(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let finite = token.tag().is_finite() || self.has(index, &["nsubj", "cop", "expl"]);
        token.is(&["parataxis"])
            || finite && token.is(&["conj", "advcl", "csubj"])
            // A relative clause with no comma before it belongs to its noun.
            || finite && token.is(&["acl"]) && *self.language == Language::German
            || token.is(&["conj"]) && token.class == "VERB"
    }

    fn joint(&self, left: usize, right: usize, mark: Mark) -> Joint {
        let (above_left, above_right) = (self.ancestry(left), self.ancestry(right));
        // The phrases that end on the left of the joint and those that begin on its right, the widest last.
        let ending: Vec<_> = above_left.iter().copied().take_while(|token| !above_right.contains(token)).collect();
        let beginning: Vec<_> = above_right.iter().copied().take_while(|token| !above_left.contains(token)).collect();
        let (closed, opened) =
            (ending.last().map(|&token| &self.tokens[token]), beginning.last().map(|&token| &self.tokens[token]));
        let head = above_left.get(ending.len()).map(|&head| &self.tokens[head]);
        let english = *self.language == Language::English;
        let leans = closed.filter(|token| token.head >= Some(right)).is_some_and(|token| {
            token.is(&["det", "amod", "nummod", "nmod:poss", "case", "mark", "cc", "compound"])
                && token.relation != "compound:prt"
                || token.is(&["advmod"])
                    && head.is_some_and(|head| matches!(head.class, "ADJ" | "ADV"))
                    && beginning.is_empty()
                || english && token.is(&["aux"]) && !opened.is_some_and(|next| next.is(&["nsubj"]))
                || ending.len() == 1 && token.features.contains("Rel") && token.features.contains("PronType")
        });
        let clings = opened.is_some_and(|token| {
            token.is(&["flat", "fixed", "goeswith"]) || english && token.is(&["compound:prt"]) && ending.is_empty()
        });
        let is_genitive = beginning.last().is_some_and(|&token| {
            !english
                && self.tokens[token].is(&["nmod"])
                && self.tokens[token].head <= Some(left)
                && !self.has(token, &["case"])
        });
        match mark {
            Mark::Comma if leans && closed.is_some_and(|token| token.is(&["amod"])) => Joint::Words,
            Mark::Comma | Mark::Colon | Mark::Dash => Joint::Clauses,
            _ if leans || clings => Joint::Words,
            Mark::Stop => Joint::Sentences,
            _ if is_genitive => Joint::Genitive,
            _ if beginning.iter().any(|&token| self.is_clause(token)) => Joint::Clauses,
            _ if ending.last().is_some_and(|&token| self.is_clause(token) && !self.tokens[token].is(&["acl"])) => {
                Joint::Clauses
            }
            _ => Joint::Phrases,
        }
    }
}
