//! An export imports only as it was written.

use holdbook::ledger::Redact;
use holdbook::{Book, GetExportPage, Operations};

use crate::{bank, export, export_from, now, pay, refusal};

#[test]
fn any_changed_character_is_refused_with_its_line() {
    let text = export(&mut bank());
    let format = text.find('2').unwrap();
    for (at, old) in text.char_indices().filter(|(at, old)| *old != '\n' && *at != format) {
        let mut changed = text.clone();
        changed.replace_range(at..=at, if old == '1' { "2" } else { "1" });
        assert_eq!(refusal(changed.lines()).0, text[..=at].lines().count(), "{changed}");
    }
}

#[test]
fn a_header_cannot_switch_the_checksums_off() {
    let text = export(&mut bank());
    assert_eq!(refusal(text.replacen(r#""holdbook":2"#, r#""holdbook":1"#, 1).lines()).0, 1);
    let header = r#"{"holdbook":1,"origin":"main","seq":4}"#;
    assert_eq!(refusal([header].into_iter().chain(text.lines().skip(1))).0, 2);
}

#[test]
fn a_missing_repeated_or_moved_line_is_refused_with_its_line() {
    let text = export(&mut bank());
    let lines = Vec::from_iter(text.lines());
    for at in 0..lines.len() {
        assert_eq!(refusal([&lines[..=at], &lines[at..]].concat()).0, at + 2);
        assert_eq!(refusal(&lines[..at]).0, at);
    }
    for at in 0..lines.len() - 1 {
        assert_eq!(refusal([&lines[..at], &lines[at + 1..]].concat()).0, at + 1);
        let mut moved = lines.clone();
        moved.swap(at, at + 1);
        assert_eq!(refusal(moved).0, at + 1);
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let text = export(&mut bank());
    (0..text.len() - 1).for_each(|end| drop(refusal(text[..end].lines())));
}

#[test]
fn a_line_from_another_export_is_refused() {
    let [ours, theirs] = ["ours", "theirs"].map(|key| {
        let mut book = bank();
        pay(&mut book, key);
        pay(&mut book, "same");
        export(&mut book)
    });
    let mixed = ours.lines().take(6).chain(theirs.lines().skip(6));
    assert_eq!(refusal(mixed).0, 7);
}

#[test]
fn a_file_imports_however_an_editor_saved_it() {
    for mut book in [bank(), Book::new("empty").unwrap()] {
        let text = export(&mut book);
        for saved in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            format!("\n{}", text.replace('\n', " \n\n")),
            text.trim_end().into(),
        ] {
            assert_eq!(export(&mut Book::import(saved.split('\n')).unwrap()), text);
        }
    }
}

#[test]
fn commit_ids_are_checked_even_without_the_checksums() {
    let text = export(&mut bank());
    let id = |line| {
        let line: serde_json::Value =
            serde_json::from_str(text.lines().nth(line).unwrap()).unwrap();
        format!(r#""id":{},"#, line["id"])
    };
    for (wrong, problem) in [
        (id(1), "line 5 of the export: an earlier commit has the same id"),
        (r#""id":0,"#.into(), "line 5 of the export: its commit's id is out of range"),
        (format!(r#""id":{},"#, 1_i64 << 53), "its commit's id is out of range"),
        (String::new(), "it does not have the format that the header names"),
    ] {
        let error = Book::import_unverified(text.replace(&id(4), &wrong).lines()).err().unwrap();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn an_export_imports_although_text_was_redacted_between_its_pages() {
    let mut book = bank();
    (0..1100).for_each(|number| pay(&mut book, &number.to_string()));
    let first = book.at(now()).export_page(()).unwrap();
    book.at(now()).ledger().redact(Redact::new("kim")).unwrap();
    let rest = export_from(&mut book, GetExportPage::new().after(first.next.unwrap()));
    assert!(first.text.contains("secret") && !rest.contains("secret"));

    let mut copy = Book::import((first.text + &rest).lines()).unwrap();
    assert_eq!(copy.at(now()).ledger().account("a").unwrap().balance.to_string(), "5505");
}
