//! Parsers recurse, and so does dropping their trees. A stack overflow cannot be caught, so each
//! file gets a stack that its worst case fits in. Only the pages that are touched cost memory.

pub(crate) const MAX_BRACKET_DEPTH: usize = 500;

/// Unoptimised frames are several times larger.
const SCALE: usize = if cfg!(debug_assertions) { 8 } else { 1 };
const STACK_PER_BRACKET: usize = 8 * 1024 * SCALE;
/// Chains such as `!!!x` and `a+a+a` nest once a token, with no bracket.
const STACK_PER_TOKEN: usize = 512 * SCALE;
const STACK_BASE: usize = 1024 * 1024 * SCALE;

/// Runs `read`, unless the brackets of `source` nest too deeply.
pub(crate) fn with_stack_for<T>(source: &str, read: impl FnOnce() -> T) -> Option<T> {
    let (mut depth, mut deepest, mut tokens, mut in_word) = (0usize, 0, 0, false);
    for &byte in source.as_bytes() {
        let word = byte.is_ascii_alphanumeric() | (byte == b'_') | (byte >= 0x80);
        tokens += usize::from((byte > b' ') & !(word & in_word));
        in_word = word;
        depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
        depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
        deepest = deepest.max(depth);
    }
    let stack = STACK_BASE + deepest * STACK_PER_BRACKET + tokens * STACK_PER_TOKEN;
    (deepest <= MAX_BRACKET_DEPTH).then(|| stacker::maybe_grow(stack, stack, read))
}
