use std::fs::File;
use std::io;

use memmap2::Mmap;
use ndarray::{ArrayView1, ArrayView2};
use safetensors::SafeTensors;
use safetensors::tensor::Metadata;

/// A safetensors file, mapped so that a query reads only the rows of the words that it has.
pub(super) struct Weights {
    bytes: Mmap,
    data_start: usize,
    tensors: Metadata,
}

impl Weights {
    #[allow(unsafe_code)]
    pub(super) fn map(file: &File) -> io::Result<Self> {
        // SAFETY: a model's file is renamed into place when it is whole, and is never written again.
        let bytes = unsafe { Mmap::map(file) }?;
        let (header_bytes, tensors) =
            SafeTensors::read_metadata(&bytes).map_err(io::Error::other)?;
        Ok(Self { bytes, data_start: size_of::<u64>() + header_bytes, tensors })
    }

    pub(super) fn row(&self, name: &str) -> Option<ArrayView1<'_, f32>> {
        Some(self.numbers(name)?.into())
    }

    pub(super) fn matrix(&self, name: &str) -> Option<ArrayView2<'_, f32>> {
        let [rows, columns] = self.tensors.info(name)?.shape[..] else { return None };
        ArrayView2::from_shape((rows, columns), self.numbers(name)?).ok()
    }

    fn numbers(&self, name: &str) -> Option<&[f32]> {
        let (start, end) = self.tensors.info(name)?.data_offsets;
        bytemuck::try_cast_slice(self.bytes.get(self.data_start..)?.get(start..end)?).ok()
    }
}
