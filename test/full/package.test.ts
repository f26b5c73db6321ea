import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ENTRY_POINTS } from "../../scripts/exports.js";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { scriptedModel } from "../support/model.js";
import { wires } from "../support/model-wires.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { startCollector } from "../telemetry/collector.js";
import { gitUrl, installInto, packedTarball, root } from "./package/install.js";
import { outputOf, run } from "./run.js";

const subpaths = (...statuses: string[]) => Object.keys(inventory).filter((name) => statuses.includes(inventory[name]));
const specifierOf = (name: string) => (name === "index" ? "chela/plugin-sdk" : `chela/plugin-sdk/${name}`);
const importsOf = (names: string[]) =>
  names.map((name, index) => `export * as subpath${index} from "${specifierOf(name)}";\n`).join("");

/** An application in a scratch folder, with the package installed from `source`, for the tests of one `describe`. */
const application = (source: (dir: string) => Promise<string>) => {
  let dir: string;
  const at = (...path: string[]) => join(dir, "app", ...path);
  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "chela-package-"));
    await installInto(at(), await source(join(dir, "source")));
  });
  afterAll(() => rmSync(dir, { recursive: true, force: true }));
  /** A new home each time, so that plugins are compiled with what was installed and not read from a cache. */
  const options = () => ({ cwd: at(), env: { PATH: process.env.PATH, HOME: scratch() }, timeout: 60_000 });
  return {
    at,
    run: (...command: string[]) => run(command, options()),
    json: async (...command: string[]) => JSON.parse(await outputOf(command, options())),
  };
};

const CONFIG = "node_modules/chela/examples/chela.json5";
const THREE_WORDS = { words: 3, seconds: 0.9 };

const doesTheMainJob = (app: ReturnType<typeof application>) => {
  it("calls the example's tool from the CLI, through its policy", async () => {
    const invoke = (text: string) => [
      ...["node_modules/.bin/chela", "--config", CONFIG],
      ...["tools", "invoke", "word_count", JSON.stringify({ text }), "--json"],
    ];
    expect(await app.json(...invoke("one two three"))).toMatchObject({ ok: true, result: { details: THREE_WORDS } });
    const { status, stdout } = await app.run(...invoke("PRIVATE KEY"));
    expect([status, JSON.parse(stdout).error.code]).toEqual([1, "tool_blocked"]);
  });

  it("calls it from chela/promise and over HTTP, and exits unaided after close()", async () => {
    expect(await app.json(process.execPath, "promise.mjs", CONFIG)).toEqual({
      details: THREE_WORDS,
      refusal: "tool_blocked",
      overHttp: { words: 2, seconds: 0.6 },
    });
  });

  it("calls it from the Effect layer", async () => {
    expect(await app.json(process.execPath, "effect.mjs", CONFIG)).toEqual({
      details: THREE_WORDS,
      refusal: "ToolBlocked",
    });
  });
};

describe("installed from a git URL", () => doesTheMainJob(application(gitUrl)));

