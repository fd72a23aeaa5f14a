use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use task::{Error, Result};

use crate::vector::{multiply, view};

/// The tensors of a Hugging Face model, in one safetensors file or several shards.
pub struct Checkpoint<'a> {
    shards: Vec<SafeTensors<'a>>,
}

/// A model saved with a head keeps its body under one of these.
const PREFIXES: [&str; 5] = ["", "transformer.", "model.", "bert.", "wav2vec2."];

/// Names that changed between releases of `transformers`, as (current, other).
const RENAMED: [(&str, &str); 4] = [
    ("LayerNorm.weight", "LayerNorm.gamma"),
    ("LayerNorm.bias", "LayerNorm.beta"),
    ("parametrizations.weight.original0", "weight_g"),
    ("parametrizations.weight.original1", "weight_v"),
];

const HINT: &str = "check that the weights are complete and belong to this config.json";

impl<'a> Checkpoint<'a> {
    pub fn new(shards: impl IntoIterator<Item = &'a [u8]>) -> Result<Self> {
        let shards = shards.into_iter().map(SafeTensors::deserialize).collect::<Result<_, _>>();
        let shards = shards.map_err(|cause| Error::malformed(format!("the weights cannot be read: {cause}"), HINT))?;
        Ok(Self { shards })
    }

    pub(crate) fn tensor_count(&self) -> usize {
        self.shards.iter().map(SafeTensors::len).sum()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn find(&self, name: &str) -> Option<TensorView<'a>> {
        let older = RENAMED.iter().fold(name.to_owned(), |name, (current, other)| name.replace(current, other));
        let mut names = PREFIXES.iter().flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{older}")]);
        names.find_map(|name| self.shards.iter().find_map(|shard| shard.tensor(&name).ok()))
    }

    /// The values of a tensor that must hold `len` of them. If a shard holds a low-rank adapter for it, as `up` and
    /// `down` beside `weight`, their product is added.
    pub(crate) fn values(&self, name: &str, len: usize) -> Result<Vec<f32>> {
        let mut values = self.stored(name, len)?;
        let [up, down] = ["up", "down"].map(|part| name.replace(".weight", &format!(".{part}")));
        if let Some(&[rank, inputs]) = self
            .find(&down)
            .filter(|_| down != name)
            .as_ref()
            .map(TensorView::shape)
            .filter(|shape| !shape.contains(&0))
        {
            let (up, down) = (self.stored(&up, len / inputs * rank)?, self.stored(&down, rank * inputs)?);
            multiply(
                &mut values,
                view(&up, [len / inputs, rank], rank),
                rten_gemm::GemmInputB::Unpacked(view(&down, [rank, inputs], inputs)),
                1.0,
            );
        }
        Ok(values)
    }

    fn stored(&self, name: &str, len: usize) -> Result<Vec<f32>> {
        let tensor =
            self.find(name).ok_or_else(|| Error::malformed(format!("the tensor '{name}' is missing"), HINT))?;
        let data = tensor.data();
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F16 => data.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => data.as_chunks().0.iter().map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            other => {
                let message = format!("the tensor '{name}' is stored as {other:?}");
                return Err(Error::unsupported(message, "use weights in f32, f16 or bf16"));
            }
        };
        if values.len() != len {
            let message = format!("the tensor '{name}' holds {} values, but the config needs {len}", values.len());
            return Err(Error::malformed(message, HINT));
        }
        if values.iter().fold(false, |bad, value| bad | !value.is_finite()) {
            return Err(Error::malformed(format!("the tensor '{name}' holds values that are not numbers"), HINT));
        }
        Ok(values)
    }
}

/// Values as a safetensors file stores them.
pub(crate) fn encode(values: impl Iterator<Item = f32>, dtype: Dtype) -> Vec<u8> {
    match dtype {
        Dtype::F16 => values.flat_map(|value| f16::from_f32(value).to_le_bytes()).collect(),
        Dtype::BF16 => values.flat_map(|value| bf16::from_f32(value).to_le_bytes()).collect(),
        _ => values.flat_map(f32::to_le_bytes).collect(),
    }
}
