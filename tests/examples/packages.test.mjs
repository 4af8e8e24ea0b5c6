// The other tests find every package in the root's node_modules. A fresh clone has only what the example lists.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../support/cli.mjs";

const read = (...path) => readFileSync(join(root, ...path), "utf8");
const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
const manifest = (name) => JSON.parse(read("node_modules", name, "package.json"));
const { devDependencies: tested } = JSON.parse(read("package.json"));
const examples = globSync("examples/*/package.json", { cwd: root }).map(dirname);

/** What the sources import, and the programs that the scripts run. */
function usedBy(example, scripts) {
  const files = globSync(["*.ts", "web/**/*.{ts,tsx}"], { cwd: join(root, example) });
  const imports = files.flatMap((file) => [...read(example, file).matchAll(/^(?:import|\} from).*"([^."][^"]*)";$/gm)]);
  const programs = Object.values(scripts).flatMap((script) => script.split("&&").map((it) => it.trim().split(" ")[0]));
  const providerOf = (program) => Object.keys(tested).find((name) => manifest(name).bin?.[program]);
  return [
    ...imports.map(([, specifier]) => packageOf(specifier)),
    ...programs.filter((program) => !["npm", "cargo"].includes(program)).map((it) => providerOf(it) ?? it),
  ];
}

/** A package's types may be a package of their own, and may refer to Node's. */
function typesFor(name) {
  if (`@types/${name}` in tested) return [`@types/${name}`];
  return manifest(name).peerDependencies?.["@types/node"] ? ["@types/node"] : [];
}

test("there are examples with a package.json", () => {
  assert.deepEqual(examples.map((it) => basename(it)).toSorted(), ["chess", "spreadsheet"]);
});

for (const example of examples) {
  test(`${example} lists the packages that it uses, at the versions that are tested`, () => {
    const { scripts, dependencies, devDependencies } = JSON.parse(read(example, "package.json"));
    const needed = usedBy(example, scripts).flatMap((name) => [name, ...typesFor(name)]);
    assert.deepEqual(
      { ...dependencies, ...devDependencies },
      Object.fromEntries(needed.map((name) => [name, tested[name]])),
    );
  });
}
