use tenet_graph::{Term, words};

/// Terms past this many are left out, so that a pasted log is answered quickly.
pub const MAX_TERMS: usize = 400;

/// English that joins a task's words and says nothing of its subject.
const FILLER: &str = "a about after all also an and any are as at be been before being but by can could did do does \
    for from had has have how i if in into is it its me my no not of on or our should so some such than that the \
    their them then there these they this those to us was we were what when where which while who why will with \
    would you your";

/// A task, read into what the index can be asked.
#[derive(Debug, Default)]
pub struct Query {
    /// Each with its weight, in order of first use.
    pub(crate) terms: Vec<(Term, f32)>,
    /// What may be the exact name of a symbol.
    pub(crate) names: Vec<Name>,
    pub(crate) paths: Vec<String>,
    pub(crate) mentions_tests: bool,
    /// It has only words such as "the".
    pub(crate) is_filler: bool,
    truncated: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Name {
    pub(crate) text: String,
    /// The word before its dot or `::`.
    pub(crate) owner: Option<String>,
    /// Written as only code is, and not as a word of prose.
    pub(crate) is_code: bool,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        // A pasted log keeps its colours.
        let text = &*console::strip_ansi_codes(text);
        let is_filler =
            |word: &str| FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word));
        let keeps_filler = words::words(text).all(|(_, word)| is_filler(word));
        let is_alone = words::words(text).nth(1).is_none();
        let mut query = Self {
            paths: crate::mentions::written_paths(text),
            is_filler: keeps_filler,
            ..Self::default()
        };
        let mut before = None;
        for (start, word) in words::words(text) {
            let end = start + word.len();
            let is_joined =
                |&(end, _): &(usize, &str)| matches!(&text[end..start], "." | "::" | "#" | "->");
            let owner =
                before.replace((end, word)).filter(is_joined).map(|(_, owner)| owner.to_owned());
            let is_code = is_alone
                || owner.is_some()
                || words::parts(word).first() != Some(&word)
                || text[end..].starts_with(['(', '`']);
            if is_filler(word) && !keeps_filler && !is_code {
                continue;
            }
            if query.terms.len() >= MAX_TERMS {
                query.truncated = true;
                break;
            }
            query.add(Name { text: word.to_owned(), owner, is_code });
        }
        query.terms.iter_mut().for_each(|(_, weight)| *weight = 1.0 + weight.ln());
        query.mentions_tests = query.terms.iter().any(|(term, _)| *term == Term::word("test"));
        query
    }

    fn add(&mut self, name: Name) {
        for term in words::terms(&name.text) {
            match self.terms.iter_mut().find(|(known, _)| *known == term) {
                Some((_, count)) => *count += 1.0,
                None => self.terms.push((term, 1.0)),
            }
        }
        if self.names.len() < MAX_TERMS && !self.names.contains(&name) {
            self.names.push(name);
        }
    }

    /// Whether tests are what it asks about.
    pub fn mentions_tests(&self) -> bool {
        self.mentions_tests
    }

    /// Whether it has no word to search by.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether words past [`MAX_TERMS`] were left out.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }
}
