import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { author, freshManifest, noSettings, packageWith, toolEntry } from "./support.js";

const MANIFEST = "openclaw.plugin.json";

describe("plugins build", () => {
  it("makes the manifest and names the entry, whatever the user's config, and then has nothing to do", async () => {
    const top = 'import { STATE_DIR } from "openclaw/plugin-sdk/state-paths"; const dir: string = STATE_DIR.trim();';
    const { chela, data, home } = author({
      [MANIFEST]: undefined,
      "package.json": packageWith({ other: 1 }),
      "src/index.ts": top + toolEntry(["one", "two?"]),
    });
    const check = await chela("plugins build --root p --check");
    expect([check.code, readdirSync(join(home, "p"))]).toEqual([1, ["package.json", "src"]]);
    expect(check.stderr).toMatch(/openclaw.plugin.json is missing.*package.json is stale in openclaw.extensions/s);

    expect((await chela("plugins build --root p")).code).toBe(0);
    const tools = { contracts: { tools: ["one", "two"] }, toolMetadata: { two: { optional: true } } };
    expect(data(MANIFEST)).toEqual({ ...freshManifest, ...tools });
    expect(data("package.json").openclaw).toEqual({ other: 1, extensions: ["./src/index.ts"] });
    expect(await chela("plugins build --root p --check")).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(join(home, ".chela"))).toEqual(["chela.json5"]);
  });

  it("changes only what differs", async () => {
    const manifest = (tools: string, extra: string) =>
      `\uFEFF// Mine\n{\n\tid: 'p', name: 'P', description: 'd', version: '1.2.3',\n\tmine: 1,
\tactivation: { onStartup: true },\n\tcontracts: {\n\t\tspeechProviders: ['s'],\n\t\ttools: [\n${tools}\t\t],\n\t},
\ttoolMetadata: { one: { replaySafe: true${extra} } },
\tconfigSchema: { additionalProperties: false, /* None yet */ type: 'object', properties: {} },\n}\n`.replaceAll(
        "\n",
        "\r\n",
      );
    const { chela, text } = author({
      [MANIFEST]: manifest("\t\t\t'gone',\n\t\t\t'one', // The first\n", ", optional: true"),
      "src/index.ts": toolEntry(["one", "two"]),
    });
    expect((await chela("plugins build --root p --check")).stderr).toContain(
      "stale in contracts.tools, toolMetadata.one.optional.",
    );
    await chela("plugins build --root p");
    expect(text(MANIFEST)).toBe(manifest("\t\t\t'one', // The first\n\t\t\t'two',\n", ""));
  });

  it("goes by the source, and tells of a build that differs", async () => {
    const { chela, data, save } = author({
      "package.json": packageWith({ extensions: ["./dist/index.js"] }),
      "src/index.ts": toolEntry(["new"]),
    });
    expect(await chela("plugins build --root p")).toMatchObject({ code: 0, stderr: "" });
    save({ "dist/index.js": toolEntry(["old"]) });
    expect((await chela("plugins build --root p")).stderr).toMatch(/dist\/index.js .* in tools. \[build_stale\]/);
    expect(data(MANIFEST).contracts.tools).toEqual(["new"]);

    expect((await chela("plugins build --root p --entry dist/index.js")).stderr).toContain("[build_stale]");
    expect(data(MANIFEST).contracts.tools).toEqual(["old"]);
    expect(data("package.json").openclaw).toEqual({ extensions: ["./dist/index.js"] });
  });

  const paired = { extensions: ["./src/index.ts"], runtimeExtensions: ["./dist/index.js"] };
  it.each([
    [{ extensions: ["./src/index.ts"] }, { extensions: ["./dist/index.js"] }],
    [paired, paired],
  ])("never lists one entry in both its forms: %j", async (before, after) => {
    const { chela, data } = author({ "package.json": packageWith(before), "dist/index.js": toolEntry() });
    expect((await chela("plugins build --root p --entry ./dist/index.js")).code).toBe(0);
    expect(data("package.json").openclaw).toEqual(after);
  });

  it.each<[RegExp, Record<string, unknown>, string?]>([
    [/no defineToolPlugin metadata.*tool_metadata_missing/, { "src/index.ts": "export default () => {};" }],
    [/index.ts:2:.*plugin_import_failed/, { "src/index.ts": "\nconst = 1;" }],
    [/two tools are named "A"/, { "src/index.ts": toolEntry(["a", "A"]) }],
    [/plugin.json:1:.*manifest_invalid/, { [MANIFEST]: "{ id: " }],
    [/no package.json/, { "package.json": undefined }],
    [/may not exceed/, { "src/index.ts": toolEntry([], { fields: 'configSchema: { title: "x".repeat(3e5) },' }) }],
    [/plugin_path_unsafe/, { "../outside.js": toolEntry(["x"]) }, "--entry ../outside.js"],
  ])("refuses with %s, and writes nothing", async (message, files, flags = "") => {
    const { chela, text } = author(files);
    const before = text(MANIFEST);
    const { code, stderr } = await chela(`plugins build --root p ${flags}`);
    expect([code, stderr, text(MANIFEST)]).toEqual([1, expect.stringMatching(message), before]);
  });

  it("takes the manifest back if package.json cannot be written", async () => {
    // There is no room in this name for the suffix of a temporary file.
    const long = "p".repeat(250);
    const { chela, data, root } = author({
      "package.json": undefined,
      [long]: packageWith({}),
      "src/index.ts": toolEntry(["new"]),
    });
    symlinkSync(long, join(root, "package.json"));
    expect((await chela("plugins build --root p")).stderr).toContain("[project_write_failed]");
    expect(data(MANIFEST)).toEqual(freshManifest);
  });
});

