//! Search and constraints, on a model that knows no English.

use std::sync::Mutex;

use neural::{Feed, LanguageModel, Scores, Token};
use task::{ErrorKind, Unwatched, Watcher};
use verse::sound::{Lexicon, Meter};
use versewave_compose::{
    ComposedLine, Composer, Composition, Listener, Method, Plan, Recipe, Schooling, Topic, TopicRecipe, Vocabulary,
    Wave,
};

/// Scores each token by a hash of the two before it.
struct Babbler {
    pieces: Vec<Vec<u8>>,
    /// Bytes that it writes one by one before anything else.
    script: &'static [u8],
}

impl LanguageModel for Babbler {
    fn vocabulary_len(&self) -> usize {
        self.pieces.len()
    }

    fn window(&self) -> usize {
        4_096
    }

    fn advance(&self, feeds: &mut [Feed<'_>], scores: Scores) -> Vec<f32> {
        let mut all = Vec::new();
        for feed in feeds {
            for (place, token) in feed.tokens.iter().enumerate() {
                feed.context.extend(&[*token]);
                if scores == Scores::Each || place + 1 == feed.tokens.len() {
                    all.extend(self.next(feed.context.tokens()));
                }
            }
        }
        all
    }

    fn embeddings(&self, tokens: &[Token]) -> Vec<f32> {
        tokens.iter().flat_map(|&token| (0..8).map(move |axis| (token as f32 * (axis as f32 + 0.7)).sin())).collect()
    }
}

impl Babbler {
    fn next(&self, tokens: &[Token]) -> Vec<f32> {
        let state = tokens.iter().rev().take(2).fold(7u64, |state, &token| state * 1_009 + u64::from(token));
        let written: Vec<u8> = tokens[tokens.len().saturating_sub(20)..]
            .iter()
            .flat_map(|&token| self.pieces[token as usize].clone())
            .collect();
        let scripted = (1..self.script.len())
            .rev()
            .find(|&len| written.ends_with(&self.script[..len]))
            .map(|len| [self.script[len]]);
        let score = |(token, piece): (u64, &Vec<u8>)| match piece.as_slice() {
            piece if scripted.is_some_and(|byte| byte == piece) => 10.0,
            b"\n" | b"." => 5.0,
            [_] => -15.0,
            _ => ((state * 4_001 + token).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as f32 / 100.0,
        };
        let mut scores: Vec<_> = (0..).zip(&self.pieces).map(score).collect();
        neural::vector::log_softmax(&mut scores);
        scores
    }
}

const TIDE: [&str; 8] = ["tide", "wave", "salt", "shore", "foam", "reef", "gull", "sand"];
const CLOCK: [&str; 8] = ["clock", "gear", "spring", "dial", "chime", "wheel", "hour", "brass"];

fn composer(script: &'static [u8]) -> Composer {
    let common = Lexicon::english()
        .entries()
        .iter()
        .filter(|entry| entry.common && entry.count > 450 && !entry.word.contains('\''));
    let words: Vec<_> =
        common.map(|entry| entry.word).chain(TIDE).chain(CLOCK).chain(["moonlight", "Moonlight"]).collect();
    let json = Vocabulary::generated(&words);
    let len = serde_json::from_str::<serde_json::Value>(&json).unwrap()["model"]["vocab"].as_object().unwrap().len();
    let vocabulary = Vocabulary::parse(json.as_bytes(), len).unwrap();
    let pieces = (0..len as Token).map(|token| vocabulary.piece(token).to_vec()).collect();
    Composer::new(Box::new(Babbler { pieces, script }), vocabulary, Schooling::Tuned)
}

fn topic(words: &[&str], alpha: f32, beta: usize) -> TopicRecipe {
    TopicRecipe { words: strings(words), ..TopicRecipe::new(words[0], Wave::new(alpha, beta).unwrap()) }
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

fn topics(recipe: &Recipe) -> Vec<Topic> {
    recipe.topics.iter().map(|topic| Topic::listed(topic, recipe.method).unwrap()).collect()
}

fn write(composer: &Composer, recipe: &Recipe, seed: u64) -> Composition {
    composer
        .compose(&Plan::new(Recipe { seed: Some(seed), ..recipe.clone() }).unwrap(), &topics(recipe), None, &Unwatched)
        .unwrap()
}

fn quick(topics: Vec<TopicRecipe>) -> Recipe {
    Recipe { topics, effort: Some(1), ..Recipe::default() }
}

fn refusal(recipe: Recipe) -> String {
    Plan::new(recipe).err().filter(|error| error.kind == ErrorKind::Settings).expect("it is refused").message
}

#[test]
fn a_seed_replays_its_poem_which_ends_its_sentence() {
    let (composer, recipe) =
        (composer(b""), Recipe { opening: Some("  The night came ".to_owned()), ..quick(vec![topic(&TIDE, 7.0, 3)]) });
    let poem = write(&composer, &recipe, 1);
    assert_ne!(poem, write(&composer, &recipe, 2));
    assert_eq!(poem, write(&composer, &recipe, 1));
    assert!(
        poem.text.starts_with("The night came") && poem.text.ends_with('.') && poem.lines.len() == 4,
        "{}",
        poem.text
    );
}

#[test]
fn a_banned_word_never_appears_in_any_case_or_split_and_its_part_stays_available() {
    let (composer, recipe) = (
        composer(b" moonlight"),
        Recipe { ban: strings(&["MoonLight"]), ..quick(vec![topic(&["moon", "moonlight"], 12.0, 1)]) },
    );
    let text: String = (0..50).map(|seed| write(&composer, &recipe, seed).text.to_lowercase() + "\n").collect();
    assert!(!text.contains("moonlight") && text.contains("moon"));
}

#[test]
fn two_equal_topics_both_run_through_a_long_poem() {
    let (composer, recipe) =
        (composer(b""), Recipe { lines: Some(8), ..quick(vec![topic(&TIDE, 8.0, 2), topic(&CLOCK, 8.0, 2)]) });
    let halves: Vec<_> = (0..30)
        .flat_map(|seed| write(&composer, &recipe, seed).lines.chunks(4).map(<[_]>::to_vec).collect::<Vec<_>>())
        .collect();
    for name in ["tide", "clock"] {
        let present =
            halves.iter().filter(|half| half.iter().any(|line| line.topics.iter().any(|topic| topic == name))).count();
        assert!(present >= 54, "{name} is in {present} of 60 halves");
    }
}

#[test]
fn strength_zero_is_unsteered_and_strength_eight_raises_topic_words() {
    let composer = composer(b"");
    for method in [Method::Verse, Method::Wope] {
        let recipe = |topics| Recipe { method, topics, opening: Some("and so".to_owned()), ..Recipe::default() };
        let poem = |topics: Vec<_>| {
            (0..3).map(|seed| write(&composer, &recipe(topics.clone()), seed).text).collect::<String>()
        };
        let count = |text: String| text.split(|c: char| !c.is_alphabetic()).filter(|word| CLOCK.contains(word)).count();
        assert_eq!(poem(vec![topic(&CLOCK, 0.0, 2)]), poem(Vec::new()));
        assert!(count(poem(vec![topic(&CLOCK, 8.0, 2)])) >= count(poem(Vec::new())) + 2);
    }
}

#[test]
fn the_papers_method_writes_four_lines_of_fifteen_words_with_topic_words_on_the_crests() {
    let recipe = Recipe {
        method: Method::Wope,
        topics: vec![topic(&CLOCK, 50.0, 4)],
        opening: Some("and".to_owned()),
        ..Recipe::default()
    };
    let poem = write(&composer(b""), &recipe, 0);
    assert!(poem.lines.len() == 4 && poem.lines.iter().all(|line| line.text.split(' ').count() == 15), "{}", poem.text);
    assert_eq!(poem.lines[0].words[1].topic.as_deref(), Some("clock"));
    let wave = Wave::new(5.0, 3).unwrap();
    assert_eq!((0..7).map(|step| wave.lift(step)).collect::<Vec<_>>(), [5.0, 0.0, 0.0, 5.0, 0.0, 0.0, 5.0]);
}

#[test]
fn five_next_lines_are_five_different_ones() {
    let recipe = Recipe { syllables: vec![4], seed: Some(1), topics: vec![topic(&TIDE, 12.0, 1)], ..Recipe::default() };
    let lines = composer(b"")
        .suggest(&Plan::for_line(recipe.clone(), Some(&[])).unwrap(), &topics(&recipe), None, 5, &Unwatched)
        .unwrap();
    assert_eq!(lines.iter().map(|line| &line.text).collect::<std::collections::BTreeSet<_>>().len(), 5);
}

#[test]
fn every_form_is_kept_whatever_the_seed() {
    let composer = composer(b"");
    let entry = |word: &str| *Lexicon::english().entry(&verse::fold(word)).unwrap();
    for seed in 0..12 {
        let syllables = vec![6 + seed as usize % 4, 8];
        let recipe = Recipe {
            rhyme: Some("abab".to_owned()),
            syllables: syllables.clone(),
            meter: (seed % 2 == 0).then_some(Meter::Iambic),
            require: strings(&["brass"]),
            ..Recipe::default()
        };
        let poem = write(&composer, &recipe, seed);
        for (index, line) in poem.lines.iter().enumerate() {
            assert_eq!(
                line.words.iter().map(|word| entry(&word.text).reading().syllables()).sum::<usize>(),
                syllables[index % 2]
            );
            let [last, partner] =
                [index, (index + 2) % 4].map(|index| entry(&poem.lines[index].words.last().unwrap().text));
            assert!(
                last.word != partner.word && last.reading().rhyme_key() == partner.reading().rhyme_key(),
                "{}",
                poem.text
            );
        }
        assert!(poem.text.contains("brass"));
    }
}

#[test]
fn impossible_settings_are_refused_by_name_before_any_work() {
    let snow = refusal(Recipe { require: strings(&["snow"]), ban: strings(&["Snow"]), ..Recipe::default() });
    assert!(snow.contains("--require") && snow.contains("--ban"));
    let month = Recipe {
        poem: strings(&["one month"]),
        rhyme: Some("aa".to_owned()),
        syllables: vec![2],
        ban: strings(&["month"]),
        lines: Some(1),
        ..Recipe::default()
    };
    assert!(refusal(month).contains("--rhyme cannot be kept"));
    assert!(
        refusal(Recipe { method: Method::Wope, rhyme: Some("abab".to_owned()), ..Recipe::default() })
            .contains("--rhyme")
    );
}

#[test]
fn a_long_poem_is_continued_through_a_sliding_window_and_keeps_every_line() {
    let given: Vec<_> = (0..300).map(|number| format!("this is line {number} of my poem")).collect();
    let ban = (0..10_000).map(|number| format!("word{number}")).collect();
    let poem = write(
        &composer(b""),
        &Recipe { poem: given.clone(), lines: Some(20), ban, ..quick(vec![topic(&TIDE, 8.0, 2)]) },
        1,
    );
    assert!(
        poem.text.starts_with(&given.join("\n"))
            && poem.lines.len() == 320
            && poem.warnings[0].contains("sliding window")
    );
    assert!(poem.lines[310..].iter().any(|line| !line.topics.is_empty()));
}

#[test]
fn streamed_lines_are_whole_text_also_when_characters_come_byte_by_byte_or_the_work_is_cancelled() {
    struct Stream(Mutex<Vec<String>>, usize);
    impl Watcher for Stream {
        fn cancelled(&self) -> bool {
            self.0.lock().unwrap().len() >= self.1
        }
    }
    impl Listener for Stream {
        fn line(&self, line: &ComposedLine) {
            self.0.lock().unwrap().push(line.text.clone());
        }
    }
    let composer = composer("tide\u{FC}r\u{2019}s\u{2014}".as_bytes());
    let recipe = Recipe {
        method: Method::Wope,
        topics: vec![topic(&["tide"], 50.0, 99)],
        opening: Some("and".to_owned()),
        lines: Some(12),
        ..Recipe::default()
    };
    let (topics, plan) = (topics(&recipe), Plan::new(recipe).unwrap());
    let (whole, cut) = (Stream(Mutex::default(), usize::MAX), Stream(Mutex::default(), 1));
    let poem = composer.compose(&plan, &topics, None, &whole).unwrap();
    assert_eq!(composer.compose(&plan, &topics, None, &cut).unwrap_err().kind, ErrorKind::Cancelled);
    assert_eq!(whole.0.lock().unwrap().join("\n"), poem.text);
    assert!(poem.text.starts_with(&cut.0.lock().unwrap().join("\n")) && !poem.text.contains('\u{FFFD}'));
    assert!(poem.text.starts_with("and tide\u{FC}r\u{2019}s"), "{}", poem.text);
}
