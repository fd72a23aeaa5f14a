//! Seeded mutations of a sample of each format that the project parses. None may panic. `FUZZ_ROUNDS` runs more.

use std::io::{Cursor, Write};
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use versewave_workbench::{
    Analysis, Corpus, Paratext, Poem, Recipe, Sound, TimingFormat, Timings, Unwatched, formats, read_briefs,
    read_recipe,
};

/// A mutant that `parse` accepts is mutated further, which leads far from the samples.
fn fuzz(samples: &[&[u8]], parse: impl Fn(&[u8]) -> bool) {
    const SPLICES: [&str; 16] = [
        "\n",
        "\"",
        "-->",
        "\t",
        "-1",
        "1e99",
        "ü",
        "<",
        "[",
        "\u{2028}",
        "0",
        "99999999999999999999",
        " 5\n",
        "-",
        "İ\u{308}",
        "NaN",
    ];
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1_500, |rounds| rounds.parse().unwrap());
    let mut pool: Vec<_> = samples.iter().cycle().take(16).map(|sample| sample.to_vec()).collect();
    let mut accepted = 0;
    for round in 0..rounds {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(round);
        let parent = random.random_range(0..pool.len());
        if random.random_bool(0.01) || pool[parent].len() > 4_000 {
            pool[parent] = samples.choose(&mut random).unwrap().to_vec();
        }
        let mut bytes = pool[parent].clone();
        for _ in 0..random.random_range(1..4) {
            let from = random.random_range(0..=bytes.len());
            let to = bytes.len().min(from + random.random_range(0..12));
            let new = match random.random_range(0..5) {
                0 => Vec::new(),
                1 => bytes[from..to].repeat(3),
                2 => (from..to).map(|_| random.random()).collect(),
                3 => bytes[random.random_range(0..=from)..].iter().take(random.random_range(0..60)).copied().collect(),
                _ => SPLICES.choose(&mut random).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(from..to, new);
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&bytes)));
        if outcome.unwrap_or_else(|_| panic!("round {round}: b\"{}\"", bytes.escape_ascii())) {
            (pool[parent], accepted) = (bytes, accepted + 1);
        }
    }
    assert!(accepted > rounds / 100 && accepted < rounds, "{accepted} of {rounds} were accepted");
}

fn is_poem(bytes: &[u8], name: &str) -> bool {
    formats::read(bytes, name, Paratext::SetAside).iter().flatten().map(Analysis::new).count() > 0
}

#[test]
fn no_plain_or_markdown_poem_panics() {
    let plain = "Harbour\nfor M.\n\nI\nThe ferry’s gone, the\nsea-\nlight too.   5\n\nII\n\tkrk tss 1987\n\nMay 1987";
    let markdown = "---\na: b\n---\n# Title\n\n  one *line*<br>\n- und die ew’ge Tür\n\n> more";
    fuzz(&[plain.as_bytes(), markdown.as_bytes()], |bytes| is_poem(bytes, "a.txt") | is_poem(bytes, "a.md"));
}

#[test]
fn no_tei_or_word_file_panics() {
    let tei = r#"<TEI><div type="poem" xml:lang="de"><head>Hang</head><lg><l rend="indent(2)">Am grü-<lb/>nen<note>x</note></l><l part="I"><choice><sic>a</sic><corr>b</corr></choice><gap/></l></lg></div></TEI>"#;
    let word = r#"<body><p><pPr><pStyle val="Title"/></pPr><t>Tide</t></p><p><tab/><t>low</t><br/><del><t>x</t></del></p><tr><tc><p><t>one gull</t></p></tc><tc><p><t>Möwe</t></p></tc></tr></body>"#;
    fuzz(&[tei.as_bytes(), word.as_bytes()], |bytes| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file("word/document.xml", stored).unwrap();
        archive.write_all(bytes).unwrap();
        is_poem(archive.finish().unwrap().get_ref(), "a.docx") | (bytes.starts_with(b"<TEI") && is_poem(bytes, "a.xml"))
    });
}

#[test]
fn no_table_or_recipe_panics() {
    let briefs = "Briefs\nopening;topic1;alpha1;beta1\r\n\"And; so\";tide;7,5;3\n;moth;;\n";
    let manifest = "id,text,language,translation_of\na,table,de,\n\"b\",table,en,a\n";
    let recipe = r#"{"schema":"versewave.recipe/1","recipe":{"topics":[{"name":"tide","alpha":7}],"poem":["low tide",""],"lines":3,"rhyme":"abab","syllables":[8,6],"stanzas":[2],"meter":"iambic","last_words":{"3":"side"},"ban":["a gull"],"opening":"And so"}}"#;
    let folder = tempfile::tempdir().unwrap();
    let path: &Path = &folder.path().join("table");
    fuzz(&[briefs, manifest, recipe].map(str::as_bytes), |bytes| {
        std::fs::write(path, bytes).unwrap();
        read_briefs(path, &Recipe::default()).is_ok()
            | Corpus::open(path, &folder.path().join("out")).is_ok()
            | read_recipe(path).and_then(compose::Plan::new).is_ok()
    });
}

#[test]
fn no_timing_file_panics() {
    let poem = Poem::verbatim("low \"tide\"\none gull");
    let mut timings = Timings::parse("0.5\t2\tlow \"tide\"\n2.5\t4\tone gull\n").unwrap();
    timings.words = Timings::parse("0.5\t1\tlow\n1\t2\ttide\n2.5\t3\tone\n3\t4\tgull\n").unwrap().lines;
    let (files, plain) = (
        [TimingFormat::TextGrid, TimingFormat::Audacity, TimingFormat::Srt, TimingFormat::Vtt]
            .map(|format| timings.write(format)),
        Analysis::new(&poem),
    );
    fuzz(&files.each_ref().map(String::as_bytes), |bytes| {
        let alignment = Timings::parse(&formats::decode(bytes)).and_then(|timings| timings.fit(&poem, None));
        alignment.map(|alignment| plain.clone().hear(&alignment, None)).is_ok()
    });
}

#[test]
fn no_sound_file_panics() {
    let boxed =
        |kind: &str, content: &[u8]| [&(content.len() as u32 + 8).to_be_bytes()[..], kind.as_bytes(), content].concat();
    let header = [&[0; 12][..], &1_000u32.to_be_bytes()].concat();
    let media = boxed("mdia", &[boxed("hdlr", b"\0\0\0\0\0\0\0\0soun"), boxed("mdhd", &header)].concat());
    let track = boxed(
        "trak",
        &[media, boxed("edts", &boxed("elst", &[0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 9, 0, 0, 0, 4, 0, 0, 1, 0, 0]))].concat(),
    );
    let movie = [boxed("ftyp", b"M4A "), boxed("moov", &[boxed("mvhd", &header), track].concat())].concat();
    fuzz(&[&movie, &Sound { samples: vec![0.1; 200], notices: Vec::new() }.wav()], |bytes| {
        let decoded = Sound::decode(Cursor::new(bytes.to_vec()), &Unwatched);
        assert!(
            !decoded.as_ref().is_err_and(|error| error.message == "the recording is damaged"),
            "a decoder panicked"
        );
        decoded.is_ok()
    });
}
