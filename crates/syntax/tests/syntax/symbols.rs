use tenet_syntax::{Language, extract};

use crate::outline;

#[test]
fn python() {
    let source = r#"# Seconds.
LIMIT = 3
class Mailer(Base):
    """Sends mail."""
    retries: int = 1
    @overload
    def send(self, to: str): ...
    async def send(
        self, to,
    ) -> bool:
        r'''Once.'''
        def inner(): pass
    @property
    def size(self): pass
    @size.setter
    def size(self, new): pass
"#;
    let wanted = [
        "2 variable LIMIT | LIMIT = 3 | Seconds.",
        "3 class Mailer | class Mailer(Base) | Sends mail.",
        "5 field Mailer.retries | retries: int = 1",
        "8 method Mailer.send | async def send(self, to) -> bool | Once.",
        "12 function Mailer.send.inner | def inner()",
        "14 method Mailer.size | def size(self)",
        "16 method Mailer.size#2 | def size(self, new)",
    ];
    assert_eq!(outline(Language::Python, source), wanted);
    let send = &extract(Language::Python, source).symbols[3];
    assert_eq!((send.first_line, send.last_line), (6, 12));
}

#[test]
fn typescript() {
    let source = "/**\n * Adds.\n */
export function add(a: string): string
export function add(a: any) { return a }
// Twice.
export const twice = (n: number): number => n * 2
export interface Store { save(): void }
export default class Shop<T> extends Base {
  #open = false
  static make() {}
}
it('adds up', () => {})
";
    let wanted = [
        "5 function add | export function add(a: any) | Adds.",
        "7 function twice | export const twice = (n: number): number => | Twice.",
        "8 interface Store | export interface Store",
        "8 method Store.save | save(): void",
        "9 class Shop | export default class Shop<T> extends Base",
        "10 field Shop.#open | #open = false",
        "11 method Shop.make | static make()",
        "13 test adds up | it('adds up', () => {})",
    ];
    assert_eq!(outline(Language::TypeScript, source), wanted);
}

#[test]
fn rust() {
    let source = "/// A loom.
#[derive(Debug)]
pub struct Loom { width: usize }
impl<T> fmt::Display for Loom<T> {
    /// Draws it.
    fn fmt(&self) -> Result {}
}
#[cfg(test)]
mod tests { fn weaves() {} }
";
    let wanted = [
        "3 struct Loom | pub struct Loom | A loom.",
        "3 field Loom.width | width: usize",
        "6 method Loom.fmt | fn fmt(&self) -> Result | Draws it.",
        "9 module tests | mod tests",
        "9 function tests.weaves | fn weaves()",
    ];
    assert_eq!(outline(Language::Rust, source), wanted);
    let is_test: Vec<_> =
        extract(Language::Rust, source).symbols.iter().map(|symbol| symbol.is_test).collect();
    assert_eq!(is_test, [false, false, false, true, true]);
}

#[test]
fn go() {
    let source = "package mill
// Stone grinds.
type Stone struct {
	Weight int
}
// Grind runs once.
func (s *Stone) Grind(n int) error { return nil }
const (
	Fine = iota
)
";
    let wanted = [
        "3 struct Stone | type Stone struct | Stone grinds.",
        "4 field Stone.Weight | Weight int",
        "7 method Stone.Grind | func (s *Stone) Grind(n int) error | Grind runs once.",
        "9 variable Fine | Fine = iota",
    ];
    assert_eq!(outline(Language::Go, source), wanted);
}
