// Generated from the core's operation table by `make generate`. Do not edit.

import type { Shape, Signature } from "../wire.js";

export const OPERATIONS = new Map<string, Signature>([
  ["about", { machine: "", method: "about", mode: "read" }],
  ["advance", { machine: "", method: "advance", mode: "read", output: { format: "date-time" } }],
  [
    "next_deadline",
    { machine: "", method: "nextDeadline", mode: "read", output: { format: "date-time" } },
  ],
  ["id_for", { machine: "", method: "idFor", mode: "read", bare: { field: "key", object: false } }],
  [
    "events",
    {
      machine: "",
      method: "events",
      mode: "read",
      input: { optional: ["after", "limit"] },
      output: { named: "EventPage" },
    },
  ],
  [
    "unacknowledged",
    {
      machine: "",
      method: "unacknowledged",
      mode: "read",
      bare: { field: "consumer", object: false },
      input: { optional: ["limit"] },
      output: { items: { named: "Event" } },
    },
  ],
  ["acknowledge", { machine: "", method: "acknowledge", mode: "write" }],
  [
    "history",
    {
      machine: "",
      method: "history",
      mode: "read",
      bare: { field: "id", object: false },
      input: { optional: ["after", "limit"] },
      output: { named: "VersionPage" },
    },
  ],
  ["audit", { machine: "", method: "audit", mode: "scan" }],
  [
    "export_page",
    { machine: "", method: "exportPage", mode: "read", input: { optional: ["after"] } },
  ],
  ["ledger.add_currency", { machine: "ledger", method: "addCurrency", mode: "write" }],
  [
    "ledger.currencies",
    {
      machine: "ledger",
      method: "currencies",
      mode: "read",
      input: { optional: ["after", "limit"] },
    },
  ],
  [
    "ledger.open_account",
    {
      machine: "ledger",
      method: "openAccount",
      mode: "write",
      input: { optional: ["owner", "allowNegative", "metadata"] },
      output: { named: "Account" },
    },
  ],
  [
    "ledger.freeze_account",
    { machine: "ledger", method: "freezeAccount", mode: "keyed", output: { named: "Account" } },
  ],
  [
    "ledger.unfreeze_account",
    { machine: "ledger", method: "unfreezeAccount", mode: "keyed", output: { named: "Account" } },
  ],
  [
    "ledger.close_account",
    { machine: "ledger", method: "closeAccount", mode: "keyed", output: { named: "Account" } },
  ],
  [
    "ledger.account",
    {
      machine: "ledger",
      method: "account",
      mode: "read",
      bare: { field: "id", object: false },
      output: { named: "Account" },
    },
  ],
  [
    "ledger.accounts",
    {
      machine: "ledger",
      method: "accounts",
      mode: "read",
      input: { optional: ["owner", "after", "limit"] },
      output: { named: "AccountPage" },
    },
  ],
  [
    "ledger.statement",
    {
      machine: "ledger",
      method: "statement",
      mode: "read",
      bare: { field: "id", object: false },
      input: {
        fields: { since: { format: "date-time" }, until: { format: "date-time" } },
        optional: ["since", "until", "newestFirst", "after", "limit"],
      },
      output: { named: "StatementLinePage" },
    },
  ],
  [
    "ledger.balance_at",
    {
      machine: "ledger",
      method: "balanceAt",
      mode: "read",
      input: { fields: { at: { format: "date-time" } } },
    },
  ],
  ["ledger.trial_balance", { machine: "ledger", method: "trialBalance", mode: "scan" }],
  [
    "ledger.redact",
    { machine: "ledger", method: "redact", mode: "long", bare: { field: "owner", object: false } },
  ],
  [
    "ledger.transfer",
    {
      machine: "ledger",
      method: "transfer",
      mode: "keyed",
      input: {
        fields: { amount: { format: "amount" }, effectiveAt: { format: "date-time" } },
        optional: ["reason", "kind", "effectiveAt", "metadata", "actor", "correlationId"],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.post",
    {
      machine: "ledger",
      method: "post",
      mode: "keyed",
      input: {
        fields: { legs: { items: { named: "Leg given" } }, effectiveAt: { format: "date-time" } },
        optional: ["reason", "kind", "effectiveAt", "metadata", "actor", "correlationId"],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.refund",
    {
      machine: "ledger",
      method: "refund",
      mode: "keyed",
      input: {
        fields: {
          amount: { format: "amount" },
          legs: { items: { named: "Leg given" } },
          effectiveAt: { format: "date-time" },
        },
        optional: [
          "amount",
          "legs",
          "reason",
          "kind",
          "effectiveAt",
          "metadata",
          "actor",
          "correlationId",
        ],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.force",
    {
      machine: "ledger",
      method: "force",
      mode: "keyed",
      input: {
        fields: { amount: { format: "amount" }, effectiveAt: { format: "date-time" } },
        optional: ["kind", "effectiveAt", "metadata", "actor", "correlationId"],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.transaction",
    {
      machine: "ledger",
      method: "transaction",
      mode: "read",
      bare: { field: "id", object: false },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.transaction_by_key",
    {
      machine: "ledger",
      method: "transactionByKey",
      mode: "read",
      bare: { field: "key", object: false },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.correlated_transactions",
    {
      machine: "ledger",
      method: "correlatedTransactions",
      mode: "read",
      bare: { field: "correlationId", object: false },
      input: { optional: ["after", "limit"] },
      output: { named: "TransactionPage" },
    },
  ],
  [
    "ledger.pending_transactions",
    {
      machine: "ledger",
      method: "pendingTransactions",
      mode: "read",
      input: { optional: ["after", "limit"] },
      output: { named: "TransactionPage" },
    },
  ],
  [
    "ledger.hold",
    {
      machine: "ledger",
      method: "hold",
      mode: "keyed",
      input: {
        fields: {
          amount: { format: "amount" },
          ttl: { format: "duration" },
          expiresAt: { format: "date-time" },
          effectiveAt: { format: "date-time" },
        },
        optional: [
          "ttl",
          "expiresAt",
          "reason",
          "kind",
          "effectiveAt",
          "metadata",
          "actor",
          "correlationId",
        ],
      },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.capture",
    {
      machine: "ledger",
      method: "capture",
      mode: "write",
      bare: { field: "id", object: false },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.capture_part",
    {
      machine: "ledger",
      method: "capturePart",
      mode: "keyed",
      input: { fields: { amount: { format: "amount" } } },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.release",
    {
      machine: "ledger",
      method: "release",
      mode: "write",
      bare: { field: "id", object: false },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.extend_hold",
    {
      machine: "ledger",
      method: "extendHold",
      mode: "write",
      input: { fields: { expiresAt: { format: "date-time" } } },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.get_hold",
    {
      machine: "ledger",
      method: "getHold",
      mode: "read",
      bare: { field: "id", object: false },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.open_holds",
    {
      machine: "ledger",
      method: "openHolds",
      mode: "read",
      input: { optional: ["account", "after", "limit"] },
      output: { named: "HoldPage" },
    },
  ],
  [
    "ledger.open_settlement_account",
    {
      machine: "ledger",
      method: "openSettlementAccount",
      mode: "write",
      output: { named: "Account" },
    },
  ],
  [
    "ledger.send",
    {
      machine: "ledger",
      method: "send",
      mode: "keyed",
      input: {
        fields: {
          amount: { format: "amount" },
          ttl: { format: "duration" },
          expiresAt: { format: "date-time" },
          effectiveAt: { format: "date-time" },
        },
        optional: [
          "ttl",
          "expiresAt",
          "reason",
          "kind",
          "effectiveAt",
          "metadata",
          "actor",
          "correlationId",
        ],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.messages",
    {
      machine: "ledger",
      method: "messages",
      mode: "read",
      input: { optional: ["peer", "after", "limit"] },
    },
  ],
  [
    "ledger.receive",
    {
      machine: "ledger",
      method: "receive",
      mode: "write",
      bare: { field: "message", object: true },
      output: { named: "Received" },
    },
  ],
  ["ledger.position", { machine: "ledger", method: "position", mode: "read" }],
]);

export const RULES = new Map<string, Signature>([
  [
    "ledger.reconcile",
    { machine: "ledger", method: "reconcile", bare: { field: "positions", object: false } },
  ],
]);

export const ERRORS = new Map<string, Shape>([
  [
    "deadline_passed",
    { fields: { expiresAt: { format: "date-time" }, now: { format: "date-time" } } },
  ],
  ["deadline_not_later", { fields: { expiresAt: { format: "date-time" } } }],
]);

export const SHAPES = new Map<string, Shape>([
  ["EventPage", { fields: { items: { items: { named: "Event" } } } }],
  ["Event", { fields: { at: { format: "date-time" } } }],
  ["VersionPage", { fields: { items: { items: { named: "Version" } } } }],
  ["Version", { fields: { at: { format: "date-time" } } }],
  ["Account", { fields: { createdAt: { format: "date-time" } } }],
  ["AccountPage", { fields: { items: { items: { named: "Account" } } } }],
  ["StatementLinePage", { fields: { items: { items: { named: "StatementLine" } } } }],
  [
    "StatementLine",
    { fields: { at: { format: "date-time" }, effectiveAt: { format: "date-time" } } },
  ],
  [
    "Transaction",
    {
      fields: {
        createdAt: { format: "date-time" },
        effectiveAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
      },
    },
  ],
  ["Leg given", { fields: { amount: { format: "amount" } } }],
  ["TransactionPage", { fields: { items: { items: { named: "Transaction" } } } }],
  [
    "Hold",
    {
      fields: {
        createdAt: { format: "date-time" },
        effectiveAt: { format: "date-time" },
        endedAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
      },
    },
  ],
  ["HoldPage", { fields: { items: { items: { named: "Hold" } } } }],
  ["Received", { fields: { transaction: { named: "Transaction" } } }],
]);
