//! Poems as people save them.

use std::io::Write;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use task::ErrorKind;
use versewave_verse::formats::{Paratext, read, tei};
use versewave_verse::{Poem, words};

fn poem(bytes: impl AsRef<[u8]>) -> Poem {
    read(bytes.as_ref(), "poem.txt", Paratext::SetAside).unwrap().remove(0)
}

fn docx(body: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    write!(archive, r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>"#).unwrap();
    archive.finish().unwrap().into_inner()
}

fn paragraph(text: &str) -> String {
    format!(
        "<w:p><w:r><w:t>{}</w:t></w:r></w:p>",
        text.replace('\n', "</w:t><w:br/><w:t>").replace('\t', "</w:t><w:tab/><w:t>")
    )
}

#[test]
fn every_encoding_and_line_end_gives_the_same_poem() {
    let text = "Die Mühle steht, das Wasser fließt,\nund „niemand“ grüßt – so spät.\n\nSchön wär’s gewesen.";
    let utf16 = |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for end in ["\n", "\r\n", "\r"] {
        let saved = text.replace('\n', end);
        for bytes in [
            saved.clone().into_bytes(),
            format!("\u{FEFF}{saved}").into_bytes(),
            utf16(&saved),
            encoding_rs::WINDOWS_1252.encode(&saved).0.into_owned(),
        ] {
            assert_eq!(poem(bytes).text(), text);
        }
    }
}

#[test]
fn pasted_separators_and_spaces_make_lines_stanzas_and_indents() {
    assert_eq!(poem("low tide\u{2028}one gull\u{2029}no wind").text(), "low tide\none gull\n\nno wind");
    let spaced = poem("\u{A0}\u{A0}cold\u{A0}iron\n\u{A0}\nwarm\u{202F}bread");
    assert_eq!(
        (
            spaced.stanzas().count(),
            spaced.lines[0].indent,
            words(&spaced.lines[0].text).len(),
            words(&spaced.lines[1].text).len()
        ),
        (2, 2, 2, 2)
    );
    assert_eq!(poem("\u{FEFF}\r\n\r\nmoss\r\n\r\n\r\n\r\nstone\r\n\r\n").text(), "moss\n\n\n\nstone");
}

#[test]
fn front_matter_and_margin_numbers_are_set_aside_but_a_first_line_is_not() {
    let body = "The ferry has left and the lamps are lit,\nmy brother is mending his nets.\nThe bread has gone hard,\nthe dog is asleep,\nand nobody asks where I was.";
    let dressed = poem(format!("Harbour\nfor M.\n3 May 1987\n\n{body}   5"));
    assert_eq!((dressed.text().as_str(), dressed.title.as_deref(), dressed.notices.len()), (body, Some("Harbour"), 4));
    for first in ["I went down to the water", "and then", "Listen."] {
        assert_eq!(poem(format!("{first}\n\n{body}")).lines[0].text, first);
    }
}

#[test]
fn word_files_are_read_in_both_layouts_and_as_tables() {
    assert_eq!(
        poem(docx(&(paragraph("a b\nc d\ne f") + &paragraph("g h\ni j\nk l")))).text(),
        "a b\nc d\ne f\n\ng h\ni j\nk l"
    );
    assert_eq!(
        poem(docx(&["a b", "\tc d", "", "e f", "g h"].map(paragraph).concat())).text(),
        "a b\n    c d\n\ne f\ng h"
    );
    let tracked = poem(docx(
        "<w:p><w:r><w:t>the </w:t></w:r><w:del><w:r><w:delText>dark</w:delText></w:r></w:del><w:ins><w:r><w:t>black</w:t></w:r></w:ins><w:r><w:t> river</w:t></w:r></w:p>",
    ));
    assert!(tracked.text() == "the black river" && tracked.notices[0].contains("tracked changes"));
    let rows = [["der Fluss", "the river"], ["ist kalt", "is cold"]].map(|cells| {
        format!("<w:tr>{}</w:tr>", cells.map(|cell| format!("<w:tc>{}</w:tc>", paragraph(cell))).concat())
    });
    let columns = read(&docx(&format!("<w:tbl>{}</w:tbl>", rows.concat())), "pair.docx", Paratext::SetAside).unwrap();
    assert_eq!(columns.iter().map(Poem::text).collect::<Vec<_>>(), ["der Fluss\nist kalt", "the river\nis cold"]);
}

#[test]
fn tei_keeps_the_verse_and_leaves_the_apparatus() {
    let marked = r##"<lg><l><hi rendition="#in">A</hi>m grü-<lb/>nen Hang<note>Randnotiz</note></l><lb/><l>liegt <choice><sic>Schne</sic><corr>Schnee</corr></choice></l></lg>"##;
    assert_eq!(poem(marked).text(), "Am grünen Hang\nliegt Schnee");
    let steps = poem(r#"<l part="I">Who knocks?</l><l part="F">Only the rain.</l>"#);
    assert!(
        steps.notices[0].contains("each step counts as a line")
            && tei::write(&[(&steps, vec![])]).contains(r#"part="F""#)
    );
}

#[test]
fn markdown_gives_a_title_and_keeps_every_line() {
    let poem = read(b"# Harbour\n\nThe *ferry* has left  \nthe quay.\n\n- and I stay", "poem.md", Paratext::SetAside)
        .unwrap()
        .remove(0);
    assert_eq!(
        (poem.title.as_deref(), poem.text().as_str()),
        (Some("Harbour"), "The ferry has left\nthe quay.\n\n- and I stay")
    );
}

#[test]
fn what_is_no_poem_or_past_a_limit_is_refused_as_such() {
    let deep = format!("<lg>{}<l>a</l>{}</lg>", "<hi>".repeat(100_000), "</hi>".repeat(100_000));
    let entities = |value: &str, uses| format!("<!DOCTYPE l [<!ENTITY a '{value}'>]><l>{}</l>", "&a;".repeat(uses));
    assert_eq!(poem(entities("&#383;o ", 2)).lines[0].text, "ſo ſo");
    let cases = [
        (entities(&"la ".repeat(100_000), 100_000).into_bytes(), ErrorKind::TooLarge),
        (Vec::new(), ErrorKind::Malformed),
        (vec![0, 1, 2, 3, 200, 0], ErrorKind::Malformed),
        (b"%PDF-1.7".to_vec(), ErrorKind::Unsupported),
        (vec![b'a'; 5 << 20], ErrorKind::TooLarge),
        (docx(&" ".repeat(65 << 20)), ErrorKind::TooLarge),
        (deep.into_bytes(), ErrorKind::TooLarge),
    ];
    for (bytes, kind) in cases {
        assert_eq!(read(&bytes, "poem", Paratext::SetAside).unwrap_err().kind, kind);
    }
}

#[test]
fn any_poem_survives_text_and_tei_and_its_words_lie_in_order_within_it() {
    let pieces =
        ["tide", "Tür", "’tis", "a-b", "<l>", "&amp;", "\"", "—", "6:15", "scho\u{308}n", "ſ", "'", "-", ".", "雪"];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let text: String = (0..random.random_range(1..30))
            .flat_map(|_| {
                [
                    *pieces.choose(&mut random).unwrap(),
                    *["", " ", " ", "\n", "\n\n", "\n  "].choose(&mut random).unwrap(),
                ]
            })
            .collect();
        let original = Poem::verbatim(&text);
        assert_eq!(Poem::verbatim(&original.text()), original);
        assert_eq!(poem(tei::write(&[(&original, vec![])])).lines, original.lines);
        for line in &original.lines {
            let spans = words(&line.text);
            assert!(
                spans.iter().all(|span| line.text.get(span.clone()).is_some_and(|word| !word.is_empty()))
                    && spans.is_sorted_by(|a, b| a.end <= b.start)
            );
        }
    }
}

#[test]
fn the_names_of_poet_and_translator_are_not_verse_but_a_first_line_of_nouns_is() {
    let verse = "Der Hof ist leer und still geworden,\ndie Karren stehen unterm Dach.";
    for text in [
        format!("Spätherbst\n\nAnnelie Rieckhoff\n\n{verse}"),
        format!("Spätherbst\nAnnelie von Rieckhoff\n\n{verse}"),
        format!("A. Rieckhoff\nSpätherbst\n\n{verse}\n\nTranslated by Jo Marsh\n\n1987"),
    ] {
        let found = poem(&text);
        assert_eq!((found.title.as_deref(), found.text()), (Some("Spätherbst"), verse.to_owned()), "{text}");
    }
    assert_eq!(poem(format!("Spätherbst\n\nWind Regen Nacht\n\n{verse}")).lines.len(), 3);
}

#[test]
fn markdown_headings_of_one_rank_part_poems_unless_they_are_numbers() {
    let count = |text: &str| read(text.as_bytes(), "a.md", Paratext::SetAside).unwrap().len();
    assert_eq!(count("# Ebbe\n\nkein Wind\n\n# Low Tide\n\nno wind"), 2);
    assert_eq!(count("# I\n\nno wind\n\n# II\n\none gull"), 1);
    assert_eq!(count("# Tide\n\n## Low\n\nno wind\n\n## High\n\none gull"), 1);
}
