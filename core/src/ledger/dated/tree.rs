//! A B-tree of amounts whose inner nodes hold sums, so that the sum before any key takes one node
//! from each level. Each node is a record.

use std::ops::Range;
use std::sync::Arc;

use ethnum::I256;
use serde::de::Error as _;
use serde::{Serialize, Serializer};

use crate::kernel::{Body, END, Findings, Outcome, Record, RecordId, Registry, StorageError, Tx};
use crate::wire::to_json;

/// A node this full still fits in a row that PostgreSQL does not compress.
const MAX_ITEMS: usize = 48;
/// What every node has at least, but the last of its level.
const MIN_ITEMS: usize = MAX_ITEMS / 4;
const MAX_HEIGHT: u32 = 16;
const ROOT: i64 = 0;

pub(in crate::ledger) type Key = (i64, i64);

/// In a leaf, a key and its amount in minor units. Above that, a child with its first key and its sum.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Item {
    pub key: Key,
    pub sum: I256,
    child: i64,
}

impl Item {
    pub(super) fn new(key: Key, sum: impl Into<I256>) -> Self {
        Self { key, sum: sum.into(), child: ROOT }
    }
}

/// A tree, by how the ids of its nodes start. One that has no root is empty.
#[derive(Clone)]
pub(super) struct Tree(pub Arc<str>);

#[derive(Clone)]
pub(crate) struct Node {
    pub(super) tree: Tree,
    number: i64,
    /// 0 for a leaf.
    height: u32,
    /// In the root, the highest number that any node has.
    last_number: i64,
    items: Vec<Item>,
}

/// Stored as text. Nearly every sum fits in 64 bits, which are far quicker to write and to read.
struct Sum(I256);

impl Serialize for Sum {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match i64::try_from(self.0) {
            Ok(small) => to.collect_str(&small),
            Err(_) => to.collect_str(&self.0),
        }
    }
}

impl Body for Node {
    fn write(&self) -> String {
        let items = self.items.iter().map(|it| (it.key.0, it.key.1, Sum(it.sum), it.child));
        to_json(&(self.height, self.last_number, Vec::from_iter(items)))
    }

    fn read(_: &Registry, id: &str, body: &str) -> serde_json::Result<Self> {
        let (height, last_number, items): (_, _, Vec<(_, _, &str, _)>) =
            serde_json::from_str(body)?;
        let items = items.into_iter().map(|(first, second, sum, child)| {
            let sum = sum.parse::<i64>().map(I256::from).or_else(|_| sum.parse()).ok()?;
            Some(Item { key: (first, second), sum, child })
        });
        let node = id.rsplit_once(END).zip(items.collect::<Option<Vec<_>>>());
        let node = node.and_then(|((tree, number), items)| {
            let (tree, number) = (Tree(tree.into()), number.parse().ok()?);
            Some(Self { tree, number, height, last_number, items })
        });
        let sound = node.filter(|node| !node.items.is_empty() && height <= MAX_HEIGHT);
        sound.ok_or_else(|| serde_json::Error::custom("it is not a node of a tree"))
    }
}

impl Record for Node {
    const KIND: &'static str = "sums";
    const DERIVED: bool = true;

    fn id(&self) -> RecordId {
        self.tree.id(self.number)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let children = self.items.iter().filter(|_| self.height > 0);
        let summed = tx.each(children, |tx, item| Ok(self.child(tx, item)?.summary() == *item))?;
        if summed.contains(&false) || !self.items.is_sorted_by(|one, next| one.key < next.key) {
            findings.add("record", self.id(), "its keys or sums are not those of its children");
        }
        let leaves = if self.height == 0 { &self.items[..] } else { &[] };
        super::audit::node(tx, self, leaves, findings)
    }
}

impl Node {
    pub(super) fn is_root(&self) -> bool {
        self.number == ROOT
    }

    /// Its item in its parent.
    fn summary(&self) -> Item {
        let key = self.items.first().map(|first| first.key).unwrap_or_default();
        Item { key, sum: sum(&self.items), child: self.number }
    }

