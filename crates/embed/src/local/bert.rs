//! BERT's encoder, at the size of MiniLM-L6, with the mean of its tokens as the result.
//!
//! The texts of a pass lie end to end in one matrix with a row a token. So nothing is padded, and
//! only attention has to know where a text ends.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, Axis, Zip, s};

use super::weights::Weights;
use super::word_piece::TokenId;

const LAYERS: usize = 6;
const HEADS: usize = 12;
const WIDTH: usize = 384;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const NORM_EPSILON: f32 = 1e-12;

type Rows = Array2<f32>;

/// `None` if a weight is missing.
pub(super) fn encode(weights: &Weights, texts: &[Vec<TokenId>]) -> Option<Vec<Vec<f32>>> {
    let mut end = 0;
    let spans = texts.iter().map(|tokens| {
        end += tokens.len();
        end - tokens.len()..end
    });
    let spans: Vec<_> = spans.collect();
    let mut rows = look_up(weights, texts)?;
    for layer in 0..LAYERS {
        let name = |part| format!("encoder.layer.{layer}.{part}");
        let [queries, keys, values] =
            ["attention.self.query", "attention.self.key", "attention.self.value"]
                .map(|part| linear(weights, &name(part), &rows));
        let attended = attend(&queries?, &keys?, &values?, &spans);
        rows += &linear(weights, &name("attention.output.dense"), &attended)?;
        normalize(weights, &name("attention.output.LayerNorm"), &mut rows)?;
        let inner = linear(weights, &name("intermediate.dense"), &rows)?.mapv_into(gelu);
        rows += &linear(weights, &name("output.dense"), &inner)?;
        normalize(weights, &name("output.LayerNorm"), &mut rows)?;
    }
    let mean = |span| Some(rows.slice(s![span, ..]).mean_axis(Axis(0))?.to_vec());
    spans.into_iter().map(mean).collect()
}

fn look_up(weights: &Weights, texts: &[Vec<TokenId>]) -> Option<Rows> {
    let table = |name| weights.matrix(&format!("embeddings.{name}_embeddings.weight"));
    let tokens: Vec<_> = texts.iter().flatten().map(|token| usize::from(token.0)).collect();
    let positions: Vec<_> = texts.iter().flat_map(|tokens| 0..tokens.len()).collect();
    let mut rows = table("word")?.select(Axis(0), &tokens);
    rows += &table("position")?.select(Axis(0), &positions);
    rows += &table("token_type")?.row(0);
    normalize(weights, "embeddings.LayerNorm", &mut rows)?;
    Some(rows)
}

fn linear(weights: &Weights, name: &str, rows: &Rows) -> Option<Rows> {
    let matrix = weights.matrix(&format!("{name}.weight"))?;
    Some(rows.dot(&matrix.t()) + weights.row(&format!("{name}.bias"))?)
}

fn normalize(weights: &Weights, name: &str, rows: &mut Rows) -> Option<()> {
    let gain = weights.row(&format!("{name}.weight"))?;
    let bias = weights.row(&format!("{name}.bias"))?;
    for mut row in rows.rows_mut() {
        row -= row.sum() / WIDTH as f32;
        let scale = (row.dot(&row) / WIDTH as f32 + NORM_EPSILON).sqrt().recip();
        Zip::from(row)
            .and(gain)
            .and(bias)
            .for_each(|it, gain, bias| *it = *it * scale * gain + bias);
    }
    Some(())
}

fn attend(queries: &Rows, keys: &Rows, values: &Rows, spans: &[Range<usize>]) -> Rows {
    let mut attended = Rows::zeros(queries.dim());
    let scale = (HEAD_WIDTH as f32).sqrt().recip();
    for span in spans {
        for head in 0..HEADS {
            let part = s![span.clone(), head * HEAD_WIDTH..(head + 1) * HEAD_WIDTH];
            let mut shares = queries.slice(part).dot(&keys.slice(part).t());
            for mut row in shares.rows_mut() {
                let largest = row.fold(f32::MIN, |largest, &it| largest.max(it));
                row.mapv_inplace(|it| ((it - largest) * scale).exp());
                row /= row.sum();
            }
            general_mat_mul(1.0, &shares, &values.slice(part), 0.0, &mut attended.slice_mut(part));
        }
    }
    attended
}

/// With the error function by Abramowitz and Stegun's formula 7.1.28. It calls nothing, so the
/// compiler can work on several numbers at once.
#[inline]
fn gelu(x: f32) -> f32 {
    let z = x.abs() * FRAC_1_SQRT_2;
    let high = 1.520_143e-4 + z * (2.765_672e-4 + z * 4.306_38e-5);
    let sum = 1.0 + z * (7.052_308e-2 + z * (4.228_201e-2 + z * (9.270_527e-3 + z * high)));
    0.5 * (x + x.abs() * (1.0 - sum.powi(16).recip()))
}
