//! Intact packets that break the protocol, which the public API cannot make.

use std::time::Duration;

use lockjoint_sim::{Edit, ObjectId, World};
use serde::{Deserialize, Serialize};

use crate::log::{Command, Entry, Item, Slot};
use crate::wire::{Connection, Note, Side};
use crate::{Client, ClientSettings, CommandId, Game, Host, HostEvent, HostSettings, PeerId, PlayerId, Reason, Tick};

#[derive(Clone, Serialize, Deserialize)]
struct Idle;

impl Game for Idle {
    const ID: &'static str = "idle";
    type Input = bool;
    type Command = bool;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

const OWN: PlayerId = PlayerId::new(0);
const OTHER: PlayerId = PlayerId::new(1);

fn entry(player: PlayerId, input: &[u8], items: Vec<Item>) -> Entry {
    Entry { slots: vec![Slot { player, filled_in: false, input: input.into() }], items }
}

fn command(player: PlayerId, byte: u8) -> Item {
    Item::Command(Command { player, id: CommandId(1), bytes: vec![byte] })
}

/// Seats two players, sends what the first writes, and gives the reason that it was dropped for.
fn verdict(write: impl FnOnce(&mut Connection)) -> Option<String> {
    let mut host = Host::new(World::new(), Idle, (), HostSettings::new(2).session(1)).unwrap();
    for peer in [PeerId(0), PeerId(1)] {
        let hello = Client::<Idle>::new(ClientSettings::new()).unwrap().poll_packet().unwrap();
        host.handle_packet(Duration::ZERO, peer, hello.channel, &hello.bytes).unwrap();
    }
    let mut connection = Connection::new(Side::Client, 1, OWN, 1000);
    write(&mut connection);
    for packet in connection.send(None) {
        let _ = host.handle_packet(Duration::ZERO, PeerId(0), packet.channel, &packet.bytes);
    }
    host.start();
    host.handle_time(Duration::ZERO);
    assert!(host.tick() == 1 && host.players().any(|player| player == OTHER));
    std::iter::from_fn(|| host.poll_event()).find_map(|event| match event {
        HostEvent::Disconnected { reason: Reason::Violation(why), .. } => Some(why),
        _ => None,
    })
}

#[test]
fn a_client_that_oversteps_is_dropped_with_the_reason_and_the_rest_play_on() {
    let sending = |entry: Entry| verdict(|connection| connection.write_entry(&entry));
    assert_eq!(sending(entry(OWN, &[1], vec![command(OWN, 1)])), None);
    let cases = [
        (entry(OTHER, &[1], vec![]), "only its own input"),
        (entry(OWN, &[2], vec![]), "cannot read an input"),
        (entry(OWN, &[0; 257], vec![]), "over 256 bytes"),
        (entry(OWN, &[1], vec![command(OTHER, 1)]), "only its own commands"),
        (entry(OWN, &[1], vec![command(OWN, 2)]), "cannot read a command"),
        (entry(OWN, &[1], vec![command(OWN, 1); 257]), "over 256 commands"),
        (entry(OWN, &[1], vec![Item::Edit(Edit::Remove(ObjectId::new(1)))]), "only its own commands"),
        (entry(OWN, &[1], vec![Item::Leave(OTHER)]), "only its own commands"),
        (entry(OWN, &vec![0; 2 << 20], vec![]), "more was sent than can be held"),
    ];
    for (entry, reason) in cases {
        assert!(sending(entry).is_some_and(|why| why.contains(reason)), "{reason}");
    }
    assert_eq!(verdict(|connection| connection.write_note(&Note::End)).unwrap(), "a client spoke for the host");
    let far_ahead = verdict(|connection| {
        connection.write_note(&Note::SkipTo(u64::MAX));
        connection.write_entry(&entry(OWN, &[1], vec![]));
    });
    assert_eq!(far_ahead.unwrap(), "an input is too far in the future");
}

#[test]
fn no_datagram_is_larger_than_the_transport_allows() {
    let [mut sender, mut receiver] = [Side::Host, Side::Client].map(|side| Connection::new(side, 1, OWN, 64));
    for count in 0..100 {
        let sent = entry(OWN, &[count], vec![command(OWN, 1); count.into()]);
        sender.write_entry(&sent);
        for packet in sender.send(Some(0)) {
            if let Ok(Some(crate::wire::Message::Stream { offset, bytes })) = crate::wire::Message::read(&packet.bytes)
            {
                receiver.accept_backlog(offset, &bytes).unwrap();
            } else {
                assert!(packet.bytes.len() <= 64 && receiver.accept_datagram(&packet.bytes).is_ok());
            }
        }
        assert!(matches!(receiver.read(), Ok(Some(crate::wire::Frame::Entry(read))) if read == sent));
    }
}
