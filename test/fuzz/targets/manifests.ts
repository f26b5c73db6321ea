// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a bundle's placeholders
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "effect/FastCheck";
import { describe, expect } from "vitest";
import { readPluginPackage } from "../../../src/adapters/discovery/plugin-package.js";
import { withServers } from "../../../src/adapters/discovery/shipped-servers.js";
import { markedSecrets } from "../../../src/domain/config/secret-marks.js";
import { decodeManifest, Manifest } from "../../../src/domain/plugins/manifest.js";
import { PackageBlock } from "../../../src/domain/plugins/package-entries.js";
import { scratch, writeFiles } from "../../support/scratch.js";
import { expectPlain, expectProblem, fuzz } from "../harness.js";
import { asJson5, dataOf, mutatedData, mutatedText, oneOf, onWindows, shapedLike, texts } from "../inputs.js";

const SERVERS = {
  docs: { command: "./bin/serve", args: ["${CLAUDE_PLUGIN_ROOT}/x", "${PLUGIN_DATA}"], env: { A: "${UNSET:-a}" } },
};

/** The shapes that published plugins have. */
const MANIFEST = {
  id: "lab",
  name: "Lab",
  kind: "memory",
  channels: ["lab"],
  activation: { onStartup: true },
  contracts: { tools: ["lab_echo"], trustedToolPolicies: ["guard"] },
  toolMetadata: { lab_echo: { optional: true } },
  uiHints: { apiKey: { label: "Key", sensitive: true } },
  configSchema: { type: "object", properties: { apiKey: { $ref: "#/$defs/key" } }, $defs: { key: { type: "string" } } },
  mcpServers: SERVERS,
};
const PACKAGE = {
  name: "@acme/lab",
  version: "1.0.0",
  dependencies: { zod: "^4" },
  openclaw: { extensions: ["./index.ts"], runtimeExtensions: ["./index.js"], compat: { pluginApi: ">=2026.3.1" } },
};
const BUNDLE = { name: "Lab Bundle", skills: ["./skills/"], mcpServers: ["./.mcp.json", SERVERS], hooks: "./h.json" };

const strings = fc.oneof(
  texts,
  oneOf("./index.js", ".", "../outside.js", "index.js/x", "a/".repeat(9000), "x".repeat(300)),
);
const filesLike = (...samples: fc.Arbitrary<unknown>[]) => {
  const text = asJson5(mutatedData(fc.oneof(...samples), dataOf(strings, 2)));
  return fc.oneof(text, text, text, mutatedText(text));
};

/** Reads a folder as discovery does, but without its net for errors of the file system. */
const reader = () => {
  const stateDir = scratch({ "plugin/index.js": "", "outside.js": "" });
  const root = join(stateDir, "plugin");
  const read = (files: Record<string, string>) => {
    const folder = { root: writeFiles(root, files), names: readdirSync(root), origin: "config" } as const;
    return withServers(readPluginPackage(folder, false), { variables: {}, stateDir, note: () => {} });
  };
  return (files: Record<string, string>) => {
    const { manifest, problem, warnings, mcpProblems = [], mcpServers, code } = read(files) as any;
    for (const each of [problem ?? [], warnings, mcpProblems].flat()) expectProblem(each);
    expectPlain([manifest, mcpServers]);
    for (const file of code.files.main) expect(file).toBe(join(root, "index.js"));
    markedSecrets(manifest, { apiKey: "x", a: [{ b: 1 }] });
    if (!problem) expect(JSON.stringify(decodeManifest(manifest))).toContain(JSON.stringify({ manifest, dropped: [] }));

    const windows = read(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, onWindows(text)])));
    expect(JSON.stringify([windows.manifest, windows.problem?.code])).toBe(JSON.stringify([manifest, problem?.code]));
  };
};

describe("manifests", () => {
  fuzz("a plugin's files give a plugin or a coded problem, and no entry outside its folder", {
    cost: 4,
    inputs: fc.record({
      "openclaw.plugin.json": filesLike(
        fc.constant(MANIFEST),
        fc.tuple(shapedLike(Manifest.ast), texts).map(([made, id]) => ({ ...MANIFEST, ...made, id })),
      ),
      "package.json": filesLike(fc.constant(PACKAGE), fc.record({ openclaw: shapedLike(PackageBlock.ast, strings) })),
    }),
    start: reader,
  });

  fuzz("so do a bundle's", {
    cost: 4,
    inputs: fc.record({
      ".claude-plugin/plugin.json": filesLike(fc.constant(BUNDLE)),
      ".mcp.json": filesLike(oneOf<unknown>(SERVERS, { mcpServers: SERVERS })),
    }),
    start: reader,
  });
});
