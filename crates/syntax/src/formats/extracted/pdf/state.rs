//! Where the pen stands on a page, and what it writes with.

use std::rc::Rc;

use super::font::Font;

pub(super) type Matrix = [f32; 6];
pub(super) const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

pub(super) fn multiply([a, b, c, d, e, f]: Matrix, m: Matrix) -> Matrix {
    let row = |x: f32, y: f32| (x * m[0] + y * m[2], x * m[1] + y * m[3]);
    let ((a, b), (c, d), (e, f)) = (row(a, b), row(c, d), row(e, f));
    [a, b, c, d, e + m[4], f + m[5]]
}

pub(super) fn moved(matrix: Matrix, x: f32, y: f32) -> Matrix {
    multiply([1.0, 0.0, 0.0, 1.0, x, y], matrix)
}

#[derive(Clone)]
pub(super) struct State<'d> {
    pub(super) transform: Matrix,
    pub(super) line: Matrix,
    pub(super) pen: Matrix,
    pub(super) font: Option<Rc<Font<'d>>>,
    pub(super) size: f32,
    pub(super) spacing: f32,
    pub(super) leading: f32,
}

impl State<'_> {
    pub(super) fn start_line(&mut self, at: Matrix) {
        (self.line, self.pen) = (at, at);
    }
}
