//! Reading within limits, and writing all or nothing.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use task::{Error, Result};
use verse::Poem;
use verse::formats::{self, Paratext};

/// Names the file at which an input or output failed.
pub(crate) fn at<E: Into<Error>>(path: &Path) -> impl Fn(E) -> Error {
    move |error| error.into().at(path.display())
}

/// The bytes of a file, or of standard input for `-`.
pub fn read(path: &Path, most: usize) -> Result<Vec<u8>> {
    let too_large = || {
        Error::too_large(format!("the file is larger than {} MB", most >> 20), "split it into several")
            .at(path.display())
    };
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        let file = File::open(path).map_err(at(path))?;
        match file.metadata().map_err(at(path))?.len() {
            len if len > most as u64 => return Err(too_large()),
            len => bytes.reserve(len as usize + 1),
        }
        Box::new(file)
    };
    source.take(most as u64 + 1).read_to_end(&mut bytes).map_err(at(path))?;
    if bytes.len() > most { Err(too_large()) } else { Ok(bytes) }
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(formats::decode(&read(path, formats::MOST_BYTES)?))
}

/// The poems in a file of any supported format.
pub fn read_poems(path: &Path, paratext: Paratext) -> Result<Vec<Poem>> {
    formats::read(&read(path, formats::MOST_BYTES)?, &path.to_string_lossy(), paratext).map_err(at(path))
}

/// The poem in a file that must hold only one.
pub fn read_poem(path: &Path, paratext: Paratext) -> Result<Poem> {
    let [poem] = <[Poem; 1]>::try_from(read_poems(path, paratext)?).map_err(|poems| {
        Error::mismatch(format!("the file holds {} poems, but one is needed here", poems.len()), "save that poem alone")
            .at(path.display())
    })?;
    Ok(poem)
}

/// A recording in any supported format.
pub fn read_sound(path: &Path, watcher: &dyn task::Watcher) -> Result<audio::Sound> {
    /// Standard input cannot be wound back, so it is held whole.
    const MOST_PIPED: usize = 1 << 30;
    if path == Path::new("-") {
        return audio::Sound::decode(std::io::Cursor::new(read(path, MOST_PIPED)?), watcher).map_err(at(path));
    }
    audio::Sound::decode(File::open(path).map_err(at(path))?, watcher).map_err(at(path))
}

/// A word or phrase to a line, or several with commas between them.
pub fn read_words(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    Ok(text
        .split(['\n', '\r', ',', ';', '\t'])
        .map(str::trim)
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect())
}

/// The lines of a data set, which may be gzipped.
pub(crate) fn lines(path: &Path) -> Result<impl Iterator<Item = Result<String>>> {
    let mut file = BufReader::new(File::open(path).map_err(at(path))?);
    let zipped = file.fill_buf().map_err(at(path))?.starts_with(&[0x1F, 0x8B]);
    let reader: Box<dyn BufRead> =
        if zipped { Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(file))) } else { Box::new(file) };
    Ok(reader.lines().map(|line| line.map_err(at(path))))
}

/// A JSON object on each line.
pub(crate) fn records<T: DeserializeOwned>(path: &Path) -> Result<impl Iterator<Item = Result<T>>> {
    let filled = (1..).zip(lines(path)?).filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    Ok(filled.map(|(number, line): (usize, _)| {
        serde_json::from_str(line?.trim_start_matches('\u{FEFF}')).map_err(|cause| {
            Error::malformed(cause.to_string(), "see docs/formats.md for this file's layout")
                .at(format!("{}, line {number}", path.display()))
        })
    }))
}

pub(crate) fn read_records<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    records(path)?.collect()
}

/// A file that takes the place of `path` once it is committed. On Linux it has no name until then, so that not even a
/// kill leaves a part of it behind. A link stays a link.
fn replacement(path: &Path) -> Result<AtomicWriteFile> {
    if path.is_dir() {
        return Err(at(path)(std::io::Error::from(std::io::ErrorKind::IsADirectory)));
    }
    // `/dev/stdout` may lead to an ordinary file that the shell is appending to.
    let is_stream = path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc"));
    if is_stream || path.exists() && !path.is_file() {
        let hint = "name an ordinary file; --json prints results for other programs";
        return Err(Error::settings("this is a device or a pipe, and cannot be replaced", hint).at(path.display()));
    }
    let target = path.canonicalize().or_else(|_| path.read_link().map(|target| path.with_file_name("").join(target)));
    AtomicWriteFile::open(target.as_deref().unwrap_or(path)).map_err(at(path))
}

/// Fails now if writing to `path` would fail after the work.
pub fn check_writable(path: &Path) -> Result<()> {
    replacement(path).map(drop)
}

/// Writes a file whole, or leaves it as it was.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut writer = BufWriter::new(replacement(path)?);
    fill(&mut writer)
        .map_err(|error| if error.kind == task::ErrorKind::Unavailable { at(path)(error) } else { error })?;
    writer.into_inner().map_err(|error| at(path)(error.into_error()))?.commit().map_err(at(path))
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(bytes.as_ref())?))
}

/// Writes a file that a person may have corrected since. If it held something else, that is kept, and its name returned.
pub fn write_with_backup(path: &Path, text: &str) -> Result<Option<std::path::PathBuf>> {
    let old = std::fs::read(path).ok().filter(|old| !old.is_empty() && old != text.as_bytes());
    let backup = old.as_ref().map(|_| backup_name(path));
    backup.iter().zip(old).try_for_each(|(backup, old)| write(backup, old))?;
    write(path, text).map(|()| backup)
}

/// The first free name of the form `NAME.1.bak`.
pub(crate) fn backup_name(path: &Path) -> std::path::PathBuf {
    let mut names = (1u32..).map(|number| path.with_added_extension(format!("{number}.bak")));
    names.find(|backup| !backup.exists()).expect("the numbers are endless")
}

/// Changes whenever a file may have, without reading it.
pub(crate) fn stamp(path: &Path) -> Option<String> {
    path.metadata().ok().map(|file| format!("{:?} {}", file.modified().ok(), file.len()))
}

/// Waits until no other process holds `path`, and holds it until the result is dropped or the process ends.
pub(crate) fn lock(path: &Path) -> Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(at(path))?;
    let file = File::options().create(true).append(true).open(path).map_err(at(path))?;
    file.lock().map_err(at(path))?;
    Ok(file)
}

#[allow(unsafe_code, reason = "memory mapping")]
pub(crate) fn map(path: &Path) -> Result<Mmap> {
    let file = File::open(path).map_err(at(path))?;
    // SAFETY: model files are replaced by renaming and never changed in place, so a mapping stays as it was.
    unsafe { Mmap::map(&file) }.map_err(at(path))
}

/// A short name for some content.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    use sha2::Digest;
    let mut hasher = sha2::Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..12])
}

/// The digest of one file's content.
pub(crate) fn digest_of(path: &Path) -> Result<String> {
    Ok(digest([&map(path)?[..]]))
}
