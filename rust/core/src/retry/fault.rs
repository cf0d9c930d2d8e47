//! What an exception from one attempt says about the request.

/// The classes of failure that call for different handling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The region or its server was not there. The request was not applied.
    Absent = 0,
    /// The server turned the request away for load. It was not applied.
    Overloaded = 1,
    /// The server's reply was full, and it left this part of a batch for the next request.
    Deferred = 2,
    /// No verdict came back. The request may have been applied.
    Lost = 3,
    /// Another attempt would fail the same way, or nobody wants one.
    Rejected = 4,
}

impl Fault {
    /// Every fault, in the order of their codes.
    pub const ALL: [Self; 5] = [
        Self::Absent,
        Self::Overloaded,
        Self::Deferred,
        Self::Lost,
        Self::Rejected,
    ];

    /// Classifies an exception by the simple names of its class and superclasses, nearest first.
    ///
    /// Simple names serve the plain and the shaded client alike, and classes that only some
    /// versions have.
    pub fn of<'a>(lineage: impl IntoIterator<Item = &'a str>) -> Self {
        lineage
            .into_iter()
            .find_map(Self::named)
            .unwrap_or(Self::Rejected)
    }

    fn named(class: &str) -> Option<Self> {
        Some(match class {
            "NotServingRegionException"
            | "RegionOfflineException"
            | "WrongRegionException"
            // A DoNotRetryIOException by type, but it only says that hbase:meta lists no server yet.
            | "NoServerForRegionException"
            // A server throws these two before it looks at a request.
            | "RegionServerStoppedException"
            | "ServerNotRunningYetException"
            | "FailedServerException"
            | "ConnectException"
            | "ConnectTimeoutException"
            | "UnknownHostException" => Self::Absent,
            "RegionTooBusyException"
            | "CallQueueTooBigException"
            | "CallDroppedException"
            | "RpcThrottlingException" => Self::Overloaded,
            "RetryImmediatelyException" => Self::Deferred,
            "DoNotRetryIOException" | "InterruptedIOException" | "PreemptiveFastFailException" => {
                Self::Rejected
            }
            "SocketTimeoutException" | "TimeoutException" | "IOException" => Self::Lost,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(lineage: &str) -> Fault {
        Fault::of(lineage.split(' '))
    }

    #[test]
    fn the_nearest_known_class_decides() {
        assert_eq!(
            fault("RegionMovedException NotServingRegionException IOException"),
            Fault::Absent
        );
        assert_eq!(
            fault("NoServerForRegionException DoNotRetryRegionException DoNotRetryIOException"),
            Fault::Absent
        );
        assert_eq!(
            fault("SocketTimeoutException InterruptedIOException IOException"),
            Fault::Lost
        );
        assert_eq!(fault("InterruptedIOException IOException"), Fault::Rejected);
    }

    #[test]
    fn an_unfamiliar_io_failure_may_have_been_applied() {
        assert_eq!(fault("DamagedWALException IOException"), Fault::Lost);
    }

    #[test]
    fn a_programming_error_is_final() {
        assert_eq!(
            fault("IllegalArgumentException RuntimeException Exception"),
            Fault::Rejected
        );
    }

    #[test]
    fn codes_index_the_list() {
        for (code, fault) in Fault::ALL.into_iter().enumerate() {
            assert_eq!(fault as usize, code);
        }
    }
}
