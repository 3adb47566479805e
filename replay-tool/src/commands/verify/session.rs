//! A session's replays against each other.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use lockjoint_netcode::replay::Cause;
use serde::Serialize;
use serde_json::value::to_raw_value;

use super::case::{Case, caught};
use super::plan::Member;
use crate::code::Code;
use crate::commands::diff::{self, Compared};
use crate::console::printable;
use crate::failure::Exit;
use crate::report::divergence::{self, Finding};
use crate::report::{hex, next};

/// The text gives this many differing pairs in full. The JSON has them all.
const PAIRS_IN_FULL: usize = 3;

#[derive(Serialize)]
struct PairJson<'a> {
    session: &'a str,
    files: [&'a str; 2],
    /// `None` if they have no tick in common.
    ok: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fork: Option<u64>,
    divergence: Option<divergence::Json<'a>>,
    commands: &'a [String],
}

/// The first of `members` is the most trusted.
pub fn check(members: &[&Member], code: &Code) -> Case {
    let (started, session) = (Instant::now(), hex(members[0].session.unwrap_or_default()));
    let mut case = Case::new(&members[0].path, Exit::Agreed, "", String::new(), None::<()>);
    let (mut reports, mut compared, mut forks) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for [a, b] in pairs(members) {
        let (exit, summary, report) = match caught(b, || diff::compare([a, b], code)) {
            Ok(Compared { replays, comparison, finding, shares_play, .. }) => {
                let ticks = comparison.divergence.as_ref().map(next::ticks_of);
                let commands = ticks.map(|ticks| next::commands(&[a, b], ticks, &replays[0], code)).unwrap_or_default();
                forks.extend(comparison.fork);
                let (files, divergence) = ([a, b].map(Path::to_string_lossy), finding.as_ref().map(Finding::json));
                let ok = if finding.is_some() { Some(false) } else { shares_play.then_some(true) };
                let json = PairJson {
                    session: &session,
                    files: [&files[0], &files[1]],
                    ok,
                    fork: comparison.fork,
                    divergence,
                    commands: &commands,
                };
                case.json.extend(to_raw_value(&json).ok());
                compared.extend([a, b].into_iter().filter(|_| shares_play));
                let Some(finding) = finding else { continue };
                let mut report = finding.error();
                // One host fixes one log, so these are two matches under one id.
                if finding.divergence.cause == Cause::Input {
                    report.help("simulated matches with equal plans share an id: give each its own Plan::seed");
                }
                next::advise(&mut report, &commands);
                (diff::exit(Some(&finding)), printable(finding.summary()), report.to_string())
            }
            Err(failure) => {
                let unchecked = Case::unchecked(b, &failure);
                case.json.extend(unchecked.json);
                (unchecked.exit, unchecked.summary, unchecked.text)
            }
        };
        if reports.is_empty() {
            (case.path, case.summary) = (b.into(), summary.clone());
        }
        case.exit = case.exit.and(exit);
        let brief = || format!("also {}: {summary}", printable(format_args!("{} and {}", a.display(), b.display())));
        reports.push(if reports.len() < PAIRS_IN_FULL { format!("{report}\n") } else { brief() });
    }

    let (name, reports) = (format!("session {session}"), reports.join("\n"));
    case.is_skipped = case.exit == Exit::Agreed && compared.is_empty();
    let forks = Vec::from_iter(forks.iter().map(u64::to_string)).join(" or ");
    let forked = match forks.is_empty() {
        true => String::new(),
        false => format!(
            "; some follow different hosts from tick {forks}, after a handover, and are compared only up to there"
        ),
    };
    let text = match case.exit {
        Exit::Agreed if case.is_skipped => {
            case.summary =
                format!("its {} replays have no tick in common, and were not compared{forked}", members.len());
            format!("skip {name}: {}", case.summary)
        }
        Exit::Agreed => format!("ok   {name}: {}{forked}", agreement(members, &compared)),
        Exit::BadInput => format!("FAIL {name}: its replays could not all be compared\n{reports}"),
        _ => format!("FAIL {name}: its replays do not all match\n{reports}"),
    };
    Case { name, is_session: true, text, time: started.elapsed(), ..case }
}

/// Claims no more than was compared.
fn agreement(members: &[&Member], compared: &BTreeSet<&Path>) -> String {
    let (matched, alone): (Vec<&Member>, Vec<_>) = members.iter().partition(|member| compared.contains(&*member.path));
    let extent = if matched.iter().all(|member| member.is_whole) { "" } else { ", as far as they can be read" };
    if alone.is_empty() {
        return format!("its {} replays match each other{extent}", members.len());
    }
    let alone = Vec::from_iter(alone.iter().map(|member| printable(member.path.display()))).join(", ");
    format!(
        "{} of its replays match each other{extent}; NOT compared, for lack of a tick in common: {alone}",
        matched.len()
    )
}

/// Each replay with the first. Those that hold ticks which the first lacks are also paired with each other, up to one
/// that covers them.
fn pairs<'a>(members: &[&'a Member]) -> Vec<[&'a Path; 2]> {
    let (mut references, mut pairs) = (Vec::<&Member>::new(), Vec::new());
    for &member in members {
        let cover = references.iter().position(|reference| reference.covers(member));
        let partners = &references[..cover.map_or(references.len(), |at| at + 1)];
        pairs.extend(partners.iter().map(|&partner| [&*partner.path, &*member.path]));
        references.extend(cover.is_none().then_some(member));
    }
    pairs
}
