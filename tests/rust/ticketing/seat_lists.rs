//! The lists and grids in which venues keep their seats.

use holdbook::ticketing::*;

use crate::plans::{read, refusal};

/// Each row from the front as `block row: seats`, with `|` wherever seats are not neighbours.
fn shown(plan: &SeatPlan) -> String {
    let map = SeatMap::new(plan).unwrap();
    let rows = map.seats().chunk_by(|a, b| (&a.block, &a.row) == (&b.block, &b.row)).map(|row| {
        let runs = row.chunk_by(|a, b| a.column + 1 == b.column);
        let runs = runs.map(|run| Vec::from_iter(run.iter().map(|seat| &*seat.number)).join(" "));
        format!("{} {}: {}", row[0].block, row[0].row, Vec::from_iter(runs).join("|"))
    });
    Vec::from_iter(rows).join("; ")
}

/// A slash in a text stands for the end of a line.
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let plan =
            parse_plan(text.replace('/', "\n").into()).unwrap_or_else(|e| panic!("{text}: {e}"));
        assert_eq!(shown(&plan), *expected, "{text}");
    }
}

fn categories(plan: &SeatPlan) -> String {
    Vec::from_iter(plan.seats.iter().map(|seat| &*seat.category)).join(" ")
}

#[test]
fn the_usual_headings_are_known() {
    check(&[
        ("Category,Sector,Row,Number/Floor,I,1,1", "I 1: 1"),
        ("seat_id,seat_row,seat_number/A1,A,1", "Main A: 1"),
        ("zone,section,row,seat/P1,L,A,1/P2,L,A,2", "L A: 1 2"),
        ("No.,Row,Seat/7,A,1", "Main A: 1"),
        ("구역,열,번호/1층,A,1", "1층 A: 1"),
        ("번호,층,구역,열,좌석번호/1,1층,가,A,5/2,2층,가,A,5", "1층 가 A: 5; 2층 가 A: 5"),
        ("Level,Block,Row,Seat/1,S,A,1/2,C,A,1", "S A: 1; C A: 1"),
        ("Row,Seat/A,1/A,2/Total,3", "Main A: 1 2"),
        ("Block,Row,Seat/S,A,1/S,A,2/,A Total,2/S,B,1/S,B,Total", "S A: 1 2; S B: 1"),
    ]);
}

#[test]
fn any_other_heading_can_be_named() {
    let parse =
        |columns| parse_plan(ParsePlan::new("Block,Grada,Fila,#\nx,Sur,1,7").columns(columns));
    let columns = PlanColumns::new().row("fila").seat("#");
    assert_eq!(shown(&parse(columns.clone().block("Grada")).unwrap()), "Sur 1: 7");
    let misspelt = parse(columns.block("Gradas")).unwrap_err().to_string();
    assert!(misspelt.contains("lacks \"Gradas\"") && misspelt.contains("\"Fila\""), "{misspelt}");
}

#[test]
fn a_blank_category_is_standard_unless_its_cell_was_merged() {
    let of = |lines: &str| {
        categories(&read(&format!("Block,Row,Seat,Category\n{}", lines.replace('/', "\n"))))
    };
    assert_eq!(of("S,A,1,VIP/S,A,2,"), "VIP standard");
    assert_eq!(of("S,A,1,VIP/,,2,/,B,1,low/,,2,"), "VIP VIP low low");
    assert_eq!(of("S,A,1,VIP/,,2,VIP/,,3,"), "VIP VIP standard");
    assert_eq!(of("S,A,1,VIP/S,A,2,vip/S,A,3,VIP+"), "VIP VIP VIP+");
}

#[test]
fn a_workbook_knows_which_cells_are_merged() {
    let plan = parse_workbook(ParseWorkbook::new(include_bytes!("hall.xlsx"))).unwrap();
    assert_eq!(shown(&plan), "Stalls A: 1 2 3 4; Stalls B: 1 2 3 4 5; Box 1: 1 2");
    assert_eq!(categories(&plan), "front ".repeat(4) + &"standard ".repeat(5) + "box box");
}

#[test]
fn a_line_can_be_a_range() {
    check(&[
        ("Row,Seat/A,1-3/B,4 – 1", "Main A: 1 2 3; Main B: 4 3 2 1"),
        ("Row;Seats/A;1-2, 5, 7 to 8/B;B08~B10", "Main A: 1 2|5|7 8; Main B: B08 B09 B10"),
        ("Row,Seat/A,5-1 odd/A,2-6 (even)", "Main A: 5 3 1 2 4 6"),
        ("Row,Seat/A,1-6 odd/B,5-1 even", "Main A: 1 3 5; Main B: 4 2"),
        ("Row;Seat;Column/A;1-2, 26-27, 28;1", "Main A: 1 2|26 27 28"),
        ("Row;Seat;Column/A;3-1 odd, 2-4 even;1", "Main A: 3 1 2 4"),
        ("Row;Seat;Column/A;2-4 even, 3-1 odd;1", "Main A: 2 4|3 1"),
        ("Row,Seat,Column/A,1-2,1/A,3-4,4", "Main A: 1 2|3 4"),
        ("Row,Seat/1,1-1/1,1-2/1,1-3/2,2-1", "Main 1: 1-1 1-2 1-3; Main 2: 2-1"),
    ]);
}

