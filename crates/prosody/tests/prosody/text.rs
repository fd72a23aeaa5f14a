//! What is found in a poem's text. None of these poems is among those that the gates learned from.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use verse::grammar::BreakKind::{self, Strong, Weak};
use verse::{Language, Poem};
use versewave_prosody::{Analysis, Comparison, Device, Fate, Motion, Style, Verdict};

fn analyse(text: &str) -> Analysis {
    Analysis::new(&Poem::verbatim(text))
}

fn german(text: &str) -> Analysis {
    Analysis::new(&Poem { language: Some(Language::German), ..Poem::verbatim(text) })
}

fn breaks(analysis: &Analysis) -> Vec<Option<BreakKind>> {
    analysis.lines.iter().map(|line| line.break_kind).collect()
}

fn shows(analysis: &Analysis, device: Device) -> bool {
    analysis.lines.iter().flat_map(|line| &line.evidence).any(|evidence| evidence.device == device)
}

const BROKEN: &str = "Am Abend trugen wir den\nStuhl hinaus in den nassen\nHof und warteten auf das\nLicht.";
const PLAIN: &str = "In the evening we carried the chair out.\nThe yard was wet.\nWe waited for the light.";

#[test]
fn a_break_after_an_article_is_strong_and_says_why() {
    assert_eq!(breaks(&analyse("we waited for the\ntide to turn")), [Some(Strong), None]);
    let line = analyse("Wir gingen am Abend über den\nHof und schwiegen.").lines.remove(0);
    assert_eq!(
        (line.evidence[0].reason.as_str(), &line.text[line.evidence[0].span.clone()]),
        ("splits the article 'den' from its noun 'Hof'", "den")
    );
    assert_eq!(line.motion, Some(Motion::Anticipates));
}

#[test]
fn breaks_need_neither_punctuation_nor_capitals() {
    let poem = analyse(
        "the old man at the window\nwatches the street\nhis daughter has not come\nhe puts the kettle on the\nstove",
    );
    assert_eq!(breaks(&poem), [Some(Weak), Some(BreakKind::None), Some(BreakKind::None), Some(Strong), None]);
}

#[test]
fn spellings_of_one_text_are_judged_alike() {
    let judged = |text: &str| {
        let analysis = analyse(&format!("{text}\nnoch lange in der Nacht zu hören ist."));
        (breaks(&analysis), analysis.disfluency, analysis.lines[0].phrases.len())
    };
    for spellings in [
        &["daß der Fluß", "dass der Fluss", "DASS DER FLU\u{1E9E}"][..],
        &["scho\u{308}n die Mu\u{308}hle", "schön die Mühle"],
        &["Das Wa\u{17F}\u{17F}er i\u{17F}t \u{17F}cho\u{364}n / vnd kalt", "Das Wasser ist schön, und kalt"],
    ] {
        assert!(spellings.iter().all(|text| judged(text) == judged(spellings[0])), "{spellings:?}");
    }
    let [a, b, c] = ["\u{2019}", "'", "\u{2BC}"]
        .map(|mark| analyse(&format!("it{mark}s the ash-grey dawn\nthat wakes the birds again")));
    assert!(
        [&b, &c].iter().all(|other| other.disfluency == a.disfluency && other.lines[0].scansion == a.lines[0].scansion)
            && c.lines[0].text.contains('\u{2BC}')
    );
}

#[test]
fn syllables_keep_elisions_whole_and_come_as_a_range() {
    let scansion = |text: &str| analyse(text).lines.remove(0).scansion.unwrap();
    assert_eq!(scansion("the sailors\u{2019} wives, \u{2019}tis said").syllables, 6);
    assert_eq!(german("ich hab\u{2019} die ew\u{2019}ge Ruh\u{2019}").lines[0].syllable_count(&Language::German), 6);
    assert_eq!(scansion("every flower under heaven").syllable_range, [6, 9]);
    assert_eq!(
        analyse(
            "I left the lamp alight\nand walked down to the sea\nit burned there all the night\nand no one came for me"
        )
        .rhyme_scheme
        .unwrap(),
        "abab"
    );
}

#[test]
fn a_split_word_a_suspended_compound_and_a_soft_hyphen_differ() {
    assert_eq!(breaks(&german("das Winter-\nlicht")), [Some(Strong), None]);
    assert!(german("Sonn-\nund Feiertage").lines[0].evidence[0].reason.contains("suspends the compound"));
    assert!(!shows(&german("das Winter\u{AD}licht ist kalt"), Device::StrongBreak));
}

