//! Who is in a session: what each client says of itself, and what the host tells them all.

use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::{CommandId, PlayerId};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_ADDRESS_BYTES, MAX_CHOICE_BYTES, MAX_NAME_BYTES, MAX_PLAYERS, MAX_SUCCESSORS};

/// One player in the [lobby](crate::Client::lobby).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Their seat.
    pub player: PlayerId,
    /// What they call themselves, which may be empty or the same as another's. It has no control characters.
    pub name: String,
    /// Whether their machine is connected and has the world.
    pub is_present: bool,
    /// Whether it is, and they have said that they are ready.
    pub is_ready: bool,
    pub(crate) choice: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub name: String,
    /// One of the game's commands.
    pub choice: Option<Vec<u8>>,
}

/// What a client says of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    /// In the order of its players. Those at the end may be left out.
    pub seats: Vec<Seat>,
    pub is_ready: bool,
    /// Where it can be reached, if it can take over from the host.
    pub standby: Option<Vec<u8>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// In order of player.
    #[serde(with = "packed")]
    pub members: Vec<Member>,
    /// `None` unless a player hosts and another stands by.
    pub succession: Option<Succession>,
}

/// What a client needs to find the next host, or to be it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Succession {
    /// Machines by id, with their addresses, in the order in which to try them.
    pub successors: Vec<(u64, Vec<u8>)>,
    /// All but the host's own.
    pub machines: Vec<Machine>,
    /// The host's, which only a host reads.
    pub settings: Vec<u8>,
    pub first_tick: u64,
    /// For how many ticks a host keeps the log.
    pub kept_ticks: u64,
    pub epochs: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub id: u64,
    pub players: Vec<PlayerId>,
    pub ticket_hash: [u8; 32],
    pub restarted_after: u64,
    pub joined_at: Option<u64>,
    pub is_present: bool,
}

/// A command, and the tick that it went into.
pub(crate) type LoggedCommand = (PlayerId, CommandId, u64);

fn check_seat(name: &str, choice: Option<&[u8]>) -> Result<(), Malformed> {
    require(name.len() <= MAX_NAME_BYTES, "a name must be at most 64 bytes")?;
    require(!name.contains(char::is_control), "a name cannot have control characters")?;
    require(choice.is_none_or(|choice| choice.len() <= MAX_CHOICE_BYTES), "a choice must be at most 128 bytes")
}

fn check_address(address: &[u8]) -> Result<(), Malformed> {
    require(address.len() <= MAX_ADDRESS_BYTES, "a standby address must be at most 512 bytes")
}

impl Profile {
    pub fn check(&self) -> Result<(), Malformed> {
        require(self.seats.len() <= usize::from(MAX_PLAYERS), "a client has at most 64 players")?;
        self.seats.iter().try_for_each(|seat| check_seat(&seat.name, seat.choice.as_deref()))?;
        self.standby.iter().try_for_each(|address| check_address(address))
    }
}

impl Roster {
    pub fn check(&self) -> Result<(), Malformed> {
        self.members.iter().try_for_each(|member| check_seat(&member.name, member.choice.as_deref()))?;
        let Some(Succession { successors, machines, epochs, .. }) = &self.succession else { return Ok(()) };
        require((1..=MAX_SUCCESSORS).contains(&successors.len()) && *epochs < 1 << 62, "the succession is unsound")?;
        successors.iter().try_for_each(|(_, address)| check_address(address))?;
        let mut players = Vec::from_iter(machines.iter().flat_map(|machine| &machine.players).copied());
        players.sort();
        let is_sound = players.is_sorted_by(|a, b| a < b) && players.iter().all(|it| it.index() < MAX_PLAYERS);
        require(is_sound, "the seats are out of range")
    }
}

/// Members as a bit for each seat that is taken, present and ready, and then only the names and choices that there are.
mod packed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{MAX_PLAYERS, Member, PlayerId, Seat};

    pub fn serialize<S: Serializer>(members: &[Member], serializer: S) -> Result<S::Ok, S::Error> {
        let bits = |has: fn(&Member) -> bool| -> u64 {
            members.iter().map(|it| u64::from(has(it)) << it.player.index()).sum()
        };
        let named = members.iter().filter(|member| !member.name.is_empty() || member.choice.is_some());
        let seats = Vec::from_iter(named.map(|member| (member.player, &member.name, &member.choice)));
        ([bits(|_| true), bits(|it| it.is_present), bits(|it| it.is_ready)], seats).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Member>, D::Error> {
        let (bits, seats) = <([u64; 3], Vec<(PlayerId, Seat)>)>::deserialize(deserializer)?;
        let member = |index: u8| {
            let ([is_taken, is_present, is_ready], player) =
                (bits.map(|bits| bits >> index & 1 == 1), PlayerId::new(index));
            let Seat { name, choice } =
                seats.iter().find(|it| it.0 == player).map(|it| it.1.clone()).unwrap_or_default();
            is_taken.then_some(Member { player, name, is_present, is_ready, choice })
        };
        Ok((0..MAX_PLAYERS).filter_map(member).collect())
    }
}
