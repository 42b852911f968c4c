//! Plans as people save them, and as they are drawn.

use holdbook::ticketing::*;
use holdbook::{Cause, boundary};
use serde_json::{Value, json};

const HALL: &str = "Block,Row,Seat,Column\nS,A,3,1\nS,A,1,2\nS,A,2,4\nS,B,1,2\n";

pub fn read(text: &str) -> SeatPlan {
    parse_plan(ParsePlan::new(text)).unwrap()
}

/// The lengths of a row's runs, from its lowest column.
pub fn runs(plan: &SeatPlan, block: &str, row: &str) -> Vec<usize> {
    let seats = plan.seats.iter().filter(|seat| &*seat.block == block && &*seat.row == row);
    let mut columns: Vec<_> = seats.map(|seat| seat.column).collect();
    columns.sort_unstable();
    columns.chunk_by(|a, b| a + 1 == *b).map(<[_]>::len).collect()
}

pub fn refusal(text: &str) -> (Option<i64>, String) {
    match parse_plan(ParsePlan::new(text)).unwrap_err().cause() {
        Cause::Ticketing(TicketingError::InvalidPlan { line, problem }) => (*line, problem.clone()),
        other => panic!("{other}"),
    }
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_plan() {
    assert_eq!(runs(&read(HALL), "S", "A"), [2, 1]);
    let variants = [
        HALL.replace(',', ";"),
        HALL.replace(',', "\t"),
        HALL.replace("2\n", "2.0\n"),
        HALL.replace(',', " , "),
        HALL.replace('\n', "\r\n,,,\r\n\r\n"),
        HALL.replace('\n', "\r"),
        HALL.replace('\n', ",,\n"),
        HALL.replace("Block,Row,Seat", "\u{feff}\"SECTION\",row,Seat no."),
        format!("Hall, by row; 2026\n\n{}", HALL.replace(',', ";")),
        HALL.replace("S,A,1,2", "S , \"Ａ\",1.0,2.000E+00"),
        HALL.replace("S,A,1", ",,1").replace("S,A,2", ",,2").replace("S,B", ",B"),
        format!("sep=,\n{}", HALL.trim_end()),
    ];
    for text in variants {
        assert_eq!(read(&text), read(HALL), "{text:?}");
    }
}

#[test]
fn a_faulty_table_is_refused_with_its_line() {
    let cases = [
        (format!("{HALL}S,A,1,9\n"), 6, "is repeated (see line 3)"),
        (format!("{HALL}S,A,9,2\n"), 6, "same position as another (see line 3)"),
        (format!("{HALL}\n\n,A,9,9\n"), 8, "Block must be filled in"),
        (format!("{HALL}S,A,9\n"), 6, "Column must be a whole number"),
        (format!("{HALL}S,A,9,1,5\n"), 6, "more cells than the header"),
        (format!("{HALL}S,A,9,9223372036854775807\n"), 6, "within 10^9"),
        (format!("{HALL}S,\"A\nB\",9,9\n"), 6, "control character"),
        (format!("{HALL}{HALL}"), 6, "second header"),
        ("Block,Row,Seat,Note\nS,A,1,\"oops\nS,A,2,\n".into(), 2, "never closed"),
        ("Hall\nBlock,Row,Seat,Number\n".into(), 2, "mean the same"),
        ("Hall\nRow,Chair\nA,1\n".into(), 2, "lacks Seat (or Number,"),
        (
            "Block;Fila;Butaca\nS;A;1\n".into(),
            1,
            "lacks Row (or Row number, seat_row, 열) and Seat",
        ),
        (String::from_utf8_lossy(b"Block,Row,Seat\n\xc4,1,1\n").into(), 2, "not UTF-8"),
        (HALL.chars().flat_map(|letter| [letter, '\0']).collect(), 1, "not UTF-8"),
        ("Block,Row,Seat,X\n".into(), 1, "both X and Y"),
        ("Block,Row,Seat,X,Y\nS,A,1,NaN,0\n".into(), 2, "X must be a number"),
        ("Block,Row,Seat,Wheelchair\nS,A,1,maybe\n".into(), 2, "yes or no"),
        ("{\n\"zones\": [\n{}]}".into(), 3, "missing field `position`"),
    ];
    for (text, line, problem) in cases {
        for ending in ["\n", "\r\n"] {
            let found = refusal(&text.replace('\n', ending));
            assert!(found.0 == Some(line) && found.1.contains(problem), "{text:?}: {found:?}");
        }
    }
    assert_eq!(refusal(" \n"), (None, "the file is empty".into()));
    assert_eq!(refusal("Block,Row,Seat"), (None, "the plan has no seats".into()));
}

#[test]
fn what_is_assumed_or_unread_is_a_warning() {
    let plan = read("Block,Row,Seat,Price\nS,A,1,5\nS,A,2,5\n");
    assert_eq!(runs(&plan, "S", "A"), [2]);
    assert!(read("Block,Row,Seat,Note\nS,A,1,\"a\nb\"\nS,A,2,\n").warnings[0].contains("line 2"));
    let sorted = read("Block,Row,Seat,Column\nS,1,1,1\nS,10,1,1\nS,2,1,1\n");
    assert!(sorted.warnings[0].starts_with("row 2 of"));
    let drawn = read("Block;Row;Seat;X;Y\nS;A;1;0,5;0\nS;A;2;1,0;0\nS;A;3;2;0\n");
    assert_eq!(runs(&drawn, "S", "A"), [2, 1]);
    assert!(plan.warnings[0].contains("\"Price\"") && plan.warnings[1].contains("no Column"));
    assert!(read(&HALL.replace("S,B", "T,B")).warnings[0].contains("\"T\" has only one seat"));
    let warns = |rows: &str, saying: &str| {
        let plan = read(&format!("Block,Row,Seat,Column\n{}", rows.replace(' ', "\n")));
        plan.warnings.iter().any(|warning| warning.contains(saying))
    };
    assert!(warns("S,A,1,1 S,a,2,2 S,A,3,3", "row \"a\" is read as \"A\""));
    assert!(warns("S,A,1,1 S,A,2,2 s,A,1,1 s,A,2,2", "are spelt alike"));
    assert!(warns("S,C,1,1 S,B,1,1 S,A,1,1", "add a Depth column"));
    assert!(!warns("S,Y,1,1 S,Z,1,1 S,AA,1,1", ""));
}

/// Rows 1 to 4 have runs of 3 and 5, with a gangway before row 4. `at` bends the drawing.
fn drawn(rng: &mut fastrand::Rng, at: impl Fn(f64, f64) -> (f64, f64)) -> String {
    let rows = [(1, 0.0), (2, 35.0), (3, 70.0), (4, 160.0)].map(|(row, back)| {
        let mut seats = [0, 1, 2, 4, 5, 6, 7, 8].map(|column| {
            let (x, y) = at(f64::from(column - 4) * 30.0 + rng.f64(), back + rng.f64());
            json!({
                "seat_guid": format!("{row}-{column}"), "seat_number": column.to_string(),
                "position": {"x": x, "y": y - f64::from(row)}, "category": "c",
            })
        });
        rng.shuffle(&mut seats);
        json!({"row_number": row.to_string(), "position": {"x": 0, "y": row}, "seats": seats})
    });
    let rows: Vec<_> = rows.into_iter().rev().collect();
    format!("{:#}", json!({"zones": [{"name": "Z", "position": {"x": 7, "y": 9}, "rows": rows}]}))
}

#[test]
fn rotated_curved_and_shuffled_rows_keep_their_neighbours() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (degrees, radius) in
        (0..360).step_by(15).flat_map(|degrees| [(degrees, 1e6), (degrees, 200.0)])
    {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let plan = read(&drawn(&mut rng, |along, back| {
            let (reach, angle): (f64, f64) = (radius + back, along / (radius + back));
            let (x, y) = (reach * angle.sin(), reach * angle.cos() - radius);
            (x * cos - y * sin, x * sin + y * cos)
        }));
        let first = plan.seats.iter().filter(|seat| &*seat.row == "1");
        for (row, depth) in [("1", 1), ("2", 2), ("3", 3), ("4", 5)] {
            assert!(
                [[3, 5], [5, 3]].map(Vec::from).contains(&runs(&plan, "Z", row)),
                "{degrees} {radius}"
            );
            for seat in plan.seats.iter().filter(|seat| &*seat.row == row) {
                let ahead = first.clone().find(|ahead| ahead.number == seat.number).unwrap();
                assert_eq!((seat.depth, seat.column), (depth, ahead.column), "{degrees} {radius}");
            }
        }
    }
}

