//! TEI P5. Each `l` is one line, also where `@part` marks it as a step of a longer verse.

use maud::{PreEscaped, html};
use roxmltree::Node;
use task::{Error, Result};

use super::xml::{self, attribute, child, name};
use crate::{Language, Line, Poem};

const LEFT_OUT: [&str; 7] = ["note", "fw", "del", "stage", "speaker", "figure", "teiHeader"];
/// What stands for text that an editor could not read.
pub const LACUNA: &str = "[…]";

pub(super) fn is_markup(text: &str) -> bool {
    let text = text.trim_start();
    ["<?xml", "<!DOCTYPE", "<!--", "<TEI", "<tei", "<div", "<lg", "<l>", "<l ", "<text", "<body"]
        .iter()
        .any(|start| text.starts_with(start))
}

pub(super) fn read(text: &str) -> Result<Vec<Poem>> {
    // A fragment may have several roots.
    let wrapped = (!text.contains("<?xml") && !text.contains("<!DOCTYPE")).then(|| format!("<body>{text}</body>"));
    let document = xml::parse(wrapped.as_deref().unwrap_or(text))?;
    let mut poems = Vec::new();
    collect(document.root(), &mut poems);
    if poems.is_empty() {
        return Err(Error::malformed(
            "the XML has no lines of verse",
            "mark each line as TEI's <l>, or save the poem as plain text",
        ));
    }
    Ok(poems)
}

/// A poem is the innermost element marked as one. Where none is marked, it is whatever holds stanzas or lines.
fn collect(node: Node<'_, '_>, poems: &mut Vec<Poem>) {
    let is_marked = |node: Node<'_, '_>| node.attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("poem"));
    let holds_verse = || node.children().any(|child| matches!(name(child), "l" | "lg" | "sp"));
    if LEFT_OUT.contains(&name(node)) {
        return;
    }
    if (is_marked(node) || holds_verse()) && !node.descendants().skip(1).any(is_marked) {
        poems.push(poem(node));
    } else {
        node.children().filter(Node::is_element).for_each(|child| collect(child, poems));
    }
}

fn poem(node: Node<'_, '_>) -> Poem {
    let headers =
        node.ancestors().filter_map(|node| node.first_element_child().filter(|&first| name(first) == "teiHeader"));
    let header = headers.into_iter().find_map(|header| child(child(header, "fileDesc")?, "titleStmt"));
    let head = child(node, "head").or_else(|| child(node.parent().filter(|_| name(node) == "lg")?, "head"));
    let mut poem = Poem {
        title: head.map(text_of),
        author: header.and_then(|header| child(header, "author")).map(text_of).filter(|author| !author.is_empty()),
        ..Poem::default()
    };
    let mut stanza = None;
    for line in node
        .descendants()
        .filter(|&line| name(line) == "l" && !line.ancestors().any(|above| LEFT_OUT.contains(&name(above))))
    {
        let text = text_of(line);
        if text.is_empty() {
            continue;
        }
        if poem.lines.is_empty() {
            poem.language = line.ancestors().skip(1).find_map(|node| attribute(node, "lang")?.parse().ok());
        }
        let group = line.ancestors().find(|&above| name(above) == "lg");
        let gap = usize::from(std::mem::replace(&mut stanza, group) != group && !poem.lines.is_empty());
        let rend = line.attribute("rend").and_then(|rend| rend.strip_prefix("indent"));
        let indent = rend.map_or(0, |depth| depth.trim_matches(['(', ')']).parse::<u8>().map_or(4, usize::from));
        poem.lines.push(Line {
            text,
            indent,
            gap,
            part: line.attribute("part").filter(|&part| part != "N").map(str::to_owned),
        });
    }
    if poem.lines.iter().any(|line| line.part.is_some()) {
        poem.notices.push("a verse is printed in steps; each step counts as a line, and keeps its mark".to_owned());
    }
    poem
}

fn text_of(node: Node<'_, '_>) -> String {
    /// Stands where a word goes on across a turnover, and takes the white space around it away.
    const JOIN: char = '\0';
    fn gather(node: Node<'_, '_>, text: &mut String) {
        match name(node) {
            _ if node.is_text() => text.push_str(node.text().unwrap_or_default()),
            "lb" | "pb" => match text.trim_end().strip_suffix(['-', '¬', '\u{AD}', '⸗']) {
                Some(start) if start.ends_with(char::is_alphabetic) => *text = format!("{start}{JOIN}"),
                _ => text.push(if node.attribute("break") == Some("no") { JOIN } else { ' ' }),
            },
            "gap" => text.push_str(LACUNA),
            "choice" | "app" => {
                let preferred = ["corr", "lem", "expan", "orig"].iter().find_map(|branch| child(node, branch));
                preferred.or(node.first_element_child()).into_iter().for_each(|branch| gather(branch, text));
            }
            other if LEFT_OUT.contains(&other) => {}
            _ => node.children().for_each(|child| gather(child, text)),
        }
    }
    let mut text = String::new();
    gather(node, &mut text);
    text.split(JOIN).map(|part| part.split_ascii_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// One document of poems. Each comes with its lines' `@enjamb`, which is left out where it is unknown.
pub fn write(poems: &[(&Poem, Vec<Option<&str>>)]) -> String {
    let first = poems.first().map(|(poem, _)| *poem);
    let body = |poem: &Poem, breaks: &[Option<&str>]| {
        let mut breaks = breaks.iter();
        let language = poem
            .language
            .as_ref()
            .map(|language| if *language == Language::Undetermined { "und" } else { language.code() });
        html! {
            div type="poem" xml:lang=[language] {
                @if let Some(title) = &poem.title { head { (title) } }
                "\n"
                @for stanza in poem.stanzas() {
                    lg type="stanza" {
                        "\n"
                        @for line in stanza {
                            @let rend = (line.indent > 0).then(|| format!("indent({})", line.indent));
                            "  " l enjamb=[breaks.next().copied().flatten()] part=[&line.part] rend=[rend] { (line.text) } "\n"
                        }
                    }
                    "\n"
                }
            }
        }
    };
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        TEI xmlns="http://www.tei-c.org/ns/1.0" {
            teiHeader { fileDesc {
                titleStmt {
                    title { (first.and_then(|poem| poem.title.as_deref()).unwrap_or("Poems")) }
                    @if let Some(author) = first.and_then(|first| first.author.as_ref().filter(|_| poems.iter().all(|(poem, _)| poem.author == first.author))) {
                        author { (author) }
                    }
                }
                publicationStmt { p { "Unpublished" } }
                sourceDesc { p { "Exported from Versewave" } }
            } }
            "\n"
            text { body { @for (poem, breaks) in poems { "\n" (body(poem, breaks)) } } }
        }
        "\n"
    };
    document.into_string()
}
