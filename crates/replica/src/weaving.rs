//! Bringing a fold up to the head of a chain, and to the last row of its ledger.

use std::sync::Arc;

use tenet_record::{Head, Ledger, LedgerError, Line, RecordId, Revision, Stretch};
use tenet_state::{Adopted, Fold, Returned};

use crate::{Replica, ReplicaError};

/// What a view has seen of the ledger that is in force.
#[derive(Clone, Default)]
pub(crate) struct Sight {
    pub(crate) reached: Option<(Arc<dyn Ledger>, Head)>,
    /// Why the fold may lack rows.
    pub(crate) lag: Option<LedgerError>,
}

impl Replica<'_> {
    /// It reads only the commits and the rows that the fold lacks.
    pub(crate) fn catch_up(
        self,
        mut fold: Fold,
        head: &Revision,
    ) -> Result<(Fold, Sight), ReplicaError> {
        let (mut sight, mut returned) = (Sight::default(), Vec::<Returned>::new());
        loop {
            let stretch;
            (fold, stretch) = self.rewind(fold, head)?;
            let (record, adopted) = (fold.state().record(), fold.state().ledger().copied());
            let mut rows = adopted.map(|adopted| sight.read(self, record, &adopted));
            if let Some(first) = rows.iter().flatten().next().filter(|it| fold.has_passed(it)) {
                while fold.has_passed(first) {
                    fold = fold.undone().unwrap_or_default();
                }
                continue;
            }
            let record = record.or_else(|| Some(RecordId(stretch.lines().next()?.id().0)));
            fold.weave(&stretch.commits, |adopted| {
                match returned.iter().find(|it| it.epoch == adopted.epoch) {
                    Some(Returned { lines, .. }) => {
                        let kept = stretch.lines().take(lines.end).skip(lines.start);
                        kept.filter_map(Line::row).collect()
                    }
                    None => rows.take().unwrap_or_else(|| sight.read(self, record, adopted)),
                }
            })?;
            // The chain has an abandoned ledger's rows after the lines that they go between. So a
            // fold that came without them starts again, now that it knows where they are.
            let abandoned = fold.state().abandoned();
            if abandoned.iter().all(|it| it.is_woven) || abandoned.len() <= returned.len() {
                let sight = sight.of(&fold);
                return Ok((fold, sight));
            }
            (returned, fold) = (abandoned.to_vec(), Fold::default());
        }
    }

    /// The fold at the last commit that it shares with this chain, and the commits after that.
    fn rewind(self, fold: Fold, head: &Revision) -> Result<(Fold, Stretch), ReplicaError> {
        let stretch = self.store.commits(head, &|revision| fold.mark(revision).is_some())?;
        match stretch.after.as_ref().map(|known| fold.rewound(known)) {
            Some(None) => Ok((Fold::default(), self.store.commits(head, &|_| false)?)),
            rewound => Ok((rewound.flatten().unwrap_or_default(), stretch)),
        }
    }
}

impl Sight {
    fn read(&mut self, replica: Replica, record: Option<RecordId>, adopted: &Adopted) -> Vec<Line> {
        let Some((ledgers, record)) = replica.ledgers.zip(record) else { return Vec::new() };
        match ledgers.of(record).and_then(|it| Ok((it.read(adopted.rows.count)?, it))) {
            Ok((sheet, ledger)) => {
                *self = Self { reached: Some((ledger, sheet.head)), lag: None };
                if sheet.head.epoch == adopted.epoch { sheet.rows } else { Vec::new() }
            }
            Err(error) => {
                *self = Self { reached: None, lag: Some(error) };
                Vec::new()
            }
        }
    }

    /// Holds what was read against the fold that took it.
    fn of(self, fold: &Fold) -> Self {
        let Some(adopted) = fold.state().ledger() else { return Self::default() };
        let Some((_, head)) = &self.reached else { return self };
        let lag = match (head.epoch, head.rows.count).cmp(&(adopted.epoch, adopted.rows.count)) {
            std::cmp::Ordering::Greater => Some(LedgerError::Behind),
            _ if (head.epoch, head.rows) != (adopted.epoch, adopted.rows) => {
                Some(LedgerError::Lost)
            }
            _ => (!fold.has(head.chain)).then_some(LedgerError::Behind),
        };
        Self { lag, ..self }
    }
}
