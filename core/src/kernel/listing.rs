//! Lists: ranges of record ids, and of the places at which live records are listed.

use super::cache::{KeyRange, Table};
use super::memory::Backing;
use super::{Outcome, Record, RecordId, Scope, Stop, Tx};
use crate::wire::Cursor;

/// A fetch takes at least this many rows of a range, since the next ones are often read next.
const MIN_FETCH: usize = 16;
const MAX_FETCH: usize = 1 << 28;

/// The listings before this place say which kinds of record the book has.
pub const KINDS_END: &str = "!";

/// The place and the value of a listing that says that a commit wrote the book's first record of
/// a kind. Two such commits get two places, so that neither waits for the other.
pub(crate) fn kind_listing(kind: &str, commit: i64) -> (String, String) {
    (format!(" {kind} {commit}"), kind.into())
}

impl Tx<'_> {
    /// The stored records under `prefix`, in id order, each with the cursor that goes on after it.
    /// It stops phantoms no better than [`Tx::listed`].
    pub(crate) fn range<R: Record>(
        &mut self,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, R)>> {
        let found = self.page_of(None, Table::Records, prefix, after, limit)?;
        self.each(found, |tx, (name, id)| Ok((name, tx.get(&id)?)))
    }

    /// What follows `prefix` in the ids of [`Tx::range`].
    pub(crate) fn range_names(
        &mut self,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<Cursor>> {
        let found = self.page_of(None, Table::Records, prefix, after, limit)?;
        Ok(found.into_iter().map(|(name, _)| name).collect())
    }

    /// The ids of the live records listed under `prefix`, each with the cursor that goes on after
    /// it. Every change to the list must write `scope`. The list is then cached with the scope's
    /// row, and stays as it was read until the call has committed.
    pub(crate) fn listed_in(
        &mut self,
        scope: &Scope,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, RecordId)>> {
        let entered = self.enter(scope);
        // Asked even if the scope has to be loaded, so that one query serves both.
        let found = self.page_of(Some(scope.id()), Table::Listings, prefix, after, limit);
        entered.and(found)
    }

    /// Like [`Tx::listed_in`], for a list that spans scopes. It is fetched for every call, and
    /// agrees with the records that the call reads. But it may change before a commit, so a write
    /// can rely on it only as far as the records that it reads prevent that.
    pub(crate) fn listed(
        &mut self,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, RecordId)>> {
        self.page_of(None, Table::Listings, prefix, after, limit)
    }

    fn page_of(
        &mut self,
        scope: Option<&RecordId>,
        table: Table,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, RecordId)>> {
        let after = [prefix, after.map_or("", |after| after)].concat();
        let found = self.keys(scope, KeyRange { table, after, before: past(prefix), limit })?;
        Ok(found.into_iter().map(|(key, id)| (key[prefix.len()..].into(), id)).collect())
    }

    /// The keys in a range, with the draft's changes, each with the id of its record.
    pub(super) fn keys(
        &mut self,
        scope: Option<&RecordId>,
        range: KeyRange,
    ) -> Outcome<Vec<(String, RecordId)>> {
        // No commit can check such a list, so a read must not mix it with a draft.
        if scope.is_none() && self.memory.call.reads_after_changes {
            self.memory.call.needs_commit = true;
            return Err(Stop::NeedsLoad);
        }
        let rows = &mut self.memory.rows;
        let Backing::Database(cache) = &mut self.memory.backing else {
            return Ok(rows.keys(&range));
        };
        cache.reads.unscoped |= scope.is_none();
        let cached = match scope {
            Some(scope) => cache.scopes.get(scope).map(|scope| &scope.listings),
            None => Some(&cache.loaded.ranges[range.table as usize]),
        };
        let end = cached.map_or(&*range.after, |cached| cached.known_until(&range.after));
        let mut found = rows.keys(&range);
        found.retain(|(key, _)| key.as_str() < end);

        let stored = cached.into_iter().flat_map(|cached| cached.after(&range.after));
        let stored = stored.take_while(|(key, _)| key.as_str() < end && **key < range.before);
        let mut drafted = 0;
        let stored = stored.filter(|(_, id)| {
            drafted += usize::from(rows.is_drafted(id));
            !rows.is_drafted(id)
        });
        found.extend(stored.take(range.limit).map(|(key, id)| (key.clone(), id.clone())));
        if found.len() >= range.limit || end >= range.before.as_str() {
            found.sort_unstable();
            found.truncate(range.limit);
            return Ok(found);
        }
        // Few different limits keep the number of prepared statements small.
        let mut limit = MIN_FETCH;
        while limit < range.limit.saturating_add(drafted).min(MAX_FETCH) {
            limit *= 8;
        }
        cache.reads.missing_ranges.insert((scope.cloned(), KeyRange { limit, ..range }));
        Err(Stop::NeedsLoad)
    }
}

/// The exclusive upper bound of the keys that start with `prefix`, which must end in ASCII. For an
/// empty prefix it is `~`, which no key starts with.
pub(super) fn past(prefix: &str) -> String {
    let mut past = prefix.to_owned();
    let last = past.pop().map_or('~', |last| char::from(last as u8 + 1));
    past.push(last);
    past
}
