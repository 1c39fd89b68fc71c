//! LCOV tracefiles, as `geninfo(1)` describes them.

use std::collections::BTreeMap;

use super::Malformed;

#[derive(Default)]
pub(super) struct Section {
    pub(super) path: String,
    /// By line, how often it ran.
    pub(super) lines: BTreeMap<u32, u64>,
    /// By name, a function's first line, and how often it was called.
    pub(super) functions: BTreeMap<String, (u32, Option<u64>)>,
}

pub(super) fn read(text: &str) -> Result<Vec<Section>, Malformed> {
    let (mut sections, mut open, mut leaders) = (Vec::new(), None::<Section>, BTreeMap::new());
    for (number, line) in (1..).zip(text.lines()).map(|(number, line)| (number, line.trim())) {
        let bad = |why: &str| Malformed { line: Some(number), why: why.to_owned() };
        let (tag, rest) = line.split_once(':').unwrap_or((line, ""));
        let fields = Vec::from_iter(rest.split(',').map(str::trim));
        let whole =
            |field: &str| field.parse::<u32>().map_err(|_| bad("a line number is no whole number"));
        // Some tools write a count as 1e+06, and one that overflowed as a negative number.
        let count = |field: &str| {
            field.parse::<f64>().map(|it| it.abs() as u64).map_err(|_| bad("a count is no number"))
        };
        match (&*tag.to_ascii_uppercase(), &mut open, &fields[..]) {
            ("" | "TN", ..) => {}
            _ if line.starts_with('#') => {}
            ("SF", None, _) => {
                open = Some(Section { path: rest.trim().to_owned(), ..Section::default() })
            }
            ("SF", ..) => return Err(bad("a file starts before the last has its `end_of_record`")),
            (_, None, _) => {
                return Err(bad(
                    "it is neither LCOV, whose sections start with `SF:`, nor OTLP as JSON",
                ));
            }
            ("END_OF_RECORD", ..) => sections.extend(open.take()),
            ("DA", Some(section), [line, hits, ..]) => {
                let known = section.lines.entry(whole(line)?).or_default();
                *known = known.saturating_add(count(hits)?);
            }
            ("FN", Some(section), [line, name @ ..]) if !name.is_empty() => {
                let has_end = name.len() > 1 && name[0].parse::<u32>().is_ok();
                section.functions.entry(name[usize::from(has_end)..].join(",")).or_default().0 =
                    whole(line)?;
            }
            ("FNDA", Some(section), [hits, name @ ..]) if !name.is_empty() => {
                section.functions.entry(name.join(",")).or_default().1 = Some(count(hits)?);
            }
            ("FNL", _, [leader, line, ..]) => _ = leaders.insert(*leader, whole(line)?),
            ("FNA", Some(section), [leader, hits, name @ ..]) => {
                section.functions.insert(
                    name.join(","),
                    (leaders.get(leader).copied().unwrap_or(0), Some(count(hits)?)),
                );
            }
            ("DA" | "FN" | "FNDA" | "FNL" | "FNA", ..) => return Err(bad("it has too few fields")),
            _ if line.contains(':') => {}
            _ => return Err(bad("it is no line of LCOV")),
        }
    }
    match (open, sections.is_empty()) {
        (Some(_), _) => Err(Malformed {
            line: None,
            why: "it breaks off before its last `end_of_record`".into(),
        }),
        (_, true) => Err(Malformed { line: None, why: "it holds no coverage and no trace".into() }),
        _ => Ok(sections),
    }
}
