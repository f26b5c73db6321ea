/** The ports' suites, on the adapters of this runtime's preset. `argv[2]` is a scratch folder. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configSourceContract, secretsContract, storageContract } from "chela/testing/ports";
// The memory preset adds a default model to the config that it is given, so its adapter is taken alone.
import { memoryConfigLayer } from "../../../dist/adapters/memory/config.js";
import { jsonFileStorage } from "../../../examples/storage/json-file.mjs";
import { ports, report } from "./cases.mjs";

const folder = () => mkdtempSync(join(process.argv[2], "it's 100% odd? #é"));
const file = (content) => {
  const path = join(folder(), "file");
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content), { mode: 0o700 });
  return path;
};
const portsWith = (options) => ports({ config: {}, stateDir: folder(), ...options });

const through = (provider, env = {}, prefix = "") => ({
  layer: portsWith({ env }),
  section: { providers: { p: provider } },
  refTo: (name) => ({ source: provider.source, provider: "p", id: prefix + name }),
});
const answering = (values) => ({
  source: "exec",
  command: file('#!/bin/sh\nprintf %s "$ANSWER"'),
  env: { ANSWER: JSON.stringify({ protocolVersion: 1, values }) },
});

const options = { runs: 8 };
const suites = {
  SQLite: storageContract(() => portsWith({}), options),
  "store in memory": storageContract(() => portsWith({ storage: "memory" }), options),
  "example store": storageContract(() => jsonFileStorage(join(folder(), "store.json")), options),
  "config file": configSourceContract((config, env) => portsWith({ config: file(config), env })),
  "config in memory": configSourceContract((config, env) => memoryConfigLayer({ value: config }, env)),
  "env secrets": secretsContract((values) => through({ source: "env" }, values)),
  "file secrets": secretsContract((values) => through({ source: "file", path: file(values) }, {}, "/")),
  "exec secrets": secretsContract((values) => through(answering(values))),
};

await report(
  Object.entries(suites).flatMap(([adapter, suite]) =>
    suite.map(({ name, run }) => ({ name: `${adapter}: ${name}`, run })),
  ),
);
