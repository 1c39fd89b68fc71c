use tenet_syntax::{Language, NoText, Problem, extract, text_of};

use crate::outline;
use crate::samples::{office, pages, pdf, relationships, stream};

const HELLO: &str = "BT /F 10 Tf (hello) Tj ET";

fn text(path: &str, bytes: &[u8]) -> String {
    text_of(Language::of_path(path), bytes).unwrap().into_owned()
}

#[track_caller]
fn assert_refused(path: &str, bytes: &[u8], reason: &str) {
    match text_of(Language::of_path(path), bytes) {
        Err(NoText::Unreadable(why)) => assert!(why.contains(reason), "{path}: {why}"),
        other => panic!("{path}: {other:?}"),
    }
}

fn docx() -> Vec<u8> {
    let styles = r#"<w:styles><w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style></w:styles>"#;
    let body = r#"<w:document>
        <w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr><w:r><w:t>Re</w:t><w:t>funds</w:t></w:r></w:p>
        <w:p><w:t>#1 rule: Q&amp;A</w:t><w:delText>struck</w:delText><w:tab/><w:t>caf&#233;</w:t></w:p>
        <w:p><w:pPr><w:outlineLvl w:val="1"/></w:pPr><w:t>Limits</w:t></w:p>
        <w:tr><w:tc><w:p><w:t>days</w:t></w:p></w:tc><w:tc><w:p><w:t>30</w:t></w:p></w:tc></w:tr>
        <mc:Fallback><w:p><w:t>again</w:t></w:p></mc:Fallback></w:document>"#;
    office(body, &[("styles", "styles.xml")], &[("in/styles.xml", styles)])
}

#[test]
fn a_word_document_has_a_section_for_each_heading() {
    let text = text("a.docx", &docx());
    assert_eq!(text, "# Refunds\n #1 rule: Q&A café\n## Limits\ndays | 30\n");
    assert_eq!(
        outline(Language::of_path("a.docx"), &text),
        ["1 section Refunds | # Refunds", "3 section Refunds.Limits | ## Limits"]
    );
}

#[test]
fn slides_are_in_the_order_shown_with_their_titles_and_notes() {
    let main = r#"<p><p:sldId id="256" r:id="r1"/><p:sldId id="257" r:id="r0"/></p>"#;
    let titled = r#"<s><p:sp><a:p><a:t>ship it</a:t></a:p></p:sp>
        <p:sp><p:ph type="title"/><a:p><a:t>Plan</a:t></a:p></p:sp></s>"#;
    let parts = [
        ("in/slides/a.xml", "<s><a:p><a:t>the end</a:t></a:p></s>"),
        ("in/slides/b.xml", titled),
        ("in/slides/_rels/b.xml.rels", &relationships(&[("notesSlide", "../notes.xml")])),
        ("in/notes.xml", "<s><a:p><a:t>speak up</a:t></a:p></s>"),
    ];
    let deck = office(main, &[("slide", "slides/a.xml"), ("slide", "/in/slides/b.xml")], &parts);
    assert_eq!(text("a.pptx", &deck), "# Slide 1: Plan\nship it\nspeak up\n# Slide 2\nthe end\n");
}

