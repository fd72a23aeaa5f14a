//! What is printed with a poem but is not verse. In doubt, a line stays.

use crate::grammar::{Vocabulary, modernise};
use crate::sound::Lexicon;
use crate::{Language, Line, Poem, fold, is_function_word, words};

pub(super) fn notice(kind: &str, text: &str) -> String {
    format!("set aside the {kind} '{text}' (--keep-all reads every line as verse)")
}

pub(super) fn set_aside(poem: &mut Poem) {
    let kind = |last: &Line| {
        [("date", is_date(&last.text)), ("credit", is_credit(&last.text))].into_iter().find(|kind| kind.1)
    };
    while let Some((kind, _)) = poem.lines.last().filter(|last| poem.lines.len() > 2 && last.gap > 0).and_then(kind) {
        poem.notices.extend(poem.lines.pop().map(|last| notice(kind, &last.text)));
    }
    front_matter(poem);
    section_numerals(poem);
    turnovers(poem);
    margin_numbers(poem);
    if let Some(first) = poem.lines.first_mut() {
        first.gap = 0;
    }
}

fn printed_words(text: &str) -> Vec<&str> {
    words(text).into_iter().map(|span| &text[span]).collect()
}

fn is_capitalised(text: &str) -> bool {
    text.chars().find(|c| c.is_alphanumeric()).is_some_and(|c| !c.is_lowercase())
}

fn is_in(list: &str, word: &str) -> bool {
    let word = fold(word);
    list.split_whitespace().any(|listed| listed == word)
}

fn is_date(text: &str) -> bool {
    const MONTHS: &str = "january february march april may june july august september october november december \
        januar februar märz mai juni juli oktober dezember jan feb aug sept oct okt nov dec dez";
    let all = printed_words(text);
    let has_year =
        text.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() == 4 && number.starts_with(['1', '2']));
    let is_place = |index: usize| index == 0 && is_capitalised(all[0]) && text.contains(&format!("{},", all[0]));
    let mut parts = all.iter().enumerate();
    has_year
        && parts.all(|(index, word)| {
            word.starts_with(|c: char| c.is_ascii_digit()) || is_in(MONTHS, word) || is_place(index)
        })
}

/// "for M.", "Für Anna", "by A. N. Other"
fn is_dedication(text: &str) -> bool {
    let [first, rest @ ..] = &printed_words(text)[..] else { return false };
    let is_name =
        |word: &&str| is_capitalised(word) && (!is_function_word(&fold(word)) || text.contains(&format!("{word}.")));
    let is_kin = rest.len() == 2
        && is_in("my meine meinen", rest[0])
        && is_in("mother father sister brother wife mutter vater schwester bruder frau", rest[1]);
    is_in("for für to by von after", first)
        && (1..=4).contains(&rest.len())
        && (rest.iter().all(is_name) || is_kin)
        && !text.ends_with([',', ';', '!', '?'])
}

/// "Anna von Ried": a few capitalised words, of which one at least is no ordinary word.
fn is_name(text: &str) -> bool {
    /// German verse has names too, but seldom this often.
    const EVERYDAY: usize = 12_000;
    let all = printed_words(text);
    let is_ordinary = |word: &&str| {
        let (folded, german) = (fold(word), &Language::German);
        let rank = Vocabulary::of(german).and_then(|known| known.rank(&modernise(&folded, german)));
        rank.is_some_and(|rank| rank < EVERYDAY) || Lexicon::english().entry(&folded).is_some_and(|entry| entry.common)
    };
    let is_part = |word: &&str| word.starts_with(char::is_uppercase) || is_in("von van de der", word);
    (2..=4).contains(&all.len())
        && all.iter().all(is_part)
        && text.starts_with(char::is_uppercase)
        && text.ends_with(char::is_alphabetic)
        && !text.contains([',', '!', '?', ';', ':'])
        && (all[0].len() == 1 && text[1..].starts_with('.') || !is_function_word(&fold(all[0])))
        && !all.iter().all(is_ordinary)
}

