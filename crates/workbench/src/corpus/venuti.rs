//! Venuti's question for a whole corpus: are its translations more fluent than their sources?

use std::collections::BTreeMap;

use prosody::Verdict;
use serde::Serialize;

use crate::statistics::Estimate;
use crate::table::{cell, write_row};

pub(super) struct Placed {
    pub source: Option<String>,
    pub by_text: Option<f64>,
    pub by_reading: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Venuti {
    pub verdict: Verdict,
    /// Translation less source. Several translations of one poem count as one case.
    pub shift: Estimate,
    /// The disfluency of each source and of its translation.
    pub pairs: Vec<[f64; 2]>,
}

impl Venuti {
    /// With the table of the pairs.
    pub(super) fn of(poems: &BTreeMap<String, Placed>) -> (Vec<u8>, Option<Self>) {
        /// A mean shift that is surely smaller than this is none.
        const NEGLIGIBLE: f64 = 0.25;
        let (mut table, mut pairs, mut by_source) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<f64>>::new());
        write_row(&mut table, ["id", "translation_of", "source_disfluency", "disfluency", "shift"]);
        let mut counts = BTreeMap::new();
        let mut count =
            |file| *counts.entry(file).or_insert_with(|| poems.range(format!("{file}#")..format!("{file}$")).count());
        for (id, poem, source) in poems.iter().filter_map(|(id, poem)| Some((id, poem, poem.source.as_ref()?))) {
            // Files of several poems are paired in their order, if they hold equally many.
            let own = id.rsplit_once('#').filter(|&(file, _)| count(file) == count(source.as_str()));
            let source = own.map_or_else(|| source.clone(), |(_, number)| format!("{source}#{number}"));
            let pair = poems
                .get(&source)
                .and_then(|source| source.by_reading.zip(poem.by_reading).or(source.by_text.zip(poem.by_text)));
            let numbers =
                pair.map(|(from, to)| [from, to, to - from].map(|number| format!("{number:.2}"))).unwrap_or_default();
            write_row(&mut table, [id, &source].map(|name| cell(&name.as_str().into())).into_iter().chain(numbers));
            if let Some((from, to)) = pair {
                pairs.push([from, to]);
                by_source.entry(source).or_default().push(to - from);
            }
        }
        let shifts: Vec<_> =
            by_source.values().map(|shifts| shifts.iter().sum::<f64>() / shifts.len() as f64).collect();
        let answer = Estimate::of(&shifts).map(|shift| {
            let verdict = match shift.interval {
                Some([low, high]) if low > -NEGLIGIBLE && high < NEGLIGIBLE => Verdict::Same,
                Some([_, high]) if high < 0.0 => Verdict::MoreFluent,
                Some([low, _]) if low > 0.0 => Verdict::LessFluent,
                _ => Verdict::Undecided,
            };
            Self { verdict, shift, pairs }
        });
        (table, answer)
    }
}
