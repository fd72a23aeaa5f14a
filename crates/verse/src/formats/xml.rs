use roxmltree::{Document, Node, ParsingOptions};
use task::{Error, Result};

/// Editions nest some twenty elements deep. The readers recurse, so the depth must have a bound.
const DEEPEST: usize = 200;
const MOST_NODES: u32 = 5_000_000;

pub(super) fn parse(text: &str) -> Result<Document<'_>> {
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|cause| Error::malformed(format!("the XML cannot be read: {cause}"), "check it in an XML editor"))?;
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
