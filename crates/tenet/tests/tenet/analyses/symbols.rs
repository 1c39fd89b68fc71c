use serde_json::json;

use super::{assert_marked, project};
use crate::shop::column;

const TOTAL: &str = "def total(lines, rate):
    result = 0
    for line in lines:
        if line.count > 0 and not line.is_free:
            result += round(line.price * line.count * rate, 2)
        log.debug('line %s', line.id)
    discount = find_discount(lines)
    return max(result - discount.amount, 0)
";
const OTHER: &str = "def parse(text, limit):
    rows = []
    while text and len(rows) < limit:
        head, _, text = text.partition(',')
        rows.append(head.strip().lower())
    return sorted(set(rows), key=len)
";

#[test]
fn copies_renamed_and_near_ones_are_twins_and_other_code_is_not() {
    let shop = project(&format!("//- a.py\n{TOTAL}//- other.py\n{OTHER}"));
    assert_eq!(shop.found("twins", &["twins"]), json!([]));
    shop.write(
        "b.py",
        TOTAL
            .replace("total", "sum_up")
            .replace("    result = 0", "    # Start\n    result  =  0")
            .replace('\n', "\r\n"),
    );
    shop.write("c.py", TOTAL.replace("result", "amount").replace("line %s", "row %s"));
    shop.write("d.py", TOTAL.replace("        log.debug('line %s', line.id)\n", ""));
    let twins = shop.found("twins", &["twins"]);
    assert_eq!(column(&twins, "path"), ["a.py"]);
    assert_eq!(column(&twins[0]["witness"], "path"), ["b.py", "c.py", "d.py"]);
    assert_eq!(
        column(&twins[0]["witness"], "note")[..2],
        ["a copy", "a copy with other names or constants"]
    );
    assert_eq!(
        [
            column(&shop.found("twins", &["twins", "d.py"]), "path"),
            column(&shop.found("twins", &["twins", "other.py"]), "path")
        ],
        [vec!["d.py"], vec![]]
    );
}

#[test]
fn a_change_to_one_twin_names_those_that_it_forgot() {
    let shop = project(&format!(
        "//- a.py\n{TOTAL}//- b.py\n{TOTAL}//- c.py\n{}//- other.py\n{OTHER}",
        TOTAL.replace("result", "sum")
    ));
    let forgotten = |range| column(&shop.found("forgotten", &["twins", "--diff", range]), "path");
    shop.write("a.py", TOTAL.replace("    discount =", "    # Never below zero\n    discount ="));
    assert_eq!(forgotten("HEAD"), [""; 0]);
    let mended = TOTAL.replace("> 0", ">= 1");
    shop.write("a.py", &mended);
    assert_eq!(forgotten("HEAD"), ["b.py", "c.py"]);
    shop.write("b.py", &mended);
    shop.commit("Count from one");
    assert_eq!(forgotten("HEAD^!"), ["c.py"]);
}

const PYTHON: &str = r#"
//- app/__init__.py
from .core import Service
//- app/core.py
import threading
from flask import app
__all__ = ["listed"]
def listed(): return _helper() + _per_platform()
if threading.TIMEOUT_MAX: _per_platform = int
else:
    def _per_platform(): pass
def _helper(): pass
def _dead(): return _dead_too() # !
def _dead_too(): return _dead() # !
def forgotten(): # !
    """Not `forgotten` again."""
@app.route("/")
def view(): pass
def by_name(): pass
def in_template(): pass
def tested(): pass
class Service:
    def offered(self):
        return getattr(self, "on_" + self.kind), self.other.unknown_object(), globals()["by_name"]
    def on_start(self): pass
    def __len__(self): return 0
    def _idle(self): pass # !
class Worker(threading.Thread):
    def run(self): pass
class Lost: # !
    def unknown_object(self): pass
    def __init__(self): pass
class Plugin: pass
class Found(Plugin): pass
print([it for it in globals() if issubclass(it, Plugin)])
//- app/page.html
{{ in_template }}
//- tests/test_core.py
from app.core import tested
def test_it(): tested()
"#;

const OTHERS: &str = r#"
//- web/api.ts
export function offered() { return inner() }
function inner() { return new Box().open() }
function dead() {} // !
class Box {
  open() {}
  private idle() {} // !
}
const table = { handler() {} }
export default table
//- go.mod
module example.com/shop
//- main.go
package main
type shape interface{ area() int }
type square struct{}
func (s square) area() int { return 1 }
func (s square) String() string { return "" }
func main() { var it shape = square{}; it.area() }
func init() {}
func Exported() {}
func dead() {} // !
//- Cargo.toml
[package]
name = "shop"
//- src/lib.rs
pub fn offered() { println!("{}", in_macro()); }
fn in_macro() -> Name { Name }
struct Name;
impl std::fmt::Display for Name { fn fmt(&self) { shown() } }
fn shown() {}
#[no_mangle]
extern "C" fn linked() {}
#[inline]
pub(crate) fn dead() {} // !
//- Shop.java
public class Shop {
  public void offered() { used(); }
  private void used() {}
  @PostConstruct private void hook() {}
  private void dead() {} // !
}
"#;

#[test]
fn only_what_nothing_can_reach_is_unused() {
    for fixture in [PYTHON, OTHERS] {
        assert_marked(fixture, &project(fixture).found("unused", &["unused"]));
    }
    let shop = project(PYTHON);
    let unused = shop.found("unused", &["unused"]);
    assert_eq!(column(&unused, "confidence"), ["sure", "sure", "sure", "possible", "possible"]);
    assert!(shop.names("unused", &["unused", "--exports"]).contains(&"Service.offered".to_owned()));
    assert_eq!(project("//- a.py\ndef f(): pass\nf()\n").found("unused", &["unused"]), json!([]));
}
