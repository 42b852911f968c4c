CREATE TABLE IF NOT EXISTS holdbook_books (
  id INTEGER AUTO_INCREMENT PRIMARY KEY,
  name VARBINARY(255) NOT NULL UNIQUE,
  origin VARBINARY(255) NOT NULL,
  format INTEGER NOT NULL,
  base BIGINT NOT NULL,
  created BIGINT NOT NULL
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS holdbook_records (
  book INTEGER NOT NULL,
  id VARBINARY(1024) NOT NULL,
  kind VARCHAR(64) NOT NULL,
  version BIGINT NOT NULL,
  stamp TEXT NOT NULL,
  body LONGTEXT NOT NULL,
  at BIGINT,
  PRIMARY KEY (book, id),
  KEY holdbook_records_at (book, at)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS holdbook_listings (
  book INTEGER NOT NULL,
  place VARBINARY(2048) NOT NULL,
  id VARBINARY(1024) NOT NULL,
  PRIMARY KEY (book, place)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

CREATE OR REPLACE VIEW holdbook_accounts AS SELECT
  CONVERT(b.name USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS book,
  CONVERT(substr(r.id, 3) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS id,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(p.body, '$.owner')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS owner,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[0]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS currency,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[4].status')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 'active') AS status,
  (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[4].allowNegative')) IS NOT NULL) AS allow_negative,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS balance,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS held,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(p.body, '$.metadata')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, '{}') AS metadata,
  CAST(substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(p.body, '$.createdAt')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 23) AS DATETIME(3)) AS created_at
FROM holdbook_books b JOIN holdbook_records r ON r.book = b.id
LEFT JOIN holdbook_records p ON p.book = r.book AND p.id = CONCAT('profile/', substr(r.id, 3))
WHERE r.id > 'a/' AND r.id < 'a0' AND r.kind = 'account';

CREATE OR REPLACE VIEW holdbook_account_settings AS SELECT
  CONVERT(b.name USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS book,
  CONVERT(substr(r.id, 3) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS id,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(p.body, '$.type')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS type,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[4].overdraftLimit')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS overdraft_limit,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[4].ceiling.max')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS max_balance,
  (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[4].outgoingOnly')) IS NOT NULL) AS outgoing_only,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(p.body, '$.freezeReason')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS freeze_reason
FROM holdbook_books b JOIN holdbook_records r ON r.book = b.id
LEFT JOIN holdbook_records p ON p.book = r.book AND p.id = CONCAT('profile/', substr(r.id, 3))
WHERE r.id > 'a/' AND r.id < 'a0' AND r.kind = 'account';

CREATE OR REPLACE VIEW holdbook_transactions AS SELECT
  CONVERT(b.name USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS book,
  CONVERT(substr(r.id, 3) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS id,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].key')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS command_key,
  CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.side.out')) IS NOT NULL) THEN 'out' WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.side.in')) IS NOT NULL) THEN 'in' ELSE 'internal' END AS type,
  CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.stage.reversed')) IS NOT NULL) THEN 'reversed' ELSE coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.stage')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 'posted') END AS status,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.source')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].terms.source')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][2]')) IS NOT NULL) THEN NULL WHEN substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][3]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 1) = '-' THEN CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][0]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ELSE CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][1][0]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ END)) AS source,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.destination')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].terms.destination')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][2]')) IS NOT NULL) THEN NULL WHEN substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][3]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 1) <> '-' THEN CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][0]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ELSE CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][1][0]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ END)) AS destination,
  CAST(coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.amount')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].terms.amount')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][2]')) IS NOT NULL) THEN NULL WHEN substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][3]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 1) <> '-' THEN CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][3]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ELSE CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][1][3]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ END)) AS DECIMAL(65, 24)) AS amount,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.currency')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].terms.currency')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][2]')) IS NOT NULL) THEN NULL WHEN substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][3]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 1) <> '-' THEN CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][0][2]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ ELSE CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1][1][2]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ END)) AS currency,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.capture')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.controlled')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */) AS capture_of,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.refund')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS refund_of,
  (coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, '') = 'forced' OR (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].chargeback')) IS NOT NULL)) AS forced,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.peer')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS peer,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].origin.payment.stage.reversed')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS reversal_reason,
  coalesce(CAST(substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].note.effectiveAt')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 23) AS DATETIME(3)), CAST(TIMESTAMPADD(MICROSECOND, CAST(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[0]')) AS SIGNED) * 1000, '1970-01-01') AS DATETIME(3))) AS effective_at,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].note.kind')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS kind,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].note.metadata')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, '{}') AS metadata,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].note.actor')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS actor,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].note.reason')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS reason,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2].note.correlationId')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS correlation_id,
  CAST(TIMESTAMPADD(MICROSECOND, CAST(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[0]')) AS SIGNED) * 1000, '1970-01-01') AS DATETIME(3)) AS created_at
FROM holdbook_books b JOIN holdbook_records r ON r.book = b.id
WHERE r.id > 'k/' AND r.id < 'k0' AND r.kind = 'transaction';

CREATE OR REPLACE VIEW holdbook_entries AS SELECT
  CONVERT(b.name USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS book,
  CONVERT(substr(r.id, 3, instr(r.id, char(31)) - 3) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS account,
  CAST(substr(r.id, instr(r.id, char(31)) + 2) AS SIGNED) AS number,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[0]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS transaction_id,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[1]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS amount,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[2]')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS balance,
  CAST(TIMESTAMPADD(MICROSECOND, CAST(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$[3]')) AS SIGNED) * 1000, '1970-01-01') AS DATETIME(3)) AS created_at
FROM holdbook_books b JOIN holdbook_records r ON r.book = b.id
WHERE r.id > 'e/' AND r.id < 'e0' AND r.kind = 'entry';

CREATE OR REPLACE VIEW holdbook_holds AS SELECT
  CONVERT(b.name USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS book,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.id')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS id,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.key')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS command_key,
  CASE WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.state.captured')) IS NOT NULL) THEN 'captured' WHEN (JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.state.released')) IS NOT NULL) THEN 'released' ELSE 'open' END AS status,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.source')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS source,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.destination')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS destination,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.currency')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS currency,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.amount')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS amount,
  CAST(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.captured')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS DECIMAL(65, 24)) AS captured,
  CAST(coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.freed')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, '0') AS DECIMAL(65, 24)) AS freed,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.state.released.reason')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS release_reason,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.controller')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS controller,
  CAST(substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.expiresAt')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 23) AS DATETIME(3)) AS expires_at,
  CAST(substr(coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.state.captured.at')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.state.released.at')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */), 1, 23) AS DATETIME(3)) AS ended_at,
  CAST(substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.note.effectiveAt')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 23) AS DATETIME(3)) AS effective_at,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.note.kind')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS kind,
  coalesce(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.note.metadata')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, '{}') AS metadata,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.note.actor')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS actor,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.note.reason')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS reason,
  CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.note.correlationId')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */ AS correlation_id,
  CAST(substr(CONVERT(JSON_UNQUOTE(JSON_EXTRACT(r.body, '$.at')) USING utf8mb4) /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */, 1, 23) AS DATETIME(3)) AS created_at
FROM holdbook_books b JOIN holdbook_records r ON r.book = b.id
WHERE r.id > 'k/' AND r.id < 'k0' AND r.kind = 'hold';

CREATE TABLE IF NOT EXISTS holdbook_log (
  book INTEGER NOT NULL,
  id BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  ticket BIGINT NOT NULL AUTO_INCREMENT,
  size INTEGER NOT NULL,
  at BIGINT NOT NULL,
  records LONGTEXT NOT NULL,
  events LONGTEXT NOT NULL,
  PRIMARY KEY (book, id),
  KEY holdbook_log_seq (book, seq, ticket),
  KEY holdbook_log_ticket (ticket)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
