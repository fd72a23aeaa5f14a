//! The results of a cross-validation.

use workbench::{Input, Scores, Trained};

use super::{BOLD, FAINT};

fn names(inputs: &[Input]) -> String {
    inputs.iter().map(|input| format!("{input:?}").to_lowercase()).collect::<Vec<_>>().join(" + ")
}

/// Each class's scores, and beside them its row of the confusion matrix, shaded by share.
fn table(heading: &str, scores: &Scores) -> String {
    let width = scores.classes.iter().map(|class| class.label.chars().count()).max().unwrap_or(0);
    let numbers: String = (1..=scores.classes.len()).map(|number| format!("{number:5}")).collect();
    let mut text = format!(
        "\n{BOLD}{heading}: weighted F {:.2}{BOLD:#} (majority baseline {:.2})\n",
        scores.weighted_f, scores.majority_baseline
    );
    text += &format!(
        "{FAINT}   {:width$}  poems  prec.  recall     F   taken for\n{:indent$}{numbers}{FAINT:#}\n",
        "",
        "",
        indent = width + 32
    );
    for ((number, class), row) in (1..).zip(&scores.classes).zip(&scores.confusion) {
        let shaded: String = row
            .iter()
            .map(|&count| format!("{count:4}{}", [' ', '░', '▒', '▓', '█'][(4 * count).div_ceil(class.cases.max(1))]))
            .collect();
        let [precision, recall] =
            [class.precision, class.recall].map(|share| share.map_or("-".to_owned(), |share| format!("{share:.2}")));
        text += &format!(
            "{number:2} {:width$} {:6} {precision:>6} {recall:>7} {:5.2}  {shaded}\n",
            class.label, class.cases, class.f
        );
    }
    text
}

pub fn view(trained: &Trained) -> String {
    let mut text = format!("Trained on {} poems: {}.\n", trained.poems, names(&trained.inputs));
    text.extend(trained.scores.iter().map(|scores| table("Random folds", scores)));
    text.extend(trained.by_poet.iter().map(|scores| table("Each poet in one fold", scores)));
    for ablation in &trained.ablation {
        let [random, by_poet] = [&ablation.random_folds, &ablation.by_poet]
            .map(|scores| scores.as_ref().map_or("-".to_owned(), |scores| format!("{:.2}", scores.weighted_f)));
        text += &format!("\n{:28} weighted F {random}, by poet {by_poet}", names(&ablation.inputs));
    }
    text
}