#[test]
fn a_repeated_pretix_seat_is_refused_with_its_line() {
    let text = drawn(&mut fastrand::Rng::with_seed(1), |x, y| (x, y));
    let text = text.replace("\"seat_number\": \"8\"", "\"seat_number\": \"7\"");
    let (line, problem) = refusal(&text);
    let seat: String = text.lines().skip(line.unwrap() as usize - 1).take(9).collect();
    assert!(problem.contains("is repeated") && seat.contains("\"seat_number\": \"7\""), "{seat}");
}

#[test]
fn names_stay_text_in_the_svg() {
    let plan = read("Block,Row,Seat,Category\n\"\"\"><b>\",<i>,&,'\nB,1,1,c\n");
    let sold = vec![SeatName::new("B", "1", "1")];
    let svg = render_plan(RenderPlan::new(plan).sold(sold)).unwrap();
    assert!(svg.contains(r#"data-block="&#34;&#62;&#60;b&#62;""#) && !svg.contains("<b>"));
    assert!(svg.contains("<title>Row &#60;i&#62;, seat &#38;, &#39;</title>"));
    assert!(
        svg.contains(r#"class="seat free" data-seat="0""#)
            && svg.contains(r#"class="seat sold" data-seat="1""#)
    );
}

#[test]
fn a_plan_of_100_000_seats_crosses_the_wire() {
    let plan = grid_plan(GridPlan::new(vec![GridBlock::new("Stand", 250, 400)])).unwrap();
    let plan = serde_json::to_string(&plan).unwrap();
    assert!(plan.len() > 8 << 20);
    let input = format!(r#"{{"plan": {plan}, "block": "Stand", "count": 2}}"#);
    let found: Value =
        serde_json::from_str(&boundary::rule("ticketing.best_seats", &input, false)).unwrap();
    assert_eq!(found["ok"]["seats"][0]["number"], "200");
    assert!(boundary::rule("ledger.reconcile", &input, false).contains("at most 8 MiB"));
}
