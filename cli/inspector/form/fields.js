// A form that edits a draft in place.

/** @import { Choices, Draft, Presence, Shape } from "../types.js" */
import { button, fill, firstControl, h, prose } from "../dom.js";
import { blankPresence, draftAt, itemAt } from "./draft.js";
import { announce, bytesInput, dropdown, textInput } from "./inputs.js";
import { isConstant, summary } from "./shape.js";

/**
 * @typedef {object} Form
 * @property {WeakMap<Draft, HTMLElement>} fields Gets each field that is drawn.
 * @property {(remove: () => void) => void} undoably
 */

/**
 * One value's place in a form.
 *
 * @typedef {object} Slot
 * @property {Form} form
 * @property {string} label
 * @property {boolean} [optional]
 * @property {boolean} [hasCaption]
 * @property {string[]} [tags] The members that a variant's name already says.
 * @property {Choices} [choices] By member.
 * @property {string[] | undefined} [listed] The strings that the tool takes here at the moment.
 */

const PRESENCE_WORDS = { absent: "left out", null: "null", given: "given" };

/** @type {(shape: Shape, draft: Draft, slot: Slot) => HTMLElement} */
export function field(shape, draft, slot) {
  const { form, label, optional = false, hasCaption } = slot;
  const element = h("div", { className: `field ${shape.kind}` });
  const blank = blankPresence(shape, optional);
  const presence = () => draft.presence ?? blank;
  const allowed = { absent: optional, null: shape.nullable, given: true };
  // A value that was loaded may be null or absent where the type says that it cannot.
  const ways = /** @type {Presence[]} */ (["absent", "null", "given"]).filter((it) => allowed[it] || it === presence());
  const [body, switcher] = isPicked(shape, slot)
    ? [picker(shape, draft, slot, ways, presence())]
    : switched(shape, draft, slot, ways, blank);

  const caption =
    hasCaption &&
    h(
      "div",
      { className: "caption", onclick: () => firstControl(body)?.focus() },
      h("code", {}, label),
      h("span", { className: "quiet" }, summary(shape)),
      blank === "given" && h("span", { className: "required" }, "required"),
    );
  const docs = hasCaption && shape.schema.description && prose(shape.schema.description, "quiet docs");
  form.fields.set(draft, element);
  return fill(element, caption, docs, body, switcher);
}

/** @type {(shape: Shape, slot: Slot) => boolean} */
const isPicked = ({ kind }, { listed }) =>
  kind === "choice" || kind === "union" || (kind === "text" && Boolean(listed));

/**
 * A control, and beside it a way to leave its value out or make it null.
 * @type {(shape: Shape, draft: Draft, slot: Slot, ways: Presence[], blank: Presence) => [HTMLElement, HTMLElement?]}
 */
function switched(shape, draft, slot, ways, blank) {
  const isContainer = shape.kind === "list" || shape.kind === "tuple" || shape.kind === "object";
  const body = h("div", { className: "body" });
  const presence = () => draft.presence ?? blank;
  const words = ways.map((it) => /** @type {[string, string]} */ ([it, PRESENCE_WORDS[it]]));
  const switcher = dropdown(`${slot.label} is`, words, presence(), (it) => {
    draft.presence = /** @type {Presence} */ (it);
    draw();
  });
  switcher.className = "presence";

  function give() {
    switcher.value = "given";
    announce(switcher);
    (firstControl(body) ?? body.querySelector("button") ?? switcher).focus();
  }

  function draw() {
    body.classList.toggle("unsent", presence() !== "given");
    // Drawn only when it is given, which is what ends a recursive type.
    if (isContainer && presence() !== "given") fill(body, button(`Give ${slot.label}`, give, "add"));
    else fill(body, control(shape, draft, slot));
  }

  body.addEventListener("input", () => {
    draft.presence = isContainer || draft.text || draft.file ? "given" : undefined;
    switcher.value = presence();
    body.classList.toggle("unsent", presence() !== "given");
  });
  draw();
  // An empty box already says one thing, unless an empty value is possible too.
  const mayBeEmpty = isContainer || shape.kind === "bytes" || (shape.kind === "text" && !shape.schema.format);
  return ways.length > (mayBeEmpty ? 1 : 2) ? [body, switcher] : [body];
}

/**
 * One list for a value or a variant, and for having none.
 * @type {(shape: Shape, draft: Draft, slot: Slot, ways: Presence[], presence: Presence) => HTMLElement}
 */
function picker(shape, draft, slot, ways, presence) {
  const names = namesOf(shape, slot);
  const key = shape.kind === "union" ? "variant" : "text";
  const current = draft[key] ?? (shape.kind === "choice" ? names[0] : undefined);
  // The mark keeps the values apart from the ways to have none.
  /** @type {[string, string][]} */
  const options = names.map((name) => [`=${name}`, name]);
  if (current && !names.includes(current)) options.push([`=${current}`, `${current} (no longer a choice)`]);
  const isUnchosen = presence === "given" && !options.some(([value]) => value === `=${current}`);
  if (isUnchosen) options.unshift(["", names.length ? "Choose…" : "There is nothing to choose"]);
  for (const way of ways.toReversed()) if (way !== "given") options.unshift([way, `(${PRESENCE_WORDS[way]})`]);

  const details = h("div", { className: "variant" });
  const value = presence !== "given" ? presence : isUnchosen ? "" : `=${current}`;
  const select = dropdown(shape.kind === "union" ? `kind of ${slot.label}` : slot.label, options, value, (picked) => {
    draft.presence = picked === "absent" || picked === "null" ? picked : "given";
    if (draft.presence === "given") {
      if (shape.kind === "union") shareMembers(shape, draft, picked.slice(1));
      draft[key] = picked.slice(1);
    }
    draw();
  });
  const draw = () =>
    fill(details, ...(select.value.startsWith("=") ? detailsOf(shape, draft, slot, select.value.slice(1)) : []));
  draw();
  return h("div", { className: "body" }, select, details);
}

