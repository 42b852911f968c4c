INSERT INTO holds (key, source, destination, amount) VALUES (?, ?, ?, ?)
  ON CONFLICT (key) DO NOTHING RETURNING id;
UPDATE accounts SET held = held + ? WHERE id = ?;
UPDATE holds SET status = 'captured' WHERE id = ? AND status = 'open' AND expires_at > now()
  RETURNING key, source, destination, amount;
UPDATE accounts SET balance = balance + ?, held = held - ? WHERE id = ? RETURNING balance