#[test]
fn without_positions_a_jump_in_the_numbers_breaks_the_run() {
    let rows = [
        "1 2 3 4|26 27",
        "14 16 18|23 21 19",
        "14 16 18|17 15 13",
        "16 18|19 21",
        "13 15 17|18 16 14",
        "5 3 1 2 4 6",
        "6 4 2 1 3 5",
        "1 3 5|2 4 6",
        "11 12|14 15",
        "1 2|4 5|7 8",
        "5 3 1|101 102 103 104|2 4 6",
        "L1 L2|R3 R4",
        "11 12 12a 13",
        "A B C",
        "A B C|G H",
        "1L 2L|1R 2R",
        "3 4|WC|26 27",
    ];
    for row in rows {
        let lines = String::from_iter(row.split([' ', '|']).map(|number| format!("/A,{number}")));
        check(&[(&format!("Row,Seat{lines}"), &format!("Main A: {row}"))]);
    }
    check(&[("Row,Seat/A,10/A,11/A,8/A,9", "Main A: 8 9 10 11")]);
    let plan = read("Row,Seat\nA,1-6\nB,1\nB,5-6");
    assert!(plan.seats.iter().all(|seat| seat.column.to_string() == *seat.number));
}

#[test]
fn a_grid_is_read_with_or_without_labels() {
    let (lettered, numbered) = ("Main A: 1 2|3; Main B: 1 2|3", "Main 1: 1 2|3; Main 2: 1 2|3");
    check(&[
        ("A1,A2,,A3/B1,B2,,B3", lettered),
        (",1,2,,3/A,A1,A2,,A3/B,B1,B2,,B3", lettered),
        ("Hall, 2026//,,STAGE/A,1,2,,3,A/B,1,2,,3,B", lettered),
        ("Row;1;2;;3/A;1;2;;3/B;1;2;;3/;1;2;;3", lettered),
        ("1,2,,3,A/1,2,,3,B", lettered),
        (",1,2,,3/A,x,x,,x/B,X,x,,x", lettered),
        ("B-1,B-2,,B-3/A-1,A-2,,A-3/,Stage", lettered),
        ("1,2,,3/1,2,,3", numbered),
        (",1,2,,3/1,1,2,,3/2,1,2,,3", numbered),
        ("1,1,2,,3,1/2,1,2,,3,2", numbered),
        ("Row 1,1,2,,3/Row 2,1,2,,3", numbered),
        ("1,2,3/4,5,6", "Main 1: 1 2 3; Main 2: 4 5 6"),
        ("1A,1B,,1C/2A,2B,,2C", "Main 1: A B|C; Main 2: A B|C"),
        ("Stalls/A,1,2/Aisle/B,1,2/Circle/A,1,2", "Stalls A: 1 2; Stalls B: 1 2; Circle A: 1 2"),
    ]);
    let depths = read("A1,A2\nB1,B2\n\nC1,C2").seats.into_iter().map(|seat| seat.depth);
    assert_eq!(Vec::from_iter(depths), [1, 1, 2, 2, 4, 4]);
}

#[test]
fn what_could_be_misread_is_refused() {
    let cases = [
        ("Fila,Butaca/1,1/1,2/2,1", "the header lacks"),
        ("Fila,Butaca/1,2/2,3", "the header lacks"),
        ("S,A,1/S,A,2", "the header lacks"),
        ("A,1,20/B,1,22", "the header lacks"),
        ("A1,B1,C1/A2,B2,C2", "the header lacks"),
        ("A,1,2/,1,2/C,1,2", "has no label"),
        (",1,2/A,x,o", "two kinds of mark"),
        ("A1,A2/1,2/C1,C2", "not written like"),
        ("A1,A2/B1,B2/VIPA1,VIPA2", "not written like"),
        ("A1,A2,#REF!", "#REF!"),
        ("Row,Seat/A,20/B,22", "may be its count"),
        ("# plan/{\"zones\": [{\"seat_guid\": 1}]}", "not a pretix seating plan"),
        ("Row,Seats/A,20", "may be a count"),
        ("Row,Seat/A,1-4 & 7-9", "may be several seats"),
        ("Row,Seat/A,1 thru 4", "may be several seats"),
        ("Row,Seat/1,A-F", "may be several seats"),
        ("Row,Seat/A-C,1-20", "may be several rows"),
        ("Row,Seat/A,20-Jan", "turns 1-20 into"),
        ("Row,Seat/A,NaN", "is no seat"),
        ("Row,Seat/A,1-20/B,1-20/C,1-20/D,1-20/D,1-22", "is repeated"),
        ("Row,Seat/A,1-999999999", "at most 200000"),
        ("Block,Row,Seat/S,A,1/T,,2", "Row must be filled in"),
        ("Block,Row,Seat/Caf\u{e9},A,1/Cafe\u{301},A,2", "NFC and NFD"),
    ];
    for (text, problem) in cases {
        let (_, found) = refusal(&text.replace('/', "\n"));
        assert!(found.contains(problem), "{text}: {found}");
    }
}
