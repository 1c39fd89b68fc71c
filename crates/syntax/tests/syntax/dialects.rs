use tenet_syntax::{Language, Problem, SiteKind, extract};

use crate::outline;

/// A source, and its outline.
const SAMPLES: [(Language, &str, &[&str]); 10] = [
    (
        Language::Java,
        "/** Holds é. */\nclass Jar extends Pot implements Lid {\n  int size;\n  @Test\n  void fills(int by) {}\n}\n",
        &[
            "2 class Jar | class Jar extends Pot implements Lid | Holds é.",
            "3 field Jar.size | int size",
            "5 method Jar.fills | void fills(int by)",
        ],
    ),
    (
        Language::Kotlin,
        "class Jar(val size: Int) : Pot(), Lid {\n  /** Fills. */\n  @Test\n  fun fills() = 1\n}\nfun Jar.tip() {}\n",
        &[
            "1 class Jar | class Jar(val size: Int) : Pot(), Lid",
            "1 field Jar.size | val size: Int",
            "4 method Jar.fills | fun fills() | Fills.",
            "6 method Jar.tip | fun Jar.tip()",
        ],
    ),
    (
        Language::Scala,
        "class Jar extends Pot with Lid {\n  // Tips.\n  def tip(by: Int): Int = by\n  test(\"fills\") { tip(1) }\n}\n",
        &[
            "1 class Jar | class Jar extends Pot with Lid",
            "3 method Jar.tip | def tip(by: Int): Int | Tips.",
            "4 test Jar.fills | test(\"fills\") { tip(1) }",
        ],
    ),
    (
        Language::CSharp,
        "namespace Shelf;\nclass Jar : Pot, ILid {\n  /// Full.\n  private int size;\n  [Fact]\n  void fills() {}\n}\n",
        &[
            "2 class Jar | class Jar : Pot, ILid",
            "4 field Jar.size | private int size | Full.",
            "6 method Jar.fills | void fills()",
        ],
    ),
    (
        Language::C,
        "#define MOST 9\n#define HALF(x) ((x) / 2)\ntypedef struct {\n  int size;\n} jar;\n/* Tips. */\nint *tip(jar *it) { return 0; }\nTEST(fills) {}\n",
        &[
            "2 macro HALF | #define HALF(x) ((x) / 2)",
            "5 struct jar | typedef struct",
            "4 field jar.size | int size",
            "7 function tip | int *tip(jar *it) | Tips.",
            "8 test fills | TEST(fills) {}",
        ],
    ),
    (
        Language::Cpp,
        "class Jar : public Pot {\n  ~Jar();\n};\n// Tips.\ntemplate <class T>\nvoid Jar::tip(T by) {}\nTEST(Jar, fills) {}\n",
        &[
            "1 class Jar | class Jar : public Pot",
            "2 method Jar.~Jar | ~Jar()",
            "6 method Jar.tip | template <class T> void Jar::tip(T by) | Tips.",
            "7 test Jar.fills | TEST(Jar, fills) {}",
        ],
    ),
    (
        Language::Ruby,
        "class Jar < Pot\n  # Tips.\n  def tip(by)\n    by\n  end\nend\nit 'fills' do\nend\n",
        &[
            "1 class Jar | class Jar < Pot",
            "3 method Jar.tip | def tip(by) | Tips.",
            "7 test fills | it 'fills' do",
        ],
    ),
    (
        Language::Php,
        "<?php\nclass Jar extends Pot implements Lid {\n  private int $size;\n  /** Fills. */\n  #[Test]\n  function fills(): void {}\n}\n",
        &[
            "2 class Jar | class Jar extends Pot implements Lid",
            "3 field Jar.size | private int $size",
            "6 method Jar.fills | function fills(): void | Fills.",
        ],
    ),
    (
        Language::Swift,
        "class Jar: Pot, Lid {\n  var size = 1\n}\nextension Jar {\n  /// Fills.\n  @Test\n  func fills() {}\n}\n",
        &[
            "1 class Jar | class Jar: Pot, Lid",
            "2 field Jar.size | var size = 1",
            "7 method Jar.fills | func fills() | Fills.",
        ],
    ),
    (
        Language::Bash,
        "#!/bin/sh\n\n# Tips.\ntip() {\n  :\n}\n",
        &["4 function tip | tip() | Tips."],
    ),
];

#[test]
fn symbols_have_signatures_and_doc_comments() {
    let wrong = SAMPLES.map(|(language, source, wanted)| (outline(language, source), wanted));
    assert_eq!(
        wrong.iter().filter(|(found, wanted)| found != wanted).collect::<Vec<_>>(),
        [] as [&(_, _); 0]
    );
}

#[test]
fn only_what_a_runner_reports_is_a_test_case() {
    for (language, source, _) in SAMPLES {
        let facts = extract(language, source);
        for symbol in &facts.symbols {
            assert_eq!(
                symbol.is_test_case,
                facts.name(symbol.name).ends_with("fills"),
                "{language:?}"
            );
        }
    }
}

#[test]
fn a_class_extends_its_base_and_implements_its_interfaces() {
    for (language, source, _) in SAMPLES {
        let facts = extract(language, source);
        let has = |kind, name| {
            facts
                .sites
                .iter()
                .any(|site| site.kind == kind && facts.name(site.name).ends_with(name))
        };
        assert_eq!(has(SiteKind::Extends, "Pot"), source.contains("Pot"), "{language:?}");
        assert_eq!(has(SiteKind::Implements, "Lid"), source.contains("Lid"), "{language:?}");
    }
}

#[test]
fn a_file_cut_anywhere_is_read() {
    for (language, source, _) in SAMPLES {
        for part in source.char_indices().flat_map(|(cut, _)| [&source[..cut], &source[cut..]]) {
            let facts = extract(language, part);
            assert!(facts.symbols.iter().all(|symbol| symbol.span.end as usize <= part.len()));
        }
    }
}

#[test]
fn long_chains_and_deep_blocks_do_not_overflow_the_stack() {
    let chain = format!("class A {{ void f() {{ {}b(); }} }}", "a().".repeat(3000));
    for language in [Language::Java, Language::CSharp, Language::Cpp] {
        assert_eq!(extract(language, &chain).sites.len(), 3001, "{language:?}");
    }
    let modules = format!("{}{}", "module A\n".repeat(3000), "end\n".repeat(3000));
    assert_eq!(extract(Language::Ruby, &modules).problem, Some(Problem::TooDeep));
}

#[test]
fn a_macro_that_is_no_valid_c_is_no_problem() {
    let facts = extract(Language::C, "static int __init start(void) { each(a, b) { go(); } }\n");
    assert_eq!((facts.problem, facts.name(facts.symbols[0].name)), (None, "start"));
}

#[test]
fn macros_and_unbalanced_branches_do_not_hide_definitions() {
    let sources = [
        "struct timer {\n  HANDLE_FIELDS\n  TIMER_FIELDS\n};\nAPI int start(int a,\n  int b);\n",
        "int wait(int a) {\n#if A\n  if (a) {\n#else\n  if (!a) {\n#endif\n  }\n}\nint start() {}\n",
    ];
    for source in sources {
        let facts = extract(Language::C, source);
        assert_eq!(facts.symbols.last().map(|last| facts.name(last.qualified)), Some("start"));
    }
}
