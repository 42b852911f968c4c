//! Reading the whole book from one snapshot, a page at a time.

use super::{Driver, Holding, Step};
use crate::Error;
use crate::kernel::{Stop, Tx};

impl Driver {
    pub(super) fn scan_page(&mut self) -> Result<Option<Step>, Error> {
        let (Some(memory), Some(scan)) = (&mut self.memory, &mut self.run.scan) else {
            return Ok(Some(self.release()));
        };
        let answer = match scan(&mut Tx::new(memory)) {
            Ok(None) => {
                memory.evict(self.sql.options.cache);
                return Ok(None);
            }
            Err(Stop::NeedsLoad | Stop::CommitFull) => {
                let wanted = memory.take_wanted();
                return self.fetch(Holding::Snapshot, wanted);
            }
            Ok(Some(reply)) => Ok(reply),
            Err(Stop::Refused(error)) => Err(error),
        };
        self.deliver(vec![answer]);
        Ok(Some(self.release()))
    }
}
