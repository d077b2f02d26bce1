//! Findings as JSON.

use serde_json::{Value, json};

use super::{Finding, Remark, Report};

impl Report {
    /// What `check --format json` prints.
    pub fn to_json(&self) -> String {
        let findings: Value = self.findings.iter().map(finding).collect();
        let given_up = self.statistics.given_up();
        format!("{:#}\n", json!({ "version": 1, "module": self.module, "given_up": given_up, "findings": findings }))
    }
}

fn finding(finding: &Finding) -> Value {
    let mut entry = remark(&finding.remark);
    entry["check"] = json!(finding.check);
    entry["callee"] = json!(finding.callee);
    entry["verdict"] = json!(finding.verdict.to_string());
    entry["trace"] = finding.trace.iter().map(remark).collect();
    entry
}

fn remark(Remark { message, function, source }: &Remark) -> Value {
    let source = source.as_ref().map(|at| json!({ "file": at.file, "line": at.line, "column": at.column }));
    json!({ "message": message, "function": function, "source": source })
}