    fn child(&self, tx: &mut Tx, item: &Item) -> Outcome<Self> {
        let id = self.tree.id(item.child);
        let child = Some(tx.get::<Self>(&id)?).filter(|child| child.height + 1 == self.height);
        Ok(child.ok_or_else(|| StorageError::damaged(id, "it is on the wrong level"))?)
    }

    /// The index of the child that has the last key before `key`, or else of the first.
    fn index_before(&self, key: Key) -> usize {
        self.items.partition_point(|item| item.key < key).saturating_sub(1)
    }
}

fn sum(items: &[Item]) -> I256 {
    items.iter().fold(I256::ZERO, |sum, item| sum.wrapping_add(item.sum))
}

impl Tree {
    fn id(&self, number: i64) -> RecordId {
        RecordId::new(format_args!("{}{END}{number}", self.0))
    }

    fn node(&self, number: i64, height: u32, items: Vec<Item>) -> Node {
        Node { tree: self.clone(), number, height, last_number: ROOT, items }
    }

    pub(super) fn root_id(&self) -> RecordId {
        self.id(ROOT)
    }

    fn root(&self, tx: &mut Tx) -> Outcome<Node> {
        Ok(tx.find(&self.id(ROOT))?.unwrap_or_else(|| self.node(ROOT, 0, Vec::new())))
    }

    pub(super) fn sum_before(&self, tx: &mut Tx, key: Key) -> Outcome<I256> {
        let (mut node, mut total) = (self.root(tx)?, I256::ZERO);
        while node.height > 0 {
            let index = node.index_before(key);
            total = total.wrapping_add(sum(&node.items[..index]));
            node = node.child(tx, &node.items[index])?;
        }
        let before = node.items.partition_point(|item| item.key < key);
        Ok(total.wrapping_add(sum(&node.items[..before])))
    }

    /// The last item before `key`.
    pub(super) fn last_before(&self, tx: &mut Tx, key: Key) -> Outcome<Option<Item>> {
        let mut node = self.root(tx)?;
        while node.height > 0 {
            node = node.child(tx, &node.items[node.index_before(key)])?;
        }
        Ok(node.items.into_iter().rfind(|item| item.key < key))
    }

    /// The first items in a range, or with `descending` the last. It loads a level at a time.
    pub(super) fn items(
        &self,
        tx: &mut Tx,
        keys: &Range<Key>,
        descending: bool,
        limit: usize,
    ) -> Outcome<Vec<Item>> {
        let mut level = vec![self.root(tx)?];
        loop {
            let height = level.first().map_or(0, |node| node.height);
            let mut found = Vec::new();
            for node in &level {
                let from = if height > 0 { node.index_before(keys.start) } else { 0 };
                let items = node.items[from..].iter().filter(|item| item.key < keys.end);
                let items = items.filter(|item| height > 0 || item.key >= keys.start);
                found.extend(items.map(|item| (node, *item)));
            }
            if descending {
                found.reverse();
            }
            if height == 0 {
                return Ok(found.into_iter().take(limit).map(|(_, item)| item).collect());
            }
            // The first child may have nothing in the range, and the last of a level few items.
            found.truncate(limit / MIN_ITEMS.saturating_pow(height) + 3);
            let mut children = tx.each(found, |tx, (node, item)| node.child(tx, &item))?;
            if descending {
                children.reverse();
            }
            level = children;
        }
    }

