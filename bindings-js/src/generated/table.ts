// Generated from the core's operation table by `make generate`. Do not edit.

import type { Shape, Signature } from "../wire.js";

export const OPERATIONS = new Map<string, Signature>([
  ["about", { machine: "", method: "about" }],
  ["advance", { machine: "", method: "advance", output: { format: "date-time" } }],
  ["next_deadline", { machine: "", method: "nextDeadline", output: { format: "date-time" } }],
  [
    "id_for",
    {
      machine: "",
      method: "idFor",
      bare: { field: "key", object: false },
      input: { optional: ["step"] },
    },
  ],
  [
    "events",
    {
      machine: "",
      method: "events",
      input: { optional: ["after", "limit", "provisional"] },
      output: { named: "EventPage" },
    },
  ],
  [
    "unacknowledged",
    {
      machine: "",
      method: "unacknowledged",
      bare: { field: "consumer", object: false },
      input: { optional: ["limit"] },
      output: { items: { named: "Event" } },
    },
  ],
  [
    "acknowledge",
    { machine: "", method: "acknowledge", input: { optional: ["uid", "after", "worker"] } },
  ],
  [
    "next_work",
    {
      machine: "",
      method: "nextWork",
      bare: { field: "poll", object: false },
      input: {
        fields: { poll: { format: "duration" } },
        optional: ["consumer", "worker", "runningMs", "writtenMs"],
      },
      output: { named: "WorkerRound" },
    },
  ],
  [
    "claim_consumer",
    {
      machine: "",
      method: "claimConsumer",
      input: { fields: { lease: { format: "duration" } }, optional: ["lease"] },
    },
  ],
  ["release_consumer", { machine: "", method: "releaseConsumer", wakes: true }],
  [
    "report_consumer_error",
    { machine: "", method: "reportConsumerError", input: { optional: ["worker"] } },
  ],
  [
    "consumers",
    {
      machine: "",
      method: "consumers",
      input: { optional: ["after", "limit"] },
      output: { named: "ConsumerStatusPage" },
    },
  ],
  [
    "rewind_consumer",
    {
      machine: "",
      method: "rewindConsumer",
      wakes: true,
      input: { optional: ["actor", "reason"] },
      output: { named: "ConsumerIntervention" },
    },
  ],
  [
    "skip_event",
    {
      machine: "",
      method: "skipEvent",
      wakes: true,
      input: { optional: ["uid", "actor"] },
      output: { named: "ConsumerIntervention" },
    },
  ],
  [
    "consumer_intervention",
    {
      machine: "",
      method: "consumerIntervention",
      bare: { field: "id", object: false },
      output: { named: "ConsumerIntervention" },
    },
  ],
  [
    "history",
    {
      machine: "",
      method: "history",
      bare: { field: "id", object: false },
      input: { optional: ["after", "limit"] },
      output: { named: "VersionPage" },
    },
  ],
  ["audit", { machine: "", method: "audit", scan: true }],
  ["export_page", { machine: "", method: "exportPage", input: { optional: ["after"] } }],
  ["ledger.add_currency", { machine: "ledger", method: "addCurrency", wakes: true }],
  [
    "ledger.currencies",
    { machine: "ledger", method: "currencies", input: { optional: ["after", "limit"] } },
  ],
  [
    "ledger.open_account",
    {
      machine: "ledger",
      method: "openAccount",
      wakes: true,
      input: {
        fields: { overdraftLimit: { format: "amount" }, maxBalance: { format: "amount" } },
        optional: ["owner", "allowNegative", "overdraftLimit", "maxBalance", "type", "metadata"],
      },
      output: { named: "Account" },
    },
  ],
  [
    "ledger.configure_account",
    {
      machine: "ledger",
      method: "configureAccount",
      wakes: true,
      input: {
        fields: { overdraftLimit: { format: "amount" }, maxBalance: { format: "amount" } },
        optional: [
          "allowNegative",
          "overdraftLimit",
          "maxBalance",
          "type",
          "owner",
          "metadata",
          "clear",
        ],
      },
      output: { named: "Account" },
    },
  ],
  [
    "ledger.freeze_account",
    {
      machine: "ledger",
      method: "freezeAccount",
      wakes: true,
      input: { optional: ["reason", "outgoingOnly"] },
      output: { named: "Account" },
    },
  ],
  [
    "ledger.unfreeze_account",
    { machine: "ledger", method: "unfreezeAccount", wakes: true, output: { named: "Account" } },
  ],
  [
    "ledger.close_account",
    { machine: "ledger", method: "closeAccount", wakes: true, output: { named: "Account" } },
  ],
  [
    "ledger.account",
    {
      machine: "ledger",
      method: "account",
      bare: { field: "id", object: false },
      output: { named: "Account" },
    },
  ],
  [
    "ledger.accounts",
    {
      machine: "ledger",
      method: "accounts",
      input: { optional: ["owner", "after", "limit"] },
      output: { named: "AccountPage" },
    },
  ],
  [
    "ledger.statement",
    {
      machine: "ledger",
      method: "statement",
      bare: { field: "id", object: false },
      input: {
        fields: { since: { format: "date-time" }, until: { format: "date-time" } },
        optional: ["since", "until", "by", "newestFirst", "after", "limit"],
      },
      output: { named: "StatementLinePage" },
    },
  ],
  [
    "ledger.balance_at",
    {
      machine: "ledger",
      method: "balanceAt",
      input: { fields: { at: { format: "date-time" } }, optional: ["by"] },
    },
  ],
  [
    "ledger.trial_balance",
    {
      machine: "ledger",
      method: "trialBalance",
      scan: true,
      input: {
        fields: {
          since: { format: "date-time" },
          until: { format: "date-time" },
          at: { format: "date-time" },
        },
        optional: ["since", "until", "at", "by", "depth", "rollUp"],
      },
    },
  ],
  [
    "ledger.balance_sheet",
    {
      machine: "ledger",
      method: "balanceSheet",
      scan: true,
      input: {
        fields: { until: { format: "date-time" }, at: { format: "date-time" } },
        optional: ["until", "at", "by", "depth", "rollUp"],
      },
    },
  ],
  [
    "ledger.income_statement",
    {
      machine: "ledger",
      method: "incomeStatement",
      scan: true,
      input: {
        fields: {
          since: { format: "date-time" },
          until: { format: "date-time" },
          at: { format: "date-time" },
        },
        optional: ["since", "until", "at", "by", "depth", "rollUp"],
      },
    },
  ],
  [
    "ledger.close_period",
    {
      machine: "ledger",
      method: "closePeriod",
      wakes: true,
      input: { fields: { before: { format: "date-time" } } },
      output: { named: "ClosedPeriod" },
    },
  ],
  [
    "ledger.closed_before",
    { machine: "ledger", method: "closedBefore", output: { format: "date-time" } },
  ],
  [
    "ledger.redact",
    {
      machine: "ledger",
      method: "redact",
      wakes: true,
      bare: { field: "owner", object: false },
      input: { optional: ["keep"] },
    },
  ],
  [
    "ledger.transfer",
    {
      machine: "ledger",
      method: "transfer",
      wakes: true,
      input: {
        fields: { amount: { format: "amount" }, effectiveAt: { format: "date-time" } },
        optional: [
          "upTo",
          "fallbackSources",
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
    "ledger.post",
    {
      machine: "ledger",
      method: "post",
      wakes: true,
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
      wakes: true,
      input: {
        fields: {
          amount: { format: "amount" },
          legs: { items: { named: "Leg given" } },
          effectiveAt: { format: "date-time" },
        },
        optional: [
          "amount",
          "legs",
          "force",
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
      wakes: true,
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
      bare: { field: "id", object: false },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.transactions",
    {
      machine: "ledger",
      method: "transactions",
      input: {
        fields: { since: { format: "date-time" }, until: { format: "date-time" } },
        optional: ["account", "kind", "since", "until", "by", "after", "limit"],
      },
      output: { named: "TransactionPage" },
    },
  ],
  [
    "ledger.transaction_by_key",
    {
      machine: "ledger",
      method: "transactionByKey",
      bare: { field: "key", object: false },
      input: { optional: ["step"] },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.correlated_transactions",
    {
      machine: "ledger",
      method: "correlatedTransactions",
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
      input: { optional: ["after", "limit"] },
      output: { named: "TransactionPage" },
    },
  ],
  [
    "ledger.hold",
    {
      machine: "ledger",
      method: "hold",
      wakes: true,
      input: {
        fields: {
          amount: { format: "amount" },
          ttl: { format: "duration" },
          expiresAt: { format: "date-time" },
          effectiveAt: { format: "date-time" },
        },
        optional: [
          "upTo",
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
      wakes: true,
      bare: { field: "id", object: false },
      input: {
        fields: { effectiveAt: { format: "date-time" } },
        optional: ["metadata", "effectiveAt"],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.capture_part",
    {
      machine: "ledger",
      method: "capturePart",
      wakes: true,
      input: {
        fields: {
          amount: { format: "amount" },
          legs: { items: { named: "Leg given" } },
          effectiveAt: { format: "date-time" },
        },
        optional: ["legs", "metadata", "effectiveAt"],
      },
      output: { named: "Transaction" },
    },
  ],
  [
    "ledger.adjust_hold",
    {
      machine: "ledger",
      method: "adjustHold",
      wakes: true,
      input: { fields: { amount: { format: "amount" } } },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.release",
    {
      machine: "ledger",
      method: "release",
      wakes: true,
      bare: { field: "id", object: false },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.extend_hold",
    {
      machine: "ledger",
      method: "extendHold",
      wakes: true,
      input: { fields: { expiresAt: { format: "date-time" } } },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.get_hold",
    {
      machine: "ledger",
      method: "getHold",
      bare: { field: "id", object: false },
      output: { named: "Hold" },
    },
  ],
  [
    "ledger.open_holds",
    {
      machine: "ledger",
      method: "openHolds",
      input: { optional: ["account", "after", "limit"] },
      output: { named: "HoldPage" },
    },
  ],
  [
    "ledger.open_settlement_account",
    {
      machine: "ledger",
      method: "openSettlementAccount",
      wakes: true,
      output: { named: "Account" },
    },
  ],
  [
    "ledger.send",
    {
      machine: "ledger",
      method: "send",
      wakes: true,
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
          "shareReason",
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
    { machine: "ledger", method: "messages", input: { optional: ["peer", "after", "limit"] } },
  ],
  [
    "ledger.receive",
    {
      machine: "ledger",
      method: "receive",
      wakes: true,
      bare: { field: "message", object: true },
      input: { fields: { message: { named: "Message given" } } },
      output: { named: "Received" },
    },
  ],
  [
    "ledger.resolve_parked",
    {
      machine: "ledger",
      method: "resolveParked",
      wakes: true,
      input: { optional: ["destination"] },
      output: { named: "Transaction" },
    },
  ],
  ["ledger.position", { machine: "ledger", method: "position" }],
  [
    "matching.add_market",
    {
      machine: "matching",
      method: "addMarket",
      wakes: true,
      input: {
        fields: {
          dustRate: { format: "amount" },
          dustFloor: { format: "amount" },
          partnerRate: { format: "amount" },
        },
        optional: [
          "workerEnabled",
          "lpEnabled",
          "partnerEnabled",
          "maxWaitSeconds",
          "linkValidSeconds",
          "depositLinkValidSeconds",
          "paymentSeconds",
          "graceSeconds",
          "attemptIntervalSeconds",
          "claimSeconds",
          "maxLegs",
          "maxFailures",
          "lpTimeoutSeconds",
          "maxOpenOrders",
          "maxLapses",
          "lapsePauseSeconds",
          "dustRate",
          "dustFloor",
          "lpAccount",
          "partnerAccount",
          "partnerRate",
        ],
      },
      output: { named: "Market" },
    },
  ],
  [
    "matching.configure_market",
    {
      machine: "matching",
      method: "configureMarket",
      wakes: true,
      input: {
        fields: {
          dustRate: { format: "amount" },
          dustFloor: { format: "amount" },
          partnerRate: { format: "amount" },
        },
        optional: [
          "workerEnabled",
          "lpEnabled",
          "partnerEnabled",
          "maxWaitSeconds",
          "linkValidSeconds",
          "depositLinkValidSeconds",
          "paymentSeconds",
          "graceSeconds",
          "attemptIntervalSeconds",
          "claimSeconds",
          "maxLegs",
          "maxFailures",
          "lpTimeoutSeconds",
          "maxOpenOrders",
          "maxLapses",
          "lapsePauseSeconds",
          "dustRate",
          "dustFloor",
          "lpAccount",
          "partnerAccount",
          "partnerRate",
        ],
      },
      output: { named: "Market" },
    },
  ],
  [
    "matching.market",
    {
      machine: "matching",
      method: "market",
      bare: { field: "id", object: false },
      output: { named: "Market" },
    },
  ],
  [
    "matching.create_link",
    {
      machine: "matching",
      method: "createLink",
      wakes: true,
      input: { optional: ["kind", "waitSeconds"] },
      output: { named: "MatchLink" },
    },
  ],
  [
    "matching.link",
    {
      machine: "matching",
      method: "link",
      bare: { field: "id", object: false },
      output: { named: "MatchLink" },
    },
  ],
  [
    "matching.place_offer",
    {
      machine: "matching",
      method: "placeOffer",
      wakes: true,
      input: {
        fields: {
          amount: { format: "amount" },
          minLeg: { format: "amount" },
          rate: { format: "amount" },
        },
        optional: ["minLeg", "escrowAccount", "rate"],
      },
      output: { named: "MatchOffer" },
    },
  ],
  [
    "matching.withdraw_offer",
    {
      machine: "matching",
      method: "withdrawOffer",
      wakes: true,
      bare: { field: "id", object: false },
      output: { named: "MatchOffer" },
    },
  ],
  [
    "matching.offer",
    {
      machine: "matching",
      method: "offer",
      bare: { field: "id", object: false },
      output: { named: "MatchOffer" },
    },
  ],
  [
    "matching.open_offers",
    {
      machine: "matching",
      method: "openOffers",
      bare: { field: "market", object: false },
      input: { optional: ["seller", "after", "limit"] },
      output: { named: "MatchOfferPage" },
    },
  ],
  [
    "matching.place_order",
    {
      machine: "matching",
      method: "placeOrder",
      wakes: true,
      input: {
        fields: { amount: { format: "amount" } },
        optional: ["account", "link", "waitSeconds", "allowPartner"],
      },
      output: { named: "MatchOrder" },
    },
  ],
  [
    "matching.cancel_order",
    {
      machine: "matching",
      method: "cancelOrder",
      wakes: true,
      bare: { field: "id", object: false },
      output: { named: "MatchOrder" },
    },
  ],
  [
    "matching.order",
    {
      machine: "matching",
      method: "order",
      bare: { field: "id", object: false },
      output: { named: "MatchOrder" },
    },
  ],
  [
    "matching.open_orders",
    {
      machine: "matching",
      method: "openOrders",
      bare: { field: "market", object: false },
      input: { optional: ["buyer", "after", "limit"] },
      output: { named: "MatchOrderPage" },
    },
  ],
  [
    "matching.next_attempt_at",
    {
      machine: "matching",
      method: "nextAttemptAt",
      bare: { field: "market", object: false },
      output: { format: "date-time" },
    },
  ],
  [
    "matching.claim_orders",
    {
      machine: "matching",
      method: "claimOrders",
      wakes: true,
      input: { optional: ["limit"] },
      output: { named: "MatchClaim" },
    },
  ],
  [
    "matching.finish_attempt",
    { machine: "matching", method: "finishAttempt", wakes: true, output: { named: "MatchOrder" } },
  ],
  [
    "matching.lp_requests",
    {
      machine: "matching",
      method: "lpRequests",
      bare: { field: "market", object: false },
      input: { optional: ["after", "limit"] },
      output: { named: "LpRequestPage" },
    },
  ],
  [
    "matching.lp_request",
    {
      machine: "matching",
      method: "lpRequest",
      bare: { field: "id", object: false },
      output: { named: "LpRequest" },
    },
  ],
  [
    "matching.answer_lp",
    {
      machine: "matching",
      method: "answerLp",
      wakes: true,
      input: { fields: { rate: { format: "amount" } }, optional: ["reference", "rate"] },
      output: { named: "LpRequest" },
    },
  ],
  [
    "matching.confirm_lp_cancel",
    {
      machine: "matching",
      method: "confirmLpCancel",
      wakes: true,
      bare: { field: "id", object: false },
      output: { named: "LpRequest" },
    },
  ],
  [
    "matching.mark_paid",
    { machine: "matching", method: "markPaid", wakes: true, output: { named: "MatchOrder" } },
  ],
  [
    "matching.confirm_leg",
    { machine: "matching", method: "confirmLeg", wakes: true, output: { named: "MatchOrder" } },
  ],
  [
    "matching.dispute_leg",
    { machine: "matching", method: "disputeLeg", wakes: true, output: { named: "MatchOrder" } },
  ],
  [
    "matching.resolve_leg",
    {
      machine: "matching",
      method: "resolveLeg",
      wakes: true,
      input: { optional: ["actor"] },
      output: { named: "MatchOrder" },
    },
  ],
  [
    "matching.open_legs",
    {
      machine: "matching",
      method: "openLegs",
      bare: { field: "market", object: false },
      input: { optional: ["seller", "after", "limit"] },
      output: { named: "MatchLegPage" },
    },
  ],
  [
    "matching.legs_in_review",
    {
      machine: "matching",
      method: "legsInReview",
      bare: { field: "market", object: false },
      input: { optional: ["after", "limit"] },
      output: { named: "MatchLegPage" },
    },
  ],
  [
    "ticketing.add_venue",
    {
      machine: "ticketing",
      method: "addVenue",
      wakes: true,
      input: {
        fields: { generalAdmission: { items: { named: "GeneralAdmissionBlock given" } } },
        optional: ["tags", "generalAdmission"],
      },
      output: { named: "Venue" },
    },
  ],
  [
    "ticketing.venue",
    {
      machine: "ticketing",
      method: "venue",
      bare: { field: "id", object: false },
      output: { named: "Venue" },
    },
  ],
  [
    "ticketing.venue_plan",
    { machine: "ticketing", method: "venuePlan", bare: { field: "id", object: false } },
  ],
  [
    "ticketing.add_performance",
    {
      machine: "ticketing",
      method: "addPerformance",
      wakes: true,
      input: {
        fields: {
          prices: { items: { named: "SetTicketPrice given" } },
          opensAt: { format: "date-time" },
        },
        optional: [
          "opensAt",
          "shuffleSeed",
          "providerAccount",
          "revenueAccount",
          "requireVerdict",
          "optionsSeconds",
          "admitPerSecond",
          "outageMs",
          "maxInside",
          "admissionSeconds",
          "nearRank",
          "farRank",
          "nearPollMs",
          "pollMs",
          "farPollMs",
          "maxBlocks",
          "maxSeats",
          "holdSeconds",
          "renewalSeconds",
          "paymentSeconds",
          "maxTicketsPerBuyer",
        ],
      },
      output: { named: "Performance" },
    },
  ],
  [
    "ticketing.configure_performance",
    {
      machine: "ticketing",
      method: "configurePerformance",
      wakes: true,
      input: {
        fields: { prices: { items: { named: "SetTicketPrice given" } } },
        optional: [
          "prices",
          "resetSettings",
          "requireVerdict",
          "optionsSeconds",
          "admitPerSecond",
          "outageMs",
          "maxInside",
          "admissionSeconds",
          "nearRank",
          "farRank",
          "nearPollMs",
          "pollMs",
          "farPollMs",
          "maxBlocks",
          "maxSeats",
          "holdSeconds",
          "renewalSeconds",
          "paymentSeconds",
          "maxTicketsPerBuyer",
        ],
      },
      output: { named: "Performance" },
    },
  ],
  [
    "ticketing.close_performance",
    {
      machine: "ticketing",
      method: "closePerformance",
      wakes: true,
      bare: { field: "id", object: false },
      output: { named: "Performance" },
    },
  ],
  [
    "ticketing.performance",
    {
      machine: "ticketing",
      method: "performance",
      bare: { field: "id", object: false },
      output: { named: "Performance" },
    },
  ],
  [
    "ticketing.block_seats",
    { machine: "ticketing", method: "blockSeats", wakes: true, output: { named: "Performance" } },
  ],
  [
    "ticketing.unblock_seats",
    { machine: "ticketing", method: "unblockSeats", wakes: true, output: { named: "Performance" } },
  ],
  [
    "ticketing.availability",
    {
      machine: "ticketing",
      method: "availability",
      bare: { field: "performance", object: false },
      input: { optional: ["since"] },
    },
  ],
  [
    "ticketing.seat_map",
    {
      machine: "ticketing",
      method: "seatMap",
      bare: { field: "performance", object: false },
      input: { optional: ["block"] },
    },
  ],
  [
    "ticketing.save_options",
    {
      machine: "ticketing",
      method: "saveOptions",
      wakes: true,
      input: { optional: ["recommend", "allowSplit", "wheelchair"] },
      output: { named: "SavedBuyerOptions" },
    },
  ],
  [
    "ticketing.join_queue",
    { machine: "ticketing", method: "joinQueue", wakes: true, output: { named: "QueuePlace" } },
  ],
  [
    "ticketing.queue_place",
    { machine: "ticketing", method: "queuePlace", output: { named: "QueuePlace" } },
  ],
  [
    "ticketing.record_verdict",
    { machine: "ticketing", method: "recordVerdict", wakes: true, output: { named: "QueuePlace" } },
  ],
  [
    "ticketing.end_admission",
    { machine: "ticketing", method: "endAdmission", wakes: true, output: { named: "QueuePlace" } },
  ],
  [
    "ticketing.recommend_blocks",
    {
      machine: "ticketing",
      method: "recommendBlocks",
      input: {
        optional: [
          "preferred",
          "preferences",
          "scores",
          "count",
          "allowSplit",
          "wheelchair",
          "channel",
        ],
      },
    },
  ],
  [
    "ticketing.hold_seats",
    {
      machine: "ticketing",
      method: "holdSeats",
      wakes: true,
      input: { optional: ["block", "seats", "count", "allowSplit", "wheelchair", "channel"] },
      output: { named: "SeatHold" },
    },
  ],
  [
    "ticketing.release_seats",
    {
      machine: "ticketing",
      method: "releaseSeats",
      wakes: true,
      input: { optional: ["channel"] },
      output: { named: "SeatHold" },
    },
  ],
  [
    "ticketing.seat_hold",
    { machine: "ticketing", method: "seatHold", output: { named: "SeatHold" } },
  ],
  [
    "ticketing.place_order",
    {
      machine: "ticketing",
      method: "placeOrder",
      wakes: true,
      input: {
        fields: {
          lines: { items: { named: "SetTicketOrderLine given" } },
          expectedTotal: { format: "amount" },
        },
        optional: ["priceTypes", "lines", "expectedTotal", "channel"],
      },
      output: { named: "TicketOrder" },
    },
  ],
  [
    "ticketing.cancel_order",
    {
      machine: "ticketing",
      method: "cancelOrder",
      wakes: true,
      input: { optional: ["channel"] },
      output: { named: "TicketOrder" },
    },
  ],
  [
    "ticketing.cancel_ticket",
    {
      machine: "ticketing",
      method: "cancelTicket",
      wakes: true,
      input: { optional: ["allowCheckedIn"] },
      output: { named: "TicketOrder" },
    },
  ],
  [
    "ticketing.order",
    {
      machine: "ticketing",
      method: "order",
      bare: { field: "id", object: false },
      input: { optional: ["buyer"] },
      output: { named: "TicketOrder" },
    },
  ],
  [
    "ticketing.orders",
    {
      machine: "ticketing",
      method: "orders",
      input: { optional: ["performance", "buyer", "after", "limit"] },
      output: { named: "TicketOrderPage" },
    },
  ],
  [
    "ticketing.check_in",
    {
      machine: "ticketing",
      method: "checkIn",
      wakes: true,
      input: { optional: ["gate"] },
      output: { named: "TicketDetails" },
    },
  ],
  [
    "ticketing.ticket",
    {
      machine: "ticketing",
      method: "ticket",
      bare: { field: "id", object: false },
      output: { named: "TicketDetails" },
    },
  ],
  [
    "ticketing.record_payment",
    {
      machine: "ticketing",
      method: "recordPayment",
      wakes: true,
      input: { fields: { amount: { format: "amount" } }, optional: ["amount", "currency"] },
      output: { named: "TicketPayment" },
    },
  ],
  [
    "ticketing.resolve_payment",
    {
      machine: "ticketing",
      method: "resolvePayment",
      wakes: true,
      bare: { field: "id", object: false },
      output: { named: "TicketPayment" },
    },
  ],
  [
    "ticketing.payment",
    {
      machine: "ticketing",
      method: "payment",
      bare: { field: "id", object: false },
      output: { named: "TicketPayment" },
    },
  ],
  [
    "ticketing.open_payments",
    {
      machine: "ticketing",
      method: "openPayments",
      input: { optional: ["after", "limit"] },
      output: { named: "TicketPaymentPage" },
    },
  ],
  [
    "chain.add_network",
    {
      machine: "chain",
      method: "addNetwork",
      wakes: true,
      input: {
        fields: { maxFee: { format: "amount" } },
        optional: [
          "chainId",
          "entryPoint",
          "entryPointVersion",
          "traceConfirmations",
          "pollMs",
          "maxPollMs",
          "replaceAfterMs",
          "leaseMs",
          "maxAttempts",
          "maxFee",
          "confirmations",
        ],
      },
    },
  ],
  [
    "chain.configure_network",
    {
      machine: "chain",
      method: "configureNetwork",
      wakes: true,
      input: {
        fields: { maxFee: { format: "amount" } },
        optional: [
          "traceConfirmations",
          "pollMs",
          "maxPollMs",
          "replaceAfterMs",
          "leaseMs",
          "maxAttempts",
          "maxFee",
          "confirmations",
        ],
      },
    },
  ],
  ["chain.network", { machine: "chain", method: "network", bare: { field: "id", object: false } }],
  [
    "chain.add_wallet",
    {
      machine: "chain",
      method: "addWallet",
      wakes: true,
      input: { fields: { nonceKey: { format: "amount" } }, optional: ["nextNonce", "nonceKey"] },
    },
  ],
  ["chain.pause_wallet", { machine: "chain", method: "pauseWallet", wakes: true }],
  ["chain.resume_wallet", { machine: "chain", method: "resumeWallet", wakes: true }],
  ["chain.lower_nonce", { machine: "chain", method: "lowerNonce", wakes: true }],
  ["chain.wallet", { machine: "chain", method: "wallet" }],
  [
    "chain.transfer",
    {
      machine: "chain",
      method: "transfer",
      wakes: true,
      input: {
        fields: {
          amount: { format: "amount" },
          maxFee: { format: "amount" },
          funds: { named: "IntentFunds given" },
        },
        optional: ["token", "gasLimit", "payload", "maxFee", "funds"],
      },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.submit",
    {
      machine: "chain",
      method: "submit",
      wakes: true,
      input: {
        fields: {
          value: { format: "amount" },
          movements: { items: { named: "ExpectedMovement given" } },
          maxFee: { format: "amount" },
          funds: { named: "IntentFunds given" },
        },
        optional: ["to", "value", "data", "gasLimit", "payload", "movements", "maxFee", "funds"],
      },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.intent",
    {
      machine: "chain",
      method: "intent",
      bare: { field: "id", object: false },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.open_intents",
    {
      machine: "chain",
      method: "openIntents",
      bare: { field: "network", object: false },
      input: { optional: ["wallet", "after", "limit"] },
      output: { named: "IntentPage" },
    },
  ],
  [
    "chain.stuck_intents",
    {
      machine: "chain",
      method: "stuckIntents",
      bare: { field: "network", object: false },
      input: { optional: ["wallet", "after", "limit"] },
      output: { named: "IntentPage" },
    },
  ],
  [
    "chain.next_step_at",
    {
      machine: "chain",
      method: "nextStepAt",
      bare: { field: "network", object: false },
      input: { optional: ["wallet"] },
      output: { format: "date-time" },
    },
  ],
  [
    "chain.runner_sleep_ms",
    {
      machine: "chain",
      method: "runnerSleepMs",
      input: { fields: { poll: { format: "duration" } }, optional: ["wallet"] },
    },
  ],
  [
    "chain.claim_steps",
    {
      machine: "chain",
      method: "claimSteps",
      wakes: true,
      input: { optional: ["wallet", "limit"] },
    },
  ],
  [
    "chain.report_step",
    {
      machine: "chain",
      method: "reportStep",
      wakes: true,
      input: { optional: ["result", "error", "refusal"] },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.speed_up_intent",
    {
      machine: "chain",
      method: "speedUpIntent",
      wakes: true,
      input: { fields: { maxFee: { format: "amount" } }, optional: ["maxFee"] },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.cancel_intent",
    {
      machine: "chain",
      method: "cancelIntent",
      wakes: true,
      input: { fields: { maxFee: { format: "amount" } }, optional: ["maxFee"] },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.retry_intent",
    {
      machine: "chain",
      method: "retryIntent",
      wakes: true,
      input: { fields: { maxFee: { format: "amount" } }, optional: ["maxFee"] },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.review_intent",
    { machine: "chain", method: "reviewIntent", wakes: true, output: { named: "Intent" } },
  ],
  [
    "chain.resolve_intent",
    {
      machine: "chain",
      method: "resolveIntent",
      wakes: true,
      input: { fields: { amount: { format: "amount" } }, optional: ["amount"] },
      output: { named: "Intent" },
    },
  ],
  [
    "chain.add_treasury",
    { machine: "chain", method: "addTreasury", wakes: true, input: { optional: ["startBlock"] } },
  ],
  [
    "chain.add_token",
    {
      machine: "chain",
      method: "addToken",
      wakes: true,
      input: { fields: { minCollection: { format: "amount" } }, optional: ["minCollection"] },
    },
  ],
  [
    "chain.configure_token",
    {
      machine: "chain",
      method: "configureToken",
      wakes: true,
      input: { fields: { minCollection: { format: "amount" } } },
    },
  ],
  [
    "chain.set_low_balance",
    {
      machine: "chain",
      method: "setLowBalance",
      wakes: true,
      input: { fields: { threshold: { format: "amount" } }, optional: ["threshold"] },
    },
  ],
  ["chain.pause_treasury", { machine: "chain", method: "pauseTreasury", wakes: true }],
  [
    "chain.resume_treasury",
    {
      machine: "chain",
      method: "resumeTreasury",
      wakes: true,
      input: { optional: ["fromBlock", "waiveThrough"] },
    },
  ],
  [
    "chain.adjust_treasury",
    {
      machine: "chain",
      method: "adjustTreasury",
      wakes: true,
      input: { fields: { amount: { format: "amount" } }, optional: ["account"] },
      output: { named: "Transaction" },
    },
  ],
  [
    "chain.reverse_treasury_entry",
    {
      machine: "chain",
      method: "reverseTreasuryEntry",
      wakes: true,
      output: { named: "Transaction" },
    },
  ],
  [
    "chain.treasury",
    { machine: "chain", method: "treasury", bare: { field: "network", object: false } },
  ],
  [
    "chain.treasuries",
    { machine: "chain", method: "treasuries", input: { optional: ["after", "limit"] } },
  ],
  [
    "chain.postings",
    { machine: "chain", method: "postings", input: { optional: ["fromBlock", "after", "limit"] } },
  ],
  [
    "chain.due_reads",
    {
      machine: "chain",
      method: "dueReads",
      bare: { field: "network", object: false },
      input: { optional: ["scope"] },
      output: { named: "DueReads" },
    },
  ],
  [
    "chain.report_read",
    {
      machine: "chain",
      method: "reportRead",
      wakes: true,
      input: { optional: ["answers", "error"] },
    },
  ],
  [
    "chain.confirmation",
    {
      machine: "chain",
      method: "confirmation",
      bare: { field: "network", object: false },
      input: { optional: ["receipt"] },
    },
  ],
  [
    "chain.create_deposit_account",
    {
      machine: "chain",
      method: "createDepositAccount",
      wakes: true,
      bare: { field: "id", object: false },
      input: { optional: ["address"] },
    },
  ],
  [
    "chain.delete_deposit_account",
    {
      machine: "chain",
      method: "deleteDepositAccount",
      wakes: true,
      bare: { field: "id", object: false },
    },
  ],
  [
    "chain.deposit_account",
    { machine: "chain", method: "depositAccount", bare: { field: "id", object: false } },
  ],
  ["chain.notice_deposit", { machine: "chain", method: "noticeDeposit", wakes: true }],
  [
    "chain.deposit_notice",
    { machine: "chain", method: "depositNotice", bare: { field: "id", object: false } },
  ],
  [
    "chain.resolve_deposit",
    { machine: "chain", method: "resolveDeposit", wakes: true, input: { optional: ["account"] } },
  ],
  ["chain.deposit", { machine: "chain", method: "deposit", bare: { field: "id", object: false } }],
  [
    "chain.open_deposits",
    { machine: "chain", method: "openDeposits", input: { optional: ["after", "limit"] } },
  ],
  [
    "chain.deploy_address",
    { machine: "chain", method: "deployAddress", wakes: true, output: { named: "TreasuryJob" } },
  ],
  [
    "chain.collect_deposits",
    { machine: "chain", method: "collectDeposits", wakes: true, output: { named: "TreasuryJob" } },
  ],
  [
    "chain.withdraw",
    {
      machine: "chain",
      method: "withdraw",
      wakes: true,
      input: { fields: { amount: { format: "amount" } } },
      output: { named: "TreasuryJob" },
    },
  ],
  [
    "chain.pay_merchant",
    {
      machine: "chain",
      method: "payMerchant",
      wakes: true,
      input: { fields: { amount: { format: "amount" } } },
      output: { named: "TreasuryJob" },
    },
  ],
  [
    "chain.settle_merchant",
    {
      machine: "chain",
      method: "settleMerchant",
      wakes: true,
      input: {
        fields: { amount: { format: "amount" } },
        optional: ["feeBps", "feeDestination", "gasLimit"],
      },
      output: { named: "TreasuryJob" },
    },
  ],
  [
    "chain.collect_settlement",
    {
      machine: "chain",
      method: "collectSettlement",
      wakes: true,
      input: { fields: { amount: { format: "amount" } }, optional: ["gasLimit"] },
      output: { named: "TreasuryJob" },
    },
  ],
  [
    "chain.retry_job",
    { machine: "chain", method: "retryJob", wakes: true, output: { named: "TreasuryJob" } },
  ],
  [
    "chain.cancel_job",
    { machine: "chain", method: "cancelJob", wakes: true, output: { named: "TreasuryJob" } },
  ],
  [
    "chain.resolve_job",
    {
      machine: "chain",
      method: "resolveJob",
      wakes: true,
      input: { fields: { amount: { format: "amount" } }, optional: ["amount", "block"] },
      output: { named: "TreasuryJob" },
    },
  ],
  [
    "chain.job",
    {
      machine: "chain",
      method: "job",
      bare: { field: "id", object: false },
      output: { named: "TreasuryJob" },
    },
  ],
  [
    "chain.open_jobs",
    {
      machine: "chain",
      method: "openJobs",
      bare: { field: "network", object: false },
      input: { optional: ["after", "limit"] },
      output: { named: "TreasuryJobPage" },
    },
  ],
  [
    "chain.reconcile_treasury",
    {
      machine: "chain",
      method: "reconcileTreasury",
      wakes: true,
      input: { fields: { at: { format: "date-time" } }, optional: ["at", "tokens"] },
      output: { named: "TreasuryReport" },
    },
  ],
  [
    "chain.treasury_report",
    {
      machine: "chain",
      method: "treasuryReport",
      bare: { field: "id", object: false },
      output: { named: "TreasuryReport" },
    },
  ],
]);

export const RULES = new Map<string, Signature>([
  [
    "ledger.allocate",
    {
      machine: "ledger",
      method: "allocate",
      input: { fields: { amount: { format: "amount" }, weights: { items: { format: "amount" } } } },
    },
  ],
  [
    "ledger.reconcile",
    { machine: "ledger", method: "reconcile", bare: { field: "positions", object: false } },
  ],
  [
    "matching.resolve_wait",
    {
      machine: "matching",
      method: "resolveWait",
      input: { optional: ["linkSeconds", "requestSeconds", "maxSeconds", "workerEnabled"] },
    },
  ],
  [
    "matching.decide_attempt",
    {
      machine: "matching",
      method: "decideAttempt",
      input: {
        fields: {
          amount: { format: "amount" },
          now: { format: "date-time" },
          waitUntil: { format: "date-time" },
          legs: { items: { format: "amount" } },
          offers: { items: { named: "AttemptOffer given" } },
          older: { items: { named: "OlderOrder given" } },
          dustRate: { format: "amount" },
          dustFloor: { format: "amount" },
        },
        optional: [
          "waitUntil",
          "legs",
          "accountCurrency",
          "offers",
          "older",
          "lpRequest",
          "failures",
          "lpEnabled",
          "partnerEnabled",
          "maxLegs",
          "maxFailures",
          "dustRate",
          "dustFloor",
        ],
      },
    },
  ],
  [
    "ticketing.parse_plan",
    {
      machine: "ticketing",
      method: "parsePlan",
      bare: { field: "text", object: false },
      input: {
        fields: { columns: { named: "PlanColumns given" } },
        optional: ["wheelchairCategories", "columns"],
      },
    },
  ],
  [
    "ticketing.parse_workbook",
    {
      machine: "ticketing",
      method: "parseWorkbook",
      bare: { field: "content", object: false },
      input: {
        fields: { columns: { named: "PlanColumns given" } },
        optional: ["sheets", "wheelchairCategories", "columns"],
      },
    },
  ],
  [
    "ticketing.grid_plan",
    {
      machine: "ticketing",
      method: "gridPlan",
      bare: { field: "blocks", object: false },
      input: {
        fields: { blocks: { items: { named: "GridBlock given" } } },
        optional: ["missing", "wheelchair", "restrictedView"],
      },
    },
  ],
  [
    "ticketing.best_seats",
    {
      machine: "ticketing",
      method: "bestSeats",
      input: { optional: ["taken", "allowSplit", "wheelchair"] },
    },
  ],
  [
    "ticketing.rank_blocks",
    {
      machine: "ticketing",
      method: "rankBlocks",
      input: {
        optional: [
          "taken",
          "allowSplit",
          "wheelchair",
          "tags",
          "preferred",
          "preferences",
          "scores",
          "limit",
        ],
      },
    },
  ],
  [
    "ticketing.render_plan",
    {
      machine: "ticketing",
      method: "renderPlan",
      bare: { field: "plan", object: true },
      input: { optional: ["block", "held", "sold", "blocked"] },
    },
  ],
  [
    "chain.next_step",
    {
      machine: "chain",
      method: "nextStep",
      input: {
        fields: {
          network: { named: "AddChainNetwork given" },
          intent: { named: "SubmitIntent given" },
          now: { format: "date-time" },
          nonceKey: { format: "amount" },
          maxFee: { format: "amount" },
        },
        optional: [
          "action",
          "state",
          "nextNonce",
          "nonceKey",
          "fills",
          "number",
          "result",
          "error",
          "refusal",
          "maxFee",
        ],
      },
      output: { named: "ChainDecision" },
    },
  ],
  [
    "chain.classify_send_error",
    { machine: "chain", method: "classifySendError", bare: { field: "message", object: false } },
  ],
  [
    "chain.sanitize_error",
    {
      machine: "chain",
      method: "sanitizeError",
      bare: { field: "message", object: false },
      input: { optional: ["url"] },
    },
  ],
  [
    "chain.evm_transaction_hash",
    { machine: "chain", method: "evmTransactionHash", bare: { field: "raw", object: false } },
  ],
  [
    "chain.create2_address",
    {
      machine: "chain",
      method: "create2Address",
      input: { optional: ["initCode", "initCodeHash"] },
    },
  ],
  [
    "chain.token_transfers",
    { machine: "chain", method: "tokenTransfers", bare: { field: "receipt", object: true } },
  ],
  [
    "chain.xrpl_delivered",
    { machine: "chain", method: "xrplDelivered", bare: { field: "transaction", object: true } },
  ],
]);

export const ERRORS = new Map<string, Shape>([
  ["clock_skew", { fields: { database: { format: "date-time" }, host: { format: "date-time" } } }],
  [
    "period_closed",
    { fields: { closedBefore: { format: "date-time" }, effectiveAt: { format: "date-time" } } },
  ],
  [
    "period_not_over",
    { fields: { before: { format: "date-time" }, now: { format: "date-time" } } },
  ],
  [
    "deadline_passed",
    { fields: { expiresAt: { format: "date-time" }, now: { format: "date-time" } } },
  ],
  ["deadline_not_later", { fields: { expiresAt: { format: "date-time" } } }],
  ["match_buyer_paused", { fields: { until: { format: "date-time" } } }],
  ["seats_kept_too_long", { fields: { until: { format: "date-time" } } }],
  ["ticket_already_checked_in", { fields: { checkedInAt: { format: "date-time" } } }],
]);

export const SHAPES = new Map<string, Shape>([
  ["EventPage", { fields: { items: { items: { named: "Event" } } } }],
  ["Event", { fields: { at: { format: "date-time" } } }],
  ["WorkerRound", { fields: { events: { items: { named: "Event" } } } }],
  ["ConsumerStatusPage", { fields: { items: { items: { named: "ConsumerStatus" } } } }],
  [
    "ConsumerStatus",
    {
      fields: {
        lastError: { variants: [{ named: "ConsumerError" }] },
        lastIntervention: { variants: [{ named: "ConsumerIntervention" }] },
        waitingSince: { format: "date-time" },
      },
    },
  ],
  ["ConsumerError", { fields: { at: { format: "date-time" } } }],
  ["ConsumerIntervention", { fields: { at: { format: "date-time" } } }],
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
    "ClosedPeriod",
    { fields: { before: { format: "date-time" }, closedAt: { format: "date-time" } } },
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
  ["Message given", { optional: ["remittance"] }],
  ["Received", { fields: { transaction: { named: "Transaction" } } }],
  ["Market", { fields: { createdAt: { format: "date-time" } } }],
  [
    "MatchLink",
    { fields: { createdAt: { format: "date-time" }, expiresAt: { format: "date-time" } } },
  ],
  ["MatchOffer", { fields: { createdAt: { format: "date-time" } } }],
  ["MatchOfferPage", { fields: { items: { items: { named: "MatchOffer" } } } }],
  [
    "MatchOrder",
    {
      fields: {
        createdAt: { format: "date-time" },
        endedAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
        graceUntil: { format: "date-time" },
        legs: { items: { named: "MatchLeg" } },
        matchedAt: { format: "date-time" },
        now: { format: "date-time" },
        waitUntil: { format: "date-time" },
      },
    },
  ],
  [
    "MatchLeg",
    {
      fields: {
        createdAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
        paidAt: { format: "date-time" },
        review: { variants: [{ named: "LegReview" }] },
      },
    },
  ],
  ["LegReview", { fields: { createdAt: { format: "date-time" } } }],
  ["MatchOrderPage", { fields: { items: { items: { named: "MatchOrder" } } } }],
  ["MatchClaim", { fields: { expiresAt: { format: "date-time" } } }],
  ["LpRequestPage", { fields: { items: { items: { named: "LpRequest" } } } }],
  [
    "LpRequest",
    {
      fields: {
        answerBy: { format: "date-time" },
        createdAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
      },
    },
  ],
  ["MatchLegPage", { fields: { items: { items: { named: "MatchLeg" } } } }],
  ["GeneralAdmissionBlock given", { optional: ["category"] }],
  ["Venue", { fields: { createdAt: { format: "date-time" } } }],
  [
    "SetTicketPrice given",
    { fields: { amount: { format: "amount" } }, optional: ["channels", "priceType"] },
  ],
  [
    "Performance",
    {
      fields: {
        closedAt: { format: "date-time" },
        createdAt: { format: "date-time" },
        opensAt: { format: "date-time" },
      },
    },
  ],
  ["SavedBuyerOptions", { fields: { expiresAt: { format: "date-time" } } }],
  [
    "QueuePlace",
    {
      fields: {
        admittedAt: { format: "date-time" },
        estimatedAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
        now: { format: "date-time" },
        opensAt: { format: "date-time" },
      },
    },
  ],
  [
    "SeatHold",
    {
      fields: {
        createdAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
        now: { format: "date-time" },
      },
    },
  ],
  [
    "SetTicketOrderLine given",
    { fields: { amount: { format: "amount" } }, optional: ["account", "refundable", "ticket"] },
  ],
  [
    "TicketOrder",
    {
      fields: {
        createdAt: { format: "date-time" },
        expiresAt: { format: "date-time" },
        now: { format: "date-time" },
        payments: { items: { named: "TicketPayment" } },
        tickets: { items: { named: "Ticket" } },
      },
    },
  ],
  [
    "TicketPayment",
    { fields: { createdAt: { format: "date-time" }, resolvedAt: { format: "date-time" } } },
  ],
  ["Ticket", { fields: { checkedInAt: { format: "date-time" } } }],
  ["TicketOrderPage", { fields: { items: { items: { named: "TicketOrder" } } } }],
  ["TicketDetails", { fields: { ticket: { named: "Ticket" } } }],
  ["TicketPaymentPage", { fields: { items: { items: { named: "TicketPayment" } } } }],
  ["IntentFunds given", { fields: { amount: { format: "amount" } } }],
  [
    "Intent",
    {
      fields: {
        attempts: { items: { named: "IntentAttempt" } },
        createdAt: { format: "date-time" },
        dueAt: { format: "date-time" },
      },
    },
  ],
  [
    "IntentAttempt",
    {
      fields: {
        candidates: { items: { named: "IntentCandidate" } },
        createdAt: { format: "date-time" },
        endedAt: { format: "date-time" },
      },
    },
  ],
  [
    "IntentCandidate",
    { fields: { sentAt: { format: "date-time" }, signedAt: { format: "date-time" } } },
  ],
  [
    "ExpectedMovement given",
    { fields: { amount: { format: "amount" } }, optional: ["source", "token"] },
  ],
  ["IntentPage", { fields: { items: { items: { named: "Intent" } } } }],
  ["DueReads", { fields: { nextAt: { format: "date-time" }, now: { format: "date-time" } } }],
  ["TreasuryJob", { fields: { createdAt: { format: "date-time" } } }],
  ["TreasuryJobPage", { fields: { items: { items: { named: "TreasuryJob" } } } }],
  [
    "TreasuryReport",
    { fields: { at: { format: "date-time" }, blockTime: { format: "date-time" } } },
  ],
  [
    "AttemptOffer given",
    {
      fields: { available: { format: "amount" }, minLeg: { format: "amount" } },
      optional: ["escrowCurrency", "minLeg"],
    },
  ],
  [
    "OlderOrder given",
    { fields: { remainder: { format: "amount" } }, optional: ["accountCurrency", "legCount"] },
  ],
  [
    "PlanColumns given",
    {
      optional: [
        "block",
        "category",
        "column",
        "depth",
        "restrictedView",
        "row",
        "seat",
        "wheelchair",
        "x",
        "y",
      ],
    },
  ],
  ["GridBlock given", { optional: ["aislesAfter", "category"] }],
  [
    "AddChainNetwork given",
    {
      fields: { maxFee: { format: "amount" } },
      optional: [
        "chainId",
        "confirmations",
        "entryPoint",
        "entryPointVersion",
        "leaseMs",
        "maxAttempts",
        "maxFee",
        "maxPollMs",
        "pollMs",
        "replaceAfterMs",
        "traceConfirmations",
      ],
    },
  ],
  [
    "SubmitIntent given",
    {
      fields: {
        funds: { named: "IntentFunds given" },
        maxFee: { format: "amount" },
        movements: { items: { named: "ExpectedMovement given" } },
        value: { format: "amount" },
      },
      optional: ["data", "funds", "gasLimit", "maxFee", "movements", "payload", "to", "value"],
    },
  ],
  [
    "ChainDecision",
    { fields: { attempt: { named: "IntentAttempt" }, dueAt: { format: "date-time" } } },
  ],
]);
