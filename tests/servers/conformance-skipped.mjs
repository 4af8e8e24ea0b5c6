// The scenarios and checks of the official suite that do not apply, under the reason. `*` stands for any text.

export const SKIPPED = {
  "A toolset has only tools.": [
    "resources-*",
    "sep-2164-*",
    "prompts-*",
    "completion-*",
    "input-required-result-non-tool-request",
    "sep-2549-prompts-*",
    "sep-2549-resources-*",
  ],
  "They need logging, sampling or roots, which MCP has deprecated.": [
    "logging-*",
    "tools-call-with-logging",
    "tools-call-sampling",
    "input-required-result-basic-sampling",
    "input-required-result-basic-list-roots",
    "input-required-result-capability-check",
  ],
  "An output is JSON and images.": ["tools-call-audio", "tools-call-embedded-resource", "tools-call-mixed-content"],
  "They prescribe a form's name or fields, or several questions. `confirm` asks one, without fields.": [
    "elicitation-*",
    "input-required-result-basic-elicitation",
    "input-required-result-multi*",
    "input-required-result-ignore-extra-params",
  ],
  "It prescribes a schema, and ours come from Rust types.": ["json-schema-2020-12"],
  "Streams are not resumable, which is optional.": ["server-sse-polling"],
  "Extensions.": ["tasks-*", "sep-2640-*"],
  "They need a tool that requires sampling. A `confirm` tool that cannot ask fails with text that the agent can read, not with error -32021.":
    ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"],
};
