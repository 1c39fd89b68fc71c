use super::*;

impl Act {
    /// The receipts that come with it.
    pub fn receipts(&self, entity: Digest) -> Vec<Digest> {
        match self {
            Self::Created(_) | Self::Joined(_) | Self::Recovery(_) => Vec::new(),
            Self::Proposal(it) => it.receipts().collect(),
            Self::Members(it) => it.members.iter().flat_map(Proposal::receipts).collect(),
            Self::Revision(it) => {
                it.because.into_iter().chain(it.change.pins().iter().map(|it| it.source)).collect()
            }
            Self::Claim(_) | Self::Renewal(_) | Self::Surrender(_) => Vec::new(),
            Self::Expiry(_) | Self::Reservation(_) | Self::Landing(_) => Vec::new(),
            Self::Reassignment(_) | Self::Switching(_) | Self::Settlement(_) => Vec::new(),
            Self::Allotment(_) | Self::Closure(_) | Self::Exhaustion(_) => Vec::new(),
            Self::Publication(_) | Self::Conclusion(_) => Vec::new(),
            Self::Cutover(_) | Self::Abandonment(_) | Self::Withdrawal(_) => Vec::new(),
            Self::Opening(_) | Self::Delivery(_) => Vec::new(),
            Self::Election(_) | Self::Deposal(_) | Self::Takeover(_) => Vec::new(),
            Self::Reversal(_) | Self::Firing(_) | Self::Clearing(_) => Vec::new(),
            Self::Beginning(it) => Vec::from_iter(it.recalled),
            Self::Advance(it) => vec![it.evidence],
            Self::Roster(it) => it.receipts(),
            Self::Reaction(it) => vec![it.output],
            Self::Reading(it) => vec![it.payload],
            Self::Disclosure(it) => vec![it.purpose],
            Self::Dispatch(it) => Vec::from_iter(it.note),
            Self::Arrival(it) => it.text.into_iter().chain(it.note).collect(),
            Self::Reply(it) => it.task.iter().map(|it| it.work.text).collect(),
            Self::Passing(it) => vec![it.evidence.output],
            Self::Merge(it) => it.departure.iter().flat_map(|it| it.candidate.receipts()).collect(),
            Self::Admission(it) => vec![it.work.text],
            Self::Start(it) => it.receipts(),
            Self::Occurrence(it) => it.receipts(),
            Self::Declaration(it) => it.timetable.inputs.values().copied().collect(),
            Self::Closing(it) => {
                it.note.into_iter().chain(it.evidence.iter().filter_map(|it| it.words())).collect()
            }
            Self::Reporting(it) => vec![it.text, it.party, it.channel],
            Self::Call(it) => vec![it.prompt, it.reply],
            Self::Submission(it) => it.because.into_iter().chain(it.candidate.receipts()).collect(),
            Self::Refresh(it) => it.candidate.receipts().collect(),
            Self::Motions(it) => it
                .because
                .into_iter()
                .chain(it.motions.iter().filter_map(Motion::receipt))
                .collect(),
            Self::Raising(Raising { text, .. })
            | Self::Briefed(Briefed { text, .. })
            | Self::Remark(Remark { text, .. })
            | Self::Noting(Noting { text })
            | Self::Posting(Posting { text, .. })
            | Self::Earmark(Earmark { text, .. })
            | Self::Ruling(Ruling { reasons: text, .. })
            | Self::Answer(Answer { text, .. }) => vec![*text],
            Self::Retirement(Retirement { because, .. })
            | Self::Family(FamilyProposal { because, .. })
            | Self::Cancellation(Cancellation { because })
            | Self::Consent(Consent { because, .. })
            | Self::Response(Response { text: because, .. })
            | Self::Verdict(Verdict { comment: because, .. }) => Vec::from_iter(*because),
            Self::Filing(_) => vec![entity],
            Self::Hold(Hold { why })
            | Self::Release(Release { why, .. })
            | Self::Redaction(Redaction { why })
            | Self::Fault(Fault { why })
            | Self::Recalling(Recalling { why })
            | Self::Disconnection(Disconnection { why, .. })
            | Self::Resolution(Resolution { why, .. })
            | Self::Exception(Exception { why })
            | Self::Compensation(Compensation { why, .. })
            | Self::Dismissal(Dismissal { why }) => vec![*why],
        }
    }
}
