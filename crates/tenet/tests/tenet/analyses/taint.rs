use serde_json::json;

use super::{assert_marked, places, project};
use crate::shop::{assert_has, column};

const PYTHON: &str = r#"
//- web.py
import os, shlex, subprocess as sp
from os import system as sh
from flask import request, redirect, app
from store import Query, find, read_name
def direct():
    name = request.args.get("name")
    os.system("ls " + name) # !
    sh(f"ls {name}") # !
    sp.run("ls %s" % name, shell=True) # !
    sp.run(["ls", name])
    os.system("ls " + shlex.quote(name))
    open(shlex.quote(name)) # !
    os.system("sleep %d" % int(name))
    name = "fixed"
    os.system(name)
def across(db):
    find(db, "users", key=request.form["id"])
    eval(read_name()) # !
    Query(request.args["q"], "fixed").run(db)
def guarded():
    url = request.args["next"]
    if not is_safe_url(url):
        return
    redirect(url)
    redirect(request.path)
    kind = request.args["kind"]
    if kind in ("a", "b"):
        os.system(kind)
    os.system(COMMANDS[kind])
def looped():
    words, last = [], ""
    for word in request.json:
        os.system(last) # !
        last = word
        words.append(word)
    os.system(" ".join(words)) # !
@app.get("/files/<name>")
def route(name):
    return open(name) # !
//- store.py
from flask import request
def find(db, table, key):
    db.execute("select * from " + table + " where id = ?", (key,))
    return deeper(db, key, 3)
def deeper(db, key, left):
    if left:
        return deeper(db, key, left - 1)
    db.execute("select {}".format(key)) # !
def read_name():
    return request.cookies["name"].strip()
class Query:
    def __init__(self, text, other):
        self.text, self.other = text, other
    def run(self, db):
        db.execute(self.other)
        db.execute(self.text) # !
//- links.py
import os
from flask import redirect, request
def go():
    name = request.args["name"]
    redirect("%s?%s" % ("/home", name))
    redirect(f"/home?next={name}")
    redirect(f"{name}?from=home") # !
    redirect("%s?%s" % (name, "from=home")) # !
    if name in request.args["allowed"]:
        os.system(name) # !
//- cli.py
import os, sys
TARGET = sys.argv[1]
def main():
    open(TARGET)
    os.system(TARGET) # !
"#;

const SCRIPT: &str = r#"
//- app.js
const { exec } = require('child_process')
const fs = require('node:fs')
const run = require('./run')
app.get('/', async (req, res) => {
  const { name } = req.query
  exec(`ls ${name}`) // !
  exec('ls ' + parseInt(name))
  fs.readFile(path.basename(name))
  run({ command: name, fixed: 'ls' })
  req.body.names.forEach((it) => res.send(it)) // !
  db.query('select $1', [name])
  sql.execute(sql`select ${name}`)
})
//- run.js
const cp = require('child_process')
module.exports = run
function run(options) {
  cp.execSync(options.fixed)
  cp.execSync(options.command) // !
}
//- page.ts
import { execFile } from 'node:child_process'
const hash = (): string => location.hash as string
export function show(element: HTMLElement) {
  element.innerHTML = hash() // !
  element.textContent = hash()
  execFile('ls', [hash()])
}
"#;

const GO: &str = r#"
//- go.mod
module example.com/shop
//- main.go
package main
import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
)
func handle(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("name")
	exec.Command("sh", "-c", name).Run() // !
	exec.Command("ls", name).Run()
	id, err := strconv.Atoi(name)
	db.Query(fmt.Sprintf("select %d %v", id, err))
	db.Query("select ?", name)
	store := &Store{}
	store.find(wrap(r.FormValue("id")))
}
func wrap(text string) string { return "'" + text + "'" }
type Store struct{}
func (s *Store) find(key string) {
	s.db.Query("select " + key) // !
}
"#;

const RUST: &str = r#"
//- Cargo.toml
[package]
name = "shop"
//- src/main.rs
use std::process::Command;
use std::{env, fs};
fn main() {
    let name = env::args().nth(1).unwrap();
    Command::new("ls").arg(&name).status();
    Command::new("sh").arg("-c").arg(format!("ls {name}")).status(); // !
    if let Some(program) = first(&name) {
        Command::new(program); // !
    }
    let count = name.parse::<u32>().unwrap();
    Command::new(count.to_string());
}
fn first(text: &str) -> Option<&str> {
    match text.split_once(' ') {
        Some((word, _)) => Some(word),
        None => None,
    }
}
async fn get(Path(name): Path<String>, root: &Path) {
    fs::read(root);
    fs::read(format!("/files/{}", name)); // !
}
"#;

#[test]
fn input_is_followed_to_sinks_and_stopped_by_sanitizers_in_each_deep_language() {
    for fixture in [PYTHON, SCRIPT, GO, RUST] {
        assert_marked(fixture, &project(fixture).found("taint", &["taint"]));
    }
    assert_eq!(
        project("//- a.py\nimport os\ndef f(x):\n    os.system(x)\nf('ls')\n")
            .found("taint", &["taint"]),
        json!([])
    );
}

const OWN: &str = "//- a.py\ndef fetch(): return ''\ndef clean(x): return x\ndef store(table, row): pass\ndef both(data):\n    store('t', clean(fetch()))\n    store(data, 1)\n";

#[test]
fn sources_sinks_and_sanitizers_can_be_named_and_the_witness_has_each_step() {
    let shop = project(OWN);
    let found = |args: &[&str]| shop.found("taint", &[&["taint"], args].concat());
    let flows = found(&["--source", "fetch", "--sink", "a.py::store"]);
    assert_eq!(places(&flows[0]["witness"]), ["a.py:5", "a.py:5", "a.py:2", "a.py:5"]);
    assert_eq!(
        column(&flows[0]["witness"], "note"),
        ["enters by fetch", "is passed to clean", "is returned", "reaches store"]
    );
    assert_eq!(found(&["--source", "fetch", "--sink", "store", "--sanitizer", "clean"]), json!([]));
    assert_eq!(found(&["--source", "fetch", "--sink", "store(1)"]), json!([]));
    assert_eq!(places(&found(&["--source", "both(data)", "--sink", "store(1)"])), ["a.py:6"]);
    assert_has(
        &shop.fails(&["analyze", "taint", "--sink", "stoer"], 2, "unknown_symbol"),
        "`stoer`",
    );

    shop.write("tenet.toml", "[taint]\nsources = ['fetch']\nsinks = ['store']\n");
    assert_eq!(places(&found(&[])), ["a.py:5"]);
    shop.write("tenet.toml", "[taint]\nsource = ['fetch']\n");
    assert_has(&shop.fails(&["analyze", "taint"], 3, "bad_setting"), "tenet.toml:2");
}

#[test]
fn a_search_that_does_not_converge_and_code_that_is_not_read_are_said() {
    let chain =
        String::from_iter((0..150).map(|it| format!("def f{it}(x):\n    return f{}(x)\n", it + 1)));
    let nested = format!("x = {}input(){}\n", "f(".repeat(300), ")".repeat(300));
    let shop = project(&format!(
        "//- a.py\n{chain}def f150(x):\n    eval(x)\nf0(input())\n//- deep.py\n{nested}//- A.java\nclass A {{}}\n"
    ));
    let gaps = shop.json(&["analyze", "taint"])["gaps"].to_string();
    for said in ["did not converge", "for their size: deep.py", "not followed in java"] {
        assert_has(&gaps, said);
    }
}
