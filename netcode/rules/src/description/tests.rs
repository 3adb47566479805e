use std::collections::BTreeMap;

use lockjoint_sim::{Edit, Fx, Joint, Object, ObjectId, Shape, Spawner, Vec3, fx, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Tree {
    Bare,
    Flag(bool),
    Small(u8, i8, char),
    Wide { unsigned: u64, signed: i64, short: i16 },
    Maybe(Option<Box<Tree>>),
    Many(Vec<Tree>),
    Named(BTreeMap<String, Tree>),
    Numbered(BTreeMap<u16, [Wrapped; 2]>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped(Box<Tree>);

fn tree() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![
        Just(Tree::Bare),
        any::<bool>().prop_map(Tree::Flag),
        any::<(u8, i8, char)>().prop_map(|(a, b, c)| Tree::Small(a, b, c)),
        any::<(u64, i64, i16)>().prop_map(|(unsigned, signed, short)| Tree::Wide { unsigned, signed, short }),
    ];
    leaf.prop_recursive(4, 24, 3, |inner| {
        let pair = prop::array::uniform2(inner.clone().prop_map(|tree| Wrapped(tree.into())));
        prop_oneof![
            prop::option::of(inner.clone().prop_map(Box::new)).prop_map(Tree::Maybe),
            prop::collection::vec(inner.clone(), 0..3).prop_map(Tree::Many),
            prop::collection::btree_map(".{0,3}", inner, 0..3).prop_map(Tree::Named),
            prop::collection::btree_map(any::<u16>(), pair, 0..3).prop_map(Tree::Numbered),
        ]
    })
}

/// As a reader has it, after it was written a value at a time.
fn stored<T: Serialize>(values: &[T]) -> Description {
    let (mut writer, mut reader) = (Description::default(), Description::default());
    for value in values {
        writer.add(Part::State, value);
        writer.take_news().iter().for_each(|news| reader.read_news(news).unwrap());
        assert_eq!(writer.take_news(), None);
    }
    reader
}

fn converted<T: Serialize + DeserializeOwned>(old: &impl Serialize) -> Result<T, String> {
    let bytes = stored(&[old]).convert::<T>(Part::State, &mut &encode(old)[..])?;
    Ok(postcard::from_bytes(&bytes).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Default::default() })]

    #[test]
    fn bytes_read_as_serde_json_shows_their_value_and_give_it_back(trees in prop::collection::vec(tree(), 1..5)) {
        let description = stored(&trees);
        for tree in &trees {
            let bytes = encode(tree);
            prop_assert_eq!(description.to_json(Part::State, &bytes), serde_json::to_string(tree).ok());
            let value = Value::read(&description.0[Part::State as usize], &mut Reader(&bytes)).unwrap();
            prop_assert_eq!(&Tree::deserialize(value).unwrap(), tree);
        }
    }
}

#[test]
fn an_fx_shows_as_its_decimal_and_any_key_as_text() {
    let value = (vec![fx!(-1.5)], BTreeMap::from([((1, "a"), Some(vec3!(0, 0.25, 2)))]), u128::MAX);
    let expected = format!(r#"[[-1.5],{{"[1,a]":{{"x":0,"y":0.25,"z":2}}}},{}]"#, u128::MAX);
    assert_eq!(stored(&[&value]).to_json(Part::State, &encode(&value)), Some(expected));
}

#[test]
fn a_variant_that_was_never_seen_is_not_guessed_at() {
    let description = stored(&[Tree::Bare]);
    assert!(description.reads(Part::State, &encode(&Tree::Bare)));
    assert_eq!(description.to_json(Part::State, &encode(&Tree::Flag(true))), None);
}

#[test]
fn fields_are_matched_by_name_even_where_the_old_bytes_would_read() {
    #[derive(Serialize)]
    struct Old {
        score: u8,
        lives: u8,
        gone: Tree,
        aim: Vec3,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct New {
        lives: u32,
        #[serde(default)]
        bonus: u8,
        score: u8,
        aim: Vec3,
    }
    let old = Old { score: 3, lives: 9, gone: Tree::Bare, aim: Vec3::Y };
    assert!(postcard::from_bytes::<New>(&encode(&old)).is_ok());
    assert_eq!(converted(&old), Ok(New { lives: 9, bonus: 0, score: 3, aim: Vec3::Y }));
}

#[test]
fn a_new_field_without_a_default_is_named() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Config {
        #[serde(default)]
        laps: u8,
        gravity: Fx,
    }
    assert_eq!(converted::<Config>(&()), Err("missing field `gravity`".into()));
}

#[test]
fn the_engines_own_types_come_through_beside_a_new_field() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Kept(Vec<Edit>, #[serde(default)] u8);
    let hull = Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    let door = Object::new(hull).named("door").joint(Joint::hinge().limits(fx!(0), fx!(90)));
    let edits = vec![Edit::Spawn(Spawner::AUTHORITY, door.into()), Edit::Batch(vec![Edit::Remove(ObjectId::new(1))])];
    assert_eq!(converted(&(&edits,)), Ok(Kept(edits, 0)));
}

#[test]
fn endless_lists_and_endless_depth_are_refused() {
    assert_eq!(stored(&[vec![()]]).to_json(Part::State, &encode(&u64::MAX)), None);
    let deep = (0..300).fold(Tree::Bare, |inner, _| Tree::Maybe(Some(inner.into())));
    assert_eq!(stored(&[&deep]).to_json(Part::State, &encode(&deep)), None);
    let option_of = [1, encode(&layout::Kind::Option)[0], 1, 0, 0];
    assert!(Description::default().read_news(&option_of.repeat(100_000)).is_err());
}

#[test]
fn an_integer_does_not_become_the_bits_of_an_fx_or_the_other_way() {
    #[derive(Serialize, Deserialize)]
    struct Tuning<T> {
        speed: T,
    }
    fn converts<Old: Serialize, New: Serialize + DeserializeOwned>(speed: Old) -> bool {
        let old = Tuning { speed };
        stored(&[&old]).convert::<Tuning<New>>(Part::State, &mut &encode(&old)[..]).is_ok()
    }
    assert!(!converts::<i64, Fx>(5) && !converts::<Fx, i64>(fx!(5)) && !converts::<u8, Option<Fx>>(5));
    assert!(!converts::<[i32; 2], Vec<Fx>>([1, 2]) && !converts::<(Fx, i32), (Fx, Fx)>((fx!(1), 2)));
    assert!(
        converts::<u8, i64>(5) && converts::<Fx, Option<Fx>>(fx!(5)) && converts::<(Fx, u8), (Fx, i64)>((fx!(1), 2))
    );
}
