// A form's controls as a tool's parameters: their schema, and their values.

/** @import { ObjectSchema } from "./types.js" */

/** @typedef {HTMLInputElement} Control A select or a text area is used by what it shares with one. */

/**
 * A parameter, and the enabled controls that have its name.
 *
 * @typedef {object} Field
 * @property {string} name
 * @property {any} schema
 * @property {[Control, ...Control[]]} controls
 * @property {Control[]} fillable Those that an agent may fill in. Without any, the page supplies the value.
 */

/** @type {(form: HTMLFormElement) => Control[]} A control named "elements" hides the form's own property. */
export const elementsOf = (form) => [...Reflect.get(Object.getPrototypeOf(form), "elements", form)];

/** @type {(form: HTMLFormElement, schema: ObjectSchema) => Field[]} In the form's order. */
export function fieldsOf(form, { properties = {} }) {
  /** @type {Map<string, Field["controls"]>} */
  const byName = new Map();
  for (const control of elementsOf(form)) {
    const name = control.getAttribute("name") ?? "";
    if (!Object.hasOwn(properties, name) || control.matches("fieldset, output, object, :disabled")) continue;
    if (!byName.get(name)?.push(control)) byName.set(name, [control]);
  }
  return [...byName].map(([name, controls]) => ({
    name,
    schema: properties[name],
    controls,
    fillable: controls.filter(isFillable),
  }));
}

/** @param {Control} control A custom element may lack any of these properties. */
const isFillable = (control) =>
  "value" in control &&
  !control.readOnly &&
  !cancels(control) &&
  !/^(hidden|file|button|reset|image)$/.test(control.type);

/** @param {Control} control */
export const isBox = ({ type }) => type === "checkbox" || type === "radio";

/** @param {Control} control */
export const isButton = (control) => control.type === "submit" && control.matches("button, input");

/** @param {{ type: string | undefined }} control */
export const isTime = ({ type }) => type === "datetime-local" || type === "time";

/** @param {Field} field */
export const isSwitch = ({ schema, controls }) =>
  typesOf(schema).includes("boolean") && controls.some(({ type }) => type === "checkbox");

/** @param {HTMLElement | null} button Whether it closes the form's dialog without doing what the form does. */
export const cancels = (button) =>
  Boolean(button?.matches("[formmethod=dialog], form[method=dialog] :is([formnovalidate], button[value=cancel])"));

/** @type {(form: HTMLFormElement, input: Record<string, unknown>) => Control | undefined} The button that `input` names, or the first. */
export function submitterFor(form, input) {
  const buttons = elementsOf(form).filter((it) => isButton(it) && !cancels(it));
  return buttons.find(({ name, value }) => Object.hasOwn(input, name) && String(input[name]) === value) ?? buttons[0];
}

/** @type {(schema: any) => any[]} */
const branchesOf = (schema) => (schema ? [schema, ...(schema.anyOf ?? schema.oneOf ?? []).flatMap(branchesOf)] : []);

/** @type {(schema: any) => string[]} */
export const typesOf = (schema) => branchesOf(schema).flatMap((branch) => branch.type ?? []);

/** @type {(schema: any, keyword: string) => any} */
const keywordOf = (schema, keyword) => branchesOf(schema).find((branch) => keyword in branch)?.[keyword];

/** @type {(control: Control) => HTMLOptionElement[] | undefined} */
export const optionsOf = (control) => (control instanceof HTMLSelectElement ? [...control.options] : undefined);

/** @type {(field: Field) => { value: string, label: string }[] | undefined} What it can be, if that is a list. */
export function choicesOf(field) {
  if (isSwitch(field) || !field.fillable.every((it) => isBox(it) || isButton(it) || optionsOf(it))) return undefined;
  /** @param {Control} control */
  const offeredBy = (control) =>
    optionsOf(control)?.filter((option) => !option.matches(":disabled")) ?? {
      value: control.value,
      label: labelOf(control),
    };
  return field.fillable.flatMap(offeredBy).filter(({ value }) => value !== "");
}

/** @param {Control} control */
export const labelOf = (control) =>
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
  const fields = fieldsOf(form, schema).filter((field) => field.fillable.length);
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
  const control = field.fillable[0] ?? field.controls[0];
  const schema = structuredClone(field.schema);
  const choices = choicesOf(field);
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
  if (typesOf(item).includes("string")) {
    if (control.minLength > 0) item.minLength = Math.max(control.minLength, item.minLength ?? 0);
    if (control.maxLength >= 0) item.maxLength = Math.min(control.maxLength, item.maxLength ?? Infinity);
    if (control.pattern) item.pattern ??= `^(?:${control.pattern})$`;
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
      const isMissing = required && sent && field.fillable.length && !Object.hasOwn(sent, field.name);
      return [field.name, isMissing ? undefined : readField(field, data.getAll(field.name), required)];
    }),
  );
}

/** @type {(field: Field, values: FormDataEntryValue[], required: boolean | undefined) => unknown} */
function readField(field, values, required) {
  const { schema, controls } = field;
  const { type } = controls[0];
  const types = typesOf(schema);
  if (isSwitch(field)) return controls.some((box) => box.checked);
  if (types.includes("array")) {
    const list = values
      .filter((value) => value !== "")
      .map((value, at) => convert(value, schema.prefixItems?.[at] ?? keywordOf(schema, "items"), type));
    // Left out, a list with nothing ticked would get the default's items back.
    const unticked = schema.default?.length && /^(checkbox|select-multiple)$/.test(type);
    return list.length || required || unticked ? list : undefined;
  }
  // Beside radio buttons there may be a text box for "other", which is left empty.
  const value = values.findLast((it) => it !== "") ?? values[0];
  if (value === undefined || (value === "" && !(required && types.includes("string")))) return undefined;
  return convert(value, schema, type);
}

/** @type {(value: FormDataEntryValue, schema: any, controlType?: string) => unknown} */
function convert(value, schema, controlType) {
  const types = typesOf(schema);
  if (typeof value !== "string") return value;
  if (value && isTime({ type: controlType })) return completeTime(value, schema);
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
