//! After the storm: every host's memory is held against the log, and all open work must end.

use holdbook::driver::engine::KINDS_END;
use holdbook::{Advance, Audit, Book, GetExportPage, Reply, Time};

use super::{World, commands};
use crate::auditor;

/// Past this a host no longer trusts its own clock, and asks the database.
const CLOCK_TRUSTED_MS: i64 = 1000;
/// A treasury's provider may serve only four blocks in a round, and each block is read twice.
const MAX_CLOSING_ROUNDS: u32 = 4000;

impl World {
    pub(super) fn export(&mut self, bank: usize) -> String {
        let (mut text, mut request) = (String::new(), Some(GetExportPage::new()));
        while let Some(asked) = request {
            let Reply::GetExportPage(page) = self.ask(self.first_host(bank), asked) else {
                panic!()
            };
            text += &page.text;
            request = page.next.map(|next| GetExportPage::new().after(next));
        }
        text
    }

    /// Every host, with whatever the storm has left in its memory, must answer as a book does that
    /// is rebuilt from the log.
    pub(super) fn compare_memories(&mut self) {
        self.skew.0 = self.skew.1;
        self.pass(CLOCK_TRUSTED_MS + 1);
        self.counters.iter_mut().for_each(|counter| counter.host.skew = 1_000_000_000);
        for bank in 0..self.mix.banks {
            self.ask(self.first_host(bank), Advance::new());
            let mut rebuilt = Book::import(self.export(bank).lines()).unwrap();
            self.with_all(bank, |client, desk| {
                client.survey(desk);
                (0..8).for_each(|_| client.poll(desk));
            });
            let calls = Vec::from(std::mem::take(&mut self.post.ready[bank]));
            let now = Time::from_millis(self.book_time());
            let expected = calls.iter().map(|call| rebuilt.execute(now, &call.command));
            let expected: Vec<_> = expected.collect();
            for host in self.first_host(bank)..self.first_host(bank) + self.mix.hosts {
                for (found, expected) in self.call(host, commands(&calls)).iter().zip(&expected) {
                    assert_eq!(found, expected, "a host's memory differs from the log");
                }
            }
        }
    }

    /// The listed records, but for a treasury, its scan and its idle backfill, which never end.
    fn open_work(&self, bank: usize) -> impl Iterator<Item = &str> {
        let book = &self.databases[bank].tables;
        let live =
            book.listings.range(KINDS_END.to_owned()..).map(|(_, id)| &book.records[id].stored);
        let open = live.filter(|it| match &*it.kind {
            "treasury" | "chain_scan" => false,
            "chain_backfill" => !it.body.contains(r#""pending":[]"#),
            _ => true,
        });
        open.map(|it| &*it.body)
    }

    pub(super) fn close(&mut self) {
        self.closing = true;
        for round in 0..MAX_CLOSING_ROUNDS {
            let mut open = !self.post.is_empty();
            for bank in 0..self.mix.banks {
                let clients = &self.clients[bank][..self.mix.shares.len()];
                let waiting = clients.iter().any(|client| client.is_waiting());
                if round == 0 || waiting || self.open_work(bank).next().is_some() {
                    self.with_all(bank, |client, desk| client.survey(desk));
                    open = true;
                }
            }
            if !open {
                return;
            }
            self.finish_calls();
            self.pass(60_000);
            self.post.deliver(self.now);
        }
        let open = (0..self.mix.banks).flat_map(|bank| self.open_work(bank));
        panic!("open work never ends: {:#?}", open.collect::<Vec<_>>());
    }

    pub(super) fn check_closed(&self) {
        auditor::check_between_banks(&self.auditors);
        for (auditor, clients) in self.auditors.iter().zip(&self.clients) {
            auditor.check_closed();
            clients[..self.mix.shares.len()].iter().for_each(|it| it.check_closed(auditor));
        }
    }

    pub(super) fn check_audits(&mut self) {
        for bank in 0..self.mix.banks {
            let Reply::Audit(report) = self.ask(self.first_host(bank), Audit::new()) else {
                panic!()
            };
            assert_eq!(report.findings, [], "the book's own audit fails");
        }
    }
}
