use tenet_git::testing::TestRepo;
use tenet_graph::{EdgeKind, Graph};

use crate::fixture::{check, check_kind, label, read};

#[test]
fn a_vue_template_calls_handlers_and_components() {
    check(
        r#"
//- package.json
{}
//- src/money.ts
export function format(cents: number) {}
export class Cart { total() {} }
//- src/PriceTag.vue
<template><b/></template>
//- src/components/base/Icon.vue
<template><i/></template>
//- src/Old.vue
<template><a @click="save"/> <!-- ->> Old.vue::default.save
--></template>
<script>
export default {
  methods: { save() {} },
  mounted() { this.save() }, // ->> Old.vue::default.save
}
</script>
//- src/Shop.vue
<template>
  <price-tag @click="pay"/>  ->> PriceTag.vue::default, pay
  <Old :a="format(cart.total())"/>  ->> Old.vue::default, format, Cart.total
  {{ 'pay()' + `pay() ${format(1)}` }}  ->> format
  <base-icon/><RouterLink/>  ->> Icon.vue::default
  <button :pay="pay">pay()</button>  ->>
</template>
<script setup lang="ts">
import PriceTag from './PriceTag.vue'
import Old from '@/Old'
import { Cart, format } from './money'
const cart = new Cart()
function pay(): void { format(1) } // ->> format
</script>
"#,
    );
}

