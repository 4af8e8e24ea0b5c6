// Between a form's controls and a tool's arguments.

import { ToolError } from "./register.js";

/** @import { ObjectSchema } from "./types.js" */

/** @typedef {HTMLInputElement} Control A select or a text area is used by what it shares with one. */

/**
 * A parameter, and the enabled controls that have its name.
 *
 * @typedef {object} Field
 * @property {string} name
 * @property {any} schema
 * @property {[Control, ...Control[]]} controls
 * @property {boolean} isOpen An agent may fill it in. Otherwise the page supplies it.
 */

/** @type {(form: HTMLFormElement) => Control[]} A control named "elements" hides the form's own property. */
const elementsOf = (form) => [...Reflect.get(Object.getPrototypeOf(form), "elements", form)];

/** @type {(form: HTMLFormElement, schema: ObjectSchema) => Field[]} In the form's order. */
function fieldsOf(form, { properties = {} }) {
  const usable = elementsOf(form).filter((it) => Object.hasOwn(properties, it.name) && it.matches(NAMED));
  return [...new Set(usable.map(({ name }) => name))].map((name) => {
    const controls = /** @type {Field["controls"]} */ (usable.filter((it) => it.name === name));
    return { name, schema: properties[name], controls, isOpen: controls.some(isOpen) };
  });
}

const NAMED = ":is(input, select, textarea, button):not(:disabled)";

/** @param {Control} control */
const isOpen = (control) => !control.readOnly && !/^(hidden|file|submit|button|reset|image)$/.test(control.type);

/** @param {Control} control */
const isBox = (control) => control.type === "checkbox" || control.type === "radio";

/** @param {Field} field */
const isSwitch = ({ schema, controls }) =>
  typesOf(schema).includes("boolean") && controls.some(({ type }) => type === "checkbox");

/** @type {(schema: any) => any[]} */
const branchesOf = (schema) => (schema ? [schema, ...(schema.anyOf ?? schema.oneOf ?? []).flatMap(branchesOf)] : []);

/** @type {(schema: any) => string[]} */
export const typesOf = (schema) => branchesOf(schema).flatMap((branch) => branch.type ?? []);

/** @type {(schema: any, keyword: string) => any} */
const keywordOf = (schema, keyword) => branchesOf(schema).find((branch) => keyword in branch)?.[keyword];

/** @type {(control: Control) => HTMLOptionElement[] | undefined} */
const optionsOf = (control) => (control instanceof HTMLSelectElement ? [...control.options] : undefined);

/** @type {(field: Field) => { value: string, label: string }[] | undefined} What it can be, if that is a list. */
function choicesOf(field) {
  const controls = field.controls.filter(isOpen);
  if (isSwitch(field) || !controls.every((control) => isBox(control) || optionsOf(control))) return undefined;
  return controls
    .flatMap((it) => optionsOf(it)?.filter((option) => !option.disabled) ?? { value: it.value, label: labelOf(it) })
    .filter(({ value }) => value !== "");
}

/** @param {Control} control */
const labelOf = (control) =>
  [...(control.labels?.[0]?.childNodes ?? [])]
    .map((node) => (node.contains(control) ? "" : node.textContent))
    .join("")
    .trim();

/**
 * What an agent may send: Rust's schema for the fields that it can fill in, narrowed by their controls.
 *
 * @type {(form: HTMLFormElement, schema: ObjectSchema) => ObjectSchema}
 */
export function describe(form, schema) {
  const fields = fieldsOf(form, schema).filter((field) => field.isOpen);
  const needed = fields.filter((it) => schema.required?.includes(it.name) || it.controls.some((one) => one.required));
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, describeField(field)])),
    required: needed.map(({ name }) => name),
    additionalProperties: false,
    ...(Boolean(schema.$defs) && { $defs: schema.$defs }),
  };
}

/** @param {Field} field */
function describeField(field) {
  const [[control], schema, choices] = [field.controls, structuredClone(field.schema), choicesOf(field)];
  const item = keywordOf(schema, "items") ?? schema;
  const label = field.controls.length === 1 && labelOf(control);
  const words = [schema.description ?? control.getAttribute("toolparamdescription") ?? label];
  if (choices?.length) {
    const allowed = keywordOf(item, "enum");
    const values = choices.map(({ value }) => convert(value, item));
    item.enum = allowed ? values.filter((value) => allowed.includes(value)) : values;
    const named = choices.filter(({ value, label }) => label && label.toLowerCase() !== value.toLowerCase());
    words.push(...named.map(({ value, label }) => `${value}: ${label}`));
  }
  if (/^(number|range)$/.test(control.type)) {
    if (control.min) item.minimum = Math.max(Number(control.min), item.minimum ?? -Infinity);
    if (control.max) item.maximum = Math.min(Number(control.max), item.maximum ?? Infinity);
  }
  const description = words.filter(Boolean).join("\n");
  return description ? { ...schema, description } : schema;
}

