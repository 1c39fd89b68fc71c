use jiff::Timestamp;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    #[error("{0}")]
    BadPlace(String),
    #[error("cannot reach {address}: {cause}")]
    Unreachable { address: String, cause: String },
    #[error("the forge limits the rate of requests until {}", .until.strftime("%H:%M:%S UTC"))]
    Limited { until: Timestamp },
    #[error("{address} answered {status}: {reason}")]
    Refused { address: String, status: u16, reason: String },
    #[error("{address} gave an answer that {why}")]
    Malformed { address: String, why: String },
}

impl ForgeError {
    /// Whether every other request would fail too, for now.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Refused { status, .. } => *status == 401 || *status >= 500,
            Self::Malformed { .. } => false,
            _ => true,
        }
    }
}
