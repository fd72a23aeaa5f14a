//! Timings in and out, and what a reading adds to the verdict.

use std::collections::BTreeMap;

use audio::{RATE, Sound};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use verse::Poem;
use verse::formats::decode;
use versewave_prosody::{Analysis, Cue, Style, TimingFormat, Timings};

fn cue(start: f64, end: f64, text: &str) -> Cue {
    Cue { start, end, text: text.to_owned() }
}

fn heard(text: &str, timings: &str, sound: Option<&Sound>) -> task::Result<Analysis> {
    let poem = Poem::verbatim(text);
    let mut analysis = Analysis::new(&poem);
    analysis.hear(&Timings::parse(timings)?.fit(&poem, sound)?, sound);
    Ok(analysis)
}

/// A tone during each span.
fn tones(spans: &[(f64, f64)], duration: f64) -> Sound {
    let sample = |at: usize| {
        f32::from(spans.iter().any(|&(start, end)| (start..end).contains(&(at as f64 / RATE as f64))))
            * 0.3
            * (at as f32 * 0.08).sin()
    };
    Sound { samples: (0..(duration * RATE as f64) as usize).map(sample).collect(), notices: Vec::new() }
}

fn short_grid(tier: &str, intervals: &[(f64, f64, &str)]) -> String {
    let rows: String = intervals.iter().map(|(start, end, text)| format!("{start}\n{end}\n\"{text}\"\n")).collect();
    format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n0\n9\n<exists>\n1\n\"IntervalTier\"\n\"{tier}\"\n0\n9\n{}\n{rows}",
        intervals.len()
    )
}

#[test]
fn textgrids_are_read_in_either_form_and_any_encoding() {
    let short =
        format!("\u{FEFF}{}", short_grid("line", &[(0.0, 1.5, ""), (1.5, 9.0, "er rief \"\"Tür\"\"\nund ging")]));
    let timings =
        Timings::parse(&decode(&short.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>())).unwrap();
    assert_eq!(timings.lines, [cue(1.5, 9.0, "er rief \"Tür\"\nund ging")]);
    let long = format!("\u{FEFF}{}", timings.write(TimingFormat::TextGrid).replace('\n', "\r\n"));
    assert_eq!(Timings::parse(&decode(long.as_bytes())).unwrap(), timings);
}

#[test]
fn labels_and_subtitles_are_read_in_their_dialects() {
    assert_eq!(
        Timings::parse("1,050000\t2,400000\tAm Ufer\n\\\t100\t200\n").unwrap().lines,
        [cue(1.05, 2.4, "Am Ufer")]
    );
    let srt = "1\n00:00:01,000 --> 00:00:02,000\n3\n\n2\n00:00:02,000 --> 00:00:03,000\n2\n\n3\n00:00:03,000 --> 00:00:04,000\n1961\n\n4\n00:00:04,000 --> 00:00:05,000\n\u{2028}low tide";
    assert_eq!(
        Timings::parse(srt).unwrap().lines.iter().map(|cue| cue.text.as_str()).collect::<Vec<_>>(),
        ["3", "2", "1961", "\u{2028}low tide"]
    );
}

