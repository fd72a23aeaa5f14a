//! An MP4 file's edit list, which Symphonia does not apply. It says where the encoder's own lead-in ends.

use std::io::{Read, Seek, SeekFrom};

use crate::Seconds;

pub(crate) struct Edit {
    pub start: Seconds,
    /// Unknown in a file that was written as a stream.
    pub length: Option<Seconds>,
}

/// The contents of the boxes of one kind that lie side by side in `bytes`.
fn boxes<'a>(mut bytes: &'a [u8], kind: &'a [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let all = std::iter::from_fn(move || bytes.split_off(..(number(bytes, 0, 4)? as usize).max(8)));
    all.filter(move |whole| &whole[4..8] == kind).map(|whole| &whole[8..])
}

fn number(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    Some(bytes.get(at..at + len)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// Ticks a second, from a movie's or a track's header.
fn timescale(header: &[u8]) -> Option<f64> {
    number(header, if *header.first()? == 1 { 20 } else { 12 }, 4).filter(|&ticks| ticks > 0).map(|ticks| ticks as f64)
}

pub(crate) fn read(source: &mut (impl Read + Seek)) -> Option<Edit> {
    const LARGEST_INDEX: u64 = 64 << 20;
    let mut movie = Vec::new();
    for place in 0..64 {
        let mut header = [0; 8];
        source.read_exact(&mut header).ok()?;
        let (kind, mut rest) = (number(&header, 4, 4)?.to_be_bytes(), number(&header, 0, 4)?.checked_sub(8));
        if rest.is_none() {
            source.read_exact(&mut header).ok()?;
            rest = number(&header, 0, 8)?.checked_sub(16);
        }
        match &kind[4..] {
            b"moov" => {
                source.take(rest?.min(LARGEST_INDEX)).read_to_end(&mut movie).ok()?;
                break;
            }
            kind if place == 0 && kind != b"ftyp" => return None,
            _ => source.seek(SeekFrom::Current(rest?.try_into().ok()?)).ok()?,
        };
    }
    let is_sound = |track: &&[u8]| {
        boxes(track, b"mdia").flat_map(|media| boxes(media, b"hdlr")).any(|handler| handler.get(8..12) == Some(b"soun"))
    };
    let track = boxes(&movie, b"trak").find(is_sound)?;
    let list = boxes(boxes(track, b"edts").next()?, b"elst").next()?;
    let width = if *list.first()? == 1 { 8 } else { 4 };
    // An entry that starts at -1 is a wait, not a part of the track.
    let entry = list.get(8..)?.chunks_exact(2 * width + 4).find(|entry| entry[width] < 0x80)?;
    let track_ticks = timescale(boxes(boxes(track, b"mdia").next()?, b"mdhd").next()?)?;
    let length = number(entry, 0, width)? as f64 / timescale(boxes(&movie, b"mvhd").next()?)?;
    Some(Edit { start: number(entry, width, width)? as f64 / track_ticks, length: (length > 0.0).then_some(length) })
}
