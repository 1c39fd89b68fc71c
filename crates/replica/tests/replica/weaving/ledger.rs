//! A ledger in memory, whose lock keeps nobody out, and which fails when it is told to.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use tenet_record::*;

#[derive(Clone, Default)]
pub(super) struct Memory(pub(super) Arc<Mutex<Tables>>);

#[derive(Default)]
pub(super) struct Tables {
    pub(super) epoch: usize,
    pub(super) is_open: bool,
    pub(super) rows: Vec<Line>,
    pub(super) chain: Run,
    pub(super) receipts: BTreeMap<Digest, Vec<u8>>,
    /// The next append fails, after it is taken if this is true.
    pub(super) failure: Option<bool>,
}

impl Tables {
    fn head(&self) -> Head {
        let rows = self.rows.iter().fold(Run::default(), |run, row| run.then(row.id()));
        Head {
            epoch: self.epoch,
            is_open: self.is_open,
            rows,
            chain: self.chain,
            now: jiff::Timestamp::UNIX_EPOCH,
        }
    }
}

impl Ledgers for Memory {
    fn of(&self, _: RecordId) -> Result<Arc<dyn Ledger>, LedgerError> {
        Ok(Arc::new(self.clone()))
    }
}

impl Ledger for Memory {
    fn read(&self, seen: usize) -> Result<Sheet, LedgerError> {
        let tables = self.0.lock().unwrap();
        Ok(Sheet { head: tables.head(), rows: tables.rows.iter().skip(seen).cloned().collect() })
    }

    fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, LedgerError> {
        let mut all = self.0.lock().unwrap().receipts.clone();
        all.retain(|digest, _| digests.contains(digest));
        Ok(all)
    }

    fn lock(&self) -> Result<Box<dyn Clerk + '_>, LedgerError> {
        Ok(Box::new(self.clone()))
    }

    fn queue(&self) -> Result<Box<dyn Clerk + '_>, LedgerError> {
        self.lock()
    }
}

impl Clerk for Memory {
    fn append(self: Box<Self>, at: &Head, batch: &Batch, chain: Run) -> Result<(), LedgerError> {
        let mut tables = self.0.lock().unwrap();
        assert_eq!((tables.head(), true), (*at, chain.count >= at.chain.count && at.is_open));
        let failure = tables.failure.take();
        if failure != Some(false) {
            tables.rows.extend(batch.lines.clone());
            tables.receipts.extend(batch.receipts().clone());
            tables.chain = chain;
        }
        failure.map_or(Ok(()), |_| Err(LedgerError::Unanswered("on purpose".to_owned())))
    }
}
