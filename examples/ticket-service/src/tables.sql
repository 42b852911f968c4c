-- Both SQLite and PostgreSQL take this. Times are milliseconds since 1970.

CREATE TABLE IF NOT EXISTS accounts (
    id TEXT PRIMARY KEY,
    book TEXT NOT NULL,
    email TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    -- How many passwords have been tried since the time below, without a right one.
    attempts BIGINT NOT NULL DEFAULT 0,
    attempts_since BIGINT NOT NULL DEFAULT 0,
    UNIQUE (book, email)
);

CREATE TABLE IF NOT EXISTS preferred_blocks (
    account TEXT NOT NULL REFERENCES accounts,
    block TEXT NOT NULL,
    PRIMARY KEY (account, block)
);

-- One sign-in, which is the family of all the refresh tokens that descend from it.
CREATE TABLE IF NOT EXISTS sessions (
    id TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts,
    expires_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS sessions_by_account ON sessions (account);

CREATE TABLE IF NOT EXISTS used_refresh_tokens (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    generation BIGINT NOT NULL,
    used_at BIGINT NOT NULL,
    PRIMARY KEY (session, generation)
);

CREATE TABLE IF NOT EXISTS check_rounds (
    account TEXT NOT NULL REFERENCES accounts,
    number BIGINT NOT NULL,
    balls TEXT NOT NULL,
    issued_at BIGINT NOT NULL,
    -- These are null until the round is played.
    verdict TEXT,
    timing TEXT,
    PRIMARY KEY (account, number)
);
CREATE INDEX IF NOT EXISTS check_rounds_by_timing ON check_rounds (timing);

-- The last two stand for the payment provider's own database.

CREATE TABLE IF NOT EXISTS provider_charges (
    id TEXT PRIMARY KEY,
    book TEXT NOT NULL,
    customer TEXT NOT NULL,
    reference TEXT NOT NULL,
    -- What the card paid, which is 0 if it was declined.
    taken BIGINT NOT NULL,
    webhook TEXT NOT NULL,
    -- When the webhook is due. It is null once the service has taken it.
    report_at BIGINT
);
CREATE INDEX IF NOT EXISTS provider_charges_by_customer ON provider_charges (customer);
CREATE INDEX IF NOT EXISTS provider_charges_unreported ON provider_charges (book, report_at)
    WHERE report_at IS NOT NULL;

CREATE TABLE IF NOT EXISTS provider_refunds (
    idempotency_key TEXT PRIMARY KEY,
    charge TEXT NOT NULL REFERENCES provider_charges,
    amount BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS provider_refunds_by_charge ON provider_refunds (charge);