/// "Translated by A. N. Other", "(Deutsch von Anna Ried)"
fn is_credit(text: &str) -> bool {
    let all = printed_words(text);
    let names_someone = all.iter().rposition(|word| is_in("by von", word)).is_some_and(|by| {
        (1..=4).contains(&(all.len() - by - 1)) && all[by + 1..].iter().all(|word| is_capitalised(word))
    });
    names_someone
        && all.len() <= 10
        && is_in("translated translation trans übersetzt übertragen übersetzung deutsch", all[0])
}

/// Whether the first line, which stands apart, is a title over `body`.
fn is_title(text: &str, body: &[Line]) -> bool {
    /// Words that make a line a sentence, or the start of one.
    const SPEAKING: &str = "i you we he she it they is are was were am have has had will there this when if but so \
        ich du wir er sie es ihr ist sind war bin hat habe wird da wenn als aber doch so nun noch";
    let all = printed_words(text);
    let Some(last) = all.last().filter(|_| all.len() <= 12) else { return false };
    let shouts =
        |text: &str| text.chars().filter(|c| c.is_uppercase()).count() > 2 && !text.contains(char::is_lowercase);
    if shouts(text) && !body.iter().any(|line| shouts(&line.text)) {
        return true;
    }
    if body.first().is_some_and(|line| {
        printed_words(&line.text).iter().map(|word| fold(word)).take(all.len()).eq(all.iter().map(|word| fold(word)))
    }) {
        return is_capitalised(text) && !text.ends_with([',', '.', '!']);
    }
    let other_singles = body.chunk_by(|_, next| next.gap == 0).filter(|stanza| stanza.len() == 1).count();
    let runs_on = body.first().is_some_and(|line| !is_capitalised(&line.text))
        && body.iter().any(|line| is_capitalised(&line.text));
    let punctuated = text.ends_with([',', ';', ':', '.', '!', '?', '-', '–', '—', '…']);
    let leans = is_in("the a an of and or to in der die das ein eine und von", last);
    if !is_capitalised(text) || punctuated || leans || runs_on || other_singles > 1 + body.len() / 20 {
        return false;
    }
    let in_title_case =
        all.len() > 2 && all.iter().all(|word| is_capitalised(word) || word.len() <= 4 && is_function_word(word));
    let usual = body.iter().map(|line| line.text.len()).sum::<usize>() / body.len().max(1);
    let is_label = !all.iter().any(|word| is_in(SPEAKING, word)) && all.len() <= 6 && text.len() * 4 <= usual * 3;
    // English capitalises the last word of a title, and in German it is nearly always a noun.
    in_title_case || is_label && (is_capitalised(last) || all.len() <= 2)
}

fn front_matter(poem: &mut Poem) {
    let kind = |line: &Line| match &line.text {
        text if is_date(text) => Some("date"),
        text if is_dedication(text) => Some("dedication"),
        text if is_credit(text) => Some("credit"),
        text if text.len() > 2 && text.chars().all(|c| matches!(c, '=' | '-' | '_')) => Some("rule"),
        _ => None,
    };
    // Front matter is whole blocks, and leaves at least two lines of verse.
    while let Some(end) = (1..=4)
        .find(|&end| poem.lines.get(end).is_some_and(|line| line.gap > 0))
        .filter(|end| end + 2 <= poem.lines.len())
    {
        let (block, body) = poem.lines.split_at(end);
        let mut kinds: Vec<_> = block.iter().map(kind).collect();
        let heads_others = end > 1
            && is_capitalised(&block[0].text)
            && !block[0].text.ends_with([',', ';'])
            && printed_words(&block[0].text).len() <= 6;
        let is_sure = kinds.last().is_some_and(|kind| matches!(kind, Some("date" | "rule")))
            || block[end - 1].text.ends_with('.')
            || !is_capitalised(&block[end - 1].text);
        if kinds[0].is_none() && poem.title.is_none() && (heads_others && is_sure || is_title(&block[0].text, body)) {
            kinds[0] = Some("title");
        }
        // A name is the poet's only beside a title, and only if the verse does not look like names itself.
        let is_open = |place: usize| kinds[place].is_none() || kinds[place] == Some("title") && kinds.contains(&None);
        let name = (0..end).rev().find(|&place| is_open(place) && is_name(&block[place].text));
        if let Some(name) = name.filter(|_| !body.iter().take(20).any(|line| is_name(&line.text))) {
            let other = (0..end).find(|&place| place != name && kinds[place].is_none());
            let title = other.filter(|&other| poem.title.is_none() && is_title(&block[other].text, body));
            title.into_iter().for_each(|title| kinds[title] = Some("title"));
            kinds[name] = (poem.title.is_some() || kinds.contains(&Some("title"))).then_some("poet's name");
        }
        let Some(kinds) = kinds.into_iter().collect::<Option<Vec<_>>>() else { return };
        for (kind, line) in kinds.into_iter().zip(poem.lines.drain(..end)) {
            poem.notices.push(notice(kind, &line.text));
            if kind == "title" {
                poem.title = Some(line.text);
            }
        }
    }
}

