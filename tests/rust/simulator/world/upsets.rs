//! The faults that strike more than one request: wrong clocks, and restores from a backup.

use super::World;

const YEAR_MS: i64 = 365 * 24 * 60 * 60 * 1000;

impl World {
    /// Moves the clock of the host at `index`, or that of the databases.
    pub(super) fn jump_clock(&mut self, index: usize) {
        let reach = [900, 30_000, 300_000][self.rng.usize(..3)];
        let jump = self.rng.i64(-reach..reach);
        match self.rng.u8(..20) {
            0 if self.mix.database_clock => self.wrong_clock_steps = self.rng.u32(1..30),
            0..10 => self.counters[index].host.skew = jump * self.rng.i64(1..1000),
            _ => self.skew = (jump, self.skew.1.max(jump)),
        }
    }

    pub(super) fn pass(&mut self, millis: i64) {
        self.now += millis;
        let now = self.book_time() + if self.wrong_clock_steps > 0 { YEAR_MS } else { 0 };
        self.databases.iter_mut().for_each(|database| database.now = now);
    }

    /// What the databases' clock shows, unless it is a year off.
    pub(super) fn book_time(&self) -> i64 {
        self.now + self.skew.0
    }

    /// Loses a bank's last few commits. Its hosts keep their caches, and go on with their calls.
    pub(super) fn restore(&mut self, bank: usize) {
        let database = &mut self.databases[bank];
        let most = [3, 10, 40][self.rng.usize(..3)];
        let tick = database.tables.tick().saturating_sub(self.rng.usize(1..most));
        database.restore(tick.max(self.set_up_at[bank]));
        self.auditors[bank].restored(&database.tables);
        let position = database.tables.position();
        self.clients[bank].iter_mut().for_each(|client| client.restored(position));
        for counter in self.counters.iter_mut().filter(|counter| counter.bank == bank) {
            counter.since = None;
        }
    }
}