#[test]
fn any_cues_survive_every_format() {
    let pieces = ["she said", "\"stay\"", "&", "<left>", "Tür", "-->", "3", "&amp;", "[1]", "!", "="];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
    for _ in 0..200 {
        let draw = |index: i32| {
            let text: Vec<_> = (0..random.random_range(1..5)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            cue(f64::from(index), f64::from(index * 1000 + random.random_range(1..=1000)) / 1000.0, &text.join(" "))
        };
        let timings = Timings { lines: (0..4).map(draw).collect(), ..Timings::default() };
        for format in [TimingFormat::TextGrid, TimingFormat::Audacity, TimingFormat::Srt, TimingFormat::Vtt] {
            assert_eq!(Timings::parse(&timings.write(format)).unwrap().lines, timings.lines, "{format:?}");
        }
    }
}

#[test]
fn timings_that_do_not_fit_are_an_error_with_both_numbers() {
    let labels = "0.5\t2.0\t\n2.6\t4.1\n";
    assert_eq!(heard("one line\nand another", labels, None).unwrap().lines[0].heard.pause, Some(0.6));
    assert_eq!(heard("a\nb\nc", labels, None).err().unwrap().message, "the timings have 2 lines, but the poem has 3");
    assert_eq!(
        heard("a\nb", labels, Some(&tones(&[], 3.0))).err().unwrap().message,
        "line 2 ends at 4.1 s, but the recording is 3.0 s long"
    );
}

#[test]
fn lines_are_derived_from_a_word_tier() {
    let words = [
        (0.0, 0.5, "<p:>"),
        (0.5, 0.8, "the"),
        (0.8, 1.1, "ash"),
        (1.1, 1.5, "grey"),
        (1.5, 2.0, ""),
        (2.0, 2.4, "dawn"),
        (2.4, 2.8, "<unk>"),
        (2.8, 3.0, "us"),
    ];
    for tier in ["words", "ORT-MAU"] {
        let lines = heard("The ash-grey\ndawn bewakes us.", &short_grid(tier, &words), None).unwrap().lines;
        assert_eq!(
            (lines[0].heard.start, lines[0].heard.pause, lines[1].heard.end, lines[0].heard.words.len()),
            (Some(0.5), Some(0.5), Some(3.0), 2)
        );
    }
}

#[test]
fn pauses_between_subtitles_come_from_the_sound() {
    let vtt = "WEBVTT\n\n00:00.500 --> 00:03.000\nlow tide\n\n00:03.000 --> 00:05.000\none gull\n";
    let first = |sound| heard("low tide\none gull", vtt, sound).unwrap().lines.remove(0).heard;
    let sound = tones(&[(0.5, 2.0), (3.0, 4.0)], 5.0);
    assert_eq!(first(None).pause, None);
    let heard = first(Some(&sound));
    assert!((heard.pause.unwrap() - 1.0).abs() < 0.07 && (heard.pitch.unwrap() - 204.0).abs() < 3.0, "{heard:?}");
}

#[test]
fn the_readers_pauses_decide_between_a_pair_of_styles() {
    let styles = |pause: f64| {
        let labels: String = (0..4)
            .map(|line| format!("{}\t{}\t\n", f64::from(line) * (1.3 + pause), f64::from(line) * (1.3 + pause) + 1.3))
            .collect();
        heard("We sat down on the cold\nsteps and we waited for the\ntide to come back with our\nlittle boat in its arms.", &labels, None).unwrap().styles
    };
    assert_eq!((styles(0.03), styles(0.7)), (vec![Style::StrongEnjambment], vec![Style::GesticRhythm]));
}

#[test]
fn a_correction_moves_its_neighbour_and_cannot_end_before_it_starts() {
    let alignment = || Timings::parse("0\t1\t\n1.5\t3\t\n").unwrap().fit(&Poem::verbatim("a\nb"), None).unwrap();
    assert_eq!(
        alignment().corrected(&BTreeMap::from([(1, [0.8, 3.0])]), None).unwrap().lines[0].as_ref().unwrap().end,
        0.8
    );
    assert!(alignment().corrected(&BTreeMap::from([(1, [1.5, 1.2])]), None).is_err());
}

#[test]
fn labels_find_their_lines_past_a_title_a_false_start_a_typo_and_a_skipped_line() {
    let poem =
        "the ferry has left\nwe walked home\nthe dog is asleep\nnobody asks\nit rains\nthe bread is hard\nI wait";
    let labels = "0\t1\tHarbour\n2\t3\tthe ferry has left\n4\t5\twe walkd home\n6\t7\tthe dog is asleep\n7.5\t8\ter\n9\t10\tnobody asks\n11\t12\tit rains\n13\t14\tI wait";
    let lines = heard(poem, labels, None).unwrap().lines;
    assert_eq!(
        lines.iter().map(|line| line.heard.start.unwrap_or(-1.0)).collect::<Vec<_>>(),
        [2.0, 4.0, 6.0, 9.0, 11.0, -1.0, 13.0]
    );
    assert_eq!(lines[2].heard.pause, Some(0.5));
}

#[test]
fn words_that_are_spelled_otherwise_invent_no_pause() {
    let said = "it was the long summer of nineteen fourteen sleeping on the lawn all day";
    let words: Vec<_> =
        (0..).zip(said.split(' ')).map(|(at, word)| (f64::from(at) / 2.0, f64::from(at + 1) / 2.0, word)).collect();
    let poem = "it was the long summer of 1914\nsleepin' on the lawn all day";
    assert_eq!(heard(poem, &short_grid("words", &words), None).unwrap().lines[0].heard.pause, Some(0.0));
}
