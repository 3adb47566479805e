//! The results as JUnit XML, which CI services show as tests.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::case::Case;
use crate::failure::Exit;

/// A divergence is a failure. What could not be checked is an error.
pub fn report(cases: &[Case]) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new("replays");
    suite.set_time(cases.iter().map(|case| case.time).sum());
    suite.add_test_cases(cases.iter().map(|case| {
        let kind = if case.exit == Exit::Diverged { NonSuccessKind::Failure } else { NonSuccessKind::Error };
        let mut status = TestCaseStatus::success();
        if case.is_skipped {
            status = TestCaseStatus::skipped();
            status.set_message(&case.summary);
        } else if case.exit != Exit::Agreed {
            status = TestCaseStatus::non_success(kind);
            status.set_type(case.exit.name()).set_message(&case.summary).set_description(&case.text);
        }
        let mut test = TestCase::new(&case.name, status);
        test.set_classname(if case.is_session { "sessions" } else { "replays" }).set_time(case.time);
        if case.exit == Exit::Agreed {
            test.set_system_out(&case.text);
        }
        test
    }));
    let mut report = Report::new("lockjoint verify");
    report.add_test_suite(suite);
    report.to_string()
}
