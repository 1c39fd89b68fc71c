//! Writes version 3 of GGUF: a header, settings, a table of tensors, and then their numbers.

use std::io::{self, Write};

const VERSION: u32 = 3;
const ALIGNMENT: usize = 32;

pub(super) enum Setting {
    Count(u32),
    Real(f32),
    Flag(bool),
    Text(String),
    Integers(Vec<i32>),
    Texts(Vec<String>),
}

#[derive(Clone, Copy)]
pub(super) enum Precision {
    F32 = 0,
    Bf16 = 30,
}

pub(super) struct Tensor {
    pub(super) name: String,
    /// The outermost dimension is first.
    pub(super) shape: Vec<usize>,
    pub(super) precision: Precision,
    pub(super) bytes: Vec<u8>,
}

pub(super) struct Gguf {
    pub(super) settings: Vec<(&'static str, Setting)>,
    pub(super) tensors: Vec<Tensor>,
}

/// The format's numbers for the types of settings.
enum Tag {
    U32 = 4,
    I32 = 5,
    F32 = 6,
    Bool = 7,
    String = 8,
    Array = 9,
}

struct Head(Vec<u8>);

impl Gguf {
    pub(super) fn write(&self, mut file: impl Write) -> io::Result<()> {
        let mut head = Head(b"GGUF".to_vec());
        head.u32(VERSION).size(self.tensors.len()).size(self.settings.len());
        for (name, setting) in &self.settings {
            head.text(name).setting(setting);
        }
        let mut offset = 0;
        for Tensor { name, shape, precision, bytes } in &self.tensors {
            head.text(name).u32(shape.len() as u32);
            shape.iter().rev().fold(&mut head, |head, length| head.size(*length));
            head.u32(*precision as u32).size(offset);
            offset += bytes.len().next_multiple_of(ALIGNMENT);
        }
        for block in [&head.0].into_iter().chain(self.tensors.iter().map(|it| &it.bytes)) {
            file.write_all(block)?;
            file.write_all(
                &[0; ALIGNMENT][..block.len().next_multiple_of(ALIGNMENT) - block.len()],
            )?;
        }
        Ok(())
    }
}

impl Head {
    fn setting(&mut self, setting: &Setting) -> &mut Self {
        match setting {
            Setting::Count(count) => self.tag(Tag::U32).u32(*count),
            Setting::Real(real) => self.tag(Tag::F32).bytes(&real.to_le_bytes()),
            Setting::Flag(flag) => self.tag(Tag::Bool).bytes(&[u8::from(*flag)]),
            Setting::Text(text) => self.tag(Tag::String).text(text),
            Setting::Integers(integers) => {
                self.tag(Tag::Array).tag(Tag::I32).size(integers.len());
                integers.iter().fold(self, |head, integer| head.bytes(&integer.to_le_bytes()))
            }
            Setting::Texts(texts) => {
                self.tag(Tag::Array).tag(Tag::String).size(texts.len());
                texts.iter().fold(self, |head, text| head.text(text))
            }
        }
    }

    fn tag(&mut self, tag: Tag) -> &mut Self {
        self.u32(tag as u32)
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.size(text.len()).bytes(text.as_bytes())
    }

    fn u32(&mut self, number: u32) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    fn size(&mut self, size: usize) -> &mut Self {
        self.bytes(&(size as u64).to_le_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }
}
