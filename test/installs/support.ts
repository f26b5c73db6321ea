import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import JSON5 from "json5";
import { installHost } from "../../src/adapters/presets/install-host.js";
import { settle } from "../../src/adapters/presets/settle.js";
import { Installs } from "../../src/services/host/installs.js";
import { startHost } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";

/** The files of a plugin whose one tool, named as the plugin is, answers with the value of `says`. */
export const pluginFiles = (
  id: string,
  { version = "1.0.0", says = `"${version}"`, top = "", body = "", pack = {}, manifest = {}, files = {} }: any = {},
) => ({
  "package.json": { name: id, version, type: "module", openclaw: { extensions: ["./index.js"] }, ...pack },
  "openclaw.plugin.json": { id, configSchema: { type: "object" }, contracts: { tools: [id] }, ...manifest },
  "index.js": `${top}
export default (api) => {
  const execute = async () => ({ content: [{ type: "text", text: String(${says}) }] });
  api.registerTool({ name: "${id}", parameters: { type: "object" }, execute });
  ${body}
};`,
  ...files,
});

export const folder = (id: string, options = {}) => scratch(pluginFiles(id, options));

export const local = (path: string, link = false): any => ({ from: "local", path, link });

export const npm = (spec: string, pin = false): any => ({ from: "npm", spec, pin });

export const said = async (host, tool: string) => (await host.tools.invoke(tool)).content[0].text;

/** What is on disk under a home folder. */
export const stateIn = (home: string) => {
  const stateDir = join(home, ".chela");
  const read = (name: string) =>
    existsSync(join(stateDir, name)) ? readFileSync(join(stateDir, name), "utf8") : undefined;
  const folders = () =>
    existsSync(join(stateDir, "installs"))
      ? readdirSync(join(stateDir, "installs")).filter((name) => name !== ".claims")
      : [];
  return {
    stateDir,
    read,
    folders,
    config: () => JSON5.parse(read("chela.json5") ?? "{}"),
    records: () => JSON.parse(read("installs.json") ?? '{"plugins":[]}').plugins,
    /** All that a change which fails must leave as it was. */
    everything: () => ({ config: read("chela.json5"), records: read("installs.json"), folders: folders() }),
  };
};

/** A home folder, and the service as the CLI builds it: afresh for each call. */
export const operator = (config: unknown = undefined, variables = {}) => {
  const home = scratch(config === undefined ? {} : { ".chela/chela.json5": config });
  const state = stateIn(home);
  const env = { HOME: home, ...variables };
  const progress: string[] = [];
  const run = (use: (installs: any) => any): Promise<any> =>
    settle(
      Effect.provide(
        Effect.flatMap(Installs, use),
        installHost({ env, log: () => {} }, () => {}),
      ) as any,
    );
  const told = (options) => ({ progress: (line) => progress.push(line), ...options });
  return {
    ...state,
    home,
    progress,
    configure: (next: unknown) => writeFiles(state.stateDir, { "chela.json5": next }),
    install: (source, options = {}) => run((installs) => installs.install(source, told(options))),
    update: (targets, options = {}) => run((installs) => installs.update(targets, told(options))),
    uninstall: (ids, options = {}) => run((installs) => installs.uninstall(ids, told(options))),
    setEnabled: (ids, enabled) => run((installs) => installs.setEnabled(ids, enabled)),
    host: () => startHost({ config: undefined, stateDir: state.stateDir, env }),
  };
};

/** An install policy. `decide` is the source of a function from the request, and their count so far, to the answer. */
export const policy = (decide: string, exec = {}) => {
  const dir = scratch({
    policy: `#!${process.execPath}
const fs = require("node:fs");
const request = JSON.parse(fs.readFileSync(0, "utf8"));
fs.appendFileSync("requests", JSON.stringify(request) + "\\n");
const answer = (${decide})(request, fs.readFileSync("requests", "utf8").trim().split("\\n").length);
console.log(typeof answer === "string" ? answer : JSON.stringify({ protocolVersion: 1, ...answer }));`,
  });
  const command = join(dir, "policy");
  chmodSync(command, 0o755);
  const log = join(dir, "requests");
  return {
    command,
    security: { installPolicy: { enabled: true, exec: { source: "exec", command, ...exec } } },
    requests: () =>
      (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []).map((line) => JSON.parse(line)),
  };
};