/// I, II, III or 1, 2, 3, each opening a stanza.
fn section_numerals(poem: &mut Poem) {
    let roman = |number: usize| {
        format!(
            "{}{}",
            "X".repeat(number / 10),
            ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"][number % 10]
        )
    };
    let mut found = Vec::new();
    for (index, line) in poem.lines.iter().enumerate().filter(|(index, line)| *index == 0 || line.gap > 0) {
        let (numeral, next) = (line.text.trim_end_matches('.'), found.len() + 1);
        if numeral.len() < 9 && (numeral == next.to_string() || numeral == roman(next)) {
            found.push(index);
        }
    }
    if found.len() < 2 || found.len() * 2 > poem.lines.len() {
        return;
    }
    poem.notices.push(notice("section numerals from", &poem.lines[found[0]].text));
    for &index in found.iter().rev() {
        poem.lines.remove(index);
        poem.lines.get_mut(index).into_iter().for_each(|line| line.gap = line.gap.max(1));
    }
}

/// Where the page was too narrow, a printer indents the rest of the line.
fn turnovers(poem: &mut Poem) {
    const FULL_MEASURE: usize = 58;
    let margin = poem.lines.iter().map(|line| line.indent).min().unwrap_or(0);
    if !poem.lines.iter().filter(|line| line.indent == margin).all(|line| is_capitalised(&line.text)) {
        return;
    }
    let before = poem.lines.len();
    poem.lines.dedup_by(|line, previous| {
        let turned = line.gap == 0
            && line.indent >= previous.indent + 2
            && !is_capitalised(&line.text)
            && previous.text.chars().count() >= FULL_MEASURE;
        if turned {
            previous.text = format!("{} {}", previous.text, line.text.trim_start_matches('['));
        }
        turned
    });
    if poem.lines.len() < before {
        poem.notices.push(format!(
            "joined {} turned-over lines to their beginnings (--keep-all leaves them)",
            before - poem.lines.len()
        ));
    }
}

/// Numbers at either end of a line that count the lines.
fn margin_numbers(poem: &mut Poem) {
    for leading in [true, false] {
        let split = |(index, line): (usize, &Line)| {
            let (number, rest) = if leading {
                line.text.split_once(char::is_whitespace)?
            } else {
                line.text.rsplit_once(char::is_whitespace).map(|(rest, number)| (number, rest))?
            };
            let number: i64 = number.trim_matches(['.', '(', ')', '[', ']']).parse::<u32>().ok()?.into();
            Some((index, number, number - index as i64 - 1, rest.trim().to_owned()))
        };
        let mut numbered: Vec<_> = poem.lines.iter().enumerate().filter_map(split).collect();
        let Some(&(_, _, offset, _)) = numbered.iter().find(|(_, _, offset, _)| *offset == 0).or(numbered.first())
        else {
            continue;
        };
        numbered.retain(|&(_, _, other, _)| other == offset);
        let in_fives = numbered.iter().all(|(_, number, ..)| number % 5 == 0 || *number == 1)
            && numbered.iter().any(|(_, number, ..)| *number > 1);
        let is_counting = in_fives && (offset == 0 || numbered.len() > 1)
            || numbered.len() > 2 && (numbered.len() == poem.lines.len() || offset == 0 && !leading);
        if is_counting {
            poem.notices.push(notice("line numbers from", &numbered[0].1.to_string()));
            numbered.into_iter().for_each(|(index, _, _, rest)| poem.lines[index].text = rest);
        }
    }
}
