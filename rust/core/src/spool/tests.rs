use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::*;

fn open(directory: &Path) -> (Spool, Recovery) {
    Spool::open(directory, "cluster", 0, 1).unwrap()
}

fn put(spool: &mut Spool, payload: &[u8], now_ms: u64) -> Ticket {
    spool.append(0, false, payload, now_ms).unwrap().0
}

fn leftovers(spool: &mut Spool) -> Vec<Leftover> {
    std::iter::from_fn(|| spool.poll_leftover().unwrap()).collect()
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
            let mut held = leftovers(&mut spool);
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

#[test]
fn one_stuck_write_pins_only_its_own_file() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    let stuck = put(&mut spool, b"stuck", 1);
    for now_ms in 0..20 {
        let ticket = put(&mut spool, &vec![0; 4 << 20], now_ms);
        spool.settle(&[ticket]).unwrap();
        assert!(Spool::files(directory.path()).unwrap().len() <= 2);
    }
    spool.settle(&[stuck]).unwrap();
    spool.close().unwrap();
    assert!(Spool::files(directory.path()).unwrap().is_empty());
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
    assert_eq!(open(directory.path()).1.pending, 1);
}

#[test]
fn old_writes_wait_in_quarantine_until_renamed() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    put(&mut spool, b"old", 10);
    put(&mut spool, b"new", 20);
    drop(spool);

    let (mut spool, recovery) = Spool::open(directory.path(), "cluster", 15, 1).unwrap();
    assert_eq!((recovery.expired, recovery.pending), (1, 1));
    let new = spool.poll_leftover().unwrap().unwrap();
    assert_eq!(new.payload, b"new");
    spool.settle(&[new.ticket]).unwrap();
    let aside = spool.quarantine.as_ref().unwrap().path.clone();
    spool.close().unwrap();
    assert_eq!(open(directory.path()).1, Recovery::default());

    fs::rename(&aside, aside.with_extension("spool")).unwrap();
    let old = open(directory.path()).0.poll_leftover().unwrap().unwrap();
    assert_eq!((old.stamp, old.payload), (10, b"old".to_vec()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_append_loses_nothing_and_the_next_one_works() {
    let directory = tempdir().unwrap();
    let (mut spool, _) = open(directory.path());
    put(&mut spool, b"before", 1);
    let full = private_file().open("/dev/full").unwrap();
    spool.segments.get_mut(&0).unwrap().file = Arc::new(full);
    let refusal = spool.append(0, false, b"refused", 2).unwrap_err();
    assert!(refusal.to_string().contains("free space"));
    put(&mut spool, b"after", 3);
    drop(spool);
    let found = leftovers(&mut open(directory.path()).0);
    let payloads: Vec<_> = found.iter().map(|it| &it.payload[..]).collect();
    assert_eq!(payloads, [&b"before"[..], b"after"]);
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
    assert_eq!(mode(&Spool::files(&directory).unwrap()[0]), 0o600);
}
