use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use task::Result;

use super::{Paratext, parse_titled};
use crate::Poem;

/// One poem, or one under each heading that ranks with the first. Numbered headings are parts of one poem.
pub(super) fn read(source: &str, paratext: Paratext) -> Result<Vec<Poem>> {
    let events = Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    let headings = events.filter_map(|(event, span)| match event {
        Event::Start(Tag::Heading { level, .. }) if source[span.clone()].starts_with('#') => Some((level, span)),
        _ => None,
    });
    let headings: Vec<_> = headings.filter(|_| paratext == Paratext::SetAside).collect();
    let is_title = |text: &str| text.contains(|c: char| c.is_alphabetic() && !"IVX".contains(c));
    let titles =
        headings.iter().skip(1).filter(|(level, span)| *level == headings[0].0 && is_title(&source[span.clone()]));
    let cuts: Vec<_> = [0].into_iter().chain(titles.map(|(_, span)| span.start)).chain([source.len()]).collect();
    cuts.windows(2).map(|cut| poem(&source[cut[0]..cut[1]], paratext)).collect()
}

/// Every line end in the source is a line end of the poem, and every paragraph a stanza.
fn poem(source: &str, paratext: Paratext) -> Result<Poem> {
    let (mut text, mut title, mut hidden, mut heading) = (String::new(), None, false, 0);
    for (event, span) in Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match event {
            Event::Start(Tag::MetadataBlock(_)) => hidden = true,
            Event::End(TagEnd::MetadataBlock(_)) => hidden = false,
            Event::Start(Tag::Heading { .. }) => heading = text.len(),
            Event::End(TagEnd::Heading(_)) if title.is_none() && text[..heading].trim().is_empty() => {
                title = Some(text.split_off(heading))
            }
            Event::Text(part) | Event::Code(part) if !hidden => {
                // Markdown drops an indent, but in a poem it is evidence.
                if text.is_empty() || text.ends_with('\n') {
                    let before = &source[..span.start];
                    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
                    text.push_str(if before[..before.len() - indent.len()].ends_with('\n') { indent } else { "" });
                }
                text.push_str(&part);
            }
            // A dash that opens a line is the poet's, not a list's.
            Event::Start(Tag::Item) => text.extend(source[span].split_inclusive(' ').next()),
            Event::InlineHtml(tag)
                if tag.starts_with("<br") && !source[span.end..].trim_start_matches(' ').starts_with(['\n', '\r']) =>
            {
                text.push('\n')
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock) => {
                text.push('\n')
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text.push_str("\n\n"),
            _ => {}
        }
    }
    parse_titled(&text, title, paratext)
}
