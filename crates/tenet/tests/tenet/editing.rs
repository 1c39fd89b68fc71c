use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};
use tenet_git::testing::TestRepo;

use crate::shop::{Done, RETRY, Run, Shop, assert_has, column, field};

const SEND: &str = "src/mail/send.py";

fn patch(shop: &Shop, text: &str) -> Done {
    shop.tenet(&["edit", "preview", "--patch", "-", "--json"]).feed(text.as_bytes())
}

fn replace(shop: &Shop, symbol: &str, body: &str) -> Value {
    shop.tenet(&["edit", "preview", "--symbol", symbol, "--body", "-", "--json"])
        .feed(body.as_bytes())
        .json()
}

fn commit(shop: &Shop, preview: &Value) -> Value {
    shop.json(&["edit", "commit", &field(preview, "id")[..8]])
}

fn read(shop: &Shop, path: &str) -> String {
    fs::read_to_string(shop.root().join(path)).unwrap()
}

fn hunk(path: &str, old: &str, new: &str) -> String {
    format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n")
}

#[test]
fn a_preview_shows_all_that_an_edit_breaks_and_changes_nothing() {
    let shop = Shop::new();
    shop.ratify("No prints", "src", &["--forbid", "print($$$A)"]);
    shop.ratify(RETRY, "src/mail/send.py::deliver", &[]);
    let preview = replace(&shop, "deliver", "def deliver(to, by):\n    print(to)\n");
    assert_has(
        &field(&preview, "diff"),
        "-def deliver(to):\n-    return len(to)\n+def deliver(to, by):",
    );
    assert_eq!(
        column(&preview["broken"], "message"),
        ["calls deliver with nothing for parameter `by`"]
    );
    assert_eq!(
        [column(&preview["findings"], "line"), column(&preview["stale"], "text")],
        [["7"], [RETRY]]
    );
    assert_eq!(
        column(&replace(&shop, "deliver", "def post(to):\n    return 1")["broken"], "symbol"),
        ["Mailer.send"]
    );
    assert_eq!(
        column(
            &replace(&shop, "deliver", "def deliver(to:\n    return 1")["syntax_errors"],
            "path"
        ),
        [SEND]
    );
    assert_eq!(
        column(&replace(&shop, "Mailer.send", "return deliver(to, fast=True)")["broken"], "line"),
        ["3"]
    );

    let clean =
        replace(&shop, "total", "def total(lines, rate=1):\n    return sum(lines) * rate\n");
    assert_eq!(
        ["syntax_errors", "broken", "findings", "stale"].map(|it| &clean[it]),
        [&json!([]); 4]
    );
    assert_eq!(
        (shop.git(&["status", "--porcelain"]), shop.json(&["check"])["findings"].clone()),
        (String::new(), json!([]))
    );
}

#[test]
fn a_body_is_a_definition_or_its_inside_at_any_indentation() {
    let python =
        "class A:\n    @cached\n    def f(self):\n        return 1\n\n    def g(self): pass\n";
    let rust = "impl A {\n    /// One.\n    pub fn f(&self) -> u8 {\n        1\n    }\n}\n";
    let script = "export const f = (a: number) => {\n  return 1\n}\n";
    for (path, before, body) in [
        ("a.py", python, "def f(self):\n    return 2"),
        ("a.py", python, "    @cached\n    def f(self):\n        return 2\n"),
        ("a.py", python, "\r\nreturn 2\r\n"),
        ("a.rs", rust, "pub fn f(&self) -> u8 {\n    2\n}"),
        ("a.rs", rust, "2"),
        ("a.rs", "/// One.\n#[inline]\nfn f() -> u8 { 1 }\n", "#[inline]\nfn f() -> u8 { 2 }"),
        (
            "a.py",
            "def f():\n    \"\"\"Doc\n    more\"\"\"\n    return \"\"\"1\nb\"\"\"\n",
            "\"\"\"Doc\nmore\"\"\"\nreturn \"\"\"2\nb\"\"\"",
        ),
        (
            "a.ts",
            "class K {\n  f(x) {\n    if (x) {\n      return `1\n`\n    }\n  }\n}\n",
            "if (x) {\n  return `2\n`\n}",
        ),
        ("a.ts", "export const f = (a) => g({ a }) + 1;\n", "g({ a }) + 2"),
        ("a.ts", script, "return 2"),
        ("a.ts", script, "export const f = (a: number) => {\n  return 2\n}"),
        ("a.go", "package a\n\n// F is one.\nfunc f() int {\n\treturn 1\n}\n", "return 2"),
    ] {
        let shop = Shop(TestRepo::with(&format!("//- {path}\n{before}")));
        commit(&shop, &replace(&shop, "f", body));
        assert_eq!(read(&shop, path), before.replace('1', "2"), "{body}");
    }
}

