//! Findings as SARIF 2.1.0, which editors and code review tools read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::text::level;
use super::{Finding, Remark, Report};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// What a path cannot hold as it is in a URI.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl Report {
    /// What `check --format sarif` prints. Only what needs attention is a result.
    pub fn to_sarif(&self) -> String {
        let findings: Vec<_> = self.findings.iter().filter(|finding| finding.verdict.needs_attention()).collect();
        let checks: std::collections::BTreeSet<_> = self.findings.iter().map(|finding| finding.check).collect();
        let rules: Value = checks.into_iter().map(|check| json!({ "id": check })).collect();
        let run = json!({
            "tool": { "driver": { "name": "ascribe", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": findings.into_iter().map(|finding| self.result(finding)).collect::<Value>(),
        });
        format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
    }

    fn result(&self, finding: &Finding) -> Value {
        let mut result = json!({
            "ruleId": finding.check,
            "level": level(finding.verdict),
            "message": { "text": finding.remark.message },
            "locations": [self.location(&finding.remark)],
            "properties": { "verdict": finding.verdict.to_string() },
        });
        if let Some(last) = finding.trace.last() {
            // A flow ends where the result is.
            let is_elsewhere = (&last.function, &last.source) != (&finding.remark.function, &finding.remark.source);
            let steps = finding.trace.iter().chain(is_elsewhere.then_some(&finding.remark)).map(|step| {
                let mut location = self.location(step);
                location["message"] = json!({ "text": step.message });
                json!({ "location": location })
            });
            result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps.collect::<Value>() }] }]);
        }
        result
    }

    fn location(&self, remark: &Remark) -> Value {
        let file = remark.source.as_ref().map_or(&self.module, |source| &source.file);
        let scheme = if file.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(file, RESERVED));
        let mut physical = json!({ "artifactLocation": { "uri": uri } });
        if let Some(source) = &remark.source {
            physical["region"] = json!({ "startLine": source.line });
            if source.column > 0 {
                physical["region"]["startColumn"] = json!(source.column);
            }
        }
        json!({
            "physicalLocation": physical,
            "logicalLocations": [{ "fullyQualifiedName": remark.function, "kind": "function" }],
        })
    }
}
