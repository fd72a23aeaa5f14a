use std::f32::consts::TAU;
use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};
use task::Unwatched;
use versewave_audio::{RATE, Sound, ffv, mfcc};

/// Two seconds with a burst of tone from 1.0 to 1.5 s, at each channel's gain.
fn wav(rate: u32, bits: u16, gains: &[f32]) -> Sound {
    let sample_format = if bits == 32 { SampleFormat::Float } else { SampleFormat::Int };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(
        &mut bytes,
        WavSpec { channels: gains.len() as u16, sample_rate: rate, bits_per_sample: bits, sample_format },
    )
    .unwrap();
    for time in (0..2 * rate).map(|at| at as f32 / rate as f32) {
        for value in gains.iter().map(|gain| gain * f32::from((1.0..1.5).contains(&time)) * (TAU * 400.0 * time).sin())
        {
            if bits == 32 {
                writer.write_sample(value)
            } else {
                writer.write_sample((value * (1 << (bits - 1)) as f32) as i32)
            }
            .unwrap();
        }
    }
    writer.finalize().unwrap();
    Sound::decode(Cursor::new(bytes.into_inner()), &Unwatched).unwrap()
}

#[test]
fn any_rate_depth_and_channel_layout_gives_the_same_times() {
    for (rate, bits, gains) in [
        (16_000, 16, &[0.5][..]),
        (8_000, 16, &[0.5]),
        (44_100, 24, &[0.5, -0.5]),
        (96_000, 32, &[0.0, 0.5]),
        (48_000, 16, &[0.0, 0.0, 0.9, 0.0, 0.0, 0.0]),
    ] {
        let sound = wav(rate, bits, gains);
        let onset = sound.samples.iter().position(|sample| sample.abs() > 0.08).unwrap();
        assert!(sound.samples.len() == 2 * RATE && onset.abs_diff(RATE) < 16, "{rate} Hz: {onset}");
        assert!((sound.pitch()[120].unwrap() - 400.0).abs() < 4.0);
        assert_eq!(sound.notices.iter().any(|notice| notice.contains("bandwidth")), rate == 8_000);
    }
}

#[test]
fn what_is_no_sound_is_refused_with_advice() {
    assert!(
        Sound::decode(Cursor::new(b"a poem, not a recording".to_vec()), &Unwatched).unwrap_err().hint.contains("WAV")
    );
}

/// A voice of twenty harmonics that glides by `octaves` a second.
fn glide(octaves: f32) -> Vec<f32> {
    let mut phase = 0.0;
    let sample = |at: usize| {
        phase += TAU * 180.0 * (octaves * (at as f32 / RATE as f32 - 0.1)).exp2() / RATE as f32;
        (1..=20).map(|harmonic| (harmonic as f32 * phase).sin() / harmonic as f32).sum::<f32>()
    };
    (0..RATE / 5).map(sample).collect()
}

#[test]
fn ffv_peaks_in_the_filter_of_a_glides_slope() {
    // One step of dilation is 7/512 of an octave over the 14 ms between the windows: about one octave a second.
    for (octaves, filter) in [(-7.8, 1), (-3.9, 2), (0.0, 3), (3.9, 4), (7.8, 5)] {
        let frames = &ffv(&glide(octaves))[5..12];
        let sums: Vec<f32> = (0..7).map(|filter| frames.iter().map(|frame| frame[filter]).sum()).collect();
        assert_eq!((0..7).max_by(|&a, &b| sums[a].total_cmp(&sums[b])), Some(filter), "{octaves}: {sums:?}");
    }
}

#[test]
fn loudness_moves_only_the_first_cepstral_coefficient() {
    let voice = glide(0.0);
    let (loud, soft) = (mfcc(&voice)[5], mfcc(&voice.iter().map(|sample| sample / 2.0).collect::<Vec<_>>())[5]);
    assert!(
        (loud[0] - soft[0] - 4f32.ln()).abs() < 1e-3
            && loud.iter().zip(soft).skip(1).all(|(a, b)| (a - b).abs() < 0.01)
    );
}