    /// Adds an item. With `replace` it takes the place of the one before it.
    pub(super) fn put(&self, tx: &mut Tx, item: Item, replace: bool) -> Outcome<()> {
        let (mut node, mut path) = (self.root(tx)?, Vec::new());
        let mut last_number = node.last_number;
        while node.height > 0 {
            let index = node.index_before(item.key);
            let child = node.child(tx, &node.items[index])?;
            path.push((std::mem::replace(&mut node, child), index));
        }
        let mut place = node.items.partition_point(|other| other.key < item.key);
        node.items.splice(place.saturating_sub(replace.into())..place, [item]);

        let mut new_node = |height, items| {
            last_number += 1;
            self.node(last_number, height, items)
        };
        loop {
            let right = (node.items.len() > MAX_ITEMS).then(|| {
                // Dates mostly come in order, and would leave every node half empty.
                let moved = if place == MAX_ITEMS { MIN_ITEMS } else { MAX_ITEMS / 2 };
                new_node(node.height, node.items.split_off(node.items.len() - moved))
            });
            let (mut parent, index) = match (path.pop(), &right) {
                (Some(step), _) => step,
                (None, Some(_)) => {
                    node = new_node(node.height, node.items);
                    (self.node(ROOT, node.height + 1, vec![node.summary()]), 0)
                }
                (None, None) => break,
            };
            let children = Vec::from_iter([node].into_iter().chain(right));
            parent.items.splice(index..=index, children.iter().map(Node::summary));
            children.into_iter().for_each(|child| tx.put(child));
            (node, place) = (parent, index + 1);
        }
        tx.put(Node { last_number, ..node });
        Ok(())
    }

    /// Adds items that are in order.
    pub(super) fn put_all(&self, tx: &mut Tx, items: &[Item]) -> Outcome<()> {
        let mut root = self.root(tx)?;
        let mut last_number = root.last_number;
        self.merge(tx, &mut root, items, &mut last_number)?;
        while root.items.len() > MAX_ITEMS {
            last_number += 1;
            let child = self.node(last_number, root.height, root.items);
            root = self.node(ROOT, child.height + 1, self.put_divided(tx, child, &mut last_number));
        }
        tx.put(Node { last_number, ..root });
        Ok(())
    }

    /// Adds items below a node, which may then have too many. The caller stores it.
    fn merge(
        &self,
        tx: &mut Tx,
        node: &mut Node,
        items: &[Item],
        last_number: &mut i64,
    ) -> Outcome<()> {
        if node.height == 0 {
            node.items.extend(items);
            node.items.sort_by_key(|item| item.key);
            return Ok(());
        }
        let groups =
            items.chunk_by(|one, next| node.index_before(one.key) == node.index_before(next.key));
        let replaced = tx.each(groups, |tx, group| {
            let index = node.index_before(group[0].key);
            let mut child = node.child(tx, &node.items[index])?;
            self.merge(tx, &mut child, group, last_number)?;
            Ok((index, self.put_divided(tx, child, last_number)))
        })?;
        for (index, summaries) in replaced.into_iter().rev() {
            node.items.splice(index..=index, summaries);
        }
        Ok(())
    }

    /// Stores a node as however many it takes, and gives their summaries.
    fn put_divided(&self, tx: &mut Tx, node: Node, last_number: &mut i64) -> Vec<Item> {
        let (mut rest, mut summaries) = (&node.items[..], Vec::new());
        while !rest.is_empty() {
            let size = if rest.len() <= MAX_ITEMS {
                rest.len()
            } else {
                MAX_ITEMS.min(rest.len() - MIN_ITEMS)
            };
            *last_number += i64::from(!summaries.is_empty());
            let number = if summaries.is_empty() { node.number } else { *last_number };
            let part = self.node(number, node.height, rest[..size].to_vec());
            summaries.push(part.summary());
            tx.put(part);
            rest = &rest[size..];
        }
        summaries
    }

    /// The nodes of a tree with these items, which are in order.
    pub(super) fn build(&self, mut items: Vec<Item>) -> Vec<Node> {
        let (mut nodes, mut height) = (Vec::<Node>::new(), 0);
        while items.len() > MAX_ITEMS {
            let first = nodes.len();
            for chunk in items.chunks(MAX_ITEMS) {
                nodes.push(self.node(nodes.len() as i64 + 1, height, chunk.to_vec()));
            }
            (items, height) = (nodes[first..].iter().map(Node::summary).collect(), height + 1);
        }
        nodes.push(Node { last_number: nodes.len() as i64, ..self.node(ROOT, height, items) });
        nodes
    }
}
