//! Makes Office files and PDFs.

use std::io::{Cursor, Write};

use lopdf::{Dictionary, Stream};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub(crate) fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each is a type and a target. Their ids are `r0`, `r1` and so on.
pub(crate) fn relationships(all: &[(&str, &str)]) -> String {
    let rows = all.iter().enumerate().map(|(id, (of, target))| {
        format!(r#"<Relationship Id="r{id}" Type="relationships/{of}" Target="{target}"/>"#)
    });
    format!("<Relationships>{}</Relationships>", rows.collect::<String>())
}

/// An Office file whose main part is `in/main.xml`.
pub(crate) fn office(main: &str, related: &[(&str, &str)], parts: &[(&str, &str)]) -> Vec<u8> {
    let (top, related) =
        (relationships(&[("officeDocument", "in/main.xml")]), relationships(related));
    let own = [("_rels/.rels", &*top), ("in/main.xml", main), ("in/_rels/main.xml.rels", &related)];
    zipped(&[&own, parts].concat())
}

/// A PDF of these objects, numbered from 1. The first is its catalog.
pub(crate) fn pdf(objects: &[Vec<u8>], trailer: &str) -> Vec<u8> {
    let (mut bytes, mut table) = (b"%PDF-1.5\n".to_vec(), String::from("0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", bytes.len());
        bytes.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let (size, start) = (objects.len() + 1, bytes.len());
    let trailer =
        format!("trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF");
    [bytes, format!("xref\n0 {size}\n{table}{trailer}").into()].concat()
}

pub(crate) fn stream(keys: &str, content: &str) -> Vec<u8> {
    let mut stream = Stream::new(Dictionary::new(), content.into());
    stream.compress().unwrap();
    let filter = if stream.dict.has(b"Filter") { "/Filter/FlateDecode" } else { "" };
    let head = format!("<<{keys}{filter}/Length {}>>\nstream\n", stream.content.len());
    [head.as_bytes(), &stream.content, b"\nendstream"].concat()
}

/// The objects of a PDF with these pages. `/F` is a font, and `/X` is the form `form`.
pub(crate) fn pages(contents: &[&str], form: &str) -> Vec<Vec<u8>> {
    let kids: String = (0..contents.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
    let resources = format!("/Resources<</Font<</F{font}>>/XObject<</X 3 0 R>>>>");
    let mut objects = vec![
        b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}{resources}>>", contents.len()).into(),
        stream("/Subtype/Form", form),
    ];
    for content in contents {
        let page = format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2);
        objects.extend([page.into(), stream("", content)]);
    }
    objects
}
