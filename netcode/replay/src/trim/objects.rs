//! Recording again only what can affect some objects.
//!
//! The part is played and held to the whole. Where it goes its own way, trials of that one tick find an object that it lacks,
//! and it is played again with that.

use std::io::Write;

use lockjoint_rules::runner::State;
use lockjoint_sim::excerpt::{Need, motion_hash, only, only_edit};
use lockjoint_sim::{Edit, ObjectId, Snapshot, World};

use super::Trimmed;
use super::needs::Cast;
use super::survey::{Seen, Survey, hash_of};
use super::whole::{Turn, Whole};
use crate::buffer::Buffer;
use crate::error::ReplayError;
use crate::header::{Level, Origin};
use crate::playback::Replay;
use crate::recorder::{Recorder, Recording};

/// After this many rounds of finding what the part lacks, every object is kept.
const MAX_ROUNDS: u32 = 24;

pub(super) fn write(
    replay: &Replay,
    [from, to]: [u64; 2],
    names: &[String],
    Recording { mut sink, metadata, .. }: Recording,
) -> Result<Trimmed, ReplayError> {
    let (mut survey, mut round) = (Survey::of(replay, [from, to], names)?, 0);
    let level = if replay.header().level == Level::Full { Level::Full } else { Level::Edits };
    loop {
        let cast = match round < MAX_ROUNDS {
            true => survey.needs.cast(&survey.chosen),
            false => Cast::new(survey.all.iter().map(|&id| (id, u64::MAX)).collect()),
        };
        let draft = Buffer::new();
        let recording = Recording { metadata: metadata.clone(), ..Recording::new(draft.clone()).level(level) };
        let astray = record(replay, &survey, &cast, recording)?;
        match astray.first() {
            None => {
                sink.write_all(&draft.bytes()).and_then(|()| sink.flush())?;
                let objects = Some([cast.len(), survey.all.len()].map(|count| count as u64));
                return Ok(Trimmed { ticks: from..=to, objects });
            }
            Some(&[tick, _]) if round >= MAX_ROUNDS => return Err(ReplayError::NotReproduced { tick }),
            Some(_) => {}
        }
        let lacks = find_lacks(replay, &astray, &cast)?;
        round = if lacks.is_empty() { MAX_ROUNDS } else { round + 1 };
        lacks.into_iter().for_each(|(need, tick)| survey.needs.add(need, tick));
    }
}

/// Gives the first and last state of each stretch in which the part went its own way.
fn record(replay: &Replay, survey: &Survey, cast: &Cast, recording: Recording) -> Result<Vec<[u64; 2]>, ReplayError> {
    let part_of = |whole: &Snapshot| only(whole, |id| cast.in_state(id, whole.tick()));
    let state = |world: &World| State { world: world.save(), game: Vec::new() };
    let mut world = replay.setup.world(&part_of(&survey.start));
    let origin = Origin { tick_rate: replay.header().tick_rate, is_trimmed: true, ..Origin::default() };
    let mut recorder = Recorder::start_at(recording, origin, &state(&world))?;
    let (mut astray, mut since, mut matches) = (Vec::new(), world.tick(), true);
    for Seen { edits, is_stored, chosen: (count, hash), after } in &survey.turns {
        let tick = world.tick();
        let applied =
            edits.as_ref().map(|edits| play(&mut world, edits, cast.leaving(tick), |id| cast.in_step(id, tick)));
        if let Some(whole) = after.as_ref().filter(|_| *is_stored) {
            world.restore(&part_of(whole));
        }
        matches &= hash_of(&world.save(), &survey.chosen[..*count]) == *hash;
        match applied {
            Some(applied) => recorder.record_tick(&applied, &world)?,
            None if world.tick() == tick => recorder.record_repair(&state(&world))?,
            None => recorder.record_reconnect(&state(&world))?,
        }
        if let Some(whole) = after {
            if !matches || first_astray(&world.save(), whole, |id| cast.in_state(id, whole.tick())).is_some() {
                astray.push([since, whole.tick()]);
                world.restore(&part_of(whole));
            }
            (since, matches) = (whole.tick(), true);
        }
    }
    recorder.finish().map(|()| astray)
}

/// Plays a tick for the objects that `keep` names, and gives the edits that applied.
fn play(
    world: &mut World,
    edits: &[Edit],
    leaving: impl Iterator<Item = ObjectId>,
    keep: impl Fn(ObjectId) -> bool,
) -> Vec<Edit> {
    let edits = leaving.map(Edit::Remove).chain(edits.iter().filter_map(|edit| only_edit(edit, &keep)));
    let applied = edits.filter(|edit| world.apply(edit).is_ok()).collect();
    world.step();
    applied
}

/// The first of the objects that `has` names which is not in the part as it is in the whole.
fn first_astray(part: &Snapshot, whole: &Snapshot, has: impl Fn(ObjectId) -> bool) -> Option<ObjectId> {
    whole.objects().map(|object| object.id()).find(|&id| has(id) && motion_hash(part, id) != motion_hash(whole, id))
}

/// Tries each tick of these stretches from the whole world's state, and gives a need for each that goes wrong.
fn find_lacks(replay: &Replay, stretches: &[[u64; 2]], cast: &Cast) -> Result<Vec<(Need, u64)>, ReplayError> {
    let (mut lacks, mut world) = (Vec::new(), replay.setup.world(&World::new().save()));
    let mut whole = Whole::new(replay, [stretches[0][0], stretches[stretches.len() - 1][1]])?;
    while let Some(Turn { before, edits, after, is_stored }) = whole.next()? {
        let tick = before.tick();
        let is_astray = stretches.iter().any(|&[first, last]| (first..last).contains(&tick));
        let Some((edits, edited)) = edits.filter(|_| is_astray && !is_stored) else { continue };
        let has = |id| cast.in_step(id, tick);
        let mut trial = |extra: &[ObjectId]| {
            let keep = |id| has(id) || extra.binary_search(&id).is_ok();
            world.restore(&only(&before, keep));
            play(&mut world, &edits, [].into_iter(), keep);
            world.save()
        };
        let Some(astray) = first_astray(&trial(&[]), &after, has) else { continue };
        let mut others =
            Vec::from_iter(before.objects().chain(edited.objects()).map(|it| it.id()).filter(|&id| !has(id)));
        others.sort_unstable();
        others.dedup();
        // With them all it is right, so there is one that it takes to make it so.
        let lacked = others.partition_point(|&last| {
            let part = trial(&others[..others.partition_point(|&id| id <= last)]);
            motion_hash(&part, astray) != motion_hash(&after, astray)
        });
        lacks.extend(others.get(lacked).map(|&other| ((astray, other), tick)));
    }
    Ok(lacks)
}
