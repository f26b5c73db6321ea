import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createHost } from "../../src/adapters/presets/promise.js";
import { scratch, writeFiles } from "./scratch.js";

/** Writes a plugin package under `parent`, and gives its folder. */
export const writePlugin = (
  parent: string,
  id: string,
  { source = "export default () => {};", manifest = {}, openclaw = {}, files = {} }: any = {},
) =>
  writeFiles(join(parent, id), {
    "package.json": {
      name: id,
      version: "1.0.0",
      type: "module",
      openclaw: { extensions: ["./index.js"], ...openclaw },
    },
    "openclaw.plugin.json": { id, configSchema: { type: "object" }, ...manifest },
    "index.js": source,
    ...files,
  });

/** A plugin that needs no files. */
export const inline = (id: string, register: (api: any) => unknown, manifest = {}, bundled = false): any => ({
  entry: { id, register },
  manifest,
  bundled,
});

/** A tool that answers with its own arguments. */
export const echoTool = (name: string, members = {}): any => ({
  name,
  description: `The ${name} tool`,
  parameters: { type: "object" },
  execute: (_id, params) => ({ content: [{ type: "text", text: name }], details: params }),
  ...members,
});

/** The same, as source text for a plugin on disk. */
export const echoSource = (name: string) =>
  `{ name: "${name}", parameters: { type: "object" }, execute: (_id, params) => ({ content: [{ type: "text", text: "${name}" }], details: params }) }`;

/** Options for a host that sees nothing of this machine, and keeps its log. */
export const hostOptions = (options: any = {}) => {
  const home = scratch();
  const logs: any[] = [];
  const env = { HOME: home, ...options.env };
  return {
    logs,
    options: { config: {}, stateDir: join(home, "state"), log: (record) => logs.push(record), ...options, env },
  };
};

/** The real host, closed when the test ends. */
export const startHost = async (given: any = {}) => {
  const { logs, options } = hostOptions(given);
  const host = await createHost(options);
  onTestFinished(() => host.close());
  return Object.assign(host, { logs, stateDir: options.stateDir }) as any;
};

/** The error that a promise rejects with. */
export const refusal = (promise: Promise<unknown>): Promise<any> =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a rejection, and got ${JSON.stringify(value)}`)),
    (error) => error,
  );
