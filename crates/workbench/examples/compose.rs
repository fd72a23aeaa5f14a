//! Writes a quatrain, and offers other last lines for it.

use versewave_workbench::{Recipe, Result, Unwatched, Workbench};

fn main() -> Result<()> {
    let workbench = Workbench::default();
    let recipe = Recipe { topics: vec!["grief".parse()?, "ocean:8:2".parse()?], seed: Some(1), ..Recipe::default() };
    let text = workbench.compose(recipe.clone(), &Unwatched)?.result.poem.text;
    println!("{text}\n\nOr:");
    let poem = text.lines().take(3).map(str::to_owned).collect();
    for line in workbench.suggest(Recipe { poem, ..recipe }, None, 3, &Unwatched)?.result.suggestions {
        println!("{}", line.text);
    }
    Ok(())
}
