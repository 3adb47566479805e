//! A client's part in the lobby: its players' names, choices and readiness, and everyone else's.

use lockjoint_rules::bytes::decode;
use lockjoint_rules::{Game, Playable, PlayerId};

use super::Client;
use crate::error::{Error, invalid};
use crate::wire::{Member, Profile, Seat};

impl<G: Playable + ?Sized> Client<G> {
    /// Everyone who has a seat, in order, as the host last told. It is kept up to date in play too. It is no part of the
    /// game's state, so a tick must not read it.
    pub fn lobby(&self) -> &[Member] {
        self.play.as_ref().map_or(&[], |play| &play.roster.members)
    }

    /// Says whether this machine's players are ready. A round starts only when everyone present is, and a late joiner
    /// enters the game only when it is. Once they are in the game it changes only what the lobby shows.
    pub fn set_ready(&mut self, is_ready: bool) {
        self.profile.is_ready = is_ready;
    }

    /// Names one of this client's players in the lobby.
    ///
    /// # Errors
    ///
    /// The player is not this client's, or the name is over 64 bytes or has control characters.
    pub fn set_name(&mut self, player: PlayerId, name: &str) -> Result<(), Error> {
        self.change_seat(player, |seat| seat.name = name.into())
    }

    /// Sets a player's choice, such as a team or a character. Everyone sees it in the lobby, and the game gets it as a
    /// command in the tick in which that player joins, in this round and later ones. One that is vetoed is left out.
    ///
    /// # Errors
    ///
    /// The player is not this client's, or the command is over 128 bytes or cannot be read back.
    pub fn choose(&mut self, player: PlayerId, choice: &G::Command) -> Result<(), Error> {
        let choice = G::write_command(choice)?;
        self.change_seat(player, |seat| seat.choice = Some(choice))
    }

    /// Changes [`ClientSettings::standby`](super::ClientSettings::standby). `None` takes the offer back.
    ///
    /// # Errors
    ///
    /// The address is over 512 bytes.
    pub fn set_standby(&mut self, address: Option<&[u8]>) -> Result<(), Error> {
        self.set_profile(Profile { standby: address.map(Vec::from), ..self.profile.clone() })
    }

    fn change_seat(&mut self, player: PlayerId, change: impl FnOnce(&mut Seat)) -> Result<(), Error> {
        let at = self.players().iter().position(|&own| own == player);
        let (at, mut profile) = (at.ok_or(Error::Invalid("the player is not this client's"))?, self.profile.clone());
        profile.seats.resize(profile.seats.len().max(at + 1), Seat::default());
        change(&mut profile.seats[at]);
        self.set_profile(profile)
    }

    fn set_profile(&mut self, profile: Profile) -> Result<(), Error> {
        profile.check().map_err(invalid).map(|()| self.profile = profile)
    }
}

impl Member {
    /// What they have [chosen](Client::choose), if anything that `G` can read.
    pub fn choice<G: Game>(&self) -> Option<G::Command> {
        decode(self.choice_bytes()?, "").ok()
    }

    /// The same as bytes.
    pub fn choice_bytes(&self) -> Option<&[u8]> {
        self.choice.as_deref()
    }
}