#[test]
fn each_style_that_text_can_show_is_found() {
    let cases = [
        (PLAIN, &[Style::Cadence][..]),
        (
            "The woman from the bakery\ncarries a tray of loaves\nacross the empty square,\nand two grey pigeons\nfollow her to the door.",
            &[Style::Parlando, Style::VariableFoot],
        ),
        (BROKEN, &[Style::StrongEnjambment, Style::GesticRhythm]),
        (
            "the window holds the winter\nthe winter holds the window\nholds the winter the window\nwinter the window the holds",
            &[Style::Permutation],
        ),
        ("Asche.\nEin Stuhl, leer.\nDraußen Schnee.\nKrähen, Draht.\nKein Brief.", &[Style::Ellipsis]),
        ("olo bulu\nrakka tu\nzimbala fonda mirelu\nbasso tikala", &[Style::SyllabicDecomposition]),
        ("krrtschnk\nt t t\nh\nbrrm-pf", &[Style::LettristicDecomposition]),
    ];
    let places = cases.map(|(text, styles)| {
        let analysis = analyse(text);
        let (place, [low, high]) = analysis.disfluency.zip(analysis.interval).unwrap();
        assert!(
            analysis.styles == styles && low <= place && place <= high && !analysis.deciding_lines.is_empty(),
            "{text}: {:?}",
            analysis.styles
        );
        place
    });
    assert!(places.is_sorted(), "{places:?}");
}

#[test]
fn a_refrain_is_no_permutation_and_a_coinage_no_decomposition() {
    let refrain = analyse(
        "I walked by the river at noon.\nThe water is cold and deep.\nMy sister was calling the cows.\nThe water is cold and deep.\nThe bell had begun in the town.\nThe water is cold and deep.",
    );
    assert!(refrain.styles == [Style::Cadence] && !shows(&refrain, Device::Permutation));
    assert!(!shows(
        &german("Schneeherzstunde\nNachtbrunnen, Steinatem\nLichtwurzeln wachsen"),
        Device::SyllabicDecomposition
    ));
}

#[test]
fn too_little_text_and_a_third_language_are_undecided() {
    assert!(analyse("moss\nstone").styles.is_empty());
    let french =
        analyse("Le matin descend sur les toits de la\nville, et je marche dans une rue\nqui ne connaît pas mon nom.");
    assert!(
        french.language == Language::Other("fr".to_owned())
            && french.disfluency.is_none()
            && french.lines[0].break_kind.is_none()
            && !french.notices.is_empty()
    );
    assert_eq!(analyse("olo bulu\nrakka tu").language, Language::Undetermined);
}

#[test]
fn a_break_across_a_stanza_gap_weighs_more() {
    let place = |gap: &str| {
        analyse(&format!(
            "The kettle is on.\nThe dog is asleep.\nThe woman next door{gap}carries her washing in.\nIt starts to rain."
        ))
        .disfluency
    };
    assert!(place("\n\n") > place("\n"));
}

#[test]
fn a_smoothed_translation_is_more_fluent_and_its_losses_are_listed() {
    let (source, translation) = (analyse(BROKEN), analyse(PLAIN));
    let comparison = Comparison::new(&source, &translation, None).unwrap();
    assert!(comparison.verdict == Verdict::MoreFluent && comparison.shift.unwrap() < -2.0);
    assert_eq!(
        comparison
            .changes
            .iter()
            .filter(|change| change.fate == Fate::Lost && change.device == Device::StrongBreak)
            .count(),
        3
    );
    assert_eq!(Comparison::new(&translation, &source, None).unwrap().verdict, Verdict::LessFluent);
    assert_eq!(Comparison::new(&source, &source, None).unwrap().verdict, Verdict::Same);
    assert_eq!(Comparison::new(&source, &analyse("moss"), None).unwrap().verdict, Verdict::Undecided);
}

#[test]
fn an_omitted_line_is_paired_with_nothing() {
    let source = analyse(
        "Der Mond steht über dem Wald.\nMeine Mutter singt ein altes Lied vom Winter.\nDas Wasser ist kalt.\nEin Vogel schläft im Baum.",
    );
    let pairs = Comparison::new(
        &source,
        &analyse("The moon stands over the forest.\nThe water is cold.\nA bird sleeps in the tree."),
        None,
    )
    .unwrap()
    .pairs;
    assert_eq!(
        pairs.iter().map(|pair| (pair.source.len(), pair.translation.len())).collect::<Vec<_>>(),
        [(1, 1), (1, 0), (1, 1), (1, 1)]
    );
}

#[test]
fn any_text_gives_spans_within_its_lines_and_pairs_that_cover_both_poems() {
    let pieces = [
        "the ", "den ", "Tür", "-", "\n", "\n", "\n\n", "t ", "’", "1987", ". ", "— ", "ſ", "雪", "olo ", "runs ", "é",
        "ß",
    ];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    let mut draw = |len: usize| {
        analyse(&format!("a {}", (0..len).map(|_| *pieces.choose(&mut random).unwrap()).collect::<String>()))
    };
    for round in 0..200 {
        let (a, b) = (draw(round * 7 % 400), draw(round % 30));
        for line in &a.lines {
            assert!(
                line.evidence
                    .iter()
                    .map(|evidence| &evidence.span)
                    .chain(&line.phrases)
                    .all(|span| line.text.get(span.clone()).is_some())
            );
        }
        assert!(a.disfluency.is_none_or(|place| (1.0..=9.0).contains(&place)));
        assert!(Comparison::new(&a, &b, Some(Comparison::new(&a, &b, None).unwrap().pairs)).is_ok());
    }
}