#[test]
fn svelte_markup_and_notebook_cells_call_code() {
    check(
        r#"
//- package.json
{}
//- src/lib/Row.svelte
<p>row</p>
//- src/routes/page.svelte
<script>
  import Row from '$lib/Row.svelte'
  function rows() {} function drop(row) {} function focus() {}
</script>
{#each rows() as row}  ->> rows
  <Row on:click={() => { drop(row) }} />  ->> Row.svelte::default, drop
  <input use:focus onblur={rows}>  ->> focus, rows
{/each}
//- model.py
def fit(): pass
//- run.ipynb
{"cells": [{"cell_type": "code", "source": ["!pip install x\nfrom model import fit"]},
 {"cell_type": "code", "source": "fit() # ->> model.py::fit"}]}
"#,
    );
}

const MAIL: &str = "
//- src/mail/__init__.py
from .send import Mailer, retry_all
//- src/mail/send.py
class Mailer:
    def send(self): pass
    def close(self): pass
def retry_all(): pass
def deliver(): pass
def load_list(): pass
//- src/sms.py
class Texter:
    def send(self): pass
def load_list(): pass
//- tests/test_mail.py
def retry_all(): pass
";

#[test]
fn a_name_in_a_document_is_sure_only_if_it_settles_on_one_symbol() {
    let documents = "
//- README.md
`retry_all` and `deliver()` ->> send.py::retry_all, deliver
`Texter`, `deliver` and `close()` ->> ?Texter, ?Mailer.close
`load_list` ->> ?send.py::load_list, ?sms.py::load_list
`sms.load_list`, `mail.Mailer.send()` ->> sms.py::load_list, Mailer.send
`src/sms.py::Texter` ->> Texter
`send`, `smtplib.Mailer`, `mail.send` and retry_all ->>
//- docs/mail.txt
Mail
====

.. currentmodule:: mail

.. class:: Mailer(host)

   See :py:meth:`send` and :func:`this <load_list>` ->> Mailer.send, send.py::load_list
   or :meth:`~sms.Texter.send`::

       ``retry_all`` ->>
";
    check_kind(EdgeKind::Reference, &format!("{MAIL}{documents}"));
}

#[test]
fn documents_link_to_files() {
    let documents = "
//- docs/a b.md
//- docs/guide/README.md
# Guide
[a](../a%20b.md#top), [b](/src/sms.py#L2) ->> a b.md, sms.py
`src/mail/send.py:3` ->> send.py
[c](src/sms.py), [d](https://example.com/src/sms.py), [e](../../../src/sms.py) ->>
//- docs/index.rst
:doc:`/deep/page` and :mod:`mail.send` ->> page.rst, send.py
`guide <guide/>`_ ->> guide/README.md
//- docs/deep/page.rst
";
    let fixture = format!("{MAIL}{documents}");
    check_kind(EdgeKind::Import, &fixture);
    let users = read(&TestRepo::with(&fixture), |index| {
        let found = Graph::new(index).to_file(index.file("src/sms.py").unwrap());
        found.edges.iter().map(|edge| label(index, edge.from)).collect::<Vec<_>>()
    });
    assert_eq!(users, ["docs/guide/README.md::Guide"]);
}

/// Every edge that leaves the files which are not code, as `from > to`.
fn links(fixture: &str) -> Vec<String> {
    read(&TestRepo::with(fixture), |index| {
        assert_eq!(index.problems().next(), None);
        let graph = Graph::new(index);
        let files = index.files().filter(|&file| !index.language(file).is_code());
        let edges = files.flat_map(|file| graph.from_file(file).edges).map(|edge| {
            let back = edge
                .to
                .symbol()
                .map_or_else(|| graph.to_file(edge.to.file), |it| graph.to_symbol(it));
            assert!(back.edges.contains(&edge), "{edge:?}");
            let mark = if edge.confidence == tenet_graph::Confidence::Sure { "" } else { "?" };
            let from = label(index, edge.from);
            format!("{} > {mark}{}", from.rsplit("::").next().unwrap(), label(index, edge.to))
        });
        edges.collect()
    })
}

#[test]
fn packages_link_to_their_entry_points_and_to_each_other() {
    let found = links(
        r#"
//- go/a/go.mod
module x.dev/a
require (
    x.dev/b v0.0.0 // ours
)
//- go/a/cmd/serve/main.go
package main
func main() {}
//- go/b/go.mod
module x.dev/b
//- js/app/package.json
{"name": "app", "main": "dist/index.js", "dependencies": {"@x/ui": "workspace:*", "core": "1"}}
//- js/app/src/index.ts
//- js/ui/package.json
{"name": "@x/ui", "scripts": {"build": "node tools/build.js --out=dist"}}
//- js/ui/tools/build.js
//- py/pyproject.toml
[project]
name = "tool"
scripts.tool = "cli:run"
//- py/src/cli/__init__.py
from .main import run
//- py/src/cli/main.py
def run(): pass
//- rs/cli/Cargo.toml
[package]
name = "cli"
[dependencies]
base = { path = "../core", package = "core" }
core = "1"
//- rs/core/Cargo.toml
package.name = "core"
//- rs/core/src/lib.rs
"#,
    );
    let wanted = [
        "x.dev/a > go/a/cmd/serve/main.go::main",
        "x.dev/a > go/b/go.mod::x.dev/b",
        "app > js/app/src/index.ts",
        "app > js/ui/package.json::@x/ui",
        "@x/ui > js/ui/tools/build.js",
        "tool > py/src/cli/__init__.py",
        "tool > py/src/cli/main.py::run",
        "cli > rs/core/Cargo.toml::core",
        "core > rs/core/src/lib.rs",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn services_and_jobs_link_to_what_they_run_and_wait_for() {
    let found = links(
        r#"
//- .github/workflows/ci.yml
jobs:
  lint:
    steps:
      - run: |
          # not api/seed.py
          cd api && python -m app.main
  test:
    needs: [lint, elsewhere]
    steps:
      - {run: python seed.py, working-directory: api}
//- .github/workflows/other.yml
jobs: {elsewhere: {}}
//- .gitlab-ci.yml
.seeded: {before_script: [./api/seed.py]}
deploy: {extends: .seeded}
//- api/Dockerfile
//- api/seed.py
//- api/app/main.py
app = object()
//- compose.yaml
x-api: &api
  build: api
services:
  web:
    <<: *api
    command: ["uvicorn", "app.main:app", "--host", "0.0.0.0"]
    depends_on: {db: {condition: service_healthy}}
  db: {image: postgres}
"#,
    );
    let wanted = [
        "lint > api/app/main.py",
        "test > .github/workflows/ci.yml::lint",
        "test > api/seed.py",
        ".seeded > api/seed.py",
        "deploy > .gitlab-ci.yml::.seeded",
        "web > api/Dockerfile",
        "web > api/app/main.py",
        "web > api/app/main.py::app",
        "web > compose.yaml::db",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn schemas_and_tables_link_to_each_other_and_to_their_code() {
    let found = links(
        "
//- api.yaml
openapi: 3.1.0
paths:
  /orders:
    get:
      operationId: listOrders
      responses: {200: {schema: {$ref: '#/components/schemas/OrderItem'}}}
components:
  schemas:
    OrderItem: {type: object}
//- db/1.sql
CREATE TABLE Categories (id int);
CREATE TABLE order_items (id int, of int REFERENCES categories (id));
//- db/2.sql
create table notes (id int);
alter table only public.notes add foreign key (id) references public.order_items;
//- shop.py
class OrderItem: pass
class Category: pass
def list_orders(): pass
",
    );
    let wanted = [
        "GET /orders > shop.py::list_orders",
        "GET /orders > api.yaml::OrderItem",
        "OrderItem > ?shop.py::OrderItem",
        "Categories > ?shop.py::Category",
        "order_items > ?shop.py::OrderItem",
        "order_items > db/1.sql::Categories",
        "notes > db/1.sql::order_items",
    ];
    assert_eq!(found, wanted);
}
