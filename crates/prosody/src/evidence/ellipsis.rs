//! A necessary part is missing: a sentence has no verb, or words stand with nothing to connect them.

use verse::grammar::{Joint, Mark, Tag, Word};

use super::{Count, Device, Findings, Text};

/// A longer run without a verb is a catalogue, which reads fluently.
const LONGEST_FRAGMENT: usize = 30;

pub(super) fn find(text: &Text<'_>, lines: &mut [Findings]) {
    if !text.syntax.is_tagged() {
        return;
    }
    let connects = |word: &&Word| word.tag.is_function() && word.tag != Tag::Conjunction;
    text.syntax.words.iter().filter(connects).for_each(|word| lines[word.line].count(Count::Connectives, 1.0));
    for run in text.syntax.words.chunk_by(|a, b| a.line == b.line && a.mark == Mark::None).filter(|run| run.len() <= 4)
    {
        let content = run.iter().filter(|word| !connects(word)).count();
        lines[run[0].line].count(Count::Unconnected, if content == run.len() { content as f32 } else { 0.0 });
    }
    let is_sound = |findings: &Findings| {
        2.0 * (findings.tally[Count::Nonwords] + findings.tally[Count::Clusters]) >= findings.tally[Count::Words]
    };
    for sentence in
        text.syntax.words.split_inclusive(|word| word.joint() == Joint::Sentences && word.mark != Mark::Colon)
    {
        if sentence.len() > LONGEST_FRAGMENT || sentence.iter().any(|word| word.tag.is_finite()) {
            continue;
        }
        for part in sentence.chunk_by(|a, b| a.line == b.line) {
            let findings = &mut lines[part[0].line];
            // "O!" and "Yes." lack nothing.
            let is_cry = sentence.len() <= 3 && sentence.iter().any(|word| word.tag == Tag::Other);
            if !is_sound(findings) && !is_cry {
                findings.count(Count::Verbless, part.len() as f32);
                let reason = if part[0].line == sentence[0].line {
                    "stands as a sentence, but has no verb"
                } else {
                    "goes on with a sentence that has no verb"
                };
                findings.note(Device::Ellipsis, part, reason.to_owned());
            }
        }
    }
    for (index, findings) in lines.iter_mut().enumerate() {
        let words = text.syntax.line(index);
        let is_noted = findings.evidence.iter().any(|evidence| evidence.device == Device::Ellipsis);
        let piles_up = words.len() >= 2
            && words.iter().all(|word| matches!(word.tag, Tag::Verb | Tag::Participle) && word.mark != Mark::Comma);
        if piles_up
            && !is_noted
            && !is_sound(findings)
            && text.breaks[index].as_ref().is_none_or(|found| found.severs < 0.5)
        {
            findings.count(Count::Verbless, words.len() as f32);
            findings.note(
                Device::Ellipsis,
                words,
                "lines up verbs with no subject and nothing between them".to_owned(),
            );
        }
    }
}
