-- What the ledger of postgresql.sql needs for holds. The other rows do not pay for it.
ALTER TABLE accounts ADD held BIGINT NOT NULL DEFAULT 0, ADD CHECK (held BETWEEN 0 AND balance);
CREATE TABLE holds (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  key TEXT COLLATE "C" NOT NULL UNIQUE,
  source TEXT NOT NULL,
  destination TEXT NOT NULL,
  amount BIGINT NOT NULL,
  status TEXT NOT NULL DEFAULT 'open',
  expires_at TIMESTAMPTZ NOT NULL DEFAULT now() + INTERVAL '15 minutes'
);
-- For a sweeper, which does not run here.
CREATE INDEX ON holds (expires_at) WHERE status = 'open';

CREATE FUNCTION hold(given_key TEXT, payer TEXT, payee TEXT, sum BIGINT) RETURNS BIGINT
LANGUAGE plpgsql AS $$
DECLARE
  made BIGINT;
BEGIN
  INSERT INTO holds (key, source, destination, amount) VALUES (given_key, payer, payee, sum)
    ON CONFLICT (key) DO NOTHING RETURNING id INTO made;
  IF made IS NULL THEN
    RETURN (SELECT id FROM holds WHERE key = given_key);
  END IF;
  UPDATE accounts SET held = held + sum WHERE id = payer;
  RETURN made;
END $$;

CREATE FUNCTION capture(hold_id BIGINT) RETURNS BIGINT
LANGUAGE plpgsql AS $$
DECLARE
  h holds;
  made BIGINT;
  first_gain BIGINT;
  first_balance BIGINT;
  second_balance BIGINT;
BEGIN
  UPDATE holds SET status = 'captured' WHERE id = hold_id AND status = 'open' AND expires_at > now()
    RETURNING * INTO h;
  IF NOT FOUND THEN
    RETURN (SELECT t.id FROM holds JOIN transactions t USING (key) WHERE holds.id = hold_id);
  END IF;
  INSERT INTO transactions (key, source, destination, amount)
    VALUES (h.key, h.source, h.destination, h.amount) RETURNING id INTO made;
  first_gain := CASE WHEN h.source < h.destination THEN -h.amount ELSE h.amount END;
  -- In the order of their ids, so that two captures cannot deadlock.
  UPDATE accounts SET balance = balance + first_gain, held = held + least(first_gain, 0)
    WHERE id = least(h.source, h.destination) RETURNING balance INTO STRICT first_balance;
  UPDATE accounts SET balance = balance - first_gain, held = held + least(-first_gain, 0)
    WHERE id = greatest(h.source, h.destination) RETURNING balance INTO STRICT second_balance;
  INSERT INTO entries (transaction_id, account, amount, balance) VALUES
    (made, least(h.source, h.destination), first_gain, first_balance),
    (made, greatest(h.source, h.destination), -first_gain, second_balance);
  RETURN made;
END $$;
