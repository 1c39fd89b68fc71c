//! What differs between languages, as data.

use std::sync::OnceLock;

use tenet_syntax::{CONSTRUCTOR, Facts, Language};

use crate::FileId;

pub(super) struct Rules {
    pub(super) family: Language,
    /// Declares as much of the language's library as carries the project's types through it.
    prelude: &'static str,
    pub(super) constructor: &'static str,
    /// The method that calling an instance runs.
    pub(super) call: &'static str,
    /// The method that `value[0]` runs.
    pub(super) item: &'static str,
    /// The prelude's type whose methods a tuple has.
    pub(super) tuple: &'static str,
    /// The method whose result lends its members to the receiver.
    pub(super) deref: &'static str,
    /// A type and a value can share a name.
    pub(super) has_type_space: bool,
    /// A field and a method are both just members.
    pub(super) fields_are_values: bool,
    /// An assignment gives a declared variable the assigned type.
    pub(super) assignment_narrows: bool,
    /// A name belongs to its whole function or module, wherever in it it is bound.
    pub(super) binds_late: bool,
    /// A script can call what another has defined, with no import.
    pub(super) has_loose_globals: bool,
    /// A call with the wrong number of arguments does not compile.
    pub(super) checks_arity: bool,
    /// Methods can be added to a type from outside it.
    pub(super) has_extensions: bool,
    /// It is read by the shared walker, and its names are in namespaces that span files.
    pub(super) has_namespaces: bool,
    /// Functions of one name differ by their parameters.
    pub(super) has_overloads: bool,
    /// A function is only in sight of the files that include its own.
    pub(super) includes_files: bool,
    /// A library's function can return anything.
    pub(super) is_dynamic: bool,
}

const PLAIN: Rules = Rules {
    family: Language::Text,
    prelude: "",
    constructor: "",
    call: "",
    item: "",
    tuple: "",
    deref: "",
    has_type_space: false,
    fields_are_values: true,
    assignment_narrows: false,
    binds_late: false,
    has_loose_globals: false,
    checks_arity: false,
    has_extensions: false,
    has_namespaces: false,
    has_overloads: false,
    includes_files: false,
    is_dynamic: false,
};

const TYPED: Rules = Rules {
    prelude: include_str!("preludes/shared.prelude"),
    constructor: CONSTRUCTOR,
    call: "()",
    has_type_space: true,
    checks_arity: true,
    has_extensions: true,
    has_namespaces: true,
    has_overloads: true,
    ..PLAIN
};

const DYNAMIC: Rules =
    Rules { checks_arity: false, has_overloads: false, is_dynamic: true, ..TYPED };

static RULES: [Rules; 12] = [
    PLAIN,
    Rules {
        family: Language::Python,
        prelude: include_str!("preludes/python.prelude"),
        constructor: "__init__",
        call: "__call__",
        item: "__getitem__",
        tuple: "tuple",
        assignment_narrows: true,
        binds_late: true,
        ..PLAIN
    },
    Rules {
        family: Language::TypeScript,
        prelude: include_str!("preludes/typescript.prelude"),
        constructor: "constructor",
        call: "()",
        item: "[]",
        tuple: "Array",
        binds_late: true,
        has_loose_globals: true,
        has_type_space: true,
        ..PLAIN
    },
    Rules {
        family: Language::Rust,
        prelude: include_str!("preludes/rust.prelude"),
        item: "index",
        deref: "deref",
        has_type_space: true,
        fields_are_values: false,
        checks_arity: true,
        has_extensions: true,
        ..PLAIN
    },
    Rules {
        family: Language::Go,
        prelude: include_str!("preludes/go.prelude"),
        call: "()",
        checks_arity: true,
        has_extensions: true,
        ..PLAIN
    },
    Rules { family: Language::Java, ..TYPED },
    Rules { family: Language::CSharp, ..TYPED },
    Rules { family: Language::Swift, ..TYPED },
    Rules { family: Language::C, includes_files: true, ..TYPED },
    Rules { family: Language::Ruby, constructor: "initialize", includes_files: true, ..DYNAMIC },
    Rules { family: Language::Php, constructor: "__construct", ..DYNAMIC },
    Rules { family: Language::Bash, includes_files: true, ..DYNAMIC },
];

static PRELUDES: [OnceLock<Facts>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

impl Rules {
    pub(super) fn of(language: Language) -> &'static Self {
        RULES.iter().find(|rules| rules.family == language.family()).unwrap_or(&RULES[0])
    }

    pub(super) fn of_prelude(file: FileId) -> &'static Self {
        &RULES[(u32::MAX - file.0) as usize]
    }

    fn place(&self) -> usize {
        RULES.iter().position(|rules| rules.family == self.family).unwrap_or_default()
    }

    pub(super) fn prelude_file(&self) -> FileId {
        FileId(u32::MAX - self.place() as u32)
    }

    pub(super) fn prelude(&self) -> &'static Facts {
        let language = if self.has_namespaces { Language::Java } else { self.family };
        PRELUDES[self.place()].get_or_init(|| tenet_syntax::extract(language, self.prelude))
    }
}
