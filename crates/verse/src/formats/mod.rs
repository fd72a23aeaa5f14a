//! The files in which poems arrive.

mod docx;
mod markdown;
mod paratext;
pub mod tei;
mod xml;

use task::{Error, Result};

use crate::Poem;

/// The largest file, and the largest part of a Word file once unpacked. A collected works in TEI is about a third.
pub const MOST_BYTES: usize = 64 << 20;
/// The longest poem, in bytes of text: eight times Paradise Lost.
pub const LONGEST_POEM: usize = 4 << 20;

/// Whether titles, dedications, dates and line numbers are looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paratext {
    #[default]
    SetAside,
    /// Every printed line is verse.
    Keep,
}

/// Bytes as text, whatever their encoding.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// The poems in a file. Its `name` tells only Markdown from plain text; all else goes by content.
pub fn read(bytes: &[u8], name: &str, paratext: Paratext) -> Result<Vec<Poem>> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::too_large(
            format!("the file is larger than {} MB", MOST_BYTES >> 20),
            "split it into several",
        ));
    }
    let foreign =
        [(&b"%PDF"[..], "a PDF"), (b"\xD0\xCF\x11\xE0", "an old Word file (.doc)"), (b"{\\rtf", "an RTF file")];
    if let Some((_, kind)) = foreign.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(Error::unsupported(format!("this is {kind}, which Versewave does not read"), docx::CONVERT));
    }
    let mut poems = if bytes.starts_with(b"PK\x03\x04") {
        docx::read(bytes, paratext)?
    } else {
        let text = decode(bytes);
        if text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
            return Err(Error::malformed(
                "this file is not text",
                "save the poem as plain text in UTF-8, Markdown, TEI or .docx",
            ));
        }
        let is_markdown = [".md", ".markdown"].iter().any(|ending| name.to_lowercase().ends_with(ending));
        match () {
            () if tei::is_markup(&text) => tei::read(&text)?,
            () if is_markdown => markdown::read(&text, paratext)?,
            () => vec![parse(&text, paratext)?],
        }
    };
    poems.retain(|poem| !poem.lines.is_empty());
    poems.iter().try_for_each(|poem| check_length(poem.lines.iter().map(|line| line.text.len()).sum()))?;
    if poems.is_empty() {
        return Err(Error::malformed(
            "there is no verse in it",
            "check that the poem was saved, with one line of verse to a line",
        ));
    }
    Ok(poems)
}

/// A poem as people type or paste it.
pub fn parse(text: &str, paratext: Paratext) -> Result<Poem> {
    check_length(text.len())?;
    let mut poem = Poem::verbatim(text);
    if paratext == Paratext::SetAside {
        paratext::set_aside(&mut poem);
    }
    Ok(poem)
}

/// Plain text under a heading that the file marks as one.
fn parse_titled(text: &str, title: Option<String>, paratext: Paratext) -> Result<Poem> {
    let (Some(title), Paratext::SetAside) = (&title, paratext) else {
        return parse(&format!("{}\n\n{text}", title.unwrap_or_default()), paratext);
    };
    let mut poem = Poem {
        title: Some(title.clone()),
        notices: vec![paratext::notice("title", title)],
        ..parse(text, Paratext::Keep)?
    };
    paratext::set_aside(&mut poem);
    Ok(poem)
}

fn check_length(bytes: usize) -> Result<()> {
    if bytes > LONGEST_POEM {
        return Err(Error::too_large(
            format!("the poem is longer than {} MB", LONGEST_POEM >> 20),
            "give each poem a file of its own",
        ));
    }
    Ok(())
}
