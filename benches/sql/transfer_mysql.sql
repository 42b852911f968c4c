INSERT IGNORE INTO transactions (`key`, source, destination, amount) VALUES (?, ?, ?, ?);
UPDATE accounts SET balance = balance + ? WHERE id = ?;
INSERT INTO entries (transaction_id, account, amount, balance) VALUES
  (?, ?, ?, (SELECT balance FROM accounts WHERE id = ?)),
  (?, ?, ?, (SELECT balance FROM accounts WHERE id = ?))
