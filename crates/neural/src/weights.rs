use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use half::f16;
use half::slice::HalfFloatSliceExt;
use memmap2::{Mmap, MmapMut};
use rayon::prelude::*;
use task::{Error, Result, Watcher};

use crate::{Checkpoint, Config, Kernel, Matrix, Token};

/// Changes whenever a converted file's layout does, so that older conversions are made again.
pub const FORMAT_VERSION: u32 = 3;

/// Every blob starts on a cache line.
const ALIGNMENT: usize = 64;

/// A model that the engine can convert and run.
pub trait Network: Sized {
    /// Refuses a config that the engine cannot run, before any weights are fetched.
    fn check(config: &Config) -> Result<()>;

    /// Takes the model's tensors from `weights`, always in the same order.
    fn build(config: &Config, weights: &mut Weights<'_>) -> Result<Self>;
}

/// The tensors of a model in running order. On disk: aligned blobs, then a CRC-32 of them all.
pub struct Weights<'a> {
    source: Source<'a>,
    map: Arc<Mmap>,
    position: usize,
    pub(crate) kernel: Kernel,
}

enum Source<'a> {
    Mapped,
    Converting(Conversion<'a>),
}

struct Conversion<'a> {
    checkpoint: &'a Checkpoint<'a>,
    out: &'a mut dyn Write,
    checksum: crc32fast::Hasher,
    watcher: &'a dyn Watcher,
    done: usize,
}

const CONVERTING: &str = "converting the model to 8 bits";

/// Writes the 8-bit form of `checkpoint` to `out`, one tensor at a time.
pub fn convert<N: Network>(
    config: &Config,
    checkpoint: &Checkpoint<'_>,
    out: &mut dyn Write,
    watcher: &dyn Watcher,
) -> Result<()> {
    let conversion = Conversion { checkpoint, out, checksum: crc32fast::Hasher::new(), watcher, done: 0 };
    let map = Arc::new(MmapMut::map_anon(ALIGNMENT)?.make_read_only()?);
    let mut weights = Weights { source: Source::Converting(conversion), map, position: 0, kernel: Kernel::best() };
    N::build(config, &mut weights)?;
    if let Source::Converting(Conversion { out, checksum, .. }) = weights.source {
        out.write_all(&checksum.finalize().to_le_bytes())?;
    }
    watcher.step(CONVERTING, checkpoint.tensor_count(), checkpoint.tensor_count())
}

impl Weights<'_> {
    /// Opens a converted file, provided that it is whole.
    pub fn mapped(map: Mmap, kernel: Kernel) -> Result<Self> {
        let (body, stored) = map.split_last_chunk().ok_or_else(damaged)?;
        let parts = body.par_chunks(1 << 24).map(|part| {
            let mut checksum = crc32fast::Hasher::new();
            checksum.update(part);
            checksum
        });
        let checksum = parts.reduce(crc32fast::Hasher::new, |mut whole, part| {
            whole.combine(&part);
            whole
        });
        if checksum.finalize() != u32::from_le_bytes(*stored) {
            return Err(damaged());
        }
        Ok(Self { source: Source::Mapped, map: Arc::new(map), position: 0, kernel })
    }

    /// The next `len` bytes. `make` runs only while converting, and then the blob comes back empty.
    fn blob(&mut self, len: usize, make: impl FnOnce(&Checkpoint<'_>) -> Result<Vec<u8>>) -> Result<Blob> {
        let padded = len.next_multiple_of(ALIGNMENT);
        let range = match &mut self.source {
            Source::Mapped => self.position..self.position + len,
            Source::Converting(conversion) => {
                let mut bytes = make(conversion.checkpoint)?;
                bytes.resize(padded, 0);
                conversion.checksum.update(&bytes);
                conversion.out.write_all(&bytes)?;
                let total = conversion.checkpoint.tensor_count();
                conversion.done = (conversion.done + 1).min(total - 1);
                conversion.watcher.step(CONVERTING, conversion.done, total)?;
                0..0
            }
        };
        self.position += padded;
        if range.end > self.map.len() { Err(damaged()) } else { Ok(Blob { map: self.map.clone(), range }) }
    }

    pub(crate) fn vector(&mut self, name: &str, len: usize) -> Result<Blob> {
        self.vector_from(len, |checkpoint| checkpoint.values(name, len))
    }

    pub(crate) fn vector_from(
        &mut self,
        len: usize,
        make: impl FnOnce(&Checkpoint<'_>) -> Result<Vec<f32>>,
    ) -> Result<Blob> {
        self.blob(len * size_of::<f32>(), |checkpoint| Ok(bytemuck::cast_slice(&make(checkpoint)?).to_vec()))
    }

    pub(crate) fn table(&mut self, name: &str, rows: usize, width: usize) -> Result<Table> {
        let blob = self.blob(rows * width * size_of::<f16>(), |checkpoint| {
            let mut halves = vec![f16::ZERO; rows * width];
            halves.convert_from_f32_slice(&checkpoint.values(name, rows * width)?);
            Ok(bytemuck::cast_slice(&halves).to_vec())
        })?;
        Ok(Table { blob, width })
    }

    /// A matrix whose values `make` gives as `[outputs, inputs]`.
    pub(crate) fn matrix(
        &mut self,
        outputs: usize,
        inputs: usize,
        make: impl FnOnce(&Checkpoint<'_>) -> Result<Vec<f32>>,
    ) -> Result<Matrix> {
        let len = Matrix::byte_len(outputs, inputs);
        let blob = self.blob(len, |checkpoint| Ok(Matrix::quantize(&make(checkpoint)?, inputs)))?;
        Ok(Matrix::new(blob, outputs, inputs, self.kernel))
    }
}

fn damaged() -> Error {
    Error::malformed("the converted weights are damaged", "run the command again to convert them anew")
}

/// One tensor of a converted file.
pub(crate) struct Blob {
    map: Arc<Mmap>,
    range: Range<usize>,
}

impl Blob {
    pub fn copied(bytes: &[u8]) -> Result<Self> {
        let mut map = MmapMut::map_anon(bytes.len())?;
        map.copy_from_slice(bytes);
        Ok(Self { map: Arc::new(map.make_read_only()?), range: 0..bytes.len() })
    }

    pub fn values<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[self.range.clone()])
    }
}

/// Embeddings. They stay in 16 bits, since a step reads only a row for each draft.
pub(crate) struct Table {
    blob: Blob,
    width: usize,
}

impl Table {
    /// `[indices, width]`
    pub fn rows(&self, indices: impl IntoIterator<Item = Token>) -> Vec<f32> {
        let mut rows = Vec::new();
        for index in indices {
            let start = rows.len();
            rows.resize(start + self.width, 0.0);
            self.blob.values::<f16>()[index as usize * self.width..][..self.width]
                .convert_to_f32_slice(&mut rows[start..]);
        }
        rows
    }
}
