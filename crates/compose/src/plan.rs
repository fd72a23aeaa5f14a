use task::{Error, Result};
use verse::sound::Meter;

use crate::constraints;
use crate::line::Line;
use crate::{Form, Method, Recipe};

/// A recipe whose settings fit together, laid out line by line.
#[derive(Clone)]
pub struct Plan {
    pub(crate) recipe: Recipe,
    /// The lines that are already written.
    pub(crate) given: Vec<Line>,
    /// Lines that stand after the one being rewritten.
    pub(crate) following: Vec<Line>,
    pub(crate) opening: Line,
    /// One for each line: given, new and following.
    pub(crate) slots: Vec<Slot>,
    pub(crate) meter: Option<Meter>,
    pub(crate) effort: usize,
    /// The rhyme scheme in lower case.
    pub(crate) scheme: String,
}

/// What is asked of one line.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    pub syllables: Option<usize>,
    /// Lines with the same value rhyme: the round of the scheme, and the letter.
    pub rhyme: Option<(usize, char)>,
    pub last_word: Option<String>,
    pub break_kind: Option<verse::grammar::BreakKind>,
    pub ends_sentence: bool,
    pub ends_stanza: bool,
}

const MOST_LINES: usize = 1_000;
const MOST_TOPICS: usize = 32;
const MOST_SYLLABLES: usize = 30;
const LONGEST_PHRASE: usize = 500;
/// Longer poems are set in stanzas of four.
const LONGEST_SINGLE_STANZA: usize = 8;

impl Plan {
    /// Refuses settings that are out of range or contradict each other.
    pub fn new(recipe: Recipe) -> Result<Self> {
        Self::around(recipe, &[], true)
    }

    /// A plan for one line after the recipe's poem and before `following`. With `None` it ends the poem.
    pub fn for_line(recipe: Recipe, following: Option<&[String]>) -> Result<Self> {
        let mut plan = Self::around(recipe, following.unwrap_or_default(), false)?;
        let slot = &mut plan.slots[plan.given.len()];
        (slot.ends_sentence, slot.break_kind) = (following.is_none(), slot.break_kind.filter(|_| following.is_some()));
        Ok(plan)
    }

