use std::fs;
use std::path::Path;
use std::sync::Arc;

use tempfile::tempdir;

use super::*;

fn open(directory: &Path) -> (Spool, Recovery) {
    Spool::open(directory, "cluster", 0, 1).unwrap()
}

fn put(spool: &mut Spool, payload: &[u8], now_ms: u64) -> Ticket {
    spool.append(0, false, payload, now_ms).unwrap().0
}

fn leftovers(spool: &Spool) -> Vec<Leftover> {
    let next = |from| spool.next_leftover(Ticket(from)).unwrap();
    std::iter::successors(next(0), |last| next(last.ticket.0 + 1)).collect()
}

fn payloads(directory: &Path) -> Vec<Vec<u8>> {
    let found = leftovers(&open(directory).0);
    found.into_iter().map(|it| it.payload).collect()
}

fn disk_bytes(directory: &Path) -> u64 {
    let entries = fs::read_dir(directory).unwrap();
    entries
        .map(|it| it.unwrap().metadata().unwrap().len())
        .sum()
}

/// Appends, settles and crashes at random, some crashes in the middle of an append.
#[test]
fn every_crash_leaves_exactly_the_unsettled_writes_in_order() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let directory = tempdir().unwrap();
        let mut expected: Vec<(u64, Vec<u8>)> = Vec::new();
        for _run in 0..6 {
            let (mut spool, _) = open(directory.path());
            let mut held = leftovers(&spool);
            let found: Vec<_> = held
                .iter()
                .map(|it| (it.stamp, it.payload.clone()))
                .collect();
            assert_eq!(found, expected, "seed {seed}");
            for _ in 0..random.usize(..40) {
                if random.u8(..3) == 0 && !held.is_empty() {
                    let settled = held.remove(random.usize(..held.len()));
                    spool.settle(&[settled.ticket]).unwrap();
                    continue;
                }
                let payload = vec![random.u8(..); random.usize(..300)];
                let (ticket, stamp) = spool
                    .append(
                        random.u32(..3),
                        random.bool(),
                        &payload,
                        random.u64(900..1000),
                    )
                    .unwrap();
                assert!(held.last().is_none_or(|last| last.stamp <= stamp));
                held.push(Leftover {
                    ticket,
                    stamp,
                    released: false,
                    payload,
                });
            }
            if random.bool() {
                put(&mut spool, &[1; 50], 0);
                let active = &spool.segments[&spool.active.unwrap()];
                active
                    .file
                    .set_len(active.length - random.u64(1..70))
                    .unwrap();
            }
            expected = held.into_iter().map(|it| (it.stamp, it.payload)).collect();
        }
    }
}

/// A slow region's small writes lie among a healthy one's large ones, and some settle late.
#[test]
fn the_size_follows_what_is_pending_and_the_order_stays() {
    let directory = tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let (mut spool, _) = open(directory.path());
    put(&mut spool, b"of an earlier run", 1);
    drop(spool);
    let (mut spool, _) = open(directory.path());
    let mut stuck = Vec::new();
    for round in 0..60 {
        stuck.push((put(&mut spool, &[round], 2), vec![round]));
        let large = put(&mut spool, &vec![1; random.usize(..6 << 20)], 2);
        spool.settle(&[large]).unwrap();
        if random.u8(..4) == 0 {
            let (late, _) = stuck.remove(random.usize(..stuck.len()));
            spool.settle(&[late]).unwrap();
        }
        assert!(disk_bytes(directory.path()) < 33 << 20);
        assert!(files(directory.path()).unwrap().len() <= 5);
    }
    let [earlier] = &leftovers(&spool)[..] else {
        panic!("this run's writes are no leftovers, whichever file they are in");
    };
    spool.settle(&[earlier.ticket]).unwrap();
    drop(spool);
    let expected: Vec<_> = stuck.into_iter().map(|(_, payload)| payload).collect();
    assert_eq!(payloads(directory.path()), expected);
}

#[test]
fn a_rewrite_that_fails_loses_nothing() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    fs::create_dir(directory.path().join(shrink::UNFINISHED)).unwrap();
    for round in 0..3 {
        put(&mut spool, &[round], 1);
        let large = put(&mut spool, &vec![1; 16 << 20], 1);
        spool.settle(&[large]).unwrap();
    }
    drop(spool);
    assert_eq!(payloads(directory.path()), [[0], [1], [2]]);
}

