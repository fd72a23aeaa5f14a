use std::io::{Cursor, Read};

use roxmltree::Node;
use task::{Error, Result};

use super::xml::{self, attribute, child, name};
use super::{MOST_BYTES, Paratext, parse_titled};
use crate::Poem;

pub(super) const CONVERT: &str = "open it in the program that made it, and save it as .docx or plain text";

/// One poem, or one for each column if the document is a table of several.
pub(super) fn read(bytes: &[u8], paratext: Paratext) -> Result<Vec<Poem>> {
    let broken =
        |cause: &dyn std::fmt::Display| Error::malformed(format!("the Word file is damaged: {cause}"), CONVERT);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| broken(&cause))?;
    let part = archive.by_name("word/document.xml").map_err(|_| {
        Error::unsupported("this archive is not a Word file; it may be from Pages or OpenOffice", CONVERT)
    })?;
    let mut unpacked = Vec::new();
    part.take(MOST_BYTES as u64 + 1).read_to_end(&mut unpacked).map_err(|cause| broken(&cause))?;
    if unpacked.len() > MOST_BYTES {
        return Err(Error::too_large(
            format!("the Word file unpacks to more than {} MB", MOST_BYTES >> 20),
            "split it into several",
        ));
    }
    let text = super::decode(&unpacked);
    let document = xml::parse(&text)?;
    let root = document.root();

    let cells = |row| named(row, "tc").map(|cell| named(cell, "p").collect::<Vec<_>>()).collect::<Vec<_>>();
    let rows: Vec<_> = named(root, "tr").map(cells).filter(|cells| cells.len() > 1).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    // Rows are stanzas if they hold several lines, and otherwise lines.
    let rows_are_stanzas = rows.iter().flatten().any(|cell| plain(cell).trim().contains('\n'));
    let column = |column: usize| {
        let is_blank = |row: &[Vec<Node<'_, '_>>]| row.iter().all(|cell| plain(cell).trim().is_empty());
        let cells = rows.iter().map(|row| (is_blank(row), row.get(column).map(|cell| plain(cell)).unwrap_or_default()));
        let kept: Vec<_> =
            cells.filter(|(blank, text)| *blank || !text.trim().is_empty()).map(|(_, text)| text).collect();
        parse_titled(&kept.join(if rows_are_stanzas { "\n\n" } else { "\n" }), None, paratext)
    };
    let mut poems = if columns > 1 {
        (0..columns).map(column).collect::<Result<_>>()?
    } else {
        let mut paragraphs: Vec<_> =
            named(root, "p").skip_while(|&paragraph| text_of(paragraph).trim().is_empty()).collect();
        let title = paragraphs
            .first()
            .is_some_and(|&first| is_heading(first))
            .then(|| text_of(paragraphs.remove(0)).trim().to_owned());
        vec![parse_titled(&plain(&paragraphs), title, paratext)?]
    };
    if root.descendants().any(|node| matches!(name(node), "ins" | "del" | "moveFrom" | "moveTo")) {
        poems.iter_mut().for_each(|poem| poem.notices.push("tracked changes were read as accepted".to_owned()));
    }
    Ok(poems)
}

/// Deleted text, and the second copy that Word keeps of a text box.
fn is_hidden(node: Node<'_, '_>) -> bool {
    node.ancestors().any(|above| matches!(name(above), "del" | "moveFrom" | "Fallback" | "pPr"))
}

fn named<'a, 'i>(node: Node<'a, 'i>, wanted: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |&node| name(node) == wanted && !is_hidden(node))
}

fn is_heading(paragraph: Node<'_, '_>) -> bool {
    let style = child(paragraph, "pPr").and_then(|properties| attribute(child(properties, "pStyle")?, "val"));
    style.is_some_and(|style| ["Title", "Titel", "Heading", "berschrift"].iter().any(|start| style.starts_with(start)))
}

fn text_of(paragraph: Node<'_, '_>) -> String {
    let own = paragraph
        .descendants()
        .filter(|&node| !is_hidden(node) && node.ancestors().find(|&above| name(above) == "p") == Some(paragraph));
    let part = |node| match name(node) {
        "t" => node.text().unwrap_or_default(),
        "tab" => "\t",
        "br" | "cr" if attribute(node, "type").is_none_or(|kind| kind == "textWrapping") => "\n",
        "noBreakHyphen" => "-",
        _ => "",
    };
    own.map(part).collect()
}

/// Paragraphs as plain text. They are stanzas where most hold line breaks, and otherwise lines.
fn plain(paragraphs: &[Node<'_, '_>]) -> String {
    let texts: Vec<_> = paragraphs.iter().map(|&paragraph| text_of(paragraph)).collect();
    let filled = || texts.iter().filter(|text| !text.trim().is_empty());
    let are_stanzas = 2 * filled().filter(|text| text.trim().contains('\n')).count() >= filled().count();
    let mut plain = String::new();
    for (&paragraph, text) in paragraphs.iter().zip(&texts).filter(|(_, text)| !are_stanzas || !text.trim().is_empty())
    {
        plain.push_str(text);
        let end_is_deleted =
            child(paragraph, "pPr").and_then(|properties| child(child(properties, "rPr")?, "del")).is_some();
        if !end_is_deleted {
            plain.push_str(if are_stanzas { "\n\n" } else { "\n" });
        }
    }
    plain.trim_end().to_owned()
}