/**
 * The arguments that the form holds. Text that does not fit its type is passed on, for Rust to refuse.
 *
 * @param {HTMLFormElement} form
 * @param {ObjectSchema} schema
 * @param {HTMLElement | null} submitter
 * @param {object} [sent] What an agent sent. A required field that it left out stays out, whatever the form shows.
 */
export function read(form, schema, submitter, sent) {
  const data = new FormData(form, submitter);
  return Object.fromEntries(
    fieldsOf(form, schema).map((field) => {
      const required = schema.required?.includes(field.name);
      const isMissing = required && sent && field.isOpen && !Object.hasOwn(sent, field.name);
      return [field.name, isMissing ? undefined : readField(field, data.getAll(field.name), required)];
    }),
  );
}

/** @type {(field: Field, values: FormDataEntryValue[], required: boolean | undefined) => unknown} */
function readField(field, values, required) {
  const { schema, controls } = field;
  const [[{ type }], types] = [controls, typesOf(schema)];
  if (isSwitch(field)) return controls.some((box) => box.checked);
  if (types.includes("array")) {
    const list = values
      .filter((value) => value !== "")
      .map((value, at) => convert(value, schema.prefixItems?.[at] ?? keywordOf(schema, "items"), type));
    // Left out, a list with nothing ticked would get the default's items back.
    const unticked = schema.default?.length && /^(checkbox|select-multiple)$/.test(type);
    return list.length || required || unticked ? list : undefined;
  }
  const value = values.at(-1);
  if (value === undefined || (value === "" && !(required && types.includes("string")))) return undefined;
  return convert(value, schema, type);
}

/** @type {(value: FormDataEntryValue, schema: any, controlType?: string) => unknown} */
function convert(value, schema, controlType) {
  const types = typesOf(schema);
  if (typeof value !== "string") return value;
  if (value && (controlType === "datetime-local" || controlType === "time")) return completeTime(value, schema);
  if (types.includes("string")) return value;
  if (types.includes("boolean") && /^(true|false)$/.test(value)) return value === "true";
  const numeric = types.includes("number") || types.includes("integer");
  return numeric && /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(value) ? Number(value) : value;
}

/** @type {(text: string, schema: any) => string} A control leaves out seconds that are zero, and the offset. */
function completeTime(text, schema) {
  const [pattern, full] = [keywordOf(schema, "pattern"), /(^|T)\d\d:\d\d$/.test(text) ? `${text}:00` : text];
  if (keywordOf(schema, "format") !== "date-time" || !text.includes("T"))
    return pattern && !new RegExp(pattern, "u").test(text) ? full : text;
  const behind = Math.round((new Date(full).getTime() - Date.parse(`${full}Z`)) / 60_000);
  return full + (behind > 0 ? "-" : "+") + new Date(Math.abs(behind) * 60_000).toISOString().slice(11, 16);
}

/**
 * Puts an agent's arguments in the controls. A field that it leaves out gets Rust's default or else the
 * form's, and never what the person or an earlier call has put there.
 *
 * @type {(form: HTMLFormElement, schema: ObjectSchema, input: Record<string, unknown>) => void}
 */
export function fill(form, schema, input) {
  const open = () => fieldsOf(form, schema).filter((field) => field.isOpen);
  const [done, faults] = [new Set(), /** @type {string[]} */ ([])];
  // Looked up afresh, since one control's value may enable the next or give it its options.
  for (let field; (field = open().find(({ name }) => !done.has(name))); done.add(field.name)) {
    const value = Object.hasOwn(input, field.name) ? (input[field.name] ?? undefined) : undefined;
    const meant = value ?? field.schema.default ?? undefined;
    if (meant !== undefined && fillField(field, meant)) continue;
    if (value === undefined) field.controls.filter(isOpen).forEach(reset);
    else faults.push(`${field.name}: ${expectation(field)}`);
  }
  for (const name of Object.keys(input).filter((it) => !done.has(it)))
    faults.push(`${name}: the form has no such field to fill in. It has ${[...done].join(", ") || "none"}`);
  if (faults.length) throw invalid(faults);
}