/** @type {(shape: Shape, slot: Slot) => string[]} */
function namesOf(shape, { listed = [] }) {
  if (shape.kind === "union") return shape.variants.map(({ name }) => name);
  return shape.kind === "choice" ? shape.options.map(({ value }) => String(value)) : listed;
}

/**
 * A variant starts with what was typed for the last one, since variants often have fields in common.
 * @type {(shape: Shape & { kind: "union" }, union: Draft, name: string) => void}
 */
function shareMembers({ variants }, union, name) {
  const tags = variants.flatMap((variant) => variant.tags);
  const members = union.variants?.get(union.variant ?? "")?.members;
  const typed = [...(members ?? [])].filter(([key, member]) => member.presence === "given" && !tags.includes(key));
  if (!union.variants?.has(name)) draftAt(union, "variants", name).members = new Map(structuredClone(typed));
}

/** @type {(shape: Shape, draft: Draft, slot: Slot, name: string) => (Node | false)[]} What follows the chosen name. */
function detailsOf(shape, draft, slot, name) {
  const docs = shape.kind === "choice" && shape.options.find(({ value }) => String(value) === name)?.docs;
  if (docs) return [prose(docs, "quiet docs")];
  const variant = shape.kind === "union" && shape.variants.find((it) => it.name === name);
  if (!variant) return [];
  const { shape: inner, tags } = variant;
  const own = draftAt(draft, "variants", name);
  const innerSlot = { form: slot.form, label: slot.label, listed: slot.listed, tags };
  return [
    inner.schema.description && prose(inner.schema.description, "quiet docs"),
    !isConstant(inner) && (isPicked(inner, slot) ? field(inner, own, innerSlot) : control(inner, own, innerSlot)),
  ];
}

/** @type {(shape: Shape, draft: Draft, slot: Slot) => HTMLElement} */
function control(shape, draft, slot) {
  const { form, label, listed } = slot;
  switch (shape.kind) {
    case "object":
      return object(shape, draft, slot);
    case "list": {
      const itemSlot = { form, label: `${label} item`, listed };
      return rows(
        (draft.items ??= []),
        slot,
        () => ({}),
        (item) => [field(shape.item(), item, itemSlot)],
      );
    }
    case "tuple": {
      const items = shape.items().map((item, at) => {
        return field(item, itemAt(draft, at), { form, label: `${label}[${at}]`, hasCaption: true, listed });
      });
      return h("div", { className: "items" }, ...items);
    }
    case "bytes":
      return bytesInput(draft, label);
    default:
      return textInput(shape, draft, label);
  }
}

/** @type {(shape: Shape & { kind: "object" }, draft: Draft, slot: Slot) => HTMLElement} */
function object({ members, entry }, draft, slot) {
  const { form, label, tags = [], choices } = slot;
  const asked = members().filter(({ name, shape }) => !(tags.includes(name) && isConstant(shape)));
  const fields = asked.map(({ name, shape, optional }) => {
    const listed = choices && Object.hasOwn(choices, name) ? choices[name] : undefined;
    const hasCaption = !(tags.includes(name) && asked.length === 1);
    return field(shape, draftAt(draft, "members", name), { form, label: name, optional, hasCaption, listed });
  });
  const entries =
    entry &&
    rows(
      (draft.entries ??= []),
      slot,
      () => ({ key: {}, value: {} }),
      ({ key, value }) => [
        field(described(entry().key, "key"), key, { form, label: `${label} key` }),
        field(described(entry().value, "value"), value, { form, label: `${label} value` }),
      ],
    );
  return h("div", { className: "members" }, ...fields, entries);
}

/** @type {(shape: Shape, role: string) => Shape} A box without a caption says in itself what it takes. */
const described = (shape, role) => ({
  ...shape,
  schema: { examples: [`${role}: ${summary(shape)}`], ...shape.schema },
});

/**
 * The rows of a list or a map.
 * @template T
 * @param {T[]} all
 * @param {Slot} slot
 * @param {() => T} create
 * @param {(one: T) => HTMLElement[]} cells
 */
function rows(all, { form, label }, create, cells) {
  const element = h("div", { className: "rows" });

  /** @param {T} one */
  function row(one) {
    const remove = button("Remove", () => form.undoably(drop), "link");
    const drawn = h("div", { className: "entry" }, h("div", { className: "cells" }, ...cells(one)), remove);
    function drop() {
      all.splice(all.indexOf(one), 1);
      drawn.remove();
      more.focus();
      announce(element);
    }
    return drawn;
  }

  // Not `button`, which takes a quick second click for part of the first.
  const more = h("button", { type: "button", className: "add" }, `Add to ${label}`);
  more.addEventListener("click", () => {
    const one = create();
    const drawn = row(one);
    all.push(one);
    more.before(drawn);
    announce(element);
    firstControl(drawn)?.focus();
  });
  return fill(element, ...all.map(row), more);
}
