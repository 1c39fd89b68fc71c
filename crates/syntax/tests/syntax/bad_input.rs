use tenet_syntax::{Language, Problem, extract};

const HALF_WRITTEN: [(Language, &str); 5] = [
    (Language::Python, "def before(): pass\ndef half(:\n    pass\ndef after(é): return 'é'\n"),
    (
        Language::TypeScript,
        "function before() {}\nfunction half( {\n  go(\nfunction after(é) { return 'é' }\n",
    ),
    (Language::JavaScript, "class before {\n  half() { go(, }\n}\nconst after = () => <a>é</a>\n"),
    (Language::Rust, "fn before() {}\nfn half() { let = ; }\nfn after() { m!(\"é\", a.b()) }\n"),
    (
        Language::Go,
        "package p; func before() {}\nfunc half() { x := }\nfunc after() { _ = \"é\" }\n",
    ),
];

#[test]
fn a_syntax_error_is_named_and_the_rest_is_read() {
    for (language, source) in HALF_WRITTEN {
        let facts = extract(language, source);
        let names: Vec<_> = facts.symbols.iter().map(|symbol| facts.name(symbol.name)).collect();
        assert!(names.contains(&"before") && names.contains(&"after"), "{language:?}: {names:?}");
        assert!(
            matches!(facts.problem, Some(Problem::SyntaxError { line: 2 | 3 })),
            "{language:?}: {:?}",
            facts.problem
        );
    }
}

#[test]
fn a_file_cut_anywhere_has_symbols_inside_it() {
    for (language, source) in HALF_WRITTEN {
        for (cut, _) in source.char_indices() {
            for part in [&source[..cut], &source[cut..]] {
                assert!(
                    extract(language, part)
                        .symbols
                        .iter()
                        .all(|symbol| symbol.span.end as usize <= part.len())
                );
            }
        }
    }
}

#[test]
fn deep_brackets_are_refused_and_long_chains_do_not_overflow_the_stack() {
    let wrappers = [
        (Language::Python, "x = ", "\n"),
        (Language::Tsx, "x = ", "\n"),
        (Language::Rust, "const X: u8 = ", ";"),
        (Language::Go, "package p\nvar x = ", "\n"),
    ];
    for (language, before, after) in wrappers {
        let read = |body: String| extract(language, &format!("{before}{body}{after}")).problem;
        assert_eq!(
            read(format!("{}1{}", "(".repeat(10_000), ")".repeat(10_000))),
            Some(Problem::TooDeep)
        );
        assert_eq!(read(format!("{}1{}", "(".repeat(400), ")".repeat(400))), None);
        for link in ["- ", "a+", "a.", "a()."] {
            assert_eq!(read(format!("{}a", link.repeat(500))), None, "{language:?}: {link}");
            let refused = (language == Language::Rust).then_some(Problem::TooDeep);
            assert_eq!(read(format!("{}a", link.repeat(20_000))), refused, "{language:?}: {link}");
        }
    }
}
