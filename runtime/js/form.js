// An HTML form as a declarative tool.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @type {typeof import("./form.js").bindForm} */
export function bindForm(form, handle, key, options = {}) {
  const definition = handle.definitions[key];
  if (!definition?.name)
    throw new TypeError(`There is no tool "${key}". The keys are ${Object.keys(handle.definitions).join(", ")}.`);
  const { properties = {}, required = [] } = definition.inputSchema;
  const needsPerson = definition.annotations?.consequentialHint || (handle.confirms.includes(key) && !options.confirm);
  const { autosubmit = !needsPerson, signal } = options;
  // A control named "elements" hides the form's own property.
  const controls = () =>
    /** @type {Control[]} */ ([...Reflect.get(Object.getPrototypeOf(form), "elements", form)]).filter(({ name }) =>
      Object.hasOwn(properties, name),
    );

  /** @type {(() => void)[]} */
  const undo = [];
  const unbind = () => undo.splice(0).forEach((step) => step());
  if (signal?.aborted) return { unbind };

  /** @type {(element: Element, name: string, value: string | null | undefined) => void} */
  function set(element, name, value) {
    const before = element.getAttribute(name);
    /** @param {string | null} text */
    const put = (text) => (text === null ? element.removeAttribute(name) : element.setAttribute(name, text));
    if (value === undefined) return;
    put(value);
    undo.unshift(() => put(before));
  }

  /** @param {SubmitEvent & { agentInvoked?: boolean, respondWith?: (result: Promise<unknown>) => void }} event */
  function submit(event) {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const agentInvoked = Boolean(event.agentInvoked);
    const data = new FormData(form, event.submitter);
    const input = Object.fromEntries(
      Object.entries(properties).map(([name, schema]) => {
        const named = controls().filter((control) => control.name === name && !control.matches(":disabled"));
        return [name, read(data.getAll(name), named, schema, required.includes(name))];
      }),
    );
    const answer = handle.execute(key, input, {
      // Whoever presses the button has agreed.
      confirm: agentInvoked && autosubmit ? options.confirm : () => true,
      onCall: options.onCall,
      onResult: (/** @type {any} */ result) => options.onResult?.({ ...result, agentInvoked }),
    });
    if (!agentInvoked) return;
    event.respondWith?.(answer);
    // The browser keeps what an agent leaves out, so its next call would inherit this one's values.
    const kept = new Set(
      controls()
        .filter((control) => control.matches("[required], [readonly], :disabled"))
        .map(({ name }) => name),
    );
    for (const control of controls()) if (!kept.has(control.name)) reset(control);
  }

  for (const control of controls()) {
    const schema = properties[control.name];
    set(control, "toolparamdescription", schema.description);
    // Without a step, the browser takes only whole numbers.
    if (control.matches("[type=number]:not([step])") && typesOf(schema).includes("number")) set(control, "step", "any");
  }
  set(form, "tooltitle", definition.title);
  set(form, "toolautosubmit", autosubmit ? "" : null);
  set(form, "tooldescription", definition.description);
  set(form, "toolname", definition.name);
  form.addEventListener("submit", submit);
  signal?.addEventListener("abort", unbind);
  undo.push(() => {
    form.removeEventListener("submit", submit);
    signal?.removeEventListener("abort", unbind);
  });
  return { unbind };
}

/**
 * One parameter's value. Text that does not fit its type is passed on, for Rust to refuse.
 *
 * @param {FormDataEntryValue[]} values
 * @param {Control[]} controls
 * @param {any} schema
 * @param {boolean} required
 */
function read(values, controls, schema, required) {
  const [control] = controls;
  if (!control) return undefined;
  const types = typesOf(schema);
  if (types.includes("boolean") && control.type === "checkbox")
    return controls.some((box) => "checked" in box && box.checked);
  if (types.includes("array")) {
    const items = schema.items ?? schema.anyOf?.find((/** @type {any} */ branch) => branch.items)?.items;
    const list = values
      .filter((value) => value !== "")
      .map((value, at) => convert(value, typesOf(schema.prefixItems?.[at] ?? items)));
    // Left out, a list with nothing ticked would get the default's items back.
    const unticked = schema.default?.length && /^(checkbox|select-multiple)$/.test(control.type);
    return list.length || required || unticked ? list : undefined;
  }
  const value = values.at(-1);
  if (value === undefined || (value === "" && !(required && types.includes("string")))) return undefined;
  return convert(value, types);
}

/** @type {(schema: any) => string[]} */
const typesOf = (schema) => [schema?.type ?? [], (schema?.anyOf ?? schema?.oneOf ?? []).flatMap(typesOf)].flat(2);

/**
 * @param {FormDataEntryValue} value
 * @param {string[]} types
 */
function convert(value, types) {
  if (typeof value !== "string" || types.includes("string")) return value;
  if (types.includes("boolean") && /^(true|false)$/.test(value)) return value === "true";
  const numeric = types.includes("number") || types.includes("integer");
  return numeric && /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(value) ? Number(value) : value;
}

/** @param {Control} control */
function reset(control) {
  if ("options" in control) {
    for (const option of control.options) option.selected = option.defaultSelected;
  } else if ("checked" in control && /^(checkbox|radio)$/.test(control.type)) control.checked = control.defaultChecked;
  else if ("defaultValue" in control && control.type !== "file") control.value = control.defaultValue;
}
