//! Makes the data that is embedded in the program again, from its public sources.

use std::io::Write;
use std::path::Path;

use serde::Deserialize;
use task::Result;
use verse::sound::Lexicon;

use crate::files;

#[derive(Deserialize)]
pub(crate) struct VerseRecord {
    pub text: String,
}

/// The English lexicon, from CMUdict, a spelling list and `verse/en.jsonl.gz` under `data`.
pub fn lexicon(cmudict: &Path, spelling_list: &Path, data: &Path, out: &Path) -> Result<()> {
    let poems: Vec<VerseRecord> = files::read_records(&data.join("verse/en.jsonl.gz"))?;
    let table = Lexicon::table(&files::read_text(cmudict)?, &files::read_text(spelling_list)?, poems.iter().map(|poem| poem.text.as_str()));
    files::write_with(out, |out| {
        let mut encoder = flate2::write::GzEncoder::new(out, flate2::Compression::best());
        encoder.write_all(table.as_bytes())?;
        Ok(encoder.try_finish()?)
    })
}
