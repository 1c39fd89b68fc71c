/// The most numbers in a vector. It keeps the product of two within an `i32`.
pub(crate) const MAX_WIDTH: usize = 8192;

/// A direction, at one byte a dimension.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    pub(crate) steps: Vec<i8>,
    /// What makes `steps` one unit long.
    pub(crate) scale: f32,
}

impl Vector {
    /// `None` for numbers that point nowhere, or are too many.
    pub fn new(numbers: &[f32]) -> Option<Self> {
        let largest = numbers.iter().fold(0.0, |largest: f32, it| largest.max(it.abs()));
        if largest == 0.0 || numbers.len() > MAX_WIDTH || numbers.iter().any(|it| !it.is_finite()) {
            return None;
        }
        let steps: Vec<_> = numbers.iter().map(|it| (it / largest * 127.0).round() as i8).collect();
        Some(Self { scale: product(&steps, &steps).sqrt().recip(), steps })
    }

    /// Their cosine with another's is that of the two directions.
    pub fn steps(&self) -> &[i8] {
        &self.steps
    }

    pub fn width(&self) -> usize {
        self.steps.len()
    }

    /// `None` if the two are of different widths, and so of different models.
    pub fn cosine(&self, other: &Self) -> Option<f32> {
        self.cosine_with(&other.steps, other.scale)
    }

    pub(crate) fn cosine_with(&self, steps: &[i8], scale: f32) -> Option<f32> {
        (steps.len() == self.width()).then(|| product(&self.steps, steps) * self.scale * scale)
    }
}

fn product(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
}
