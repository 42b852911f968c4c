//! The ledger's SQL views. Unlike the stored JSON that they read, their columns are public.
//! The numbers in paths are places in the lists of `ledger/packed.rs`.

use super::step::Dialect;

type Columns = Vec<(&'static str, String)>;

pub(super) fn views(sql: Dialect) -> Vec<String> {
    let profile = sql.join("p", "profile/");
    vec![
        sql.view("holdbook_accounts", ('a', "account"), &profile, &accounts(sql)),
        sql.view("holdbook_account_settings", ('a', "account"), &profile, &account_settings(sql)),
        sql.view("holdbook_transactions", ('k', "transaction"), "", &transactions(sql)),
        sql.view("holdbook_entries", ('e', "entry"), "", &entries(sql)),
        sql.view("holdbook_holds", ('k', "hold"), "", &holds(sql)),
    ]
}

fn first_of(sql: Dialect, path: &str, otherwise: &str) -> String {
    format!("coalesce({}, {otherwise})", sql.text(path))
}

/// The word of the first path that is present, or else `otherwise`.
fn word(sql: Dialect, words: [(&str, &str); 2], otherwise: &str) -> String {
    let [first, second] =
        words.map(|(path, word)| format!("WHEN {} THEN '{word}'", sql.present(path)));
    format!("CASE {first} {second} ELSE {otherwise} END")
}

fn accounts(sql: Dialect) -> Columns {
    vec![
        ("id", sql.id()),
        ("owner", sql.text("p:owner")),
        ("currency", sql.text("0")),
        ("status", first_of(sql, "4.status", "'active'")),
        ("allow_negative", sql.present("4.allowNegative")),
        ("balance", sql.amount(sql.text("1"))),
        ("held", sql.amount(sql.text("2"))),
        ("metadata", sql.object("p:metadata")),
        ("created_at", sql.time(sql.text("p:createdAt"))),
    ]
}

fn account_settings(sql: Dialect) -> Columns {
    vec![
        ("id", sql.id()),
        ("type", sql.text("p:type")),
        ("overdraft_limit", sql.amount(sql.text("4.overdraftLimit"))),
        ("max_balance", sql.amount(sql.text("4.ceiling.max"))),
        ("outgoing_only", sql.present("4.outgoingOnly")),
        ("freeze_reason", sql.text("p:freezeReason")),
    ]
}

fn entries(sql: Dialect) -> Columns {
    let [account, number] = sql.name_and_number();
    vec![
        ("account", account),
        ("number", number),
        ("transaction_id", sql.text("0")),
        ("amount", sql.amount(sql.text("1"))),
        ("balance", sql.amount(sql.text("2"))),
        ("created_at", sql.millis("3")),
    ]
}

fn transactions(sql: Dialect) -> Columns {
    let payment = |path: &str| format!("2.origin.payment.{path}");
    // Where the fields are in a stored entry.
    let (account, currency, amount) = (0, 2, 3);
    // A term of a payment or a split, or else a field of one side of a transaction that has just two entries.
    let term = |name: &str, side: &str, field: u8| {
        let [first, second] = [0, 1].map(|entry| sql.text(&format!("1.{entry}.{field}")));
        let (more, sign) = (sql.present("1.2"), sql.text(&format!("1.0.{amount}")));
        let is = if side == "debit" { "=" } else { "<>" };
        let sided = format!(
            "CASE WHEN {more} THEN NULL WHEN substr({sign}, 1, 1) {is} '-' THEN {first} ELSE {second} END"
        );
        first_of(sql, &payment(name), &first_of(sql, &format!("2.terms.{name}"), &sided))
    };
    let (stage, reversed) = (payment("stage"), payment("stage.reversed"));
    let status = format!(
        "CASE WHEN {} THEN 'reversed' ELSE {} END",
        sql.present(&reversed),
        first_of(sql, &stage, "'posted'")
    );
    let (out, r#in) = (payment("side.out"), payment("side.in"));
    let (at, effective_at) = (sql.millis("0"), sql.time(sql.text("2.note.effectiveAt")));
    let (origin, chargeback) = (first_of(sql, "2.origin", "''"), sql.present("2.chargeback"));
    let mut columns = vec![
        ("id", sql.id()),
        ("command_key", sql.text("2.key")),
        ("type", word(sql, [(&out, "out"), (&r#in, "in")], "'internal'")),
        ("status", status),
        ("source", term("source", "debit", account)),
        ("destination", term("destination", "credit", account)),
        ("amount", sql.amount(term("amount", "credit", amount))),
        ("currency", term("currency", "credit", currency)),
        ("capture_of", first_of(sql, "2.origin.capture", &sql.text("2.origin.controlled"))),
        ("refund_of", sql.text("2.origin.refund")),
        ("forced", format!("({origin} = 'forced' OR {chargeback})")),
        ("peer", sql.text(&payment("peer"))),
        ("reversal_reason", sql.text(&reversed)),
        ("effective_at", format!("coalesce({effective_at}, {at})")),
    ];
    columns.extend(note(sql, "2.note", at));
    columns
}

fn holds(sql: Dialect) -> Columns {
    let ends = [("state.captured", "captured"), ("state.released", "released")];
    let ended_at = first_of(sql, "state.captured.at", &sql.text("state.released.at"));
    let mut columns = vec![
        ("id", sql.text("id")),
        ("command_key", sql.text("key")),
        ("status", word(sql, ends, "'open'")),
        ("source", sql.text("source")),
        ("destination", sql.text("destination")),
        ("currency", sql.text("currency")),
        ("amount", sql.amount(sql.text("amount"))),
        ("captured", sql.amount(sql.text("captured"))),
        ("freed", sql.amount(first_of(sql, "freed", "'0'"))),
        ("release_reason", sql.text("state.released.reason")),
        ("controller", sql.text("controller")),
        ("expires_at", sql.time(sql.text("expiresAt"))),
        ("ended_at", sql.time(ended_at)),
        ("effective_at", sql.time(sql.text("note.effectiveAt"))),
    ];
    columns.extend(note(sql, "note", sql.time(sql.text("at"))));
    columns
}

fn note(sql: Dialect, note: &str, created_at: String) -> Columns {
    let text = |field: &str| sql.text(&format!("{note}.{field}"));
    vec![
        ("kind", text("kind")),
        ("metadata", sql.object(&format!("{note}.metadata"))),
        ("actor", text("actor")),
        ("reason", text("reason")),
        ("correlation_id", text("correlationId")),
        ("created_at", created_at),
    ]
}
