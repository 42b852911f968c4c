//! The hash by which a retry is compared with the first request. Digests are stored, so the bytes
//! that a value feeds to one never change.

use sha2::{Digest as _, Sha256};

/// A field's name, and the digest of its value.
pub(crate) type FieldDigest = (&'static str, [u8; 32]);

/// SHA-256 over length-prefixed pieces, so that no two values feed the same bytes.
#[derive(Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    pub(crate) fn count(&mut self, count: usize) {
        self.0.update((count as u32).to_le_bytes());
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.update(bytes);
    }

    pub(crate) fn fields(&mut self, fields: &[FieldDigest]) {
        self.count(fields.len());
        for (name, digest) in fields {
            self.bytes(name.as_bytes());
            self.0.update(digest);
        }
    }

    pub(crate) fn finish(self) -> [u8; 32] {
        self.0.finalize().into()
    }
}
