//! The part of FileCheck's language that the tests use: `CHECK`, `-LABEL`, `-NEXT`, `-SAME`, `-NOT` and `{{regex}}`.

use regex::Regex;

struct Directive<'a> {
    kind: &'a str,
    line: &'a str,
    pattern: Regex,
}

fn directive(line: &str) -> Option<Directive<'_>> {
    let (kind, mut rest) = line.trim_start().strip_prefix("; CHECK")?.split_once(':')?;
    assert!(["", "-LABEL", "-NEXT", "-SAME", "-NOT"].contains(&kind), "unknown directive: {line}");
    let (mut pattern, literal) = (String::from("(?m)"), |text: &str| regex::escape(text).replace(' ', " +"));
    rest = rest.trim();
    while let Some((before, after)) = rest.split_once("{{") {
        let (regex, after) = after.split_once("}}").expect("an open {{");
        pattern += &format!("{}(?:{regex})", literal(before));
        rest = after;
    }
    Some(Directive { kind, line: line.trim(), pattern: Regex::new(&(pattern + &literal(rest))).unwrap() })
}

/// Matches the directives in `source` against `output`, in order. A label ends the stretch that those before it see.
pub fn check_patterns(source: &str, output: &str) -> Result<(), String> {
    let directives: Vec<_> = source.lines().filter_map(directive).collect();
    let mut start = 0;
    for group in directives.split_inclusive(|directive| directive.kind == "-LABEL") {
        let label = group.last().filter(|last| last.kind == "-LABEL");
        let found = label.map(|label| label.pattern.find_at(output, start).ok_or(format!("not found: {}", label.line)));
        let end = found.transpose()?.map_or(output.len(), |found| found.end());
        check_group(group, &output[..end], start)?;
        start = end;
    }
    Ok(())
}

fn check_group(group: &[Directive<'_>], output: &str, mut position: usize) -> Result<(), String> {
    let mut forbidden: Vec<&Directive<'_>> = Vec::new();
    let forbid = |forbidden: &[&Directive<'_>], gap: &str| {
        forbidden.iter().find(|not| not.pattern.is_match(gap)).map_or(Ok(()), |not| Err(format!("found: {}", not.line)))
    };
    for directive in group {
        if directive.kind == "-NOT" {
            forbidden.push(directive);
            continue;
        }
        let found = directive.pattern.find_at(output, position).ok_or(format!("not found: {}", directive.line))?;
        let gap = &output[position..found.start()];
        if matches!((directive.kind, gap.matches('\n').count()), ("-SAME", 1..) | ("-NEXT", 0 | 2..)) {
            return Err(format!("on the wrong line: {}", directive.line));
        }
        forbid(&std::mem::take(&mut forbidden), gap)?;
        position = found.end();
    }
    forbid(&forbidden, &output[position..])
}
