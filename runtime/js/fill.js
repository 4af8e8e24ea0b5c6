// Puts an agent's arguments into a form's controls, in a way that frameworks notice.

import { choicesOf, fieldsOf, isBox, isButton, isSwitch, isTime, optionsOf, submitterFor, typesOf } from "./fields.js";
import { ToolError } from "./register.js";
import { byMessage } from "./task.js";

/** @import { Control, Field } from "./fields.js" */
/** @import { ObjectSchema } from "./types.js" */

/**
 * A field that the agent leaves out gets Rust's default or else the form's, and never what the person
 * or an earlier call has put there. Throws unless the form then holds what was sent.
 *
 * @type {(form: HTMLFormElement, schema: ObjectSchema, input: Record<string, unknown>) => Promise<void>}
 */
export async function fill(form, schema, input) {
  const fillable = () => fieldsOf(form, schema).filter((field) => field.fillable.length);
  /** @param {Field} field */
  const sentFor = ({ name }) => (Object.hasOwn(input, name) ? input[name] : undefined);
  /** @param {Field} field */
  const meantFor = (field) => sentFor(field) ?? field.schema.default ?? sentFor(field);

  const done = new Set();
  // Looked up afresh, since one control's value may enable the next or give it its options.
  for (let field; (field = fillable().find(({ name }) => !done.has(name))); done.add(field.name)) {
    const value = meantFor(field);
    if (value === undefined) field.fillable.forEach(reset);
    else put(field, textsOf(field, value));
    await rendered();
  }

  const [fields, data] = [fillable(), new FormData(form, submitterFor(form, input))];
  const names = fields.map(({ name }) => name);
  const faults = Object.keys(input)
    .filter((name) => !names.includes(name))
    .map((name) => `${name}: the form has no such field to fill in now. It has ${names.join(", ") || "none"}`);
  for (const field of fields.filter((it) => sentFor(it) !== undefined)) {
    const fault = mismatch(field, textsOf(field, meantFor(field)), data);
    if (fault) faults.push(`${field.name}: ${fault}`);
  }
  if (faults.length) throw invalid(faults);
}

/** @param {string[]} faults */
export const invalid = (faults) => new ToolError(`Invalid arguments:\n- ${faults.join("\n- ")}`, "invalid");

/** @type {() => Promise<void>} Frameworks render in microtasks. */
const rendered = () => new Promise(byMessage);

/** @type {(field: Field, value: unknown) => string[]} */
function textsOf({ schema }, value) {
  const items = value === null ? [] : Array.isArray(value) && typesOf(schema).includes("array") ? value : [value];
  return items.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
}

/** @type {(field: Field, texts: string[]) => void} Boxes take the items that they stand for, and the others one each. */
function put(field, texts) {
  if (isSwitch(field)) return field.fillable.forEach((box) => check(box, texts[0] === "true"));
  const boxes = field.fillable.filter(isBox);
  const rest = texts.filter((text) => !boxes.some((box) => box.value === text));
  for (const control of field.fillable.filter((it) => !isButton(it))) {
    if (isBox(control)) check(control, texts.includes(control.value));
    else if (!optionsOf(control)) write(control, rest.shift() ?? "");
    else {
      const chosen = control.multiple ? rest.splice(0) : [rest.shift() ?? ""];
      select(control, (option) => chosen.includes(option.value));
    }
  }
}

/** @type {(field: Field, texts: string[], data: FormData) => string | undefined} Why the form does not hold `texts`. */
function mismatch(field, texts, data) {
  const { fillable, schema } = field;
  if (isSwitch(field)) {
    const isHeld = String(fillable.some((box) => box.checked)) === (texts[0] ?? "false");
    return isHeld ? undefined : "the form's checkbox did not take this value. Send true or false";
  }
  // The browser checks lengths only of what a person has typed.
  for (const { value, minLength, maxLength } of fillable) {
    if (maxLength >= 0 && value.length > maxLength) return `the form takes at most ${maxLength} characters`;
    if (value && value.length < minLength) return `the form takes at least ${minLength} characters`;
  }
  const all = data.getAll(field.name).map(String).filter(Boolean);
  const held = typesOf(schema).includes("array") ? all : all.slice(-1);
  // A control writes a time, a colour or a line break in its own way.
  const loosely = (/** @type {string} */ text) =>
    fillable.some(isTime) ? "" : text.toLowerCase().replace(/\r\n?/g, "\n");
  const key = (/** @type {string[]} */ values) => JSON.stringify(values.filter(Boolean).map(loosely).sort());
  if (key(held) === key(texts)) return undefined;
  const choices = choicesOf(field)?.map(({ value }) => JSON.stringify(value));
  if (choices) return `the form offers ${choices.join(", ") || "nothing"}`;
  const instead = held.length ? `, and makes it ${JSON.stringify(held.join()).slice(0, 200)}` : "";
  return `the form's ${fillable[0]?.type ?? "own"} control cannot hold this value${instead}`;
}

/** @type {(control: Control, text: string) => void} */
function write(control, text) {
  const instant = control.type === "datetime-local" && /T.*[Z+-]/i.test(text) && new Date(text);
  const local = instant && new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toJSON()?.slice(0, -1);
  change(control, "value", local || text);
  // By default these controls take only whole minutes.
  if (isTime(control) && control.validity.stepMismatch && !control.step) control.step = "any";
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

/** @type {WeakMap<Control, string | boolean>} Each control's default, before it was first changed. */
const firstDefaults = new WeakMap();

/** @param {Control} control */
const defaultOf = (control) => (isBox(control) ? control.defaultChecked : (control.defaultValue ?? ""));

/** @param {{ target: any }} input An event. */
export const noteDefault = ({ target }) => firstDefaults.has(target) || firstDefaults.set(target, defaultOf(target));

/** @param {Control} control */
function reset(control) {
  // Frameworks make the default follow the value, and it is then no default.
  const initial = (firstDefaults.get(control) ?? defaultOf(control)) === defaultOf(control) && defaultOf(control);
  if (optionsOf(control)) select(control, (option) => option.defaultSelected);
  else if (isBox(control)) check(control, Boolean(initial));
  else if (!isButton(control)) change(control, "value", String(initial || ""));
}

/** @type {(form: HTMLFormElement, schema: ObjectSchema) => () => void} Gives a function that puts the values back. */
export function remember(form, schema) {
  const controls = fieldsOf(form, schema).flatMap((field) => field.fillable);
  const steps = controls.map((control) => {
    const { value, checked } = control;
    const selected = optionsOf(control)?.filter((it) => it.selected);
    if (selected) return () => select(control, (option) => selected.some((it) => it.value === option.value));
    return isBox(control) ? () => check(control, checked) : () => change(control, "value", value);
  });
  return () => steps.forEach((step) => step());
}