fn xlsx(shared: &str, rows: &str) -> Vec<u8> {
    let strings = format!("<sst><si><t>{shared}</t></si></sst>");
    let sheet = format!(r#"<w><dimension ref="A1:XFD1048576"/>{rows}</w>"#);
    office(
        r#"<w><sheet name="Rates" sheetId="1" r:id="r0"/></w>"#,
        &[("worksheet", "sheet.xml"), ("sharedStrings", "strings.xml")],
        &[("in/sheet.xml", &sheet), ("in/strings.xml", &strings)],
    )
}

#[test]
fn a_sparse_sheet_is_only_its_cells() {
    let rows = r#"<row><c r="A1" t="s"><v>0</v></c><c/><c t="s"><v>7</v></c><c><f>1+1</f><v>2</v></c></row>
        <row r="1048576"><c r="XFD1048576" t="inlineStr"><is><t>far</t></is></c></row>"#;
    assert_eq!(text("a.xlsx", &xlsx("VAT", rows)), "# Rates\nVAT | 2\nfar\n");
}

#[test]
fn office_files_that_grow_or_nest_without_end_are_refused() {
    let repeats = r#"<row><c t="s"><v>0</v></c></row>"#.repeat(5000);
    assert_refused("a.xlsx", &xlsx(&"x".repeat(1000), &repeats), "text is larger than 4 MiB");
    assert_refused("a.docx", &office(&"<p>".repeat(10_000), &[], &[]), "nest deeper");

    let mut bomb = office(&" ".repeat(65 << 20), &[], &[]);
    assert_refused("a.docx", &bomb, "inflates to more than 64 MiB");
    let size = (65u32 << 20).to_le_bytes();
    while let Some(at) = bomb.windows(4).position(|bytes| bytes == size) {
        bomb[at..at + 4].copy_from_slice(&100u32.to_le_bytes());
    }
    assert!(text_of(Language::of_path("a.docx"), &bomb).is_err());
}

#[test]
fn a_file_that_yields_nothing_says_why() {
    assert_refused("a.docx", b"\xd0\xcf\x11\xe0 and so on", "password");
    assert_refused("a.docx", b"plain words", "not a valid Office file");
    assert_refused("a.docx", &office("<w:document/>", &[], &[]), "no text");
    assert_refused("a.pdf", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    assert_refused("a.pdf", b"%PDF-1.4 and then nothing", "not a valid PDF");
    assert_refused("a.pdf", &pdf(&pages(&["0 0 9 9 re f"], ""), ""), "may be a scan");
    assert_refused("a.ipynb", b"<<<<<<< HEAD", "not a valid notebook (expected value at line 1");

    let mut locked = pages(&[HELLO], "");
    let key = "07".repeat(32);
    locked.push(format!("<</Filter/Standard/V 1/R 2/P -1/O<{key}>/U<{key}>>>").into());
    assert_refused("a.pdf", &pdf(&locked, "/Encrypt 6 0 R/ID[<01><01>]"), "password");
}

#[test]
fn a_pdf_gets_its_spaces_and_lines_from_where_the_text_stands() {
    let first = "BT /F 10 Tf [(re)20(fund)-300(policy)] TJ 0 -12 Td (ab) Tj 10 0 Td (c) Tj 20 0 Td (d) Tj ET";
    let bytes = pdf(&pages(&[first, "/X Do"], HELLO), "");
    assert_eq!(text("a.pdf", &bytes), "# Page 1\nrefund policy\nabc d\n# Page 2\nhello\n");
}

#[test]
fn a_page_that_inflates_hugely_is_a_gap_and_many_refuse_the_file() {
    let huge = " ".repeat(5 << 20);
    let mut objects = pages(&[HELLO, &huge], "");
    let text = text("a.pdf", &pdf(&objects, ""));
    assert_eq!(text, "# Page 1\nhello\n# Page 2\n[unreadable]\n");
    let problem = extract(Language::of_path("a.pdf"), &text).problem;
    assert_eq!(problem, Some(Problem::UnreadablePart { line: 4 }));

    objects[1] = format!("<</Type/Pages/Kids[{}]>>", "6 0 R ".repeat(40)).into();
    objects.extend(vec![b"null".to_vec(); 40]);
    assert_refused("a.pdf", &pdf(&objects, ""), "inflates to more than 64 MiB");
}

#[test]
fn pdf_objects_that_loop_nest_or_overlap_come_to_an_end() {
    let own_form = pages(&["/X Do"], &format!("{HELLO} /X Do /X Do"));
    assert_eq!(text("a.pdf", &pdf(&own_form, "")), "# Page 1\nhello\n");

    let mut objects = pages(&[HELLO], "");
    objects.push(["[".repeat(10_000), "]".repeat(10_000)].concat().into());
    assert_eq!(text("a.pdf", &pdf(&objects, "")), "# Page 1\nhello\n");

    objects[5] = stream("/Type/ObjStm/N 2/First 8", "7 0 8 0 [1 2 3]");
    assert_refused("a.pdf", &pdf(&objects, ""), "overlap");

    objects.pop();
    let chain =
        (7..5000).map(|next| format!("<</Length {next} 0 R>>\nstream\nx\nendstream").into());
    assert_refused("a.pdf", &pdf(&[objects.clone(), chain.collect()].concat(), ""), "as lengths");

    objects[1] = b"<</Type/Pages/Parent 2 0 R/Kids[2 0 R 2 0 R]>>".to_vec();
    assert_refused("a.pdf", &pdf(&objects, ""), "no pages");
}

#[test]
fn no_damaged_byte_makes_a_reader_fail() {
    for (path, whole) in [("a.pdf", pdf(&pages(&[HELLO], ""), "")), ("a.docx", docx())] {
        for at in (0..whole.len()).step_by(3) {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x55;
            for bytes in [&flipped[..], &whole[..at]] {
                let crashed = NoText::Unreadable("the reader failed on it".into());
                assert_ne!(text_of(Language::of_path(path), bytes).err(), Some(crashed), "{at}");
            }
        }
    }
}

#[test]
fn a_notebook_has_its_code_on_the_lines_of_its_file() {
    let notebook = r##"{"cells": [
        {"cell_type": "markdown", "source": [
          "Fit the (model\n",
          "twice"]},
        {"cell_type": "code", "outputs": [{"text": ["noise"]}], "source": [
          "%matplotlib inline\n",
          "files = !ls\n",
          "def fit(): pass"]},
        {"cell_type": "code", "source": "%%bash\nfor x in a; do b; done"}]}"##;
    let (language, text) = (Language::of_path("a.ipynb"), text("a.ipynb", notebook.as_bytes()));
    assert_eq!(text.lines().nth(2), Some("# Fit the (model"));
    assert!(!text.contains("noise"));
    assert_eq!(extract(language, &text).problem, None);
    assert_eq!(
        outline(language, &text),
        ["7 variable files | files = !ls", "8 function fit | def fit()"]
    );
}
