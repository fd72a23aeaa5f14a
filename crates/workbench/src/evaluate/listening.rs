//! Alignment against recordings whose true times are known.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use prosody::{Heard, Scores};
use serde::Deserialize;
use task::{ErrorKind, Muted, Result, Watcher};
use verse::Poem;

use super::Figure;
use crate::{Study, Workbench, files};

#[derive(Deserialize)]
struct Truth {
    group: String,
    text: String,
    audio: String,
    times: Vec<Option<[f64; 2]>>,
    emphasised: Vec<bool>,
}

impl Workbench {
    /// `folder` holds the recordings and their `truth.jsonl`. Each is also tried with another poem of its group.
    pub fn alignment_figures(&self, folder: &Path, watcher: &dyn Watcher) -> Result<Vec<Figure>> {
        const NEAR: f64 = 0.1;
        let truths: Vec<Truth> = files::read_records(&folder.join("truth.jsonl"))?;
        self.aligner(&self.settings.aligner, watcher)?;
        let (mut edges, mut errors, mut emphases, mut skipped, mut kept) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut accepted, mut refused, mut duration, mut spent) = (Vec::new(), Vec::new(), 0.0, 0.0);
        for (index, truth) in truths.iter().enumerate() {
            watcher.step("aligning", index, truths.len())?;
            let sound = Arc::new(files::read_sound(&folder.join(&truth.audio), watcher)?);
            let hear = |text: &str| match self.analyze(
                &Study { poem: Poem::verbatim(text), sound: Some(sound.clone()), ..Study::default() },
                &Muted(watcher),
            ) {
                Err(error) if error.kind == ErrorKind::Mismatch => Ok(None),
                report => report.map(|report| {
                    Some(report.result.analysis.lines.into_iter().map(|line| line.heard).collect::<Vec<Heard>>())
                }),
            };
            let start = Instant::now();
            let heard = hear(&truth.text)?;
            (duration, spent) = (duration + sound.duration(), spent + start.elapsed().as_secs_f64());
            accepted.push(heard.is_some());
            let shares_no_line = |other: &&Truth| !other.text.lines().any(|line| truth.text.contains(line));
            if let Some(other) = truths[index..]
                .iter()
                .chain(&truths)
                .filter(shares_no_line)
                .min_by_key(|other| other.group != truth.group)
            {
                refused.push(hear(&other.text)?.is_none());
            }
            for (line, heard) in heard.iter().flatten().enumerate() {
                let Some([start, end]) = truth.times[line] else {
                    skipped.push(heard.start.is_none());
                    continue;
                };
                kept.push(heard.start.is_some());
                edges.extend([(heard.start, start), (heard.end, end)].map(|(found, real)| {
                    (&truth.group, found.is_some_and(|found| (found - real).abs() <= NEAR + 1e-6))
                }));
                if let Some(&Some([next, _])) = truth.times.get(line + 1) {
                    errors.push(heard.pause.map_or(f64::INFINITY, |pause| (pause - (next - end)).abs()));
                    emphases.push((usize::from(truth.emphasised[line]), heard.emphasised.map(usize::from)));
                }
            }
        }
        watcher.step("aligning", truths.len(), truths.len())?;
        errors.sort_by(f64::total_cmp);
        let groups: BTreeSet<_> = truths.iter().map(|truth| &truth.group).collect();
        let by_group = groups.into_iter().map(|group| {
            Figure::share(
                format!("line edges within 100 ms: {group}"),
                edges.iter().filter(|edge| edge.0 == group).map(|edge| edge.1),
            )
        });
        let overall = [
            Figure::new(
                "pause length, median error in seconds",
                errors.get(errors.len() / 2).copied().unwrap_or(f64::NAN),
                errors.len(),
            ),
            Figure::new(
                "emphasised against unemphasised breaks, macro F",
                Scores::new(&["no", "yes"], &emphases).macro_f,
                emphases.len(),
            ),
            Figure::share("skipped lines found", skipped),
            Figure::share("read lines found", kept),
            Figure::share("wrong recordings refused", refused),
            Figure::share("right recordings accepted", accepted),
            Figure::new("times real time", duration / spent, truths.len()),
        ];
        Ok(by_group.chain(overall).collect())
    }
}
