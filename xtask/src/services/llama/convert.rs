//! SmolLM2, from the files of its makers to what llama.cpp reads.

use safetensors::{Dtype, SafeTensors};
use serde_json::Value;

use super::gguf::{Gguf, Precision, Setting, Tensor};
use crate::Result;

/// Each pair is a name in GGUF, and its source's.
const COUNTS: [(&str, &str); 10] = [
    ("llama.block_count", "num_hidden_layers"),
    ("llama.context_length", "max_position_embeddings"),
    ("llama.embedding_length", "hidden_size"),
    ("llama.feed_forward_length", "intermediate_size"),
    ("llama.attention.head_count", "num_attention_heads"),
    ("llama.attention.head_count_kv", "num_key_value_heads"),
    ("llama.vocab_size", "vocab_size"),
    ("tokenizer.ggml.bos_token_id", "bos_token_id"),
    ("tokenizer.ggml.eos_token_id", "eos_token_id"),
    ("tokenizer.ggml.padding_token_id", "pad_token_id"),
];
const REALS: [(&str, &str); 2] = [
    ("llama.rope.freq_base", "rope_theta"),
    ("llama.attention.layer_norm_rms_epsilon", "rms_norm_eps"),
];
/// The model has no tensor for its output, which shares that of the tokens.
const TENSORS: [(&str, &str); 2] = [("token_embd", "embed_tokens"), ("output_norm", "norm")];
const LAYER_TENSORS: [(&str, &str); 9] = [
    ("attn_norm", "input_layernorm"),
    ("attn_q", "self_attn.q_proj"),
    ("attn_k", "self_attn.k_proj"),
    ("attn_v", "self_attn.v_proj"),
    ("attn_output", "self_attn.o_proj"),
    ("ffn_norm", "post_attention_layernorm"),
    ("ffn_gate", "mlp.gate_proj"),
    ("ffn_up", "mlp.up_proj"),
    ("ffn_down", "mlp.down_proj"),
];
const NORMAL_TOKEN: i32 = 1;
const CONTROL_TOKEN: i32 = 3;
const BF16_BYTES: usize = 2;

pub(super) struct Source {
    pub(super) config: Value,
    pub(super) tokenizer: Value,
    pub(super) tokenizer_config: Value,
    pub(super) weights: Vec<u8>,
}

impl Source {
    pub(super) fn to_gguf(&self) -> Result<Gguf> {
        let mut settings = vec![("general.architecture", Setting::Text("llama".into()))];
        for (name, source) in COUNTS {
            settings.push((name, Setting::Count(self.count(source)?.try_into()?)));
        }
        for (name, source) in REALS {
            let real = self.config[source].as_f64().ok_or(format!("there is no {source}"))?;
            settings.push((name, Setting::Real(real as f32)));
        }
        settings.extend(self.vocabulary().ok_or("the tokenizer has an unexpected form")?);
        Ok(Gguf { settings, tensors: self.tensors()? })
    }

    fn count(&self, name: &str) -> Result<usize> {
        Ok(self.config[name].as_u64().ok_or(format!("there is no {name}"))?.try_into()?)
    }

    fn vocabulary(&self) -> Option<[(&'static str, Setting); 7]> {
        let place = |id: &Value| usize::try_from(id.as_u64()?).ok();
        let ids = self.tokenizer["model"]["vocab"].as_object()?;
        let mut tokens = vec![String::new(); ids.len()];
        for (token, id) in ids {
            tokens.get_mut(place(id)?)?.clone_from(token);
        }
        let mut kinds = vec![NORMAL_TOKEN; ids.len()];
        for added in self.tokenizer["added_tokens"].as_array()? {
            *kinds.get_mut(place(&added["id"])?)? = CONTROL_TOKEN;
        }
        let merges = serde_json::from_value(self.tokenizer["model"]["merges"].clone()).ok()?;
        let template = self.tokenizer_config["chat_template"].as_str()?;
        Some([
            ("tokenizer.ggml.model", Setting::Text("gpt2".into())),
            ("tokenizer.ggml.pre", Setting::Text("smollm".into())),
            ("tokenizer.ggml.tokens", Setting::Texts(tokens)),
            ("tokenizer.ggml.token_type", Setting::Integers(kinds)),
            ("tokenizer.ggml.merges", Setting::Texts(merges)),
            ("tokenizer.ggml.add_bos_token", Setting::Flag(false)),
            ("tokenizer.chat_template", Setting::Text(template.into())),
        ])
    }

    fn tensors(&self) -> Result<Vec<Tensor>> {
        let weights = SafeTensors::deserialize(&self.weights)?;
        let head_rows = self.count("hidden_size")? / self.count("num_attention_heads")?;
        let mut names = TENSORS.map(|(name, source)| (name.to_owned(), source.to_owned())).to_vec();
        for layer in 0..self.count("num_hidden_layers")? {
            names.extend(LAYER_TENSORS.map(|(name, source)| {
                (format!("blk.{layer}.{name}"), format!("layers.{layer}.{source}"))
            }));
        }
        let tensors = names.into_iter().map(|(name, source)| {
            let tensor = weights.tensor(&format!("model.{source}.weight"))?;
            let is_rotated = name.ends_with("attn_q") || name.ends_with("attn_k");
            let (precision, bytes) = match (tensor.dtype(), tensor.shape()) {
                // llama.cpp takes the weights of a norm only at full precision.
                (Dtype::BF16, [_]) => (Precision::F32, widened(tensor.data())),
                (Dtype::BF16, [_, width]) if is_rotated => {
                    (Precision::Bf16, paired(tensor.data(), head_rows, width * BF16_BYTES))
                }
                (Dtype::BF16, _) => (Precision::Bf16, tensor.data().to_vec()),
                _ => return Err(format!("{source} is not in BF16").into()),
            };
            let shape = tensor.shape().to_vec();
            Ok(Tensor { name: format!("{name}.weight"), shape, precision, bytes })
        });
        tensors.collect()
    }
}

/// A BF16 is the upper half of an F32.
fn widened(bytes: &[u8]) -> Vec<u8> {
    bytes.as_chunks().0.iter().flat_map(|&[low, high]| [0, 0, low, high]).collect()
}

/// To encode a position, the source rotates each row of a head's first half with its like in the
/// second. llama.cpp rotates neighbours.
fn paired(bytes: &[u8], head_rows: usize, row_bytes: usize) -> Vec<u8> {
    let rows = bytes.chunks(head_rows * row_bytes).flat_map(|head| {
        let (first, second) = head.split_at(head.len() / 2);
        first.chunks(row_bytes).zip(second.chunks(row_bytes)).flat_map(<[_; 2]>::from)
    });
    rows.collect::<Vec<_>>().concat()
}
