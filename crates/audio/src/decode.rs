//! Files of sound, told apart by their content.

use opus_rs::OpusDecoder;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
pub use symphonia::core::io::MediaSource as Source;
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use task::{Error, Result, Watcher};

use crate::resample::Channel;
use crate::{RATE, Seconds, Sound, edits};

/// The longest recording: a whole evening's reading.
const LONGEST: Seconds = 3.0 * 3600.0;
const MOST_CHANNELS: usize = 8;
const RATES: std::ops::RangeInclusive<usize> = 4_000..=384_000;
const CONVERT: &str = "save it as WAV, FLAC, AIFF, MP3, M4A, Ogg or WebM";

enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    /// Symphonia has no decoder for Opus.
    Opus(Box<OpusDecoder>, usize),
}

const OPUS_RATE: usize = 48_000;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("this is not a recording that Versewave can read: {cause}"), CONVERT)
}

impl Codec {
    /// With the time that the encoder put before the sound.
    fn new(parameters: &AudioCodecParameters) -> Result<(Self, Seconds)> {
        let mut parameters = parameters.clone();
        match (parameters.codec, parameters.extra_data.as_deref()) {
            (CODEC_ID_OPUS, header) => {
                let skip = match header {
                    Some([b'O', _, _, _, _, _, _, _, _, _, low, high, ..]) => u16::from_le_bytes([*low, *high]),
                    _ => 0,
                };
                let channels = parameters.channels.map_or(2, |channels| channels.count());
                let decoder = OpusDecoder::new(OPUS_RATE as i32, channels).map_err(unreadable)?;
                return Ok((Self::Opus(Box::new(decoder), channels), f64::from(skip) / OPUS_RATE as f64));
            }
            // HE-AAC is plain AAC at half the rate with treble added, and speech is understood without that.
            (CODEC_ID_AAC, Some(&[first, second, _, ..]))
                if matches!(first >> 3, 2 | 5 | 29) && (first & 7, second >> 7) != (7, 1) =>
            {
                parameters.extra_data = Some([2 << 3 | first & 7, second & 0xF8].into());
            }
            _ => {}
        }
        let decoder = symphonia::default::get_codecs().make_audio_decoder(&parameters, &AudioDecoderOptions::default());
        Ok((Self::Symphonia(decoder.map_err(unreadable)?), 0.0))
    }

    /// Fills `samples`, interleaved, and returns their rate and channels. A damaged packet gives nothing.
    fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Option<(usize, usize)> {
        match self {
            Self::Symphonia(decoder) => {
                let buffer = decoder.decode(packet).ok()?;
                buffer.copy_to_vec_interleaved(samples);
                Some((buffer.spec().rate() as usize, buffer.num_planes()))
            }
            Self::Opus(decoder, channels) => {
                // A packet of one byte stands for silence, and does not fill the 120 ms that the longest does.
                let room = if packet.data.len() > 1 { 5_760 } else { 960 };
                samples.resize(room * *channels, 0.0);
                let frames = decoder.decode(&packet.data, room, samples).ok()?;
                samples.truncate(frames * *channels);
                Some((OPUS_RATE, *channels))
            }
        }
    }
}

impl Sound {
    pub fn decode(source: impl Source + 'static, watcher: &dyn Watcher) -> Result<Self> {
        // The decoders are other people's code, and a damaged file must not end a batch.
        let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| decode(source, watcher)));
        attempt.unwrap_or_else(|_| {
            Err(Error::malformed("the recording is damaged", "export it again from the program that made it"))
        })
    }
}

fn decode(mut source: impl Source + 'static, watcher: &dyn Watcher) -> Result<Sound> {
    let edit = edits::read(&mut source);
    source.rewind()?;
    let stream = MediaSourceStream::new(Box::new(source), MediaSourceStreamOptions::default());
    let probed = symphonia::default::get_probe().probe(
        &Hint::new(),
        stream,
        FormatOptions::default(),
        MetadataOptions::default(),
    );
    let mut format = probed.map_err(unreadable)?;
    let track = format.default_track(TrackType::Audio).ok_or_else(|| unreadable("it has no sound"))?;
    let parameters = track
        .codec_params
        .as_ref()
        .and_then(|parameters| parameters.audio())
        .ok_or_else(|| unreadable("its codec is unknown"))?;
    let (id, (mut codec, lead_in)) = (track.id, Codec::new(parameters)?);
    let (mut channels, mut shape, mut samples, mut damaged) = (Vec::new(), None, Vec::new(), 0);
    loop {
        watcher.check()?;
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) | Err(Failure::IoError(_)) => break,
            Err(cause) => return Err(Error::malformed(format!("the recording breaks off: {cause}"), CONVERT)),
        };
        match (codec.decode(&packet, &mut samples), shape) {
            (Some((rate, count)), None) if RATES.contains(&rate) && (1..=MOST_CHANNELS).contains(&count) => {
                (channels, shape) = ((0..count).map(|_| Channel::new(rate)).collect(), Some((rate, count)));
            }
            (Some(found), _) if Some(found) != shape => {
                return Err(unreadable(format!(
                    "it has {} channels at {} Hz, or changes them midway",
                    found.1, found.0
                )));
            }
            (Some(_), _) => {}
            // Silence in its place keeps all later times right.
            (None, _) => {
                samples.fill(0.0);
                damaged += 1;
            }
        }
        let count = channels.len();
        for (index, channel) in channels.iter_mut().enumerate() {
            channel.push(samples.chunks_exact(count).map(|frame| frame[index]));
        }
        if channels.first().is_some_and(|channel| channel.len() * count.div_ceil(2) > LONGEST as usize * RATE) {
            return Err(Error::too_large(
                "the recording is longer than three hours (in stereo; less with more channels)",
                "cut it into poems",
            ));
        }
    }
    let (rate, _) = shape.ok_or_else(|| Error::malformed("the recording is empty", "check that it plays"))?;
    let mut sound = Sound::mixed(channels.into_iter().map(Channel::finish).collect());
    let in_samples = |time: Seconds| (time * RATE as f64).round() as usize;
    sound.samples.drain(..in_samples(edit.as_ref().map_or(lead_in, |edit| edit.start)).min(sound.samples.len()));
    sound.samples.truncate(edit.and_then(|edit| edit.length).map_or(usize::MAX, in_samples));
    sound.notices.extend((rate < RATE).then(|| format!("the recording's rate is only {rate} Hz, so its bandwidth lacks much of s and f, and line edges are less exact")));
    sound
        .notices
        .extend((damaged > 0).then(|| format!("{damaged} damaged packets of the recording were read as silence")));
    Ok(sound)
}