describe("plugins validate", () => {
  const plain = (body: string, id = "p") => `export default { id: "${id}", register(api) { ${body} } };`;
  const needsKey = { id: "p", configSchema: { type: "object", required: ["key"] } };

  it.each<[string, Record<string, unknown>]>([
    ["a tool plugin", { "dist/index.js": toolEntry() }],
    ["a bare folder", { "package.json": undefined, "index.js": plain('api.on("agent_end", () => {})') }],
    ["a plugin that needs settings", { [MANIFEST]: needsKey, "src/index.ts": plain("api.pluginConfig.key.trim()") }],
  ])("passes %s", async (_name, files) => {
    const { code, json } = await author(files).chela("plugins validate --root p --json");
    expect([code, json]).toEqual([0, { valid: true, pluginId: "p", errors: [] }]);
  });

  const tool = '{ name: "x", description: "x", parameters: { type: "object" }, execute() {} }';
  it.each<[RegExp, Record<string, unknown>]>([
    [/stale in contracts.tools/, { "src/index.ts": toolEntry([]) }],
    [/build_stale/, { "dist/index.js": toolEntry(["old"]) }],
    [/"\.\/dist\/index.js" does not exist/, { "package.json": packageWith({ extensions: ["./dist/index.js"] }) }],
    [/manifest_missing/, { [MANIFEST]: undefined }],
    [/entry's id is "q"/, { [MANIFEST]: needsKey, "src/index.ts": plain("", "q") }],
    [/index.ts:1:.*Oops/, { "src/index.ts": 'throw new Error("Oops");' }],
    [/registration_undeclared/, { "src/index.ts": plain(`api.registerTool(${tool})`) }],
    [/hook_unknown/, { "src/index.ts": plain('api.on("agent_ned", () => {})') }],
    [
      /not a usable schema/,
      { [MANIFEST]: { id: "p", configSchema: { ...noSettings, type: "objet" } }, "src/index.ts": plain("") },
    ],
  ])("finds %s, once", async (message, files) => {
    const { code, json } = await author(files).chela("plugins validate --root p --json");
    expect([code, json.valid, json.errors]).toEqual([1, false, [expect.stringMatching(message)]]);
  });

  it("answers in its own shape for a folder that is not there", async () => {
    const { json } = await author().chela("plugins validate --root nowhere --json");
    expect(json).toEqual({ valid: false, errors: [expect.stringContaining("does not exist")] });
  });
});
