//! A session's settings, from a dictionary.

use std::time::Duration;

use godot::prelude::*;
use lockjoint_driver::{Options, Record};
use lockjoint_netcode::{GameId, HostSettings};

use crate::convert::{entries, expected, flag, text, whole};
use crate::guard::Answer;

fn seconds(value: &Variant) -> Answer<Duration> {
    let seconds = value.try_to().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| expected("seconds", value))
}

pub fn read(given: &Variant) -> Answer<(GameId, Options)> {
    let (mut game, mut options) = (GameId::new("", 0), Options::default());
    entries(given, |key, value| {
        if key == "players_to_start" {
            options.host = HostSettings::new(whole(value)?);
        }
        Ok(())
    })?;
    entries(given, |key, value| {
        let (client, host) = (options.client.clone(), options.host.clone());
        match key {
            "game_id" => game.id = text(value)?,
            "rules_version" => game.rules_version = whole(value)?,
            "players_to_start" => {}
            "seats" => options.host = host.seats(whole(value)?),
            "ticks" => options.host = host.ticks(whole(value)?),
            "countdown" => options.host = host.countdown(seconds(value)?),
            "input_delay" => options.client = client.input_delay(whole(value)?),
            "local_players" => options.client = client.players(whole(value)?),
            "player_name" => options.client = client.name(text(value)?),
            "starts_ready" => options.client = client.ready(flag(value)?),
            "record_to" => options.record = Record::To(text(value)?.into()),
            "smoothing" => options.smoother = options.smoother.clone().half_life(seconds(value)?),
            _ => return Err("a session has no such setting".into()),
        }
        Ok(())
    })?;
    Ok((game, options))
}
