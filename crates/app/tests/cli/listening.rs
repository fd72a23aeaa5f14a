//! Recordings with known times, spoken by espeak-ng and encoded by ffmpeg.

use std::io::Cursor;
use std::process::Command;

use serde_json::Value;
use workbench::{Sound, Unwatched};

use crate::support::{Desk, lines};

const RATE: f64 = 16_000.0;

#[derive(Default)]
struct Take {
    samples: Vec<f32>,
    spans: Vec<[f64; 2]>,
}

fn hiss(at: usize) -> f32 {
    let mixed = (at as u32).wrapping_mul(0x9E37_79B9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 16) as f32 / 32_768.0 - 1.0
}

impl Take {
    /// Each text is followed by its gap.
    fn of(voice: &str, parts: &[(&str, f64)]) -> Self {
        parts
            .iter()
            .fold(Self::default().wait(0.5, 0.0), |take, &(text, gap)| take.say(voice, text, 1.0).wait(gap, 0.0))
    }

    fn say(mut self, voice: &str, text: &str, gain: f32) -> Self {
        let wav = Command::new("espeak-ng")
            .args(["--stdout", "-s", "150", "-v", voice, text])
            .output()
            .expect("espeak-ng is installed")
            .stdout;
        let samples = Sound::decode(Cursor::new(wav), &Unwatched).unwrap().samples;
        let is_loud = |sample: &f32| sample.abs() > 0.015;
        let start = self.samples.len() as f64 / RATE;
        self.samples.extend(
            samples[samples.iter().position(is_loud).unwrap()..samples.iter().rposition(is_loud).unwrap()]
                .iter()
                .map(|sample| gain * sample),
        );
        self.spans.push([start, self.samples.len() as f64 / RATE]);
        self
    }

    fn wait(mut self, seconds: f64, noise: f32) -> Self {
        self.samples.extend((0..(seconds * RATE) as usize).map(|at| noise * hiss(at + 77)));
        self
    }

    fn wav(&self) -> Vec<u8> {
        Sound {
            samples: self.samples.iter().enumerate().map(|(at, sample)| sample + 3e-4 * hiss(at)).collect(),
            notices: Vec::new(),
        }
        .wav()
    }

    /// Aligns `text`, whose lines must lie on the spans `wanted`, or be unread.
    #[track_caller]
    fn check(&self, text: &str, language: &str, wanted: &[Option<usize>]) -> Value {
        let report = Desk::with_real_models()
            .write("a.txt", text)
            .write("a.wav", self.wav())
            .json(&format!("analyze a.txt --audio a.wav --language {language}"));
        assert_eq!(lines(&report).len(), wanted.len());
        for (line, wanted) in lines(&report).iter().zip(wanted.iter().map(|span| span.map(|span| self.spans[span]))) {
            let found = line["start"].as_f64().zip(line["end"].as_f64());
            let agree = found.zip(wanted).map_or(found.is_none() && wanted.is_none(), |((start, end), [from, to])| {
                (start - from).abs() < 0.1 && (end - to).abs() < 0.1
            });
            assert!(agree, "{}: {found:?}, not {wanted:?}", line["text"]);
        }
        report
    }
}

const POEM: [&str; 6] = [
    "The ferry has left and the lamps are lit",
    "my brother is mending his nets",
    "the bread has gone hard in my pocket",
    "and nobody asks where I was",
    "a dog is asleep by the customs house",
    "the water remembers the rain",
];

