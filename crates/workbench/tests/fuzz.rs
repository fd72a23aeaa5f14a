//! Seeded mutations of a sample of each format that the project parses. None may panic. `FUZZ_ROUNDS` runs more.

use std::io::Cursor;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use versewave_workbench::{Analysis, Paratext, Poem, Sound, TimingFormat, Timings, Unwatched, formats};

fn fuzz(samples: &[&[u8]], parse: impl Fn(&[u8]) -> bool) {
    const SPLICES: [&str; 14] =
        ["\n", "\"", "-->", "\t", "-1", "1e99", "ü", "<", "[", "\u{2028}", "0", "99999999999999999999", " 5\n", "-"];
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1_500, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for round in 0..rounds {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(round);
        let mut bytes = samples.choose(&mut random).unwrap().to_vec();
        for _ in 0..random.random_range(1..6) {
            let from = random.random_range(0..=bytes.len());
            let to = bytes.len().min(from + random.random_range(0..12));
            let new = match random.random_range(0..4) {
                0 => Vec::new(),
                1 => bytes[from..to].repeat(3),
                2 => (from..to).map(|_| random.random()).collect(),
                _ => SPLICES.choose(&mut random).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(from..to, new);
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&bytes)));
        accepted +=
            u64::from(outcome.unwrap_or_else(|_| panic!("round {round}: {:?}", String::from_utf8_lossy(&bytes))));
    }
    assert!(accepted > rounds / 50 && accepted < rounds, "{accepted} of {rounds} were accepted");
}

#[test]
fn no_poem_file_panics() {
    let tei = r#"<TEI><div type="poem" xml:lang="de"><head>Hang</head><lg><l rend="indent(2)">Am grü-<lb/>nen<note>x</note></l><l part="I"><choice><sic>a</sic><corr>b</corr></choice><gap/></l></lg></div></TEI>"#;
    let plain = "Harbour\nfor M.\n\nI\nThe ferry’s gone, the\nsea-\nlight too.   5\n\nII\n\tkrk tss 1987\n\nMay 1987";
    fuzz(
        &[
            tei.as_bytes(),
            plain.as_bytes(),
            "---\na: b\n---\n# Title\n\n  one *line*<br>\n- and ü\n\n> more".as_bytes(),
        ],
        |bytes| {
            ["a.txt", "a.md"]
                .iter()
                .flat_map(|name| formats::read(bytes, name, Paratext::SetAside))
                .flatten()
                .map(|poem| Analysis::new(&poem).lines.len())
                .sum::<usize>()
                > 0
        },
    );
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
