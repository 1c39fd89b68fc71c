//! Filing the texts of a task, whose data class decides whether they may enter git.

use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_state::DataClass;

use crate::local::withheld;
use crate::{Context, Error, Writing, sealing};

pub(crate) struct Filer<'a> {
    pub(crate) context: &'a Context<'a>,
    writing: &'a Writing,
    data: DataClass,
}

impl Writing {
    pub(crate) fn about<'a>(&'a self, context: &'a Context, data: DataClass) -> Filer<'a> {
        Filer { context, writing: self, data }
    }
}

impl Filer<'_> {
    /// `what` names the text in an error.
    pub(crate) fn file(
        &self,
        transaction: &mut Transaction,
        what: &str,
        text: &str,
    ) -> Result<Digest, Error> {
        self.writing.screen(what, text.as_bytes())?;
        self.keep(transaction, text)
    }

    pub(crate) fn optional(
        &self,
        transaction: &mut Transaction,
        what: &str,
        text: Option<&str>,
    ) -> Result<Option<Digest>, Error> {
        text.map(|text| self.file(transaction, what, text)).transpose()
    }

    /// Files what a program made. Nobody can reword that, so a credential in it only withholds it.
    pub(crate) fn screened(
        &self,
        transaction: &mut Transaction,
        what: &str,
        text: &str,
    ) -> Result<Digest, Error> {
        let text = crate::vault::scrub(text);
        match self.writing.screen(what, text.as_bytes()) {
            Ok(()) => self.keep(transaction, &text),
            Err(error) => {
                let notice =
                    format!("(Withheld, since {error}. Its digest is {}.)", Digest::of(&text));
                Ok(transaction.file(notice.as_bytes())?)
            }
        }
    }

    /// Whether this is the receipt that the record has for a text.
    pub(crate) fn is_of(&self, receipt: Digest, text: &str) -> bool {
        if !self.data.is_protected() {
            return receipt == Digest::of(text);
        }
        let key = self.context.services.seal_key().ok().flatten();
        let sealed = key.map(|key| sealing::notice(&key, self.data, text.as_bytes()));
        let mut notices = sealed.into_iter().chain([withheld::notice(self.data, text.as_bytes())]);
        notices.any(|notice| Digest::of(notice) == receipt)
    }

    fn keep(&self, transaction: &mut Transaction, text: &str) -> Result<Digest, Error> {
        if !self.data.is_protected() {
            return Ok(transaction.file(text.as_bytes())?);
        }
        let (receipt, is_sealed) = self.protect(transaction, text.as_bytes())?;
        // Whoever wrote it has read it, which is not so of a server's machine.
        if is_sealed && !self.context.is_guest() {
            withheld::keep(self.context, receipt, text.as_bytes())?;
        }
        Ok(receipt)
    }

    /// Gives the receipt of the notice that stands for a body, and whether the body is sealed.
    pub(crate) fn protect(
        &self,
        transaction: &mut Transaction,
        body: &[u8],
    ) -> Result<(Digest, bool), Error> {
        if let Some(receipt) = sealing::seal(self.context, transaction, self.data, body)? {
            return Ok((receipt, true));
        }
        let receipt = transaction.file(withheld::notice(self.data, body).as_bytes())?;
        withheld::keep(self.context, receipt, body).map(|()| (receipt, false))
    }
}
