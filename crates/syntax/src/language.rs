use serde::{Deserialize, Serialize};

use crate::Format;

/// How a file is read. Dialects that parse differently are languages of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    /// Searchable by its words, with no symbols.
    Text,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Rust,
    Go,
    Java,
    Kotlin,
    Scala,
    CSharp,
    /// A header that ends in `.h` is read as C++ if it looks like C++.
    C,
    Cpp,
    Ruby,
    Php,
    Swift,
    Bash,
    Format(Format),
}

impl Language {
    pub fn of_path(path: &str) -> Self {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        match extension.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" => Self::Java,
            "kt" | "kts" => Self::Kotlin,
            "scala" | "sc" => Self::Scala,
            "cs" => Self::CSharp,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "ipp" | "tpp" => {
                Self::Cpp
            }
            "rb" | "rake" | "gemspec" | "ru" => Self::Ruby,
            "php" | "phtml" => Self::Php,
            "swift" => Self::Swift,
            "sh" | "bash" => Self::Bash,
            _ => Format::of_path(path).map_or(Self::Text, Self::Format),
        }
    }

    /// The name in a `language:` scope.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::TypeScript | Self::Tsx => "typescript",
            Self::Rust => "rust",
            Self::Go => "go",
            Self::Java => "java",
            Self::Kotlin => "kotlin",
            Self::Scala => "scala",
            Self::CSharp => "csharp",
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Ruby => "ruby",
            Self::Php => "php",
            Self::Swift => "swift",
            Self::Bash => "bash",
            Self::Format(format) => format.name(),
        }
    }

    /// The language that stands for all those whose files can import each other.
    pub fn family(self) -> Self {
        match self {
            Self::JavaScript | Self::Tsx => Self::TypeScript,
            Self::Kotlin | Self::Scala => Self::Java,
            Self::Cpp => Self::C,
            Self::Format(format) => format.script_language().map_or(self, Self::family),
            other => other,
        }
    }

    /// Whether it is a program, and not prose or data.
    pub fn is_code(self) -> bool {
        !matches!(self.family(), Self::Text | Self::Format(_))
    }
}
