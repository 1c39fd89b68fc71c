use crate::fixture::check;

#[test]
fn paths_barrels_and_defaults() {
    check(
        r#"
//- tsconfig.base.json
{ /* shared */ "compilerOptions": { "paths": { "~kiln/*": ["./libs/kiln/*"], }, } }
//- app/tsconfig.json
{ "extends": "../tsconfig.base" }
//- libs/kiln/heat.ts
export function preheat() {}
export default function cool() {}
//- libs/kiln/index.ts
export { preheat as warm, default } from "./heat.js"
export * as heat from "./heat"
export * from "./index"
//- app/order.tsx
import chill, { warm, heat } from "~kiln/index"
import { preheat } from "some-package"
warm() // ->> preheat
chill() // ->> cool
heat.preheat() // ->> preheat
preheat() // ->>
const Tray = () => <div />
const Oven = () => <Tray /> // ->> Tray
async function late() { (await import("../libs/kiln")).warm() } // ->> preheat
"#,
    );
}

#[test]
fn workspace_packages_lead_to_their_sources() {
    check(
        r##"
//- packages/ui/package.json
{ "name": "@shop/ui", "exports": { ".": { "import": "./dist/index.js" }, "./parts/*": "./dist/parts/*.js" },
  "imports": { "#own": "./src/parts/tab.ts" } }
//- packages/ui/src/index.ts
import { tab } from "#own"
export const draw = () => tab() // ->> tab
//- packages/ui/src/parts/tab.ts
export function tab() {}
//- apps/web/main.js
import { draw } from "@shop/ui"
import { tab } from "@shop/ui/parts/tab"
draw(tab()) // ->> draw, tab
"##,
    );
}

#[test]
fn commonjs() {
    check(
        "
//- one.js
module.exports = function () {}
//- many.js
function left() {}
module.exports = { left, right() {} }
//- named.js
exports.middle = () => {}
//- use.js
const one = require('./one'), { left } = require('./many'), named = require('./named')
one() // ->> one.js::exports
left() // ->> left
require('./many').right() // ->> right
named.middle() // ->> middle
",
    );
}

#[test]
fn types_flow_through_generics_promises_and_callbacks() {
    check(
        "
//- a.ts
interface Store { save(): void }
class Disk implements Store { save() {} }
class Base<T> {
  constructor(protected store: T) {}
  chain(): this { return this }
  on(handler: (store: T) => void) {}
}
class Shop extends Base<Disk> {
  #open = () => this.store.save() // ->> Disk.save
  run() { this.#open() } // ->> Shop.#open
}
async function find(): Promise<Map<string, Store[]>> { return new Map() }
async function use(shop: Shop, any: any) {
  shop.chain().run() // ->> Base.chain, Shop.run
  shop.on((disk) => disk.save()) // ->> Base.on, Disk.save
  ;(await find()).get('a')?.forEach((store) => store.save()) // ->> find, Store.save
  any.save() // ->> ?Store.save, ?Disk.save
  localStorage.save() // ->>
  let late
  beforeEach(() => { late = new Disk() })
  it('saves', () => late.save()) // ->> Disk.save
}
",
    );
}

#[test]
fn a_declaration_file_without_exports_declares_globals() {
    check(
        "//- host.d.ts\ndeclare namespace Host { function save(): void }\n//- a.ts\nexport const x = Host.save() // ->> Host.save\n",
    );
}