#[test]
fn a_body_keeps_its_signature_and_a_lost_export_breaks_importers() {
    let shop = Shop(TestRepo::with(
        "//- a.py\ndef f(a):\n    return a  # As it is\n//- a.ts\nexport const g = (a) => a;\n//- b.ts\nimport { g } from './a'\n",
    ));
    let mistyped = replace(&shop, "f", "return a +");
    assert_has(
        &field(&mistyped, "diff"),
        " def f(a):\n-    return a  # As it is\n+    return a +\n",
    );
    assert_eq!(column(&mistyped["syntax_errors"], "path"), ["a.py"]);
    assert_has(&field(&replace(&shop, "f", "def f(a:\n    pass"), "diff"), "\n+def f(a:\n");
    assert_has(
        &field(&replace(&shop, "g", "return 2;"), "diff"),
        "+export const g = (a) => {\n+    return 2;\n+};",
    );
    assert_eq!(
        column(&replace(&shop, "g", "const g = (a) => a;")["broken"], "message"),
        ["uses g, which is no longer exported"]
    );
}

#[test]
fn a_patch_may_have_any_prefixes_and_gives_a_new_file_its_line_ends() {
    let shop = Shop(TestRepo::with("//- deep/old/a.txt\none\n//- b.txt\ntwo\n"));
    commit(
        &shop,
        &patch(
            &shop,
            "--- old/b.txt\t2020-01-01\n+++ new/b.txt\t2021-01-01\n@@ -1 +1 @@\n-two\n+three\n",
        )
        .json(),
    );
    let moved = "diff --git c/w.bat i/w.bat\nnew file mode 100644\n--- /dev/null\n+++ i/w.bat\n@@ -0,0 +1 @@\n+rem\r\n\
        diff --git c/deep/old/a.txt i/deep/old/a.txt\ndeleted file mode 100644\n--- c/deep/old/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n";
    commit(&shop, &patch(&shop, moved).json());
    assert_eq!([read(&shop, "b.txt"), read(&shop, "w.bat")], ["three\n", "rem\r\n"]);
    assert!(!shop.root().join("deep").exists());
}

