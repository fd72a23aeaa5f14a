//! Versewave as a library. A request goes in and a [`Report`] comes out; the command line and the studio make the
//! same calls.
//!
//! | To | Make | And call |
//! | --- | --- | --- |
//! | write | a [`Recipe`] | [`Workbench::compose`], [`Workbench::suggest`], [`Workbench::metaphors`] |
//! | place a poem, or hear its reading | a [`Study`] | [`Workbench::analyze`] |
//! | judge a translation | two analyses | [`compare`] |
//! | work on many poems | a [`Corpus`], or a [`Training`] | [`Workbench::analyze_corpus`], [`Workbench::train`] |
//!
//! Long work reports to a [`Watcher`], which may cancel it. [`Unwatched`] does neither.
//!
//! ```
//! use versewave_workbench::{BreakKind, Poem, Study, Unwatched, Workbench};
//!
//! let study = Study::new("low water", Poem::verbatim("we waited for the\ntide to turn"), None);
//! let report = Workbench::default().analyze(&study, &Unwatched)?;
//! assert_eq!(report.result.analysis.lines[0].break_kind, Some(BreakKind::Strong));
//! # Ok::<(), versewave_workbench::Error>(())
//! ```

mod analyzing;
mod briefs;
mod composing;
mod corpus;
pub mod evaluate;
pub mod files;
mod hub;
mod models;
mod notebook;
pub mod rebuild;
mod report;
mod settings;
mod statistics;
mod storage;
mod table;
mod training;
mod validation;

pub use analyzing::{Analyzed, Compared, StoredNetwork, Study, compare, tei};
pub use audio::Sound;
pub use briefs::{Openings, read_briefs, read_recipe, shaped_like};
pub use compose::{ComposedLine, Composition, Form, Listener, Method, Recipe, TopicRecipe, Wave};
pub use composing::{Composed, Suggestions, TopicWords};
pub use corpus::{Corpus, CorpusRun, Shard, Venuti};
pub use models::Workbench;
pub use neural::Kernel;
pub use notebook::{Notebook, Page};
pub use prosody::{
    Analysis, Change, Comparison, Cue, Delivery, Device, Fate, Input, LineAnalysis, Pair, Scores, Style, TimingFormat,
    Timings, Verdict,
};
pub use report::{Provenance, Report};
pub use settings::Settings;
pub use statistics::Estimate;
pub use storage::StoredModel;
pub use task::{Error, ErrorKind, Progress, Result, Unit, Unwatched, Watcher};
pub use training::{Ablation, Trained, Training, pretrain};
pub use verse::formats::Paratext;
pub use verse::formats::{self, MOST_BYTES};
pub use verse::grammar::BreakKind;
pub use verse::sound::{Meter, Rhyme};
pub use verse::{Language, Poem};
