/** @import { Choices, Content, Draft, Fault, Schema } from "../types.js" */
import { AS_TYPED, button, fill, firstControl, h, keepingFocus, messageOf, prose } from "../dom.js";
import { isRoundedByParsing, leavesOf, same } from "../json.js";
import { recall, remember } from "../memory.js";
import { lacking, storedContent } from "../secrets.js";
import { draftOf, keyPath, readDraft } from "./draft.js";
import { field } from "./fields.js";
import { shapeOf } from "./shape.js";

/** A form with more fields than this makes the tab crawl. */
const MAX_FIELDS = 2000;

/** @type {(value: unknown) => string} */
const pretty = (value) => JSON.stringify(value ?? null, null, 2);

/**
 * What was typed for the editor `key`, if anything.
 * @param {string} key
 */
export function typedFor(key) {
  /** @type {Content | undefined} */
  const content = recall(`editor ${key}`);
  return content && (content.json ?? pretty(content.value));
}

/**
 * One value, as a form or as JSON. A value that the form cannot hold stays JSON.
 * @param {string} label
 * @param {Schema} schema
 * @param {string} key Under which its content is kept.
 * @param {string[]} secretKeys
 */
export function editor(label, schema, key, secretKeys) {
  const shape = shapeOf(schema);
  /** @type {Content} */
  let content = { draft: {}, ...recall(`editor ${key}`), secretKeys };
  /** @type {Content | undefined} */
  let undone;
  /** @type {Choices} */
  let choices = {};
  /** @type {WeakMap<Draft, HTMLElement>} */
  const fields = new WeakMap();
  /** @type {Map<Draft, string[]>} */
  const marks = new Map();
  /** @type {Map<string, Draft>} As of the last `submit`. */
  let sent = new Map();

  const body = h("div", { className: "editor" });
  const notice = h("div", { className: "notice" });
  const problem = h("p", { className: "problem prose", role: "alert" });
  const undo = button("Undo", restore, "link");
  const [formTab, jsonTab] = [button("Form", showForm), button("JSON", showJson)];
  const bar = h(
    "div",
    { className: "bar" },
    h("h3", {}, label),
    undo,
    h("div", { className: "tabs" }, formTab, jsonTab),
  );

  function save() {
    content.value = readDraft(shape, content.draft).value;
    if (content.withheld?.length) {
      const present = storedContent({ ...content, withheld: [] }).withheld;
      content.withheld = content.withheld.filter((secret) => !present?.includes(secret));
    }
    remember(`editor ${key}`, content);
    drawNotice();
  }

  /** @param {() => void} change */
  function undoably(change) {
    const before = structuredClone(content);
    change();
    undone = before;
    undo.hidden = false;
  }

  function restore() {
    [content, undone] = [undone ?? content, undefined];
    draw();
    save();
    (firstControl(body) ?? formTab).focus();
  }

  function draw() {
    const { draft, json } = content;
    formTab.ariaPressed = String(json === undefined);
    jsonTab.ariaPressed = String(json !== undefined);
    undo.hidden = !undone;
    problem.textContent = "";
    drawNotice();
    if (json === undefined) fill(body, field(shape, draft, { form: { fields, undoably }, label, choices }));
    else {
      const raw = h("textarea", { ...AS_TYPED, className: "raw", ariaLabel: `${label} as JSON`, value: json });
      raw.addEventListener("input", () => (content.json = raw.value));
      fill(body, raw);
    }
    drawMarks();
  }

  function drawNotice() {
    const { dropped = [], withheld = [] } = content;
    const losses = [
      dropped.length > 0 && prose(`The type has changed, and the form no longer holds these:\n${dropped.join("\n")}`),
      withheld.length > 0 && prose(lacking(withheld)),
    ];
    fill(notice, ...losses, losses.some(Boolean) && button("Dismiss", dismiss));
  }

  function dismiss() {
    content = { ...content, dropped: [], withheld: [] };
    save();
    (firstControl(body) ?? formTab).focus();
  }

  function drawMarks() {
    for (const old of body.querySelectorAll(".fault")) old.remove();
    for (const old of body.querySelectorAll("[aria-invalid]"))
      Object.assign(old, { ariaInvalid: null, ariaDescription: null });
    for (const [draft, texts] of marks) {
      const element = fields.get(draft);
      element?.append(h("p", { className: "fault problem prose" }, texts.join("\n")));
      const control = element && !element.matches(".list, .tuple, .object") && firstControl(element);
      if (control) Object.assign(control, { ariaInvalid: "true", ariaDescription: texts.join(". ") });
    }
  }

  /** @param {Fault} fault The field that it names, or else the nearest one around that. */
  function draftNear({ path, isOfKey }) {
    if (isOfKey && sent.has(keyPath(path))) return sent.get(keyPath(path));
    const isAround = (/** @type {string} */ outer) =>
      path.startsWith(outer) && /^[.[]?$/.test(path.charAt(outer.length));
    return [...sent].findLast(([outer, draft]) => outer && isAround(outer) && fields.has(draft))?.[1];
  }

  /** @param {Fault[]} faults */
  function mark(faults) {
    marks.clear();
    for (const fault of faults) {
      const [{ path, text }, draft] = [fault, draftNear(fault)];
      const isNamed = draft === sent.get(path) || draft === sent.get(keyPath(path));
      if (draft) marks.set(draft, [...(marks.get(draft) ?? []), isNamed ? text : `${path}: ${text}`]);
    }
    drawMarks();
  }

  /** @returns {{ value: unknown } | undefined} Nothing, having said why, if there is no JSON value yet. */
  function submit() {
    problem.textContent = "";
    const { value, faults, drafts } = readDraft(shape, content.draft);
    sent = content.json === undefined ? drafts : new Map();
    mark(faults);
    try {
      if (content.json !== undefined) return { value: JSON.parse(content.json) };
      if (!faults.length) return { value };
      problem.textContent = faults.map(({ path, text }) => `${path || label}: ${text}`).join("\n");
    } catch (error) {
      problem.textContent = `This is not JSON: ${messageOf(error)}`;
    }
    return undefined;
  }

  function showJson() {
    const read = content.json === undefined && submit();
    if (!read) return;
    content.json = pretty(read.value);
    draw();
    save();
  }

  function showForm() {
    const read = content.json !== undefined && submit();
    if (!read) return;
    const typed = content.json;
    show(read.value, typed);
    if (content.json !== undefined)
      problem.textContent = "The form cannot show this value exactly, so it stays as JSON.";
    save();
  }

  /** @type {(value: unknown, typed?: string) => void} */
  function show(value, typed) {
    const holds = (/** @type {Draft} */ draft) => same(readDraft(shape, draft).value ?? null, value);
    // The present draft also has the other variants, and the fields that are left out.
    const isUnfit = leavesOf(value).length > MAX_FIELDS || (typed !== undefined && isRoundedByParsing(typed));
    const drafts = isUnfit ? [] : [content.draft, draftOf(shape, value)];
    const draft = drafts.find(holds);
    content = { ...content, draft: draft ?? content.draft, json: draft ? undefined : (typed ?? pretty(value)) };
    draw();
  }

  body.addEventListener("input", ({ target }) => {
    undo.hidden = true;
    undone = undefined;
    for (const draft of marks.keys())
      if (fields.get(draft)?.contains(/** @type {Node} */ (target))) marks.delete(draft);
    drawMarks();
    save();
  });

  const held = new Map(leavesOf(readDraft(shape, content.draft).value));
  const gone = leavesOf(content.value).filter(([path, it]) => it !== "" && String(held.get(path)) !== String(it));
  if (gone.length && content.json === undefined) {
    content.dropped = [
      ...(content.dropped ?? []),
      ...gone.map(([path, it]) => `\`${path || label}\`: ${JSON.stringify(it)}`),
    ];
    save();
  }
  draw();

  return {
    element: h("div", {}, bar, notice, body, problem),
    submit,
    mark,
    show,
    /** @type {(value: unknown, withheld?: string[]) => void} Takes the place of what was typed, which Undo brings back. */
    load: (value, withheld) => undoably(() => (show(value), (content.withheld = withheld), save())),
    forget: () => remember(`editor ${key}`, undefined),
    /** @param {Fault} [fault] */
    focus(fault) {
      const element = fields.get((fault && draftNear(fault)) ?? {}) ?? body;
      (firstControl(element) ?? element.querySelector("button"))?.focus();
    },
    /** @param {Choices} listed */
    offer(listed) {
      if (same(listed, choices)) return;
      choices = listed;
      keepingFocus(body, draw);
    },
  };
}

/**
 * The lines of a refusal, such as `- items[0].qty: expected ..`.
 * @param {string} line
 * @returns {Fault | undefined}
 */
export function faultIn(line) {
  const [, path, text] = /^- ((?:[\w.-]|\[\d+\]|\["(?:[^"\\]|\\.)*"\])+): (.*)/.exec(line) ?? [];
  return path && text ? { path, text, isOfKey: text.startsWith("unknown key") } : undefined;
}

/** @type {(message: string) => Fault[]} */
export const faultsIn = (message) => message.split("\n").flatMap((line) => faultIn(line) ?? []);