#[test]
fn a_closed_spool_with_nothing_pending_has_no_file() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    let ticket = put(&mut spool, b"settled", 1);
    spool.settle(&[ticket]).unwrap();
    spool.close().unwrap();
    assert_eq!(disk_bytes(directory.path()), 0);
}

#[test]
fn writes_before_a_hole_are_replayed_and_those_behind_it_quarantined() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    for payload in [&b"before"[..], &[1; 10_000], b"behind"] {
        put(&mut spool, payload, 1);
    }
    drop(spool);
    let path = files(directory.path()).unwrap().remove(0);
    let mut bytes = fs::read(&path).unwrap();
    bytes[4096..8192].fill(0);
    fs::write(path, bytes).unwrap();

    let (spool, recovery) = open(directory.path());
    assert_eq!(recovery.stranded, 1);
    let aside = spool.quarantine.as_ref().unwrap().path.clone();
    drop(spool);
    assert_eq!(payloads(directory.path()), [b"before"]);

    fs::rename(aside, directory.path().join("wanted.spool")).unwrap();
    assert_eq!(payloads(directory.path()), [b"before", b"behind"]);
}

#[cfg(target_os = "linux")]
#[test]
fn after_a_failed_sync_nothing_more_is_accepted() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    let ticket = put(&mut spool, b"unsynced", 1);
    spool.segment_of(ticket).file = Arc::new(File::open("/dev/null").unwrap());
    assert!(spool.start_sync().run().is_err());
    assert!(spool.start_sync().run().is_err());
    let refusal = spool.append(0, false, b"refused", 2);
    assert!(matches!(refusal, Err(Error::Broken { .. })));
}

#[test]
fn a_second_user_is_refused_until_the_first_is_gone() {
    let directory = tempdir().unwrap();
    let first = open(directory.path());
    let second = Spool::open(directory.path(), "cluster", 0, 1);
    assert!(matches!(second, Err(Error::Locked(_))));
    drop(first);
    open(directory.path());
}

#[test]
fn writes_for_another_cluster_are_refused_and_kept() {
    let directory = tempdir().unwrap();
    put(&mut open(directory.path()).0, b"a", 1);
    let other = Spool::open(directory.path(), "other", 0, 1);
    assert!(matches!(other, Err(Error::OtherCluster { .. })));
    assert_eq!(payloads(directory.path()), [b"a"]);
}

#[test]
fn old_writes_wait_in_quarantine_until_renamed() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    put(&mut spool, b"old", 10);
    put(&mut spool, b"new", 20);
    drop(spool);

    let (mut spool, recovery) = Spool::open(directory.path(), "cluster", 15, 1).unwrap();
    assert_eq!(recovery.expired, 1);
    let [new] = &leftovers(&spool)[..] else {
        panic!("one write is young enough");
    };
    assert_eq!((&new.payload[..], new.released), (&b"new"[..], false));
    spool.settle(&[new.ticket]).unwrap();
    let aside = spool.quarantine.as_ref().unwrap().path.clone();
    spool.close().unwrap();
    assert!(payloads(directory.path()).is_empty());

    fs::rename(&aside, aside.with_extension("spool")).unwrap();
    let old = leftovers(&Spool::open(directory.path(), "cluster", 15, 1).unwrap().0).remove(0);
    assert_eq!((old.stamp, old.released), (10, true));
    assert_eq!(old.payload, b"old");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_append_loses_nothing_and_the_next_one_works() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    put(&mut spool, b"before", 1);
    let full = private_file().open("/dev/full").unwrap();
    let real = std::mem::replace(&mut spool.segment_of(Ticket(0)).file, Arc::new(full));
    let refusal = spool.append(0, false, b"refused", 2).unwrap_err();
    assert!(refusal.to_string().contains("free space"));
    spool.segment_of(Ticket(0)).file = real;
    put(&mut spool, b"after", 3);
    drop(spool);
    assert_eq!(payloads(directory.path()), [&b"before"[..], b"after"]);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_a_spool() {
    use std::os::unix::fs::PermissionsExt;
    let parent = tempdir().unwrap();
    let directory = parent.path().join("spool");
    put(&mut open(&directory).0, b"secret", 1);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&directory), 0o700);
    assert_eq!(mode(&files(&directory).unwrap()[0]), 0o600);
}
