use tenet_syntax::{Language, Problem, extract, text_of};

const MARKDOWN: &str = "---\ntitle: x\n---\n# Café `api`\n```sh\n# no\n```\n### Deep {#d}\n`a.b()` [c](d%20e.md)\n\nGET /{id}\n---\n# End\n";
const RST: &str = ".. _top:\n\n=====\n Café\n=====\n\nThe ``x`` :class:`y`\n====\n\n::\n\n  No\n  --\n\n----\n\nSub\n---\n\nNext\n====\n";
const COMPOSE: &str = "# café\nx-base: &base\n  build: .\nservices:\n  web:\n    <<: *base\n    command: |\n      é a.py\n\n  db: {image: é}\nvolumes:\n  data:\n";
const GITLAB: &str = "stages: [a]\nvariables: {A: é}\n.base:\n  script: [a]\ntest:unit:\n  script:\n    - !reference [.base, script]\n";
const OPENAPI: &str = "{\"paths\": {\"/é\": {\n\"get\": {},\n\"parameters\": []}},\n\"definitions\": {\"Pet\": {}}, \"swagger\": \"2.0\"}";
const SQL: &str = "-- create table no\ninsert into a values ('it\\'s; create table no', 'c:\\');\nCREATE TABLE IF NOT EXISTS s.\"é\" (\n a int)\nGO\ncreate function f() as $x$ create table no $x$;\ncreate or replace view [v] as select 1;";
const VUE: &str = "<template>\n<!-- <script> -->\n<a :b=\"`é${c}` > d\" @e='f'>{{ g }}</a>\n</template>\n<script setup lang=\"ts\" generic=\"T extends A<B>\">\nfunction f(é: T) {}\n</script>\n";
const SVELTE: &str = "<script module>\nexport const a = 1\n</script>\n<script>\nfunction é() {}\n</script>\n{#each a as b}<C {b} on:d={() => é()} e=\"{a}\" />{/each}\n<style>a { b: c }</style>";

/// Each symbol as `first-last kind name`.
const SAMPLES: [(&str, &str, &str); 14] = [
    (
        "a.md",
        MARKDOWN,
        "4-12 section Café api, 8-9 section Café api.Deep, 11-12 section Café api.GET /{id}, 13-13 section End",
    ),
    (
        "a.txt",
        RST,
        "3-21 section Café, 7-18 section Café.The x y, 17-18 section Café.The x y.Sub, 20-21 section Café.Next",
    ),
    ("LICENSE.txt", "Terms\n=====\n\nNone at all.\n", ""),
    ("docker-compose.dev.yml", COMPOSE, "5-8 service web, 10-10 service db"),
    (".gitlab-ci.yml", GITLAB, "3-4 job .base, 5-7 job test:unit"),
    ("api.json", OPENAPI, "2-2 route GET /é, 4-4 schema Pet"),
    ("chart.yaml", "{{ if é }}\ndefinitions: {A: {}}", ""),
    ("a.sql", SQL, "3-4 table é, 7-7 table v"),
    ("A.vue", VUE, "1-4 class default, 6-6 function f"),
    ("A.svelte", SVELTE, "2-2 variable a, 5-5 function é, 7-7 class default"),
    ("Cargo.toml", "# é\n[package]\nname = \"kiln\"\n", "1-3 package kiln"),
    ("pyproject.toml", "[project]\nname = \"My_Kiln\"\nscripts.a = \"é:b\"", "1-3 package my-kiln"),
    ("go.mod", "// é\nmodule a.dev/kiln\n", "1-2 package a.dev/kiln"),
    (
        "pom.xml",
        "<project><parent><artifactId>é</artifactId></parent>\n<artifactId>kiln</artifactId></project>",
        "1-2 package kiln",
    ),
];

fn symbols(path: &str, bytes: &[u8]) -> (String, Option<Problem>) {
    let language = Language::of_path(path);
    let facts = extract(language, &text_of(language, bytes).unwrap());
    let rows = facts.symbols.iter().map(|it| {
        format!(
            "{}-{} {} {}",
            it.first_line,
            it.last_line,
            it.kind.name(),
            facts.name(it.qualified)
        )
    });
    (rows.collect::<Vec<_>>().join(", "), facts.problem)
}

#[test]
fn each_format_has_its_symbols_however_it_is_saved() {
    for (path, text, wanted) in SAMPLES {
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            assert_eq!(symbols(path, saved.as_bytes()), (wanted.to_owned(), None), "{path}");
        }
    }
}

#[test]
fn a_document_cut_anywhere_has_symbols_inside_it() {
    for (path, text, _) in SAMPLES {
        for part in text.char_indices().flat_map(|(cut, _)| [&text[..cut], &text[cut..]]) {
            for symbol in extract(Language::of_path(path), part).symbols {
                let span = symbol.span.start as usize..symbol.span.end as usize;
                assert!(part.get(span).is_some(), "{path}: {part:?}");
            }
        }
    }
}

#[test]
fn yaml_is_read_up_to_aliases_or_nesting_that_have_no_bound() {
    let start = "first:\n  script: &a0 [a.sh]\n";
    let levels = (1..40).map(|n| format!("  k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let bomb = format!("{start}{}second:\n  script: *a39\n", levels.collect::<String>());
    let deep = format!("{start}  deep:\n    {}x\n", "- ".repeat(10_000));
    for text in [bomb, deep] {
        let (found, problem) = symbols(".gitlab-ci.yml", text.as_bytes());
        assert!(found.ends_with("job first"), "{found}");
        assert!(matches!(problem, Some(Problem::PastLimit { .. })));
    }
}

#[test]
fn a_pasted_picture_is_left_out_of_markdown() {
    let saved = format!("![a](data:image/png;base64,{}==)\n# After\n", "iVBOR".repeat(9000));
    let text = text_of(Language::of_path("a.md"), saved.as_bytes()).unwrap();
    assert_eq!(text, "![a](data:image/png;base64,)\n# After\n");
}

#[test]
fn brackets_that_prose_never_closes_hide_no_section() {
    let text = format!("# First\n{}\n# Last\n", "sad :(\n".repeat(600));
    let (found, problem) = symbols("a.md", text.as_bytes());
    assert!(found.ends_with("section Last") && problem.is_none(), "{found}");
}