fn reading(numbers: &[usize]) -> Take {
    Take::of("en", &numbers.iter().map(|&number| (POEM[number], 0.5)).collect::<Vec<_>>())
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn talk_afterwards_and_unspoken_front_matter_stay_out_of_the_lines() {
    let take = (0..18).fold(reading(&[0, 1, 2, 3]), |take, _| {
        take.say("en", "Thank you all for coming, there will be books for sale at the back.", 1.0).wait(0.8, 0.0)
    });
    let report = take.check(
        &format!("Harbour\nfor M.\n3 May 1987\n\n{}", POEM[..4].join("\n")),
        "en",
        &[Some(0), Some(1), Some(2), Some(3)],
    );
    assert!(report["reading"]["unmatched"].as_array().unwrap().last().unwrap()[1].as_f64() > Some(80.0));
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn skipped_and_cut_off_lines_are_unread_and_have_no_pause() {
    let report =
        reading(&[0, 1, 4, 5]).check(&POEM.join("\n"), "en", &[Some(0), Some(1), None, None, Some(2), Some(3)]);
    assert!(lines(&report)[1]["pause"].is_null() && report["reading"]["coverage"] == 0.67);
    assert!(lines(&reading(&[0, 1, 2]).check(&POEM.join("\n"), "en", &[Some(0), Some(1), Some(2), None, None, None]))[2]["pause"].is_null());
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn the_recording_of_another_poem_is_refused() {
    Desk::with_real_models()
        .write("a.txt", POEM[..3].join("\n"))
        .write("a.wav", reading(&[3, 4, 5]).wav())
        .run("analyze a.txt --audio a.wav")
        .fails(1, "does not seem to be a reading");
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn refrains_repeated_words_and_short_lines_each_get_their_own_span() {
    let gate =
        [("the gate is shut", 0.3), ("the gate is shut", 1.2), ("is shut the gate", 0.6), ("the gate is shut", 0.5)];
    let lorries = [
        ("all the long wet afternoon the lorries climbed the hill", 0.4),
        ("no", 0.4),
        ("they stood", 0.0),
        ("come in come in come in the cold", 0.5),
    ];
    let [_, report] = [gate, lorries]
        .map(|parts| Take::of("en", &parts).check(&parts.map(|part| part.0).join("\n"), "en", &[0, 1, 2, 3].map(Some)));
    assert_eq!(lines(&report)[3]["words"].as_array().unwrap().len(), 8);
    assert_eq!(
        lines(&report).iter().map(|line| line["emphasised"].as_bool()).collect::<Vec<_>>(),
        [Some(true), Some(true), Some(false), None]
    );
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn a_false_start_is_other_speech_and_lowers_the_confidence() {
    let take =
        Take::of("en", &[("salt on the", 0.3), ("sorry", 0.4), ("salt on the stair", 0.5), ("rain in the hall", 0.5)]);
    let report = take.check("salt on the stair\nrain in the hall", "en", &[Some(2), Some(3)]);
    assert!(
        lines(&report)[0]["confidence"].as_f64() < lines(&report)[1]["confidence"].as_f64()
            && !report["reading"]["unmatched"][0].is_null()
    );
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn pauses_are_measured_through_room_tone_and_breath_and_stay_inside_a_line() {
    Take::of("de", &[("Nein.", 1.5), ("Es schneit.", 0.5)]).check("Nein.\nEs schneit.", "de", &[Some(0), Some(1)]);
    let breathing = Take::default()
        .wait(15.0, 0.0)
        .say("en", POEM[0], 1.0)
        .wait(0.25, 0.0)
        .wait(0.35, 0.015)
        .wait(0.2, 0.0)
        .say("en", POEM[1], 1.0)
        .wait(0.5, 0.0);
    breathing.check(&POEM[..2].join("\n"), "en", &[Some(0), Some(1)]);
    let mut halting = Take::of("en", &[("the ferry has left", 1.5), ("and the lamps are lit", 0.1), (POEM[1], 0.5)]);
    halting.spans[0][1] = halting.spans[1][1];
    halting.check(&POEM[..2].join("\n"), "en", &[Some(0), Some(2)]);
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn whispers_clusters_and_lines_of_marks_are_kept() {
    let whispered = Take::default()
        .wait(0.5, 0.0)
        .say("de", "[[s:s:s: f:f:f: pst]]", 0.12)
        .wait(0.6, 0.0)
        .say("de", "und dann laut", 1.0)
        .wait(0.5, 0.0);
    assert!(lines(&whispered.check("sss fff pst\nund dann laut", "de", &[Some(0), Some(1)]))[0]["pitch"].is_null());
    let clusters = [("krrtschnk", 0.6), ("t t t", 0.6), ("h", 0.6), ("brrm-pf", 0.5)];
    assert_eq!(
        Take::of("de", &clusters).check(&clusters.map(|part| part.0).join("\n"), "de", &[0, 1, 2, 3].map(Some))["styles"]
            [0],
        "lettristic-decomposition"
    );
    let marks = Take::of("en", &[("wait", 1.0), ("now", 0.5)]).check(
        "wait\n\u{2014} \u{2014} \u{2014}\n?\nnow",
        "en",
        &[Some(0), None, None, Some(1)],
    );
    assert!(lines(&marks)[0]["pause"].as_f64() > Some(0.9));
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn numerals_are_timed_and_their_guessed_readings_listed() {
    let german =
        Take::of("de", &[("im Winter neunzehnhundertsiebenundachtzig", 0.5), ("drei Krähen am zweiten Mai", 0.5)]);
    assert!(
        german.check("im Winter 1987\n3 Krähen am 2. Mai", "de", &[Some(0), Some(1)])["warnings"]
            .to_string()
            .contains("'zweiten'")
    );
    let english =
        Take::of("en", &[("platform nine and the six fifteen gone", 0.5), ("she said the miller's facade", 0.5)]);
    assert!(english.check("platform 9 & the 6:15 gone\nshe said 'the miller's façade'", "en", &[Some(0), Some(1)])["warnings"].to_string().contains("'six fifteen'"));
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn a_reading_of_four_hundred_lines_aligns_and_a_bad_patch_costs_only_its_own() {
    let text = |number: usize| format!("{} on day {number}", POEM[number % 6]);
    let take = (0..400).fold(Take::default(), |take, number| {
        if number == 200 { take.say("en", "o", 0.0).wait(3.0, 0.1) } else { take.say("en", &text(number), 1.0) }
            .wait(0.4, 0.0)
    });
    let report = Desk::with_real_models()
        .write("a.txt", (0..400).map(text).collect::<Vec<_>>().join("\n"))
        .write("a.wav", take.wav())
        .json("align a.txt a.wav");
    let right = lines(&report)
        .iter()
        .zip(&take.spans)
        .filter(|(line, [start, _])| line["start"].as_f64().is_some_and(|found| (found - start).abs() < 0.1));
    assert!(right.count() >= 390 && take.samples.len() as f64 / RATE > 24.0 * 60.0);
}

#[test]
#[ignore = "needs the aligner and espeak-ng"]
fn corrections_and_other_timings_are_never_lost_and_a_new_take_is_heard_anew() {
    let desk = Desk::with_real_models();
    let run = || desk.json("analyze --corpus in --out out");
    desk.write("in/a.txt", POEM[..2].join("\n")).write("in/a.wav", reading(&[0, 1]).wav());
    run();
    let first = desk.read("out/timings/a.TextGrid");
    desk.write("in/a.wav", Take::of("en", &[(POEM[0], 1.0), (POEM[1], 0.5)]).wav());
    run();
    let corrected = desk.read("out/timings/a.TextGrid").replace("name = \"word\"", "name = \"mine\"");
    desk.write("out/timings/a.TextGrid", &corrected).run("models clear-results");
    run();
    assert!(desk.read("out/timings/a.TextGrid") == corrected && !corrected.contains(&first[first.len() - 200..]));
    desk.json("align in/a.txt in/a.wav -o out/timings/a.TextGrid");
    assert_eq!(desk.read("out/timings/a.TextGrid.1.bak"), corrected);
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_keeps_its_length_and_a_click_at_one_second() {
    let desk = Desk::new();
    desk.write("a.wav", Take::default().wait(1.0, 0.0).wait(0.01, 0.8).wait(8.99, 0.0).wav());
    let formats = [
        "a.flac",
        "a.aiff",
        "a.mp3",
        "-q:a 4 vbr.mp3",
        "a.ogg",
        "a.m4a",
        "-c:a alac alac.m4a",
        "a.opus",
        "-c:a libopus opus.ogg",
        "-ac 2 -c:a libopus a.webm",
        "-c:a pcm_s24le -ac 2 wide.wav",
        "-ar 24000 he.m4a",
    ];
    for format in formats {
        assert!(
            Command::new("ffmpeg")
                .args(["-v", "error", "-i", "a.wav", "-ar", "48000"])
                .args(format.split(' '))
                .current_dir(desk.path(""))
                .status()
                .unwrap()
                .success()
        );
        let mut file = std::fs::read(desk.path(format.rsplit(' ').next().unwrap())).unwrap();
        if format.contains("he.") {
            // ffmpeg has no HE-AAC encoder, so plain AAC at 24 kHz is declared to be the core of HE-AAC at 48 kHz.
            let at = file.windows(5).position(|config| config == [0x13, 0x08, 0x56, 0xE5, 0x00]).unwrap();
            file[at..at + 5].copy_from_slice(&[0x2B, 0x09, 0x88, 0x00, 0x00]);
        }
        let sound = Sound::decode(Cursor::new(file), &Unwatched).unwrap_or_else(|error| panic!("{format}: {error}"));
        let click = sound.samples.iter().position(|sample| sample.abs() > 0.25).unwrap() as f64 / RATE;
        assert!(
            (click - 1.0).abs() < 0.005 && (sound.duration() - 10.0).abs() < 0.025,
            "{format}: click at {click} of {}",
            sound.duration()
        );
    }
}
