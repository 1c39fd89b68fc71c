//! Every signal, how it is scaled, and what an explanation says of it.

/// Signals that are measured, and explained, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Words,
    Passages,
    Paths,
    Mentions,
    Names,
    Phrases,
    Messages,
    Spread,
    Roles,
    Priors,
}

/// How a raw value is brought to about 0 to 1.
#[derive(Clone, Copy)]
pub(crate) enum Scale {
    Raw,
    /// As a share of the best file's, or of this if that is less.
    Share(f32),
    /// The root of that share, where the first match says most.
    Root(f32),
    /// A count, by its logarithm.
    Log,
}

macro_rules! signals {
    ($($name:ident: $family:ident, $scale:expr, $reason:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal { $($name),* }

        impl Signal {
            pub const COUNT: usize = [$(Self::$name),*].len();
            pub const ALL: [Self; Self::COUNT] = [$(Self::$name),*];

            pub fn family(self) -> Family {
                match self { $(Self::$name => Family::$family),* }
            }

            pub(crate) fn scale(self) -> Scale {
                use Scale::*;
                match self { $(Self::$name => $scale),* }
            }

            /// Empty for one that is no reason for a file to be in an answer.
            pub(crate) fn reason(self) -> &'static str {
                match self { $(Self::$name => $reason),* }
            }
        }
    };
}

signals! {
    // BM25 over the file: all terms and the title's as shares of what they could reach, the
    // title's with a slower saturation, the first terms, identifiers, and two words as one.
    Text: Words, Raw, "its file has the task's words";
    Title: Words, Raw, "its file has the task's words";
    TitleOften: Words, Share(0.0), "its file has the task's words";
    Lead: Words, Share(0.0), "its file has the task's words";
    Identifiers: Words, Share(0.0), "its file has the task's identifiers";
    Joined: Words, Share(6.0), "its file has an identifier made of the task's words";
    Defined: Words, Share(0.0), "its file defines names with the task's words";
    // BM25 of the file's best symbol.
    Passage: Passages, Share(0.0), "";
    PassageTitle: Passages, Share(0.0), "";
    OwnTests: Passages, Share(0.0), "its file's own tests match";
    FileName: Paths, Share(1.0), "its file's name matches";
    FileNameTitle: Paths, Share(0.7), "its file's name matches";
    Folder: Paths, Share(1.0), "its folder's name matches";
    FolderTitle: Paths, Share(1.0), "its folder's name matches";
    Path: Mentions, Raw, "the task names its file";
    PathTitle: Mentions, Raw, "the task names its file";
    PathLine: Mentions, Raw, "the task names its file";
    Innermost: Mentions, Raw, "the stack trace ends in its file";
    NameTitle: Names, Root(0.7), "its file defines a name that the task uses";
    WordTitle: Names, Share(1.0), "its file defines a name that the task uses";
    NameProse: Names, Root(1.0), "its file defines a name that the task uses";
    Qualified: Names, Share(1.0), "its file defines a name that the task uses";
    Quote: Phrases, Share(3.0), "its file has text that the task quotes";
    Pair: Phrases, Root(3.0), "its file has the task's phrases";
    PairTitle: Phrases, Share(1.0), "its file has the task's phrases";
    // BM25 over all the messages of a file's commits, and over the best one.
    Messages: Messages, Share(0.0), "commits with like messages changed its file";
    BestMessage: Messages, Raw, "commits with like messages changed its file";
    FromNamed: Spread, Share(0.3), "code that the task names reaches its file";
    FromTests: Spread, Root(0.3), "tests that match the task reach its file";
    Imported: Spread, Share(0.3), "files that match the task import its file";
    ImportedByTests: Spread, Share(0.3), "tests that match the task import its file";
    Kindred: Spread, Share(0.0), "its file shares rare identifiers with the best matches";
    Neighbourhood: Spread, Raw, "";
    // What kind of file it is, and whether the title asks for that kind. A source file gains with
    // the length of the task, as a long one is a report and a short one may be a search for anything.
    Source: Roles, Raw, "";
    Test: Roles, Raw, "";
    TestAsked: Roles, Raw, "";
    Aside: Roles, Raw, "";
    AsideAsked: Roles, Raw, "";
    Document: Roles, Raw, "";
    DocumentAsked: Roles, Raw, "";
    Other: Roles, Raw, "";
    OtherAsked: Roles, Raw, "";
    Churn: Priors, Log, "";
    LongSymbols: Priors, Raw, "";
    Branches: Priors, Log, "";
    Depth: Priors, Raw, "";
}

impl Family {
    pub const ALL: [Self; 10] = [
        Self::Words,
        Self::Passages,
        Self::Paths,
        Self::Mentions,
        Self::Names,
        Self::Phrases,
        Self::Messages,
        Self::Spread,
        Self::Roles,
        Self::Priors,
    ];

    /// It is measured from the first hits, and so after the others.
    pub(crate) fn is_late(self) -> bool {
        matches!(self, Self::Phrases | Self::Spread)
    }

    /// It says something of a file whatever the task is about.
    pub(crate) fn is_prior(self) -> bool {
        matches!(self, Self::Roles | Self::Priors)
    }
}
