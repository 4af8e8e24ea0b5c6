// The scenarios and checks of the official suite that do not apply, under the reason. `*` stands for any text.

export const SKIPPED = {
  "`fallback` does not pass on subscriptions, so the server does not offer them.": [
    "resources-subscribe",
    "resources-unsubscribe",
  ],
  "They need logging, sampling or roots, which MCP has deprecated and a tool cannot use.": [
    "logging-set-level",
    "tools-call-with-logging",
    "tools-call-sampling",
    "input-required-result-basic-sampling",
    "input-required-result-basic-list-roots",
    "input-required-result-multiple-input-requests",
    "input-required-result-capability-check",
  ],
  "They need a tool that asks with a given key or given fields, or twice. `confirm` asks once, without fields.": [
    "elicitation-sep1034-defaults",
    "elicitation-sep1330-enums",
    "input-required-result-basic-elicitation",
    "input-required-result-multi-round",
  ],
  "It sends answers to a question that was never asked, and wants the tool to run. `confirm` asks instead.": [
    "input-required-result-ignore-extra-params",
  ],
  "It wants `$schema`, `$anchor` and `if` listed as written. Ours come from Rust types, in a portable form.": [
    "json-schema-2020-12",
  ],
  "Streams are not resumable, which is optional.": ["server-sse-polling"],
  "The server does not offer the extensions for tasks and skills.": ["tasks-*", "sep-2640-*"],
  "They need a tool that requires sampling. A `confirm` tool that cannot ask fails with text that the agent can read, not with error -32021.":
    ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"],
};
