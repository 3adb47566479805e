//! The simulated link does what it is told to.

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{Channel, Packet};

use crate::games::{link, ms};

const SENT: u16 = 10_000;

/// Sends a numbered packet each millisecond, and gives each arrival's number and delay.
fn arrivals(conditions: Conditions, channel: Channel) -> Vec<(u16, u16)> {
    let (mut link, mut arrived) = (Link::new(conditions, 7), Vec::new());
    for now in 0..2 * SENT {
        if now < SENT {
            link.send(ms(now.into()), Packet::new(channel, now.to_le_bytes().into()));
        }
        while let Some(packet) = link.poll(ms(now.into())) {
            let number = u16::from_le_bytes(packet.bytes.try_into().unwrap());
            arrived.push((number, now - number));
        }
    }
    arrived
}

#[test]
fn datagrams_are_lost_and_delayed_as_set() {
    let arrived = arrivals(link(100, 20, 10), Channel::Unreliable);
    // Four standard deviations of the binomial.
    assert!(arrived.len().abs_diff(9000) < 120);
    let delays = || arrived.iter().map(|arrival| arrival.1);
    assert!(matches!((delays().min(), delays().max()), (Some(30 | 31), Some(70))));
}

#[test]
fn datagrams_are_repeated_and_reordered_as_set() {
    assert!(arrivals(Conditions::new().duplicate_percent(10.0), Channel::Unreliable).len().abs_diff(11_000) < 120);
    let arrived = arrivals(Conditions::new().reorder_percent(10.0), Channel::Unreliable);
    assert!(arrived.iter().filter(|arrival| arrival.1 > 0).count().abs_diff(1000) < 120 && !arrived.is_sorted());
}

#[test]
fn reliable_messages_arrive_once_and_in_order_but_loss_delays_them() {
    let arrived = arrivals(link(100, 20, 30).duplicate_percent(50.0), Channel::Reliable);
    assert!(arrived.iter().map(|arrival| arrival.0).eq(0..SENT));
    assert!(arrived.iter().any(|arrival| arrival.1 > 150));
}

#[test]
fn corruption_damages_its_share_of_datagrams_and_no_reliable_message() {
    let (mut link, sent) = (Link::new(Conditions::new().corrupt_percent(25.0), 1), vec![7; 20]);
    let [datagrams, messages] = [Channel::Unreliable, Channel::Reliable].map(|channel| {
        (0..1000).for_each(|_| link.send(ms(0), Packet::new(channel, sent.clone())));
        std::iter::from_fn(|| link.poll(ms(0))).filter(|packet| packet.bytes != sent).count()
    });
    // The deviation is 14.
    assert!((200..300).contains(&datagrams) && messages == 0, "{datagrams}");
}
