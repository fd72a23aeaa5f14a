//! The engine on tiny generated weights. `tools/references.py` sets it beside `transformers`.

use std::io::Write;

use versewave_neural::generated::{Dtype, Generated};
use versewave_neural::{
    Bert, Checkpoint, Config, Context, Decoder, Feed, Kernel, LanguageModel, Network, Scores, Token, Wav2Vec2, Weights,
    convert,
};

const VOCABULARY: usize = 70;

fn converted<N: Network>(model: &Generated, dtype: Dtype, shards: usize) -> task::Result<Vec<u8>> {
    let (shards, mut bytes) = (model.shards(dtype, shards), Vec::new());
    convert::<N>(
        &Config::parse(model.config.to_string().as_bytes())?,
        &Checkpoint::new(shards.iter().map(Vec::as_slice))?,
        &mut bytes,
        &task::Unwatched,
    )?;
    Ok(bytes)
}

fn mapped<N: Network>(model: &Generated, bytes: &[u8], kernel: Kernel) -> task::Result<N> {
    let mut map = memmap2::MmapMut::map_anon(bytes.len())?;
    (&mut map[..]).write_all(bytes)?;
    N::build(&Config::parse(model.config.to_string().as_bytes())?, &mut Weights::mapped(map.make_read_only()?, kernel)?)
}

fn load<N: Network>(model: &Generated, dtype: Dtype, shards: usize, kernel: Kernel) -> N {
    mapped(model, &converted::<N>(model, dtype, shards).unwrap(), kernel).unwrap()
}

fn decoders() -> [Generated; 2] {
    [Generated::gpt2(VOCABULARY), Generated::llama(VOCABULARY)]
}

fn text(len: u32) -> Vec<Token> {
    (0..len).map(|place| place * place % 67).collect()
}

fn after(model: &Decoder, context: &mut Context, tokens: &[Token]) -> Vec<f32> {
    model.advance(&mut [Feed { context, tokens }], Scores::Last)
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn cached_equals_uncached() {
    for model in decoders() {
        let (model, tokens): (Decoder, _) = (load(&model, Dtype::F32, 1, Kernel::best()), text(200));
        let mut context = Context::default();
        model.read(&mut context, &tokens[..190]);
        let stepped = tokens[190..].chunks(1).map(|token| after(&model, &mut context, token)).collect::<Vec<_>>();
        assert!(distance(&stepped[9], &after(&model, &mut Context::default(), &tokens)) < 2e-3);
        assert!(distance(&stepped[9], &stepped[8]) > 0.1);
    }
}

#[test]
fn batched_equals_single() {
    for model in decoders() {
        let (model, mut prompt): (Decoder, _) = (load(&model, Dtype::F32, 1, Kernel::best()), Context::default());
        model.read(&mut prompt, &text(40));
        let (drafts, mut contexts): (Vec<_>, _) = ((1..14).map(text).collect(), vec![prompt.clone(); 13]);
        let mut feeds: Vec<_> =
            contexts.iter_mut().zip(&drafts).map(|(context, tokens)| Feed { context, tokens }).collect();
        let single: Vec<_> = drafts.iter().flat_map(|tokens| after(&model, &mut prompt.clone(), tokens)).collect();
        assert!(distance(&model.advance(&mut feeds, Scores::Last), &single) < 2e-3);
    }
}

#[test]
fn every_kernel_type_and_sharding_gives_the_same_scores() {
    for model in decoders() {
        let scores =
            |dtype, shards, kernel| after(&load(&model, dtype, shards, kernel), &mut Context::default(), &text(30));
        let plain = scores(Dtype::F32, 1, Kernel::best());
        let portable = scores(Dtype::F32, 1, Kernel::Portable);
        assert_eq!(plain, scores(Dtype::F32, 3, Kernel::best()));
        assert!(distance(&portable, &scores(Dtype::F32, 1, Kernel::Avx2)) < 2e-3);
        // The kernel with 8-bit activations rounds about as coarsely as the weights do.
        assert!(distance(&portable, &plain) < 0.1);
        assert!(
            [Dtype::F16, Dtype::BF16]
                .into_iter()
                .all(|dtype| distance(&plain, &scores(dtype, 2, Kernel::best())) < 0.1)
        );
    }
}

#[test]
fn a_text_is_embedded_the_same_alone_and_among_others() {
    let bert: Bert = load(&Generated::bert(VOCABULARY), Dtype::F32, 1, Kernel::best());
    assert!(distance(&bert.embed(&[text(20)])[0], &bert.embed(&[text(3), text(20), text(99)])[1]) < 1e-4);
}

#[test]
fn both_layouts_of_wav2vec2_give_a_distribution_for_each_20_ms() {
    let sound: Vec<f32> = (0..16_000).map(|at| (at as f32 * 0.07).sin()).collect();
    for layer_norms in [false, true] {
        let model: Wav2Vec2 = load(&Generated::wav2vec2(30, layer_norms), Dtype::F32, 1, Kernel::best());
        let scores = model.transcribe(&sound);
        assert_eq!((model.hop(), scores.len() / 30), (320, (16_000 - model.frame_len()) / 320 + 1));
        assert!(scores.chunks(30).all(|frame| (frame.iter().map(|score| score.exp()).sum::<f32>() - 1.0).abs() < 1e-3));
    }
}

#[test]
fn an_unsupported_architecture_is_refused_by_name() {
    let mut model = Generated::llama(VOCABULARY);
    model.config["model_type"] = "mamba".into();
    assert!(converted::<Decoder>(&model, Dtype::F32, 1).unwrap_err().message.contains("'mamba'"));
}

#[test]
fn a_damaged_or_cut_conversion_is_never_loaded() {
    let model = Generated::gpt2(VOCABULARY);
    let mut bytes = converted::<Decoder>(&model, Dtype::F32, 1).unwrap();
    assert!(mapped::<Decoder>(&model, &bytes[..bytes.len() / 2], Kernel::best()).is_err());
    bytes[5_000] ^= 1;
    assert!(mapped::<Decoder>(&model, &bytes, Kernel::best()).is_err());
}
