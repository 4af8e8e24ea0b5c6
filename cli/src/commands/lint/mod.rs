//! `cargo webmcp lint`: reports what will trip a model or a client.

mod apps;
mod levels;
mod rules;

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;
use webmcp_tool_core::description::ToolDescription;
use webmcp_tool_core::schema::Problem;

use self::levels::{Level, Levels, Unknown};
use self::rules::LINTS;
use crate::cargo::options::CargoOptions;
use crate::cargo::project::Project;
use crate::cargo::settings::LintSettings;
use crate::describe::{Examined, Fault};
use crate::model::{Tool, Toolset};
use crate::pipeline;
use crate::shell::{self, BOLD, ERROR, NOTE, WARNING};

#[derive(clap::Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp lint", "warn, and fail only on errors"),
    ("cargo webmcp lint --deny warnings", "in CI: fail on warnings too"),
    ("cargo webmcp lint -A long_description --json", "leave a lint out, and print JSON"),
]))]
pub struct Args {
    /// Do not report this lint. For one tool, write #[webmcp_tool(allow(LINT))]
    #[arg(short = 'A', long, value_name = "LINT", value_delimiter = ',')]
    allow: Vec<String>,

    /// Warn about this lint, even if it is off by default
    #[arg(short = 'W', long, value_name = "LINT", value_delimiter = ',')]
    warn: Vec<String>,

    /// Fail on this lint, or with `warnings` on every warning
    #[arg(short = 'D', long, value_name = "LINT", value_delimiter = ',')]
    deny: Vec<String>,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,

    /// Compile for this machine, for a crate that does not compile to wasm
    #[arg(long)]
    native: bool,

    #[command(flatten)]
    cargo: CargoOptions,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Finding {
    level: Level,
    lint: &'static str,
    tool: String,
    /// `src/lib.rs:12`
    location: String,
    message: String,
    fix: String,
}

pub fn run(Args { allow, warn, deny, json, native, cargo }: Args) -> Result<()> {
    let project = Project::load(&cargo)?;
    let levels = Levels::new(&project.settings.lint, &LintSettings { allow, warn, deny })?;
    let mut findings = Findings { project: &project, list: Vec::new() };
    let Examined { toolsets, mut faults, .. } = pipeline::examine(&project, native)?;
    if project.settings.openai_strict {
        faults.extend(pipeline::strict_manifest(&toolsets).1);
    }
    faults.into_iter().for_each(|fault| findings.add_fault(fault));
    for toolset in &toolsets {
        toolset.tools.iter().for_each(|tool| findings.check(tool, toolset, &levels));
    }

    // A tool may be in several toolsets.
    let mut seen = HashSet::new();
    findings.list.retain(|finding| seen.insert(finding.clone()));
    report(&findings.list, json)
}

struct Findings<'a> {
    project: &'a Project,
    list: Vec<Finding>,
}

impl Findings<'_> {
    /// A fault in a state is reported under the name of its toolset.
    fn add_fault(&mut self, Fault { toolset, tool, location, problem }: Fault) {
        let Problem { path, message, fix } = problem;
        self.list.push(Finding {
            level: Level::Error,
            lint: "schema",
            tool: tool.unwrap_or(toolset),
            location: self.project.locate(&location),
            message: if path.is_empty() { message } else { format!("at `{path}`: {message}") },
            fix,
        });
    }

    fn check(&mut self, tool: &Tool, toolset: &Toolset, levels: &Levels) {
        let subject = rules::Subject::new(tool, toolset);
        let mut allowed = Vec::new();
        // That one is no lint's name, but lets generation go on.
        for name in tool.description.allow.iter().filter(|it| *it != "unenforced_rule") {
            match levels::find(name) {
                Ok(lint) => allowed.push(lint.name),
                Err(Unknown { message, fix }) => {
                    self.add(Level::Error, "unknown_lint", &tool.description, message, &fix);
                }
            }
        }
        for lint in LINTS.iter().filter(|lint| !allowed.contains(&lint.name)) {
            let level = levels.of(lint);
            if level != Level::Allow {
                for message in (lint.check)(&subject) {
                    self.add(level, lint.name, &tool.description, message, lint.fix);
                }
            }
        }
    }

    fn add(
        &mut self,
        level: Level,
        lint: &'static str,
        tool: &ToolDescription,
        message: String,
        fix: &str,
    ) {
        let location = self.project.locate(&tool.location);
        let (tool, fix) = (tool.name.to_string(), fix.to_owned());
        self.list.push(Finding { level, lint, tool, location, message, fix });
    }
}

fn report(findings: &[Finding], as_json: bool) -> Result<()> {
    let errors = findings.iter().filter(|finding| finding.level == Level::Error).count();
    let warnings = findings.len() - errors;
    let mut stdout = anstream::stdout();
    if as_json {
        writeln!(
            stdout,
            "{:#}",
            json!({ "errors": errors, "warnings": warnings, "findings": findings })
        )?;
    } else {
        for Finding { level, lint, tool, location, message, fix } in findings {
            let (style, level) =
                if *level == Level::Error { (ERROR, "error") } else { (WARNING, "warning") };
            writeln!(stdout, "{style}{level}[{lint}]{style:#}{BOLD}: {tool}: {message}{BOLD:#}")?;
            writeln!(stdout, "  {NOTE}-->{NOTE:#} {location}")?;
            writeln!(stdout, "  {NOTE}help{NOTE:#}: {fix}\n")?;
        }
    }
    let warned = shell::count(warnings, "warning");
    if errors > 0 {
        bail!("lint found {} and {warned}", shell::count(errors, "error"));
    }
    shell::status("Finished", format!("lint with {warned}"));
    Ok(())
}
