//! Types that `postcard` writes and cannot read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::marker::PhantomData;
use std::num::NonZeroU8;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Client, ClientSettings, Error, Game, Host, HostSettings, Tick};
use lockjoint_sim::{Edit, Joint, Object, Shape, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::games::{PLAYERS, link};
use crate::rig::Rig;

trait Part: Clone + Serialize + DeserializeOwned + Send + 'static {}
impl<T: Clone + Serialize + DeserializeOwned + Send + 'static> Part for T {}

/// A game with this state, config, input and command, none of which is there at the start.
#[derive(Clone, Serialize, Deserialize)]
struct With<S, C, I, M>(Option<S>, #[serde(skip)] PhantomData<(C, I, M)>);

impl<S: Part, C: Part, I: Part, M: Part> Game for With<S, C, I, M> {
    const ID: &'static str = "with";
    type Input = Option<I>;
    type Command = M;
    type Config = Option<C>;
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

/// Why the game is refused, which must be the same in each way to start it.
fn refusal<S: Part, C: Part, I: Part, M: Part>() -> Option<String> {
    let game = || With::<S, C, I, M>(None, PhantomData);
    let refusals = [
        Host::new(World::new(), game(), None, HostSettings::new(1)).err(),
        Client::<With<S, C, I, M>>::new(ClientSettings::new()).err(),
        Client::with_world(&World::new(), &game(), &None, ClientSettings::new()).err(),
        Session::new(World::new(), game(), None, Plan::new(1, 1)).err(),
    ];
    let [first, others @ ..] = refusals.map(|error| error.map(|error| error.to_string()));
    assert!(others.iter().all(|other| *other == first));
    first
}

#[track_caller]
fn assert_refused<T: Part>(culprit: &str, attribute: &str) {
    let refusals = [
        ("state", refusal::<T, (), (), ()>()),
        ("config", refusal::<(), T, (), ()>()),
        ("input", refusal::<(), (), T, ()>()),
        ("command", refusal::<(), (), (), T>()),
    ];
    for (part, refusal) in refusals {
        let refusal = refusal.expect("it was let through");
        let (whose, why) = refusal.split_once("`postcard`: ").unwrap();
        assert!(whose.starts_with(&format!("the game's {part}, ")), "{refusal}");
        assert!(why.contains(culprit) && why.contains(attribute), "{refusal}");
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Sword { edge: u8 },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", content = "value")]
enum Adjacent {
    Sword(u8),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Count(u8),
}

#[derive(Clone, Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hat: Option<u8>,
    score: u8,
}

/// Holds a `T` where only a long game would put one.
#[derive(Clone, Serialize, Deserialize)]
enum Deep<T> {
    Nothing,
    Pair(u8, u8),
    Again(Box<Self>),
    Chest { lock: NonZeroU8, shelves: BTreeMap<u8, Vec<(String, Option<T>)>> },
}

#[test]
fn a_type_that_cannot_be_read_is_named_before_any_value_holds_it() {
    assert_refused::<Tagged>("Tagged", "tag");
    assert_refused::<Adjacent>("Adjacent", "tag");
    assert_refused::<Untagged>("Untagged", "untagged");
    assert_refused::<Flat>("Flat", "flatten");
    assert_refused::<Sparse>("Sparse` leaves out its field `hat`", "skip_serializing_if");
    assert_refused::<Deep<Tagged>>("Tagged", "tag");
    assert_refused::<Deep<Flat>>("Flat", "flatten");
    assert_refused::<Deep<serde_json::Value>>("Value", "describes itself");
    assert_refused::<Vec<(u8, Result<u8, Sparse>)>>("Sparse", "skip_serializing_if");
    assert_refused::<Deep<Sparse>>("Sparse", "skip_serializing_if");
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Plain {
    #[serde(alias = "points", default)]
    high_score: u128,
    #[serde(skip)]
    _cache: u8,
    tree: Tree,
    sets: (BTreeSet<char>, HashMap<String, f32>, [[u64; 32]; 32]),
    from_std: (std::time::Duration, std::net::IpAddr, std::ops::Range<u8>, std::path::PathBuf, Result<(), NonZeroU8>),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct Tree((Vec<Tree>, Vec<Tree>));

#[derive(Clone, Serialize, Deserialize)]
enum List {
    Link(Box<List>),
    End,
}

#[test]
fn types_that_can_be_read_are_let_through() {
    assert_eq!(refusal::<Deep<Plain>, (Object, Joint, Shape), List, Edit>(), None);
}

/// No look at the type can tell that it refuses one of its own values.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "u64")]
struct Picky(u64);

impl TryFrom<u64> for Picky {
    type Error = &'static str;

    fn try_from(value: u64) -> Result<Self, Self::Error> {
        if value < 50 { Ok(Self(value)) } else { Err("too large") }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Late<const SKIPS: bool> {
    #[serde(skip_serializing_if = "is_forty")]
    skipped: u64,
    picky: Picky,
}

fn is_forty(value: &u64) -> bool {
    *value == 40
}

impl<const SKIPS: bool> Game for Late<SKIPS> {
    const ID: &'static str = "late";
    type Input = Picky;
    type Command = Picky;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {
        *(if SKIPS { &mut self.skipped } else { &mut self.picky.0 }) += 1;
    }
}

#[track_caller]
fn assert_panics(play: impl FnOnce(), words: [&str; 2]) {
    let message = *catch_unwind(AssertUnwindSafe(play)).unwrap_err().downcast::<String>().unwrap();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

fn late<const SKIPS: bool>() -> Session<Late<SKIPS>> {
    Session::new(World::new(), Late::default(), (), Plan::new(1, 100)).unwrap()
}

#[test]
fn a_value_that_only_play_leads_to_fails_with_its_type_though_nobody_joins() {
    assert_panics(
        || drop(late::<true>().run(|_| Picky(0))),
        ["at tick 40, the game's state", "Late<true>` leaves out"],
    );
    assert_panics(|| drop(late::<false>().run(|_| Picky(0))), ["at tick 60, the game's state", "Late<false>"]);
    assert_panics(|| drop(late::<false>().run(|_| Picky(99))), ["the game's input", "Picky"]);

    let mut relayed = Rig::around(Host::relay(HostSettings::new(1)).unwrap(), |_| Picky(0), link(0, 0, 0), 1);
    relayed.add(Client::with_world(&World::new(), &Late::<true>::default(), &(), ClientSettings::new()).unwrap());
    assert_panics(|| relayed.until_tick(100), ["at tick 40, the game's state", "Late<true>"]);

    let mut session = late::<false>();
    while session.host().tick() < 2 {
        session.advance(|_| Picky(0));
    }
    let refusal = session.client_mut(PLAYERS[0]).send_command(&Picky(99)).unwrap_err();
    assert!(matches!(refusal, Error::Unstorable { part: "command", type_name, .. } if type_name.ends_with("Picky")));
}
