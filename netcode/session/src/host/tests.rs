//! Intact packets that break the protocol or a limit, which the public API cannot make.

use std::time::Duration;

use lockjoint_rules::log::{Command, Entry, History, Item, Slot};
use lockjoint_rules::{CommandId, Game, PlayerId, Tick, rules_of};
use lockjoint_sim::{Edit, ObjectId, World};
use serde::{Deserialize, Serialize};

use crate::desync::StateTransfer;
use crate::wire::{Connection, Frame, Hello, Identity, Message, Note, Offer, Payload, Profile, Side};
use crate::{Channel, Host, HostEvent, HostSettings, MAX_PACKET_BYTES, Packet, PeerId, Reason, Relay, Role};

#[derive(Clone, Serialize, Deserialize)]
struct Idle;

impl Game for Idle {
    const ID: &'static str = "idle";
    type Input = bool;
    type Command = Vec<bool>;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

const OWN: PlayerId = PlayerId::new(0);
const OTHER: PlayerId = PlayerId::new(1);
const NOW: Duration = Duration::ZERO;

fn entry(player: PlayerId, input: &[u8], items: Vec<Item>) -> Entry {
    Entry { slots: vec![Slot { player, filled_in: false, input: input.into() }], items }
}

fn command(player: PlayerId, id: u64, bytes: &[u8]) -> Item {
    Item::Command(Command { player, id: CommandId(id), bytes: bytes.into() })
}

fn hello() -> Hello {
    let (identity, offer) = (Identity::of(&*rules_of::<Idle>()), Some(Offer { tick: 0, tick_rate: 60 }));
    Hello {
        attempt: 1,
        identity,
        players: 1,
        seat: None,
        idle: vec![0],
        ticket: None,
        have: None,
        offer,
        epoch: None,
        session: None,
        profile: Profile { is_ready: true, ..Profile::default() },
    }
}

fn settings() -> HostSettings {
    HostSettings::new(1).seats(2).session(1).snapshot_bytes(100_000)
}

fn simulating() -> Host<Idle> {
    Host::new(World::new(), Idle, (), settings()).unwrap()
}

fn relay() -> Host<Relay> {
    Host::relay(settings()).unwrap()
}

fn deliver<R: Role>(host: &mut Host<R>, peer: u64, packets: impl IntoIterator<Item = Packet>) {
    for packet in packets {
        let _ = host.handle_packet(NOW, PeerId(peer), packet.channel, &packet.bytes);
    }
}

/// Why the first peer was dropped, if it was.
fn dismissal<R: Role>(host: &mut Host<R>) -> Option<Reason> {
    std::iter::from_fn(|| host.poll_event()).find_map(|event| match event {
        HostEvent::Disconnected { peer: PeerId(0), reason, .. } => Some(reason),
        _ => None,
    })
}

/// Starts a session with one player and a second who is joining, and gives the first's connection. A relay has by then
/// asked the first for a snapshot.
fn start<R: Role>(host: &mut Host<R>) -> Connection {
    (0..2).for_each(|peer| deliver(host, peer, [Message::hello(&hello()).packet()]));
    host.handle_time(NOW);
    let mut connection = Connection::new(Side::Client, 1, 1, 1000);
    connection.write_note(&Note::Ready);
    deliver(host, 0, connection.send(0, None));
    host.handle_time(NOW);
    connection
}

/// Lets the first player misbehave, which must not harm the second.
fn verdict<R: Role>(mut host: Host<R>, misbehave: impl FnOnce(&mut Connection) -> Vec<Packet>) -> Option<String> {
    let mut connection = start(&mut host);
    let packets = misbehave(&mut connection);
    deliver(&mut host, 0, packets.into_iter().chain(connection.send(0, None)));
    assert!(host.tick() == 1 && host.has_peer(PeerId(1)));
    dismissal(&mut host).map(|reason| reason.to_string())
}

fn writing<R: Role>(host: Host<R>, write: impl FnOnce(&mut Connection)) -> Option<String> {
    verdict(host, |connection| {
        write(connection);
        Vec::new()
    })
}

#[track_caller]
fn assert_dropped(verdict: Option<String>, words: &str) {
    assert!(verdict.as_ref().is_some_and(|why| why.contains(words)), "{verdict:?} lacks {words:?}");
}

fn check_trespasses<R: Role>(host: fn() -> Host<R>) {
    let sending = |entry: Entry| writing(host(), |connection| connection.write_entry(&entry));
    let own = |items| entry(OWN, &[1], items);
    assert_eq!(sending(own(vec![command(OWN, 1, &[0])])), None);
    let large = lockjoint_rules::bytes::encode(&vec![true; 150_000]);
    let cases = [
        (entry(OTHER, &[1], vec![]), "only its own input"),
        (entry(OWN, &[0; 257], vec![]), "over 256 bytes"),
        (own(vec![command(OTHER, 1, &[0])]), "only its own commands"),
        (own(vec![command(OWN, 1, &[0]); 2]), "came twice"),
        (own((1..=257).map(|id| command(OWN, id, &[0])).collect()), "over 256 commands"),
        (own(vec![command(OWN, 1, &large), command(OWN, 2, &large)]), "over 256 KiB"),
        (own(vec![Item::Edit(Edit::Remove(ObjectId::new(1)))]), "only its own commands"),
        (own(vec![Item::Leave(OTHER)]), "only its own commands"),
        (entry(OWN, &vec![0; 2 << 20], vec![]), "more was sent than can be held"),
    ];
    for (entry, words) in cases {
        assert_dropped(sending(entry), words);
    }

    let mut history = History::new(0);
    (0..30).for_each(|_| history.push(lockjoint_rules::log::Hashes { world: 0, game: 0 }));
    let notes = [
        (vec![Note::End], "spoke for the host"),
        (vec![Note::SkipTo(9), Note::SkipTo(8)], "back in time"),
        (vec![Note::Check(history.issue(30).unwrap())], "checked the wrong tick"),
        (vec![Note::Dispute(history.dispute(0, 30))], "dispute is out of turn"),
        (vec![Note::Dispute(history.dispute(0, 1)), Note::Dispute(history.dispute(0, 1))], "dispute is out of turn"),
        (vec![Note::Repaired(None)], "repair is out of turn"),
    ];
    for (notes, words) in notes {
        assert_dropped(writing(host(), |connection| notes.iter().for_each(|note| connection.write_note(note))), words);
    }
    let far_ahead = writing(host(), |connection| {
        connection.write_note(&Note::SkipTo(u64::MAX));
        connection.write_entry(&own(vec![]));
    });
    assert_dropped(far_ahead, "too far in the future");

    for channel in [Channel::Reliable, Channel::Unreliable] {
        assert_dropped(verdict(host(), |_| vec![Packet::new(channel, vec![0; MAX_PACKET_BYTES + 1])]), "over 16 KiB");
    }
    let flood = |count| verdict(host(), |connection| (0..count).flat_map(|_| connection.send(0, None)).collect());
    assert_eq!(flood(19_000), None);
    assert_dropped(flood(21_000), "too much, too fast");
    assert_dropped(verdict(host(), |_| vec![Message::hello(&hello()).packet(); 11]), "reconnected too often");
}

#[test]
fn a_client_that_oversteps_is_dropped_with_the_reason_and_the_rest_play_on() {
    check_trespasses(simulating);
    check_trespasses(relay);
}

#[test]
fn a_simulating_host_takes_only_what_the_game_can_read() {
    let sending = |entry: Entry| writing(simulating(), |connection| connection.write_entry(&entry));
    assert_dropped(sending(entry(OWN, &[2], vec![])), "cannot read an input");
    assert_dropped(sending(entry(OWN, &[1], vec![command(OWN, 1, &[1, 2])])), "cannot read a command");
}

#[test]
fn a_snapshot_must_have_been_asked_for_and_keep_to_its_size() {
    let upload = |bytes| {
        move |connection: &mut Connection| connection.upload(StateTransfer { tick: 0, bytes: vec![0; bytes].into() })
    };
    assert_eq!(writing(relay(), upload(100_000)), None);
    assert_dropped(writing(simulating(), upload(10)), "unasked");
    let trickle =
        |connection: &mut Connection| vec![connection.carry(Payload::Piece { tick: 0, total: 9, bytes: vec![0] })];
    assert_dropped(verdict(relay(), trickle), "wrong size");
}

#[test]
fn a_world_that_is_too_large_for_a_relay_is_not_asked_of_anyone_else() {
    let mut host = relay();
    let mut connection = start(&mut host);
    connection.upload(StateTransfer { tick: 0, bytes: vec![0; 100_001].into() });
    deliver(&mut host, 0, connection.send(0, None));
    assert!(!host.has_peer(PeerId(1)), "the joiner still waits");
    assert_dropped(dismissal(&mut host).map(|reason| reason.to_string()), "over the size limit");
}

#[test]
fn a_client_of_another_version_or_with_an_impossible_world_is_told_so() {
    let identity = Identity { simulation_version: 0, ..Identity::of(&*rules_of::<Idle>()) };
    let cases = [
        (Message::hello(&Hello { identity, ..hello() }), Reason::OtherSimulation),
        (Message::Hello { protocol_version: 1, body: b"laid out in some other way".into() }, Reason::OtherProtocol),
    ];
    for (message, reason) in cases {
        let mut host = simulating();
        deliver(&mut host, 0, [message.packet()]);
        assert_eq!(host.poll_packet(), Some((PeerId(0), Message::close(&reason).packet())));
    }
    for (tick, tick_rate) in [(0, 0), (0, u32::MAX), (u64::MAX, 60)] {
        let mut host = relay();
        deliver(&mut host, 0, [Message::hello(&Hello { offer: Some(Offer { tick, tick_rate }), ..hello() }).packet()]);
        assert!(matches!(dismissal(&mut host), Some(Reason::Violation(_))));
    }
}

#[test]
fn a_client_that_never_acknowledges_is_dropped_before_its_queue_grows_without_end() {
    let mut host = simulating();
    deliver(&mut host, 0, [Message::hello(&hello()).packet()]);
    host.handle_time(NOW);
    let connection = host.hub.peers.values_mut().find_map(super::Peer::connection_mut).unwrap();
    let note = Note::Vetoed(CommandId(1), "x".repeat(1 << 20));
    (0..64).for_each(|_| connection.wire.write_note(&note));
    host.handle_time(NOW);
    assert_dropped(dismissal(&mut host).map(|reason| reason.to_string()), "unacknowledged");
}

#[test]
fn no_datagram_is_larger_than_the_transport_allows() {
    let [mut sender, mut receiver] = [Side::Host, Side::Client].map(|side| Connection::new(side, 1, 1, 64));
    for count in 0..100 {
        let sent = entry(OWN, &[count], vec![command(OWN, 1, &[0; 400]); count.into()]);
        sender.write_entry(&sent);
        for packet in sender.send(0, Some(0)) {
            if let Ok(Some(Message::Carried { payload, .. })) = Message::read(&packet.bytes) {
                assert!(packet.bytes.len() <= MAX_PACKET_BYTES && receiver.accept_payload(payload, 0).is_ok());
            } else {
                assert!(packet.bytes.len() <= 64 && receiver.accept_datagram(0, &packet.bytes).is_ok());
            }
        }
        assert!(matches!(receiver.read(), Ok(Some(Frame::Entry(read))) if read == sent));
    }
}

#[test]
fn what_a_relay_passed_on_unread_is_made_harmless() {
    let rules = lockjoint_rules::runner::Runner::open(&rules_of::<Idle>(), &[], &[]).unwrap();
    let sent = entry(OWN, &[7], vec![command(OWN, 1, &[9]), command(OWN, 2, &[0])]);
    let mut refused = Vec::new();
    let screened = rules.screen(&World::new(), &sent, |command, _| refused.push(command.id));
    assert_eq!((screened, refused), (entry(OWN, &[0], vec![command(OWN, 2, &[0])]), vec![CommandId(1)]));
}

#[test]
fn a_connection_that_has_ended_cannot_start_afresh_before_its_transport_closes_it() {
    let (greeting, farewell) = (Message::hello(&hello()).packet(), Message::close(&Reason::Left).packet());
    let refused = Message::Hello { protocol_version: 1, body: Vec::new() }.packet();
    for round in [vec![greeting.clone()], vec![greeting, farewell], vec![refused]] {
        let mut host = simulating();
        deliver(&mut host, 0, round.into_iter().cycle().take(1001));
        host.handle_time(NOW);
        let events = std::iter::from_fn(|| host.poll_event());
        assert_eq!(events.filter(|event| matches!(event, HostEvent::Disconnected { .. })).count(), 1);
        assert!(!host.has_peer(PeerId(0)));
    }
}

fn check_lingering<R: Role>(mut host: Host<R>) {
    deliver(&mut host, 0, [Message::hello(&hello()).packet()]);
    host.handle_time(NOW);
    host.finish();
    let mut connection = Connection::new(Side::Client, 1, 1, 1000);
    let finished_at = (0..60).map(Duration::from_secs).find(|&now| {
        for packet in connection.send(0, None) {
            host.handle_packet(now, PeerId(0), packet.channel, &packet.bytes).unwrap();
        }
        host.handle_time(now);
        host.is_finished()
    });
    assert_eq!((finished_at, dismissal(&mut host)), (Some(Duration::from_secs(14)), Some(Reason::Ended)));
}

#[test]
fn a_client_that_stays_after_the_end_cannot_keep_the_session_open() {
    check_lingering(simulating());
    check_lingering(relay());
}

#[test]
fn a_clients_edit_is_refused_before_any_of_it_is_built() {
    let edit = lockjoint_rules::bytes::encode(&Item::Edit(Edit::Remove(ObjectId::new(1))));
    // A frame of one item, of which there is only the tag. Reading that as an edit would give another reason.
    let bytes = vec![3 << 1, 2 << 2 | 3, 1, edit[0]];
    let mut host = relay();
    deliver(&mut host, 0, [Message::hello(&hello()).packet()]);
    deliver(&mut host, 0, [Message::Carried { epoch: 1, payload: Payload::Stream { offset: 0, bytes } }.packet()]);
    assert_dropped(dismissal(&mut host).map(|reason| reason.to_string()), "only its own commands");
}

#[test]
fn a_command_for_a_far_tick_does_not_keep_a_removed_player_in_the_game() {
    let mut host = simulating();
    deliver(&mut host, 0, [Message::hello(&hello()).packet()]);
    host.handle_time(NOW);
    let mut connection = Connection::new(Side::Client, 1, 1, 1000);
    connection.write_note(&Note::Ready);
    deliver(&mut host, 0, connection.send(0, None));
    host.handle_time(NOW);
    connection.write_note(&Note::SkipTo(2000));
    connection.write_entry(&entry(OWN, &[1], vec![command(OWN, 1, &[0])]));
    deliver(&mut host, 0, connection.send(0, None));

    host.remove(PeerId(0), "bye");
    assert_eq!(dismissal(&mut host), Some(Reason::Removed("bye".into())));
    assert!(host.hub.leaving[0].has_commands());
    // A second of countdown, and two of play.
    (0..300).for_each(|frame| host.handle_time(Duration::from_millis(10 * frame)));
    assert!(host.hub.leaving.is_empty());
}

#[test]
fn a_client_cannot_leave_with_a_reason_that_only_the_host_gives() {
    let told = |claimed: Reason| {
        let mut host = simulating();
        deliver(&mut host, 0, [Message::hello(&hello()).packet(), Message::close(&claimed).packet()]);
        dismissal(&mut host)
    };
    assert_eq!(told(Reason::Left), Some(Reason::Left));
    for claimed in [Reason::Removed("bye".into()), Reason::Replaced, Reason::Ended] {
        assert!(matches!(told(claimed), Some(Reason::Other(_))));
    }
}
