//! Unpacks a workbook within limits. No size that the file declares is believed.

use std::io::{Cursor, Error as ReadError, Read, Seek, SeekFrom, Write};

use quick_xml::events::Event;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xlsx::unreadable;
use crate::Error;
use crate::ticketing::invalid_plan;

const MAX_UNPACKED_BYTES: usize = 256 << 20;
/// Any workbook may unpack to this much, and a larger one to `MAX_RATIO` times its size.
const MIN_UNPACKED_BYTES: usize = 16 << 20;
const MAX_RATIO: usize = 200;
/// About what calamine keeps for one style, without its texts.
const STYLE_BYTES: u64 = 512;

/// An archive that can be read only a few times over, so that a file cannot multiply the work by
/// naming one part again and again.
pub(super) struct Metered<T> {
    bytes: Cursor<T>,
    left: usize,
}

impl<T: AsRef<[u8]>> Metered<T> {
    fn new(bytes: T) -> Self {
        Self { left: 4 * bytes.as_ref().len() + (1 << 20), bytes: Cursor::new(bytes) }
    }
}

impl<T: AsRef<[u8]>> Read for Metered<T> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ReadError> {
        let count = self.bytes.read(buffer)?;
        let left = self.left.checked_sub(count);
        self.left = left.ok_or_else(|| ReadError::other("it names one part many times"))?;
        Ok(count)
    }
}

impl<T: AsRef<[u8]>> Seek for Metered<T> {
    fn seek(&mut self, to: SeekFrom) -> Result<u64, ReadError> {
        self.bytes.seek(to)
    }
}

/// An archive of the workbook's XML without compression, in which a byte that is read is a byte
/// to parse. Pictures are left out.
pub(super) fn unpack(file: &[u8]) -> Result<Metered<Vec<u8>>, Error> {
    let mut packed = ZipArchive::new(Metered::new(file)).map_err(|cause| {
        unreadable(format_args!("{cause}. Save it as .xlsx, without a password"))
    })?;
    let mut unpacked = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut left = (file.len() * MAX_RATIO).clamp(MIN_UNPACKED_BYTES, MAX_UNPACKED_BYTES);
    let mut copies = Copies::default();
    for index in 0..packed.len() {
        let part = packed.by_index(index).map_err(unreadable)?;
        let name = part.name().map_err(unreadable)?.into_owned();
        if ![".xml", ".rels"].iter().any(|end| name.to_ascii_lowercase().ends_with(end)) {
            continue;
        }
        let mut xml = Vec::new();
        part.take(left as u64 + 1).read_to_end(&mut xml).map_err(unreadable)?;
        left = left.checked_sub(xml.len()).ok_or_else(|| {
            let problem = "a workbook unpacks to at most 256 MiB, and beyond 16 MiB to at most \
                           200 times its size: save the sheet as CSV";
            invalid_plan(None, problem)
        })?;
        copies.count(&xml)?;
        unpacked.start_file(name, stored).map_err(unreadable)?;
        unpacked.write_all(&xml).map_err(unreadable)?;
    }
    Ok(Metered::new(unpacked.finish().map_err(unreadable)?.into_inner()))
}

/// Calamine copies a font's name and a number format into each style, and a path into each sheet.
/// So its memory grows with the product of these two.
#[derive(Default)]
struct Copies {
    holders: u64,
    longest: u64,
}

impl Copies {
    fn count(&mut self, xml: &[u8]) -> Result<(), Error> {
        let mut reader = quick_xml::Reader::from_reader(xml);
        reader.config_mut().check_end_names = false;
        loop {
            let start = reader.buffer_position();
            let tag = match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => tag,
                // Calamine stops at the same fault, and reports it if it needs this part.
                Ok(Event::Eof) | Err(_) => return Ok(()),
                Ok(_) => continue,
            };
            match tag.local_name().as_ref() {
                "xf" | "sheet" | "font" | "fill" | "border" => self.holders += 1,
                "name" | "numFmt" | "Relationship" => {
                    self.longest = self.longest.max(reader.buffer_position() - start);
                }
                _ => continue,
            }
            if self.holders * (STYLE_BYTES + 2 * self.longest) > MAX_UNPACKED_BYTES as u64 {
                let problem = "the workbook has too many styles or sheets: save the sheet as CSV";
                return Err(invalid_plan(None, problem));
            }
        }
    }
}
