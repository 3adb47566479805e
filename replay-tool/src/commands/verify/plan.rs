//! Sorting replays into sessions, and sessions into shards.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::str::FromStr;

use lockjoint_netcode::replay::{Ending, Handover, Replay};
use rayon::prelude::*;

const MAX_SHARDS: usize = 65_536;

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<usize>().ok();
        match text.split_once('/').and_then(|(part, count)| number(part).zip(number(count))) {
            Some((part @ 1.., count @ ..=MAX_SHARDS)) if part <= count => Ok(Self { index: part - 1, count }),
            _ => Err(format!("write it as I/N, such as 1/4, with I from 1 to N and N at most {MAX_SHARDS}")),
        }
    }
}

/// What the front of a replay says. One that does not open has no session and no ticks.
pub struct Member {
    pub path: PathBuf,
    pub session: Option<u64>,
    pub ticks: u64,
    pub is_whole: bool,
    first_tick: u64,
    last_tick: u64,
    handovers: Vec<Handover>,
}

impl Member {
    fn of(path: PathBuf) -> Self {
        // A pipe is not opened twice. Whatever goes wrong here is reported when the replay is verified.
        match path.is_file().then(|| catch_unwind(|| Replay::open(&path))) {
            Some(Ok(Ok(replay))) => {
                let (session, summary) = (replay.header().session, replay.summary());
                Self {
                    path,
                    session,
                    ticks: summary.ticks,
                    is_whole: summary.ending == Ending::Finished,
                    first_tick: summary.first_tick,
                    last_tick: summary.last_tick,
                    handovers: replay.handovers().collect(),
                }
            }
            _ => Self {
                path,
                session: None,
                ticks: 0,
                is_whole: false,
                first_tick: 0,
                last_tick: 0,
                handovers: Vec::new(),
            },
        }
    }

    /// Whether it holds every tick that `other` does, from the same hosts.
    pub fn covers(&self, other: &Self) -> bool {
        let has_no_gap = self.ticks == self.last_tick - self.first_tick;
        let [ours, theirs] =
            [self, other].map(|member| member.handovers.iter().take_while(|handover| handover.tick < other.last_tick));
        has_no_gap && ours.eq(theirs) && self.first_tick <= other.first_tick && self.last_tick >= other.last_tick
    }
}

/// The replays that `shard` takes, in the order given.
pub fn members(paths: Vec<PathBuf>, shard: Option<Shard>) -> Vec<Member> {
    let members: Vec<_> = paths.into_par_iter().map(Member::of).collect();
    let Some(shard) = shard else { return members };
    let owners = deal(&members, shard.count);
    members.into_iter().zip(owners).filter(|(_, owner)| *owner == shard.index).map(|(member, _)| member).collect()
}

/// The places of each session's replays, in order of the first. A replay without a session is alone.
pub fn sessions(members: &[Member]) -> Vec<Vec<usize>> {
    let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), BTreeMap::new());
    for (at, member) in members.iter().enumerate() {
        let place = member.session.map_or(groups.len(), |id| *places.entry(id).or_insert(groups.len()));
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(at);
    }
    groups
}

/// Each replay's shard: the longest session goes to the shard with the fewest ticks so far. It depends only on the
/// files and their order, so every runner deals alike.
fn deal(members: &[Member], count: usize) -> Vec<usize> {
    let weight = |group: &[usize]| group.iter().map(|&at| members[at].ticks + 1).sum::<u64>();
    let mut groups = sessions(members);
    groups.sort_by_cached_key(|group| Reverse(weight(group)));
    let (mut loads, mut owners) = (vec![0; count], vec![0; members.len()]);
    for group in groups {
        let lightest = (0..count).min_by_key(|&shard| loads[shard]).unwrap_or(0);
        loads[lightest] += weight(&group);
        group.iter().for_each(|&at| owners[at] = lightest);
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    fn member(session: Option<u64>, ticks: u64) -> Member {
        Member {
            path: PathBuf::new(),
            session,
            ticks,
            is_whole: true,
            first_tick: 0,
            last_tick: ticks,
            handovers: Vec::new(),
        }
    }

    #[test]
    fn shards_keep_sessions_whole_and_even_out_the_ticks() {
        let members = [(Some(1), 300), (None, 200), (Some(1), 300), (None, 200), (Some(2), 100), (Some(2), 100)];
        assert_eq!(deal(&members.map(|(session, ticks)| member(session, ticks)), 2), [0, 1, 0, 1, 1, 1]);
    }

    #[test]
    fn a_shard_is_counted_from_one() {
        assert!(["1/1", "3/3", " 2 / 4 "].iter().all(|text| text.parse::<Shard>().is_ok()));
        assert!(["0/2", "3/2", "1/0", "1", "a/b", "-1/2", "1/99999"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
