//! A server's figures, and their text for Prometheus.

use std::fmt::{self, Display};
use std::time::Duration;

use lockjoint_quic::internal::Counts;

use crate::Ending;

/// The upper bounds of the buckets of lateness.
const BUCKET_MICROS: [u64; 12] = [100, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 8000, 16_000, 64_000];

#[derive(Clone, Default)]
pub(crate) struct Metrics {
    pub rooms: usize,
    pub max_rooms: usize,
    pub players: usize,
    pub held_bytes: usize,
    pub is_draining: bool,
    pub endpoint: Counts,
    pub rooms_opened: u64,
    pub rooms_closed: [u64; Ending::ALL.len()],
    pub desyncs: u64,
    pub slow_clients: u64,
    /// The last is for all that are later.
    lateness: [u64; BUCKET_MICROS.len() + 1],
    total_lateness: Duration,
}

impl Metrics {
    pub fn note_lateness(&mut self, lateness: Duration) {
        self.lateness[BUCKET_MICROS.partition_point(|&bound| Duration::from_micros(bound) < lateness)] += 1;
        self.total_lateness += lateness;
    }
}

/// Each sample follows the name: a suffix or labels, and its value.
fn family<S: Display, V: Display>(
    f: &mut fmt::Formatter<'_>,
    (name, kind, help): (&str, &str, &str),
    samples: impl IntoIterator<Item = (S, V)>,
) -> fmt::Result {
    writeln!(f, "# HELP lockjoint_{name} {help}.\n# TYPE lockjoint_{name} {kind}")?;
    samples.into_iter().try_for_each(|(sample, value)| writeln!(f, "lockjoint_{name}{sample} {value}"))
}

impl Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { connections, refused_as_full, wrong_secrets, forwarded_sessions, forwarded_bytes } = self.endpoint;
        for (name, help, value) in [
            ("rooms", "Open rooms", self.rooms),
            ("max_rooms", "The limit on open rooms", self.max_rooms),
            ("players", "Seats that are taken in those rooms", self.players),
            ("connections", "Connections of all kinds", connections),
            ("forwarded_sessions", "Hosts behind routers that it forwards for", forwarded_sessions),
            ("held_bytes", "What the rooms hold of logs, snapshots and packets that wait", self.held_bytes),
            ("draining", "1 if it opens no more rooms", self.is_draining.into()),
        ] {
            family(f, (name, "gauge", help), [("", value)])?;
        }
        for (name, help, value) in [
            ("rooms_opened_total", "Rooms that have opened", self.rooms_opened),
            ("desyncs_total", "Desyncs that relays have found", self.desyncs),
            ("slow_clients_total", "Clients that were disconnected for holding too much memory", self.slow_clients),
            (
                "forwarded_bytes_total",
                "What has passed between hosts behind routers and their players",
                forwarded_bytes,
            ),
        ] {
            family(f, (name, "counter", help), [("", value)])?;
        }
        let closed = Ending::ALL.map(|ending| (format!("{{reason=\"{ending}\"}}"), self.rooms_closed[ending as usize]));
        family(f, ("rooms_closed_total", "counter", "Rooms that have closed"), closed)?;
        let refused = [(r#"{reason="full"}"#, refused_as_full), (r#"{reason="secret"}"#, wrong_secrets)];
        family(f, ("refusals_total", "counter", "Connections that were turned away"), refused)?;

        let bounds = BUCKET_MICROS.iter().map(|&micros| (micros as f64 / 1e6).to_string()).chain(["+Inf".into()]);
        let buckets = bounds.zip(self.lateness).scan(0, |so_far, (bound, count)| {
            *so_far += count;
            Some((format!("_bucket{{le=\"{bound}\"}}"), *so_far as f64))
        });
        let count = self.lateness.iter().sum::<u64>() as f64;
        let totals = [("_sum".into(), self.total_lateness.as_secs_f64()), ("_count".into(), count)];
        let help = "From the moment that a relay's tick or heartbeat is due until its packets have been sent";
        family(f, ("tick_lateness_seconds", "histogram", help), buckets.chain(totals))
    }
}

#[test]
fn a_bucket_counts_all_that_are_no_later_than_its_bound() {
    let mut metrics = Metrics::default();
    [2000, 2001, 90, 1_000_000].into_iter().for_each(|micros| metrics.note_lateness(Duration::from_micros(micros)));
    let text = metrics.to_string();
    let ends = [
        r#"_bucket{le="0.0001"} 1"#,
        r#"_bucket{le="0.002"} 2"#,
        r#"_bucket{le="0.064"} 3"#,
        "_count 4",
        "_sum 1.004091",
    ];
    for end in ends {
        assert!(text.contains(&format!("lockjoint_tick_lateness_seconds{end}\n")), "{end} in {text}");
    }
}
