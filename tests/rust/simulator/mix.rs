//! What one seed draws: the shape of its world, its work, and how often each fault strikes.

use fastrand::Rng;
use holdbook::driver::Dialect;

/// The places of two clients among those of a bank.
const PAYOUTS: usize = 4;
const TREASURY: usize = 6;

/// How often something happens, in parts per 10,000.
#[derive(Debug, Clone, Copy, Default)]
pub struct Chance(u32);

impl Chance {
    /// Off in a third of the seeds, since one fault can hide what another would show.
    fn up_to(most: u32, rng: &mut Rng) -> Self {
        Self(if rng.u8(..3) == 0 { 0 } else { rng.u32(1..=most) })
    }

    pub fn strikes(self, rng: &mut Rng) -> bool {
        self.0 > 0 && rng.u32(..10_000) < self.0
    }
}

/// The default is calm.
#[derive(Debug, Clone, Copy, Default)]
pub struct Faults {
    /// A host dies before its next step, with all that it has in memory.
    pub crash: Chance,
    /// The connection breaks, and the server rolls its transaction back at once.
    pub failure: Chance,
    /// A request is carried out, and the host is told that it failed.
    pub lost_rows: Chance,
    /// The connection breaks, and the server keeps its locks and goes on with its request.
    pub stray: Chance,
    /// After a failure, the host cannot reach the database for a while.
    pub outage: Chance,
    /// A host stands still, perhaps with locks.
    pub stall: Chance,
    /// The clock of a host or of the database leaps, either way.
    pub clock_jump: Chance,
    /// A book loses its last few commits.
    pub restore: Chance,
    /// Of a message from a bank, an LP, a payment provider or a node.
    pub loss: Chance,
    /// Of any message or write.
    pub repeat: Chance,
    pub delay: Chance,
    pub silent_lp: Chance,
    /// A node stops following its chain.
    pub lag: Chance,
    pub reorg: Chance,
    /// A node or a signer gives an error or a poor answer, or a stranger uses a wallet.
    pub chain_trouble: Chance,
    /// A client names what does not exist, or asks for what cannot be.
    pub blunder: Chance,
}

#[derive(Debug, Clone)]
pub struct Mix {
    pub dialect: Dialect,
    pub banks: usize,
    /// The writers of each bank, beside which it has one reader.
    pub hosts: usize,
    /// Beside those, the ones that work inside a transaction of their own.
    pub callers: usize,
    /// For how many of its steps a caller may leave that idle.
    pub patience: u32,
    pub cache: usize,
    pub lock_timeout_ms: u32,
    /// If not, the hosts share a clock of their own, and the ids of commits have no randomness.
    pub database_clock: bool,
    pub steady_clocks: bool,
    pub max_commit_bytes: usize,
    /// Whether books may be restored. No client then uses a chain.
    pub restores: bool,
    /// How many accounts the customers' transfers and holds fight over.
    pub customers: usize,
    /// The most calls that a host takes at once.
    pub batch: usize,
    /// Whether a host takes its next calls the moment that it has answered the last.
    pub restless: bool,
    /// The most time from one new call to the next.
    pub pace_ms: i64,
    /// For each client of a bank, its share of the calls. Most seeds leave out the last, a treasury.
    pub shares: Vec<u32>,
    /// How many polls come for each other new call.
    pub polls: u32,
    /// How many new calls that are not polls the faults last for.
    pub actions: u32,
    pub faults: Faults,
}

impl Mix {
    pub fn draw(rng: &mut Rng) -> Self {
        let mut chance = |most| Chance::up_to(most, rng);
        let mut faults = Faults {
            crash: chance(60),
            failure: chance(200),
            lost_rows: chance(300),
            stray: chance(300),
            outage: chance(5000),
            stall: chance(100),
            clock_jump: chance(100),
            restore: Chance(0),
            loss: chance(3000),
            repeat: chance(2000),
            delay: chance(3000),
            silent_lp: chance(10_000),
            lag: chance(3000),
            reorg: chance(3000),
            chain_trouble: chance(1500),
            blunder: chance(500),
        };
        let mut shares = [12, 4, 8, 8, 4, 1, 30].map(|usual| usual * [1, 1, 2, 8][rng.usize(..4)]);
        let polls = [1, 2, 4, 16][rng.usize(..4)];
        let dialects = [Dialect::Postgresql, Dialect::Postgresql, Dialect::Sqlite, Dialect::Mysql];
        let (dialect, restores) = (dialects[rng.usize(..4)], rng.u8(..4) == 0);
        if restores {
            (faults.restore, shares[PAYOUTS]) = (Chance(rng.u32(5..20)), 0);
        }
        Self {
            dialect,
            database_clock: rng.u8(..8) > 0,
            steady_clocks: faults.clock_jump.0 == 0,
            // Far below MySQL's real limit, so that commits are split.
            max_commit_bytes: if dialect == Dialect::Mysql {
                6000 << rng.u8(..8)
            } else {
                usize::MAX
            },
            restores,
            customers: [2, 3, 8][rng.usize(..3)],
            banks: rng.usize(2..=3),
            hosts: [1, 2, 3, 3, 4, 5][rng.usize(..6)],
            callers: [0, 1, 2, 2][rng.usize(..4)],
            patience: [4, 30, 100][rng.usize(..3)],
            cache: [0, 8, 200, 100_000, 100_000][rng.usize(..5)],
            lock_timeout_ms: [50, 1000, 10_000][rng.usize(..3)],
            batch: [1, 1, 4, 16][rng.usize(..4)] * (1 + polls as usize),
            pace_ms: [30, 200, 1000][rng.usize(..3)],
            shares: shares[..TREASURY + usize::from(!restores && rng.u8(..6) == 0)].into(),
            polls,
            actions: rng.u32(300..1100) * 32 / (32 + polls),
            restless: rng.u8(..3) == 0,
            faults,
        }
    }
}