#[test]
fn a_commit_writes_every_file_and_keeps_line_ends_marks_and_modes() {
    let shop = Shop(TestRepo::with("//- gone.txt\nold\n//- moved.txt\nkept\r\n"));
    shop.write("dos.py", "\u{feff}a = 1\r\nb = 2\r\n");
    shop.write("mixed.sh", "one\r\ntwo\nthree\nfour");
    fs::set_permissions(shop.root().join("mixed.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    let text = "diff --git a/moved.txt b/to/here.txt\nsimilarity index 100%\nrename from moved.txt\nrename to to/here.txt\n\
        --- a/dos.py\n+++ b/dos.py\n@@ -1,9 +1,9 @@\n-a = 1\n+a = 3\n+c = 4\n b = 2\n\
        --- a/mixed.sh\n+++ b/mixed.sh\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n\
        --- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n--- /dev/null\n+++ b/new/file.py\n@@ -0,0 +1 @@\n+n = 1\n";
    let text = text.replace("--- a/dos", "diff --git a/dos.py b/dos.py\n--- a/dos");
    let preview = patch(&shop, &text.replace('\n', "\r\n")).json();
    assert_eq!(preview["id"], patch(&shop, &text).json()["id"]);
    assert_eq!(
        [commit(&shop, &preview)["written"].clone(), commit(&shop, &preview)["written"].clone()],
        [true, false]
    );
    let contents = ["dos.py", "mixed.sh", "new/file.py", "to/here.txt"].map(|it| read(&shop, it));
    assert_eq!(
        contents,
        ["\u{feff}a = 3\r\nc = 4\r\nb = 2\r\n", "one\r\n2\nthree\nfour", "n = 1\n", "kept\r\n"]
    );
    assert_eq!(
        fs::metadata(shop.root().join("mixed.sh")).unwrap().permissions().mode() & 0o777,
        0o750
    );
    assert_eq!(shop.git(&["ls-files", "--deleted"]), "gone.txt\nmoved.txt");
}

#[test]
fn a_commit_is_refused_whole_if_a_file_changed_or_became_a_link() {
    let shop = Shop(TestRepo::with("//- a.txt\n1\n//- sub/b.txt\n1\n"));
    let preview = patch(&shop, &(hunk("a.txt", "1", "2") + &hunk("sub/b.txt", "1", "2"))).json();
    let args = ["edit", "commit", &field(&preview, "id")];
    shop.write("sub/b.txt", "1\nmine\n");
    assert_has(&shop.fails(&args, 1, "conflict"), "sub/b.txt");
    shop.write("sub/b.txt", "1\n");
    fs::rename(shop.root().join("sub"), shop.scratch().join("away")).unwrap();
    symlink(shop.scratch().join("away"), shop.root().join("sub")).unwrap();
    assert_has(&shop.fails(&args, 1, "out_of_scope"), "symbolic link");
    assert_eq!([read(&shop, "a.txt"), read(&shop, "sub/b.txt")], ["1\n", "1\n"]);
    shop.fails(&["edit", "commit", "abcd"], 2, "unknown_id");
}

#[test]
fn an_edit_outside_the_work_tree_through_a_link_or_of_other_text_is_refused() {
    let shop = Shop(TestRepo::with("//- a.txt\n1\n"));
    let outside = shop.save("outside.txt", "1\n");
    symlink(&outside, shop.root().join("link.txt")).unwrap();
    for path in ["../outside.txt", "link.txt", ".git/config", ".GIT/hooks/x"] {
        patch(&shop, &hunk(path, "1", "2")).error(1, "out_of_scope");
    }
    patch(&shop, &format!("--- {outside}\n+++ {outside}\n@@ -1 +1 @@\n-1\n+2\n"))
        .error(1, "out_of_scope");
    patch(&shop, "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+a.txt\n\\ No newline at end of file\n").error(1, "out_of_scope");
    assert_has(&patch(&shop, &hunk("a.txt", "7", "2")).error(2, "bad_file"), "a.txt");
    patch(&shop, "Please change it").error(2, "bad_file");
    patch(&shop, &hunk("a.txt", "1", "1")).error(1, "empty_change");
    assert_eq!(
        patch(&shop, &hunk("a.txt", "1", "2").replace(" a/", " ").replace(" b/", " ")).json()["files"],
        json!(["a.txt"])
    );
    assert_eq!(fs::read_to_string(outside).unwrap(), "1\n");
}

#[test]
fn a_commit_that_is_killed_half_way_is_said_and_taken_back() {
    let paths = Vec::from_iter((0..300).map(|it| format!("f{it:03}.txt")));
    let shop =
        Shop(TestRepo::with(&String::from_iter(paths.iter().map(|it| format!("//- {it}\n1\n")))));
    let preview =
        patch(&shop, &String::from_iter(paths.iter().map(|it| hunk(it, "1", "2")))).json();
    let written = || paths.iter().filter(|it| read(&shop, it) == "2\n").count();
    let journal = shop.root().join(".git/tenet-edit/journal-1");
    // The kill can come too late, and is then tried again.
    let is_caught = || {
        shop.git(&["checkout", "-q", "."]);
        let mut child = shop.tenet(&["edit", "commit", &field(&preview, "id")]).spawn().unwrap();
        while read(&shop, &paths[0]) == "1\n" && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(journal.exists() || written() == paths.len());
        journal.exists()
    };
    assert!((0..50).any(|_| is_caught()));
    assert!(written() > 0);
    assert_has(&shop.tenet(&["find", "x"]).run().stderr, "tenet edit recover");
    assert_has(&shop.text(&[]), "half written");
    shop.write(&paths[0], "mine\n");
    assert_eq!(shop.json(&["edit", "recover"])["left"], json!([paths[0]]));
    assert_eq!(shop.git(&["status", "--porcelain"]), format!(" M {}", paths[0]));
    shop.write(&paths[0], "1\n");
    commit(&shop, &preview);
    assert_eq!(written(), paths.len());
}