describe("installed from npm pack", () => {
  const app = application(packedTarball);
  doesTheMainJob(app);

  it("takes at most 150 MB, where OpenClaw takes 373", async () => {
    expect(Number.parseInt(await outputOf(["du", "-sm", app.at("node_modules")]), 10)).toBeLessThanOrEqual(150);
  });

  it("reaches models, an MCP server, a collector, a secret and a tarball with the libraries that it bundles", async () => {
    const apis = Object.keys(wires) as (keyof typeof wires)[];
    const provider = { apiKey: { source: "file", provider: "vault", id: "/key" } };
    const models = await Promise.all(apis.map((api) => scriptedModel([`From ${api}.`], { api, provider })));
    const collector = await startCollector();
    const dir = scratch({
      "package/package.json": { name: "lab", version: "1.0.0", openclaw: { extensions: ["./index.mjs"] } },
      "package/openclaw.plugin.json": {
        id: "lab",
        configSchema: {},
        contracts: { tools: ["lab"] },
        skills: ["./skills"],
      },
      "package/index.mjs": `export default (api) => api.registerTool({
        name: "lab", description: "Lab", parameters: { type: "object" }, execute: () => ({ content: [], details: "ran" }),
      });`,
      "package/skills/tides/SKILL.md": "---\nname: tides\ndescription: >\n  Reads the\n  tide tables\n---\nLook.",
    });
    const [config, vault, tarball] = ["chela.json", "vault.json", "lab.tgz"].map((name) => join(dir, name));
    await outputOf(["tar", "czf", tarball, "package"], { cwd: dir });
    writeFileSync(vault, '{ "key": "key-from-a-file" }', { mode: 0o600 });
    writeFiles(dir, {
      "chela.json": {
        ...collector.config({ protocol: "http/protobuf" }),
        models: { providers: Object.fromEntries(apis.map((api, index) => [api, models[index].provider])) },
        secrets: { providers: { vault: { source: "file", path: vault } } },
        mcp: {
          servers: { local: { command: process.execPath, args: [join(root, "test/mcp/fixtures/stdio-server.mjs")] } },
        },
      },
    });

    expect(await app.json(process.execPath, "vendored.mjs", config, tarball, ...apis)).toEqual({
      installed: "ran",
      echoed: [{ type: "text", text: "over stdio" }],
      answers: apis.map((api) => `From ${api}.`),
    });
    for (const { heads, requests } of models) {
      expect(JSON.stringify(heads[0].headers)).toContain("key-from-a-file");
      expect(JSON.stringify(requests[0])).toContain("Reads the tide tables");
    }
    const exported = collector.requests.filter(({ body }) => body.includes("chela.")).map(({ path }) => path);
    expect(new Set(exported)).toEqual(new Set(["/v1/traces", "/v1/metrics"]));
  });

  it("has top-level await, Markdown and a config's check for plugins, from the CLI and from the library", async () => {
    const dir = scratch({
      "lab/openclaw.plugin.json": { id: "lab", configSchema: {}, contracts: { tools: ["lab"] } },
      "lab/index.mjs": `import { buildJsonPluginConfigSchema } from "openclaw/plugin-sdk/plugin-entry";
        const { markdownToIR } = await import("openclaw/plugin-sdk/text-chunking");
        const { safeParse } = buildJsonPluginConfigSchema({ type: "object", required: ["depth"] });
        const details = [markdownToIR("**High** water").text, safeParse({ depth: 1 }).success, safeParse({}).success];
        export default (api) => api.registerTool({
          name: "lab", description: "Lab", parameters: { type: "object" }, execute: () => ({ content: [], details }),
        });`,
    });
    writeFiles(dir, { "chela.json": { plugins: { load: { paths: [join(dir, "lab")] } } } });
    const [config, details] = [join(dir, "chela.json"), ["High water", true, false]];
    const fromCli = await app.json("node_modules/.bin/chela", "--config", config, "tools", "invoke", "lab", "--json");
    expect(fromCli).toMatchObject({ result: { details } });
    expect(await app.json(process.execPath, "tool.mjs", config, "lab")).toMatchObject({ details });
  });

  it("has the licences of what it bundles", () => {
    const notices = readFileSync(app.at("node_modules/chela/dist/licenses.txt"), "utf8");
    for (const name of ["@opentelemetry/api", "yaml", "minipass", "effect", "ajv", "markdown-it", "sucrase"]) {
      expect(notices).toMatch(new RegExp(`^${name} \\S+ \\(.+\\)\n\n[^-]`, "m"));
    }
  });

  it("lets chela/memory be bundled where there is no Node", async () => {
    const stdin = { contents: 'export * from "chela/memory";', resolveDir: app.at() };
    const bundling = build({ stdin, bundle: true, platform: "neutral", mainFields: ["module", "main"], write: false });
    await expect(bundling).resolves.toMatchObject({ errors: [] });
  });

  const unimportable = (specifiers: string[]) => app.json(process.execPath, "imports.mjs", ...specifiers);

  /** `skipLibCheck` is off, so the package's own declarations are checked too. */
  const typeCheck = (files: string[], options = {}) => {
    const compilerOptions = { strict: true, noEmit: true, target: "es2023", module: "nodenext", types: ["node"] };
    writeFiles(app.at(), { "tsconfig.json": { files, compilerOptions: { ...compilerOptions, ...options } } });
    return app.run(process.execPath, join(root, "node_modules/typescript/bin/tsc"), "--pretty", "false");
  };

  it.each([
    ["Node", {}],
    ["a bundler", { module: "preserve", moduleResolution: "bundler" }],
  ])("type-checks in a strict consumer that resolves as %s does", async (_name, options) => {
    const own = Object.keys(ENTRY_POINTS).map(
      (path, index) => `export * as own${index} from "chela${path.slice(1)}";\n`,
    );
    writeFiles(app.at(), { "public.ts": own.join("") + importsOf(subpaths("public", "deprecated")) });
    expect(await typeCheck(["typed.ts", "public.ts"], options)).toMatchObject({ status: 0, stdout: "" });
  });

  it("lets every listed SDK subpath be imported", async () => {
    expect(await unimportable(subpaths("public", "deprecated", "private").map(specifierOf))).toEqual({});
  });

  it("ships no types for private subpaths", async () => {
    writeFiles(app.at(), { "private.ts": importsOf(subpaths("private")) });
    const { stdout } = await typeCheck(["private.ts"]);
    const untyped = [...stdout.matchAll(/error TS7016: [^']*'([^']+)'/g)].map(([, specifier]) => specifier);
    expect(untyped).toEqual(subpaths("private").map(specifierOf));
  });

  it("keeps unlisted paths from being imported, though their files are there", async () => {
    const files = [
      "dist/layers/host.js",
      "dist/adapters/plugin-sdk/lib/host.js",
      "dist/adapters/plugin-sdk/inventory.js",
    ];
    expect(files.filter((file) => existsSync(app.at("node_modules/chela", file)))).toEqual(files);
    const unlisted = [
      ...files.map((file) => `chela/${file}`),
      ...["inventory", "lib/host", "core.js", ...subpaths("test-only")].map(specifierOf),
    ];
    expect(await unimportable(unlisted)).toEqual(
      Object.fromEntries(unlisted.map((specifier) => [specifier, "ERR_PACKAGE_PATH_NOT_EXPORTED"])),
    );
  });
});
