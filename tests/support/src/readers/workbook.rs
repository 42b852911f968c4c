//! Workbooks. A fuzzer cannot get past an archive's checksums, so the input is the parts' XML, with a
//! form feed between two parts.

use std::io::{Cursor, Write};

use holdbook::ticketing::{ParseWorkbook, SeatPlan, parse_workbook};
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

const PARTS: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
];

pub(super) const SAMPLE: &str = concat!(
    r#"<worksheet><dimension ref="A1:C3"/><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c>"#,
    r#"<c r="B1" t="s"><v>1</v></c><c r="C1" t="s"><v>2</v></c></row><row r="2">"#,
    r#"<c r="A2" t="str"><f>"A"</f><v>A</v></c><c r="B2" s="0"><v>1</v></c>"#,
    r#"<c r="C2" t="inlineStr"><is><t>1-4</t></is></c></row><row r="3"><c r="B3"><v>2</v></c>"#,
    r#"<c r="C3"><v>7</v></c></row></sheetData>"#,
    r#"<mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>"#,
    "\u{c}<sst><si><t>Block</t></si><si><r><t>Row</t></r></si><si><t>Seat</t></si></sst>\u{c}",
    r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="d-mmm"/></numFmts><cellXfs>"#,
    r#"<xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
    "\u{c}",
    r#"<workbook><sheets><sheet name="Hall" state="visible" r:id="a"/></sheets></workbook>"#,
    "\u{c}",
    r#"<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml" Type="http://schemas."#,
    r#"openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>"#,
    "\u{c}",
    r#"<Relationships><Relationship Id="a" Target="xl/workbook.xml" Type="http://schemas."#,
    r#"openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#,
);

fn pack(text: &str) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in PARTS.into_iter().zip(text.split('\u{c}')) {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(xml.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// The plan, unless it is refused.
pub(super) fn read(text: &str) -> Result<Option<SeatPlan>, String> {
    let file = pack(text).map_err(|error| error.to_string())?;
    match parse_workbook(ParseWorkbook::new(file)) {
        Err(error) if text == SAMPLE => Err(error.to_string()),
        read => Ok(read.ok()),
    }
}
