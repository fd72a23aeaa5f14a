//! Shows what a translation lost.

use versewave_workbench::{Poem, Result, Study, Unwatched, Workbench, compare};

fn main() -> Result<()> {
    let workbench = Workbench::default();
    let analyze = |text: &str| workbench.analyze(&Study::new("poem", Poem::verbatim(text), None), &Unwatched);
    let source = analyze("Wir trugen den\nTisch in den nassen\nGarten und warteten.")?;
    let translation = analyze("We carried the table into the wet garden.\nWe waited.")?;
    let comparison = compare(&source, &translation, None)?.result.comparison;
    println!("{:?}", comparison.verdict);
    for change in comparison.changes {
        println!("{:?}: {}", change.fate, change.reason);
    }
    Ok(())
}
