use roxmltree::{Document, Node, ParsingOptions};
use task::{Error, Result};

/// Editions nest some twenty elements deep. The readers recurse, so the depth must have a bound.
const DEEPEST: usize = 200;
const MOST_NODES: u32 = 5_000_000;

/// The most bytes that the references to a document's own entities can add to it.
fn largest_expansion(text: &str) -> usize {
    /// `roxmltree` follows this many references within one.
    const MOST_WITHIN: usize = 255;
    // A value that does not end before the next declaration may be as long as the whole text.
    let values = text.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let (quote, rest) = declaration[declaration.find(['"', '\''])?..].split_at(1);
        Some(rest.split_once(quote).map_or(text, |(value, _)| value))
    });
    let is_own =
        |name: &&str| !["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|plain| name.starts_with(plain));
    let references = |text: &str| text.split('&').skip(1).filter(is_own).count();
    let longest = values.clone().map(str::len).max();
    let nests = longest == Some(text.len()) || values.into_iter().any(|value| references(value) > 0);
    let within = if nests { MOST_WITHIN } else { 1 };
    longest.map_or(0, |longest| longest.saturating_mul(within).saturating_mul(references(text)))
}

pub(super) fn parse(text: &str) -> Result<Document<'_>> {
    if largest_expansion(text) > 4 * super::MOST_BYTES {
        let hint = "save it with its entities replaced, as `xmllint --noent` does";
        return Err(Error::too_large("the XML's entities could make it too large to read", hint));
    }
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(|cause| match cause {
        roxmltree::Error::NodesLimitReached => {
            Error::too_large(format!("the XML has more than {MOST_NODES} nodes"), "split it into several")
        }
        _ => Error::malformed(format!("the XML cannot be read: {cause}"), "check it in an XML editor"),
    })?;
    if document.descendants().any(|node| !node.has_children() && node.ancestors().nth(DEEPEST).is_some()) {
        return Err(Error::too_large(
            format!("the XML nests more than {DEEPEST} elements deep"),
            "check that its elements are closed",
        ));
    }
    Ok(document)
}

/// An element's name without its namespace.
pub(super) fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub(super) fn child<'a, 'i>(node: Node<'a, 'i>, wanted: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|&child| name(child) == wanted)
}

/// An attribute, whatever its namespace.
pub(super) fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == wanted).map(|attribute| attribute.value())
}
