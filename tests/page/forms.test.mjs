// bindForm.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failure, fixtureSite } from "../support/page.mjs";

const { open } = await fixtureSite();

const invalid = (fault) => failure(`Invalid arguments:\n- ${fault}`);

/** Binds a form with these controls. The page keeps its `handle`, and what `onResult` heard in `results`. */
async function bind(t, controls, [toolset, key, name = key], settings = {}, options = {}) {
  const tab = await open(t, "", options);
  await tab.run(
    async ([html, owner, tool, given]) => {
      document.body.innerHTML = `<form>${html}<button>Go</button></form>`;
      Object.assign(window, await import("./webmcp/form.js"), { results: [] });
      window.handle = window[owner].wasm(owner === "Notes" ? { state: { notes: ["a", "b", "c"] } } : {});
      const onResult = ({ ok, output, error }) => results.push(ok ? output : error.kind);
      window.binding = bindForm(document.forms[0], handle, tool, { onResult, ...given });
    },
    [controls, toolset, key, settings],
  );
  const holds = async (value) => {
    while ((await tab.page.inputValue("input")) !== value) await tab.run(() => new Promise(requestAnimationFrame));
  };
  return { ...tab, holds, tool: await tab.waitForTool(name), results: () => tab.run(() => results) };
}

describe("a form", () => {
  const ada = { name: "Ada", quantity: 2, gift: true, toppings: ["olives", "basil"], remark: "Hot" };

  test("is a tool with the definition's words and limits, until it is unbound", async (t) => {
    const { waitForTool, waitForNoTool, run } = await open(t, "form.html");
    const { description, inputSchema } = await waitForTool("order");
    assert.equal(description, "Orders pizzas.");
    assert.deepEqual(inputSchema.properties.quantity, {
      type: "integer",
      description: "How many.",
      minimum: 1,
      maximum: 9,
    });
    assert.deepEqual(
      [Object.keys(inputSchema.properties), inputSchema.required],
      [Object.keys(ada), ["name", "quantity"]],
    );
    await run(async () => (await import("./form.js")).binding.unbind());
    await waitForNoTool("order");
    assert.doesNotMatch(await run(() => document.querySelector("form").outerHTML), /tool/);
  });

  test("takes a person's submit and an agent's to the same function", async (t) => {
    const { waitForTool, call, page } = await open(t, "form.html");
    await waitForTool("order");
    assert.deepEqual(await call("order", ada), ada);
    assert.deepEqual(JSON.parse(await page.textContent("output")), ada);
    assert.equal(await page.inputValue("[name=remark]"), "Hot");

    const plain = { name: "Grace", quantity: 1, gift: false, toppings: [], remark: null };
    assert.deepEqual(await call("order", { name: "Grace", quantity: 1 }), plain);
    assert.match((await call("order", { name: "Grace", quantity: 10 })).content[0].text, /quantity/);

    await page.fill("[name=name]", "007");
    await page.fill("[name=quantity]", "3");
    await page.click("button");
    const shown = await page.textContent("output:has-text('007')");
    assert.deepEqual(JSON.parse(shown), { ...plain, name: "007", quantity: 3 });
  });

  test("refuses what its controls cannot hold, and keeps what the person had typed", async (t) => {
    const { waitForTool, call, page } = await open(t, "form.html");
    await waitForTool("order");
    await page.fill("[name=name]", "Mine");
    for (const [input, expected] of [
      [{ quantity: 1 }, /^- name: Please fill out/m],
      [{ ...ada, quantity: "many" }, /^- quantity: the form's number control cannot hold/m],
      [{ ...ada, name: "two\nlines" }, /^- name: the form's text control cannot hold/m],
      [{ ...ada, toppings: ["ham"] }, /^- toppings: the form offers "olives", "basil"$/m],
      [{ ...ada, csrf: "mine" }, /^- csrf: the form has no such field to fill in now. It has name, quantity/m],
    ]) {
      assert.match((await call("order", input)).content[0].text, expected);
      assert.deepEqual([await page.inputValue("[name=name]"), await page.isChecked("[name=gift]")], ["Mine", false]);
    }
  });

  test("gives overlapping calls their own answers, and does not run one that is cancelled", async (t) => {
    const { call, callTool, page, run, holds } = await bind(t, '<input name="text">', ["Notes", "pinNote", "pin-note"]);
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route("**/tools.wasm", (route) => released.then(() => route.continue()));
    const controller = new AbortController();
    const calls = [call("pin-note", { text: "a" }), call("pin-note", { text: "d" })];
    const cancelled = callTool("pin-note", { text: "never" }, { signal: controller.signal });
    await holds("never");
    controller.abort();
    assert.equal((await cancelled).status, "Canceled");
    while (!(await run(() => results.length))) await run(() => new Promise(requestAnimationFrame));
    release();
    assert.deepEqual(await Promise.all(calls), [failure("a is already pinned."), { result: 4 }]);
    assert.deepEqual(await run(() => handle.tools.listNotes()), ["a", "b", "c", "d"]);
  });

  test("completes a local date and time, for a person and an agent", async (t) => {
    const controls = `<input name="table" type="hidden" value="7"><input name="window" type="checkbox">
      <input name="local" type="datetime-local"><input name="instant" type="datetime-local">`;
    const { call, page, results } = await bind(t, controls, ["Plain", "book"], {}, { timezoneId: "America/St_Johns" });
    for (const name of ["local", "instant"]) {
      await page.fill("[name=local]", "");
      await page.fill(`[name=${name}]`, "2026-07-01T12:30");
      await page.click("button");
    }
    await call("book", { local: "2026-07-01T12:30:15" });
    await call("book", { local: "2026-07-01T12:30", window: false });
    await call("book", { instant: "2026-01-01T12:00:00Z" });
    assert.deepEqual(await results(), [
      "7 2026-07-01T12:30:00 false",
      "7 2026-07-01T12:30:00-02:30 false",
      "7 2026-07-01T12:30:15 true",
      "7 2026-07-01T12:30:00 false",
      "7 2026-01-01T08:30:00-03:30 true",
    ]);
    assert.match((await call("book", { table: 1 })).content[0].text, /table: the form has no such field/);
  });

  test("follows its options, and leaves the page with its element", async (t) => {
    const controls = '<label>Table <select name="table"><option value="3">By the door</option></select></label>';
    const { tool, run, call, until, listTools, waitForNoTool, waitForTool } = await bind(t, controls, [
      "Plain",
      "book",
    ]);
    const { enum: values, description } = tool.inputSchema.properties.table;
    assert.deepEqual([values, description], [[3], "Table\n3: By the door"]);
    assert.deepEqual(await call("book", { table: 4 }), invalid('table: the form offers "3"'));
    assert.match((await call("book", {})).content[0].text, /table.*(required|missing)/);

    await run(() => document.querySelector("select").add(new Option("4")));
    await until("the new option", () => listTools()[0]?.inputSchema.properties.table.enum.length === 2);
    assert.deepEqual(await call("book", { table: 4 }), { result: "4  true" });

    await run(() => {
      document.body.innerHTML = '<form><input name="table" value="9" readonly></form>';
      bindForm(document.forms[0], handle, "book");
    });
    await until("the new form", () => listTools()[0]?.inputSchema.required.length === 0);
    assert.deepEqual(await call("book"), { result: "9  true" });
    await run(() => (window.form = document.forms[0]).remove());
    await waitForNoTool("book");
    await run(() => void document.body.append(form));
    await waitForTool("book");
  });

  const BASE = '<input name="name"><input name="quantity" type="number">';
  const order = async (t, controls, setUp) => {
    const tab = await bind(t, BASE + controls, ["Plain", "order"]);
    if (setUp) await tab.run(setUp);
    const send = (more) => tab.call("order", { name: "Ada", quantity: 1, ...more });
    return { ...tab, send, remark: async (more) => ((it) => it.content?.[0].text ?? it.remark)(await send(more)) };
  };

  test("runs once, with what a framework derives, if the page submits on each change", async (t) => {
    const { remark, results } = await order(t, '<input name="remark" readonly>', () => {
      const form = document.forms[0];
      form.addEventListener("change", () => form.requestSubmit());
      form.quantity.addEventListener("input", () =>
        queueMicrotask(() => (form.remark.value = `${form.quantity.value}0`)),
      );
    });
    assert.deepEqual(await Promise.all([remark({ quantity: 3 }), remark({ quantity: 5 })]), ["30", "50"]);
    assert.equal((await results()).length, 2);
  });

  test("takes the form's default, but not one that a framework keeps equal to the value", async (t) => {
    const { remark, run } = await order(t, '<input name="remark" value="usual">');
    assert.deepEqual(
      [await remark({ remark: "a" }), await remark(), await remark({ remark: null })],
      ["a", "usual", null],
    );
    await run(() => addEventListener("input", ({ target }) => (target.defaultValue = target.value)));
    assert.deepEqual([await remark({ remark: "secret" }), await remark()], ["secret", null]);
  });

  const radios = '<input type="radio" name="remark" value="mild"><input type="radio" name="remark" value="hot">';
  const options = '<select name="remark"><option>mild<optgroup disabled><option>hot</optgroup></select>';
  for (const [kind, controls, outcomes] of [
    [
      "radio buttons beside a text box",
      `${radios}<input name="remark">`,
      { hot: /^hot$/, other: /^other$/, mild: /^mild$/ },
    ],
    [
      "submit buttons",
      '<button name="remark" value="a"></button><button name="remark" value="b"></button>',
      { b: /^b$/, c: /offers "a", "b"/ },
    ],
    ["a select", options, { mild: /^mild$/, hot: /offers "mild"$/, "": /offers "mild"$/ }],
    ["limits", '<input name="remark" maxlength="3" pattern="a+">', { aaa: /^aaa$/, aaaa: /at most 3/, b: /format/ }],
    ["a disabled button", '<input name="remark"><button disabled></button>', { a: /page stopped the form/ }],
  ]) {
    test(`with ${kind} sends the agent's value or refuses it`, async (t) => {
      const { remark } = await order(t, controls);
      for (const [sent, expected] of Object.entries(outcomes)) assert.match(await remark({ remark: sent }), expected);
    });
  }

  test("reads and fills a custom element", async (t) => {
    const { remark } = await order(t, '<my-input name="remark"></my-input>', () => {
      class MyInput extends HTMLElement {
        static formAssociated = true;
        internals = this.attachInternals();
        set value(text) {
          this.internals.setFormValue((this.text = text));
        }
        get value() {
          return this.text ?? "";
        }
      }
      customElements.define("my-input", MyInput);
    });
    assert.equal(await remark({ remark: "no nuts" }), "no nuts");
  });

  test("takes over the name from a form that leaves later", async (t) => {
    const { run, page, until, listTools } = await order(t, "");
    const clash = page.waitForEvent("console", (message) => message.type() === "error");
    await run(() => {
      document.body.insertAdjacentHTML("beforeend", '<form><input name="remark"></form>');
      bindForm(document.forms[1], handle, "order");
    });
    await clash;
    await run(() => document.forms[0].remove());
    await until("the second form", () => listTools()[0]?.inputSchema.properties.remark);
  });

  test("lets the page's own listener stop an agent's submit", async (t) => {
    const { run, call, results } = await bind(t, '<input name="text">', ["Notes", "pinNote", "my_pin-note"], {
      prefix: "my_",
    });
    await run(() => addEventListener("submit", (event) => event.preventDefault(), true));
    assert.match((await call("my_pin-note", { text: "d" })).content[0].text, /page stopped the form/);
    assert.deepEqual(await results(), []);
  });

  test("sends a list with nothing ticked, where leaving it out would bring back a default", async (t) => {
    const { run } = await open(t);
    const sent = await run(async () => {
      document.body.innerHTML = `<form><input name="name" value="Ada"><input name="quantity" value="1">
        <input name="toppings" type="checkbox" value="basil"></form>`;
      const { bindForm } = await import("./webmcp/form.js");
      const definitions = structuredClone(Plain.definitions);
      definitions.order.inputSchema.properties.toppings.default = ["basil"];
      return new Promise((resolve) => {
        bindForm(document.forms[0], { ...Plain.wasm(), definitions }, "order", { onResult: resolve });
        document.forms[0].requestSubmit();
      });
    });
    assert.deepEqual(sent.input.toppings, []);
  });
});

describe("the form of a tool that needs confirmation", () => {
  const mount = (t, settings) => bind(t, '<input name="keep" type="number" required>', ["Notes", "clear"], settings);
  const left = (tab) => tab.run(() => handle.tools.listNotes());

  test("shows one call at a time, and a double click runs it once", async (t) => {
    const tab = await mount(t);
    const calls = [tab.call("clear", { keep: 2 }), tab.call("clear", { keep: 0 })];
    await tab.holds("2");
    assert.deepEqual(await left(tab), ["a", "b", "c"]);
    await tab.page.dblclick("button");
    assert.deepEqual(await calls[0], { result: null });
    await tab.holds("0");
    assert.deepEqual([await left(tab), await tab.results()], [["a", "b"], [null]]);
    await tab.run(() => document.forms[0].reset());
    assert.deepEqual(await calls[1], failure("The person declined this call, so the tool did not run."));
  });

  test("takes back the values of a call that is cancelled or withdrawn", async (t) => {
    const tab = await mount(t);
    const controller = new AbortController();
    const cancelled = tab.callTool("clear", { keep: 0 }, { signal: controller.signal });
    await tab.holds("0");
    controller.abort();
    await Promise.all([cancelled, tab.holds("")]);
    const withdrawn = tab.call("clear", { keep: 1 });
    await tab.holds("1");
    await tab.run(() => binding.unbind());
    assert.deepEqual(await withdrawn, failure("The call was cancelled."));
    assert.deepEqual([await tab.page.inputValue("input"), await left(tab)], ["", ["a", "b", "c"]]);
  });

  test("takes no submit of the page's own for a yes, at once or later", async (t) => {
    const tab = await mount(t);
    await tab.run(() => {
      const form = document.forms[0];
      window.submits = 0;
      const submit = () => (submits++, form.requestSubmit());
      form.addEventListener("input", () => (submit(), setTimeout(submit, 50)));
    });
    await tab.call("clear", { keep: 0, unknown: 1 });
    const asking = tab.call("clear", { keep: 2 });
    while ((await tab.run(() => submits)) < 6) await tab.run(() => new Promise(requestAnimationFrame));
    assert.deepEqual(await tab.results(), []);
    await tab.page.click("button");
    assert.deepEqual([await asking, await left(tab)], [{ result: null }, ["a", "b"]]);
  });

  test("takes a click on a button outside it, which submits it by script", async (t) => {
    const tab = await mount(t);
    await tab.run(() => {
      const save = document.body.appendChild(Object.assign(document.createElement("button"), { textContent: "Save" }));
      save.addEventListener("click", () => document.forms[0].requestSubmit());
    });
    const asking = tab.call("clear", { keep: 1 });
    await tab.holds("1");
    await tab.page.click("text=Save");
    assert.deepEqual([await asking, await left(tab)], [{ result: null }, ["a"]]);
  });

  test("ignores an Enter that was meant for the person's own value", async (t) => {
    const tab = await mount(t);
    await tab.run(() => handle.load().then(() => {}));
    await tab.page.type("input", "3");
    await tab.run(() => {
      // So that a slow machine is as quick as a person.
      const now = performance.now();
      performance.now = () => now;
    });
    const asking = tab.call("clear", { keep: 0 });
    while (!(await tab.run(() => document.getAnimations().length))) await tab.holds("0");
    await tab.page.keyboard.press("Enter");
    await tab.run(() => handle.restart().then(() => {}));
    assert.deepEqual(await asking, failure("The call was interrupted because the tools were restarted."));
    assert.deepEqual([await tab.results(), await tab.page.inputValue("input")], [[], "3"]);
  });

  test("in a dialog is declined by Cancel, and refused while it is closed", async (t) => {
    const tab = await bind(t, '<input name="keep"><button formmethod="dialog">Cancel</button>', ["Notes", "clear"]);
    await tab.run(() => {
      const form = document.forms[0];
      document.body.appendChild(document.createElement("dialog")).append(form);
    });
    assert.match((await tab.call("clear", { keep: 0 })).content[0].text, /not on show/);
    await tab.run(() => document.querySelector("dialog").showModal());
    const asking = tab.call("clear", { keep: 0 });
    await tab.holds("0");
    await tab.page.click("text=Cancel");
    assert.deepEqual([(await asking).content[0].text.includes("declined"), await left(tab)], [true, ["a", "b", "c"]]);
  });

  test("asks in the built-in dialog if the agent may submit it", async (t) => {
    const tab = await mount(t, { autosubmit: true });
    const asking = tab.call("clear", { keep: 1 });
    await tab.page.getByRole("button", { name: "Allow" }).click();
    assert.deepEqual([await asking, await left(tab)], [{ result: null }, ["a"]]);
  });
});
