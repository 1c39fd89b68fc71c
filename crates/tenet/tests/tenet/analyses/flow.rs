use serde_json::{Value, json};

use super::{assert_marked, project};
use crate::shop::{Shop, column};

const PYTHON: &str = "
//- app.py
import threading
from concurrent.futures import ThreadPoolExecutor
count, safe, config, before = 0, [], {}, []
lock = threading.Lock()
class Parser:
    def parse(self):
        self.depth = 1
def bump():
    global count
    count += 1 # !
def keep():
    safe.append(1)
def work():
    bump()
    with lock:
        keep()
    parser = Parser()
    parser.parse()
    return config['a'], before
def main():
    before.append(1)
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.join()
    config['a'] = 1
class Crawler:
    def crawl(self, urls):
        with ThreadPoolExecutor() as pool:
            pool.map(self.visit, urls)
    def visit(self, url):
        self.seen.add(url) # !
def idle(): pass
";

const OTHERS: &str = "
//- go.mod
module example.com/shop
//- main.go
package main
type Cache struct{ mu sync.Mutex; hits int; items map[string]int }
func (c *Cache) put(key string) {
	c.hits++ // !
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items[key] = 1
}
func fill(c *Cache) { c.put(\"a\") }
func main() {
	cache, total, slots := &Cache{}, 0, make([]int, 4)
	for i := range slots {
		go fill(cache)
		go func() {
			own := 1
			own++
			slots[i] = own
			total += own // !
		}()
	}
	wg.Wait()
}
//- pay.js
let balance = 0
async function pay(sum) {
  const old = balance
  await save()
  balance = old - sum // !
}
export const payAll = (sums) => Promise.all(sums.map((it) => pay(it)))
//- Cargo.toml
[package]
name = \"shop\"
//- src/main.rs
static mut TOTAL: u32 = 0;
fn add() {
    unsafe { TOTAL += 1 } // !
}
fn main() {
    let handle = std::thread::spawn(|| add());
    add();
    handle.join();
}
";

fn shared(shop: &Shop, args: &[&str], is_locked: bool) -> Value {
    shop.found("shared", &[&["flow"], args].concat())
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["is_locked"] == is_locked)
        .cloned()
        .collect()
}

#[test]
fn state_that_two_strands_touch_is_found_and_a_lock_is_noticed() {
    for (fixture, locked) in [(PYTHON, "safe"), (OTHERS, "Cache.items")] {
        let shop = project(fixture);
        assert_marked(fixture, &shared(&shop, &[], false));
        assert_eq!(column(&shared(&shop, &[], true), "state"), [locked]);
    }
}

#[test]
fn an_object_is_not_shared_for_being_passed_beside_one_that_is() {
    let shop = project(
        "//- a.py\nSEEN = Log()\nclass Log:\n    def add(self): self.lines = 1\nclass Reply:\n    def write(self): self.size = 1\n\
         def fill(reply: Reply, log: Log):\n    reply.write()\n    log.add()\ndef handle():\n    fill(Reply(), log=SEEN)\n",
    );
    assert_eq!(column(&shared(&shop, &["handle", "--concurrent"], false), "state"), ["Log.lines"]);
}

#[test]
fn an_entry_has_what_it_runs_and_meets_itself_only_if_it_is_concurrent() {
    let shop = project(PYTHON);
    assert_eq!(shop.names("runs", &["flow", "main"]), ["work", "bump", "keep", "Parser.parse"]);
    assert_eq!(column(&shared(&shop, &["main"], false), "state"), ["count"]);
    assert_eq!(shop.found("shared", &["flow", "work"]), json!([]));
    assert_eq!(column(&shared(&shop, &["work", "--concurrent"], false), "state"), ["count"]);
    assert_eq!(column(&shared(&shop, &["work", "keep"], false), "state"), ["safe"]);
}
