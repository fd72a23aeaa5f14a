use super::{Vocabulary, modernise};
use crate::{Language, Poem, fold, words};

/// The commonest small words of other languages that poems are brought in, leaving out those of sound poetry.
const THIRD: [(&str, &str); 10] = [
    (
        "fr",
        "le les des du et une est dans qui que je tu il elle nous vous sur pour pas mon ton ses au aux de un sous comme",
    ),
    ("es", "el los las del y una es en que por con mi tu su para como sin yo se de un sobre"),
    ("it", "il gli le della del di che non una è per con mi nel nella io sono come più un sul e"),
    ("pt", "os as do da dos que não uma é em com meu minha eu para como sem de um e"),
    ("nl", "het een van en ik je niet zijn op te dat met voor mijn naar ook maar zo de"),
    ("sv", "och att jag är som på inte det med för av till min ett den"),
    ("da", "og jeg er som på ikke det med af til min et den"),
    ("la", "et est non ad cum ut qui quae quod sed nec atque mihi tibi sunt per"),
    ("pl", "w nie się na z że jest jak do co po mnie ale"),
    ("fi", "ja on ei se että kuin minä sinä hän kun mutta oli niin"),
];
/// The language shows long before this many words.
const ENOUGH: usize = 400;
/// With this share of known words, a text is in no third language.
const CERTAIN: f32 = 0.8;
/// Below this share, the known words are accidents of the alphabet.
const ACCIDENTAL: f32 = 0.3;

/// The language that the poem states, or else that its words show.
pub fn detect_language(poem: &Poem) -> Language {
    if let Some(language) = &poem.language {
        return language.clone();
    }
    let all = poem.lines.iter().flat_map(|line| words(&line.text).into_iter().map(|span| fold(&line.text[span])));
    let all: Vec<_> = all.filter(|word| word.contains(char::is_alphabetic)).take(ENOUGH).collect();
    let judge = |language: Language| {
        let vocabulary = Vocabulary::of(&language).expect("both are embedded");
        let keys: Vec<_> = all.iter().map(|word| modernise(word, &language)).collect();
        let weight: f32 =
            keys.iter().filter_map(|key| vocabulary.rank(key)).map(|rank| (2e5 / (rank + 20) as f32).ln()).sum();
        (weight, keys, vocabulary, language)
    };
    let (german, english) = (judge(Language::German), judge(Language::English));
    let (_, keys, vocabulary, language) = if german.0 > english.0 { german } else { english };
    let known = keys.iter().filter(|key| vocabulary.explains(key)).count() as f32 / all.len().max(1) as f32;
    match (known < CERTAIN).then(|| third_language(&all, known)).flatten() {
        Some(code) => Language::Other(code.to_owned()),
        None if known < ACCIDENTAL => Language::Undetermined,
        None => language,
    }
}

fn third_language(words: &[String], known: f32) -> Option<&'static str> {
    let by_small_words = THIRD.iter().map(|(code, small)| {
        let found = small.split(' ').filter(|small| words.iter().any(|word| word == small));
        (
            words.iter().filter(|word| small.split(' ').any(|small| small == *word)).count(),
            found.filter(|small| small.len() > 1).count(),
            *code,
        )
    });
    let best = by_small_words.filter(|&(count, distinct, _)| distinct >= 3 && count * 7 >= words.len()).max();
    // Sound poetry also looks like some language to a letter model, but it is written in its poet's own letters.
    let text = words.join(" ");
    let foreign = text.chars().filter(|c| c.is_alphabetic() && !c.is_ascii() && !"äöü".contains(*c)).count();
    let guess = whatlang::detect(&text)
        .filter(|guess| foreign * 4 >= words.len() && (guess.is_reliable() || foreign * 2 > text.chars().count()));
    best.map(|(.., code)| code).or(guess.filter(|_| known < 2.0 * ACCIDENTAL).map(|guess| guess.lang().code()))
}
