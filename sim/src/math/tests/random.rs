use super::{any, cases};
use crate::math::{Fx, Rng};

#[test]
fn the_generator_gives_the_splitmix64_sequence() {
    let mut rng = Rng::new(1_234_567);
    let want = [6_457_827_717_110_365_317, 3_203_168_211_198_807_973, 9_817_491_932_198_370_423];
    assert_eq!([(); 3].map(|()| rng.next_u64()), want);
}

#[test]
fn a_saved_generator_carries_on_the_same() {
    let mut rng = Rng::new(5);
    rng.fraction();
    let mut loaded: Rng = postcard::from_bytes(&postcard::to_allocvec(&rng).unwrap()).unwrap();
    assert_eq!(loaded.next_u64(), rng.next_u64());
}

#[test]
fn draws_stay_within_any_bounds() {
    cases(50_000, |rng| {
        let (a, b) = (any(rng), any(rng));
        let drawn = rng.between(a, b);
        assert!((a.min(b)..a.max(b)).contains(&drawn) || (a == b && drawn == a), "{drawn} from {a} and {b}");
        assert!((Fx::ZERO..Fx::ONE).contains(&rng.fraction()));
        assert_eq!((rng.below(0), rng.below(1)), (0, 0));
    });
}

#[test]
fn draws_are_spread_evenly() {
    let mut counts = [0.0_f64; 10];
    cases(100_000, |rng| counts[rng.below(10) as usize] += 1.0);
    // With nine degrees of freedom, chance exceeds this once in a thousand.
    assert!(counts.iter().map(|count| (count - 10_000.0).powi(2) / 10_000.0).sum::<f64>() < 27.9, "{counts:?}");
}