    fn around(mut recipe: Recipe, following: &[String], whole: bool) -> Result<Self> {
        recipe.opening = recipe.opening.map(|opening| opening.trim().to_owned()).filter(|opening| !opening.is_empty());
        check_ranges(&recipe)?;
        let verses = |lines: &[String]| {
            lines.iter().filter(|line| !line.trim().is_empty()).map(|line| Line::given(line)).collect()
        };
        let (given, following): (Vec<_>, Vec<_>) = (verses(&recipe.poem), verses(following));
        let rules = recipe.form.map(Form::rules).unwrap_or_default();
        let scheme = recipe.rhyme.as_deref().or(rules.rhyme).unwrap_or("-").to_lowercase().replace(' ', "");
        let scheme: Vec<char> = scheme.chars().collect();
        if scheme.is_empty() || scheme.iter().any(|&letter| !letter.is_ascii_lowercase() && letter != '-') {
            return Err(Error::settings(
                "--rhyme takes a letter for each line",
                "write it as abab, with - for a line that need not rhyme",
            ));
        }
        let meter = recipe.meter.or(rules.meter);
        let usual = meter.map(Meter::usual_syllables);
        let syllables =
            [&recipe.syllables, rules.syllables, usual.as_slice()].into_iter().find(|list| !list.is_empty());
        let patterns = [("--rhyme", scheme.len()), ("--syllables", syllables.map_or(0, <[_]>::len))];
        let end = if whole { length(&recipe, given.len(), patterns)? } else { given.len() + 1 };
        let total = end + following.len();

        let mut slots = vec![Slot::default(); total];
        for (index, slot) in slots.iter_mut().enumerate() {
            slot.syllables = syllables.map(|list| list[index % list.len()]);
            slot.break_kind = recipe.breaks.iter().copied().cycle().nth(index % recipe.breaks.len().max(1));
            let letter = scheme[index % scheme.len()];
            slot.rhyme = (scheme.iter().filter(|&&other| other == letter).count() > 1 && letter != '-')
                .then_some((index / scheme.len(), letter));
            slot.last_word = recipe.last_words.get(&(index + 1)).map(|word| word.trim().to_owned());
        }
        if whole {
            if let Some(line) = recipe.last_words.keys().find(|&&line| line <= given.len() || line > end) {
                let message =
                    format!("--last-word names line {line}, but lines {} to {end} are being written", given.len() + 1);
                return Err(Error::settings(message, "change the line's number, or --lines"));
            }
            let by_default =
                (recipe.method == Method::Verse && given.is_empty() && end > LONGEST_SINGLE_STANZA).then_some(4);
            let stanzas =
                [&recipe.stanzas, rules.stanzas, by_default.as_slice()].into_iter().find(|list| !list.is_empty());
            let mut place = 0;
            for size in stanzas.unwrap_or_default().iter().cycle() {
                place += size;
                let Some(slot) = slots[..end - 1].get_mut(place - 1) else { break };
                (slot.ends_stanza, slot.ends_sentence) = (true, true);
            }
            slots[end - 1].ends_sentence = true;
            slots.iter_mut().filter(|slot| slot.ends_sentence).for_each(|slot| slot.break_kind = None);
        }
        let opening = Line::opening(recipe.opening.as_deref().unwrap_or_default());
        let plan = Self {
            effort: recipe.effort.unwrap_or(3),
            recipe,
            given,
            following,
            opening,
            slots,
            meter,
            scheme: scheme.into_iter().collect(),
        };
        constraints::check(&plan)?;
        Ok(plan)
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The number of lines once the new ones are written, without any that follow them.
    pub(crate) fn end(&self) -> usize {
        self.slots.len() - self.following.len()
    }

    /// Whether the sound of words matters, so that only words with a known pronunciation may be written.
    pub(crate) fn has_form(&self) -> bool {
        self.slots.iter().any(|slot| slot.syllables.is_some() || slot.rhyme.is_some())
    }

    /// The line as it stands before the model adds to it.
    pub(crate) fn start_of(&self, index: usize) -> Line {
        if index == self.given.len() { self.opening.clone() } else { Line::default() }
    }
}

/// How many lines the finished poem has. `patterns` are the lengths of the lists that repeat over it.
fn length(recipe: &Recipe, given: usize, patterns: [(&str, usize); 2]) -> Result<usize> {
    let fixed = recipe.form.and_then(|form| Some((form, form.rules().lines?)));
    let longest = patterns.iter().map(|(_, len)| *len).max().filter(|&len| len > 2 && len > given);
    let total =
        recipe.lines.map(|lines| given + lines).or(fixed.map(|(_, lines)| lines)).or(longest).unwrap_or(given + 4);
    if let Some((form, lines)) = fixed.filter(|&(_, lines)| lines != total || lines <= given) {
        let form = format!("{form:?}").to_lowercase();
        let message =
            format!("--form {form} has {lines} lines, but --lines and the given lines make {}", total.max(given + 1));
        return Err(Error::settings(message, "leave out --lines, or choose another form"));
    }
    if let Some((flag, len)) = patterns.iter().find(|(_, len)| *len > total) {
        return Err(Error::settings(
            format!("{flag} describes {len} lines, but --lines makes {total}"),
            "make the two agree",
        ));
    }
    Ok(total)
}

fn check_ranges(recipe: &Recipe) -> Result<()> {
    let within = |flag: &str, value: usize, most: usize| {
        if (1..=most).contains(&value) {
            return Ok(());
        }
        Err(Error::settings(format!("{flag} is {value}"), format!("give a number from 1 to {most}")))
    };
    within("--lines", recipe.lines.unwrap_or(1), MOST_LINES)?;
    within("--effort", recipe.effort.unwrap_or(1), 5)?;
    within("the number of topics", recipe.topics.len().max(1), MOST_TOPICS)?;
    recipe.syllables.iter().try_for_each(|&count| within("--syllables", count, MOST_SYLLABLES))?;
    recipe.stanzas.iter().try_for_each(|&count| within("--stanzas", count, MOST_LINES))?;
    for (index, topic) in recipe.topics.iter().enumerate() {
        if verse::words(&topic.name).is_empty() || topic.name.contains(char::is_control) {
            return Err(Error::settings(
                format!("the topic {:?} is not a word or phrase", topic.name),
                "write a topic as ocean or ocean:7:3",
            ));
        }
        within("the length of a topic", topic.name.len(), LONGEST_PHRASE)?;
        if recipe.topics[..index].iter().any(|other| verse::fold(&other.name) == verse::fold(&topic.name)) {
            return Err(Error::settings(
                format!("the topic '{}' is given twice", topic.name),
                "raise its alpha instead",
            ));
        }
    }
    if let Some(opening) = &recipe.opening {
        within("the length of --opening", opening.len(), LONGEST_PHRASE)?;
        if opening.contains(['\n', '\r', '\u{2028}', '\u{2029}']) {
            return Err(Error::settings(
                "--opening holds more than one line",
                "put whole lines in a file, and use --continue",
            ));
        }
    }
    let shaping = [
        ("--form", recipe.form.is_some()),
        ("--rhyme", recipe.rhyme.is_some()),
        ("--syllables", !recipe.syllables.is_empty()),
        ("--meter", recipe.meter.is_some()),
        ("--last-word", !recipe.last_words.is_empty()),
        ("--require", !recipe.require.is_empty()),
        ("--effort", recipe.effort.is_some()),
        ("--breaks", !recipe.breaks.is_empty()),
    ];
    if let Some((flag, _)) = shaping.iter().find(|(_, set)| *set && recipe.method == Method::Wope) {
        let message = format!("--method wope writes lines of 15 words as the paper does, so it cannot follow {flag}");
        return Err(Error::settings(message, format!("leave out {flag}, or use --method verse")));
    }
    if recipe.form == Some(Form::Haiku)
        && !recipe.syllables.is_empty()
        && recipe.syllables != Form::Haiku.rules().syllables
    {
        return Err(Error::settings(
            "--form haiku has 5,7,5 syllables, but --syllables says otherwise",
            "leave out one of the two",
        ));
    }
    Ok(())
}
