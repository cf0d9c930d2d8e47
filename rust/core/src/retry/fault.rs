//! What an exception from one attempt says about the request.

/// The classes of failure that call for different handling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The region or its server was not there. The request was not applied.
    Absent,
    /// The server turned the request away for load. It was not applied.
    Overloaded,
    /// The server's reply was full, and it left this part of a batch for the next request.
    Deferred,
    /// No verdict came back. The request may have been applied.
    Lost,
    /// Another attempt would fail the same way, or nobody wants one.
    Rejected,
}

/// Where an exception was thrown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In this process.
    Client,
    /// On a server.
    Server,
    /// On a server, by an observer's hook that runs once the request has been applied.
    AfterApplying,
}

impl Fault {
    /// Classifies an exception by the simple names of its class and superclasses, nearest first.
    ///
    /// Simple names serve the plain and the shaded client alike, and classes that only some
    /// versions have.
    pub fn of<'a>(lineage: impl IntoIterator<Item = &'a str>, origin: Origin) -> Self {
        match lineage
            .into_iter()
            .find_map(|class| Self::named(class, origin))
        {
            None | Some(Self::Rejected) => Self::Rejected,
            // Whatever the observer met was not about this request.
            Some(_) if origin == Origin::AfterApplying => Self::Lost,
            Some(fault) => fault,
        }
    }

    fn named(class: &str, origin: Origin) -> Option<Self> {
        Some(match class {
            "NotServingRegionException"
            | "RegionOfflineException"
            | "WrongRegionException"
            // A DoNotRetryIOException by type, but it only says that hbase:meta lists no server yet.
            | "NoServerForRegionException"
            // A server throws these two before it looks at a request.
            | "RegionServerStoppedException"
            | "ServerNotRunningYetException" => Self::Absent,
            // From a server, these are about its own connections, such as that to its log.
            "FailedServerException"
            | "ConnectException"
            | "ConnectTimeoutException"
            | "NoRouteToHostException"
            // Netty's name for any other failure to connect, such as an unreachable network.
            | "AnnotatedSocketException"
            | "UnknownHostException"
                if origin == Origin::Client =>
            {
                Self::Absent
            }
            "RegionTooBusyException"
            | "CallQueueTooBigException"
            | "CallDroppedException"
            | "RpcThrottlingException"
            | "RejectedExecutionException" => Self::Overloaded,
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
        Fault::of(lineage.split(' '), Origin::Client)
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
    fn only_the_clients_own_failure_to_connect_means_that_nothing_was_sent() {
        let lineage = ["NoRouteToHostException", "SocketException", "IOException"];
        assert_eq!(Fault::of(lineage, Origin::Client), Fault::Absent);
        assert_eq!(Fault::of(lineage, Origin::Server), Fault::Lost);
    }

    #[test]
    fn an_observer_that_fails_after_the_write_leaves_it_in_doubt() {
        for class in ["NotServingRegionException", "RegionTooBusyException"] {
            assert_eq!(Fault::of([class], Origin::AfterApplying), Fault::Lost);
        }
    }
}