/** @type {(field: Field, value: unknown) => boolean} Whether the controls now hold that value. */
function fillField(field, value) {
  const controls = field.controls.filter(isOpen);
  const items = Array.isArray(value) && typesOf(field.schema).includes("array") ? value : [value];
  const texts = items.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  const [choices, [first = ""]] = [choicesOf(field), texts];
  if (isSwitch(field)) {
    for (const control of controls) check(control, first === "true");
    return /^(true|false)$/.test(first);
  }
  if (!choices) return texts.length <= controls.length && controls.every((it, at) => write(it, texts[at] ?? ""));
  // Several single selects take one item each.
  const isPositional = controls.every(({ type }) => type === "select-one");
  controls.forEach((control, at) => {
    if (isBox(control)) check(control, texts.includes(control.value));
    else select(control, (option) => (isPositional ? [texts[at] ?? ""] : texts).includes(option.value));
  });
  /** @type {(control: Control) => { value: string }[]} */
  const chosenIn = (it) => optionsOf(it)?.filter((one) => one.selected && !one.disabled) ?? (it.checked ? [it] : []);
  const key = (/** @type {string[]} */ values) => JSON.stringify(values.filter(Boolean).sort());
  return key(controls.flatMap(chosenIn).map((it) => it.value)) === key(texts);
}

/** @param {Field} field */
function expectation(field) {
  const choices = choicesOf(field)?.map(({ value }) => JSON.stringify(value));
  if (choices) return `the form offers ${choices.join(", ") || "nothing"}`;
  return `the form's ${field.controls[0].type} control cannot hold this value`;
}

/** @type {(control: Control, text: string) => boolean} */
function write(control, text) {
  const isTime = control.type === "datetime-local" || control.type === "time";
  const instant = control.type === "datetime-local" && /T.*[Z+-]/i.test(text) && new Date(text);
  const local = instant && new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toJSON()?.slice(0, -1);
  change(control, "value", local || text);
  // By default these controls take only whole minutes.
  if (isTime && control.validity.stepMismatch && !control.step) control.step = "any";
  if (isTime) return Boolean(control.value) === Boolean(text);
  return control.value.toLowerCase() === text.toLowerCase().replace(/\r\n?/g, "\n");
}

/** @type {(control: Control, checked: boolean) => void} React hears of a box only by its click. */
function check(control, checked) {
  if (control.checked !== checked && (checked || control.type === "checkbox")) control.click();
  else change(control, "checked", checked);
}

/** @type {(control: Control, isChosen: (option: HTMLOptionElement) => boolean) => void} */
function select(control, isChosen) {
  const differing = optionsOf(control)?.filter((option) => option.selected !== isChosen(option)) ?? [];
  for (const option of differing) option.selected = isChosen(option);
  if (differing.length) announce(control);
}

/** @type {<Key extends "value" | "checked">(control: Control, key: Key, value: Control[Key]) => void} */
function change(control, key, value) {
  if (control[key] === value) return;
  // React wraps the element's own setter, and then takes the event for no change.
  Reflect.set(Object.getPrototypeOf(control), key, value, control);
  announce(control);
}

/** @param {Control} control */
function announce(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}

/** @param {Control} control */
function reset(control) {
  if (optionsOf(control)) select(control, (option) => option.defaultSelected);
  else if (isBox(control)) check(control, control.defaultChecked);
  else change(control, "value", control.defaultValue);
}

/** @type {(form: HTMLFormElement, schema: ObjectSchema) => () => void} Gives a function that puts the values back. */
export function remember(form, schema) {
  const controls = fieldsOf(form, schema).flatMap((field) => field.controls.filter(isOpen));
  const steps = controls.map((control) => {
    const [{ value, checked }, selected] = [control, optionsOf(control)?.filter((it) => it.selected)];
    if (selected) return () => select(control, (option) => selected.some((it) => it.value === option.value));
    return isBox(control) ? () => check(control, checked) : () => change(control, "value", value);
  });
  return () => steps.forEach((step) => step());
}

/** @param {HTMLFormElement} form Why a submit did not go through. */
export function problems(form) {
  const faults = elementsOf(form).filter((it) => it.willValidate && !it.validity.valid);
  if (faults.length) return invalid(faults.map((it) => `${it.name || labelOf(it)}: ${it.validationMessage}`));
  return new ToolError("The page stopped the form from being submitted, so the tool did not run.", "unavailable");
}

/** @param {string[]} faults */
const invalid = (faults) => new ToolError(`Invalid arguments:\n- ${faults.join("\n- ")}`, "invalid");
