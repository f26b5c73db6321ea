// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config's own references
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { folder, local, operator, pluginFiles, said } from "./support.js";

describe("the config", () => {
  it("keeps its comments and references through every command", async () => {
    const text = `// mine
{
  plugins: {
    allow: ["\${FIRST}" /* by variable */],
    load: { paths: ["\${PLUGINS}"] },
    entries: {
      // the key is in the environment
      first: { config: { key: "\${KEY}" } },
    },
  },
}
`;
    const env = { FIRST: "first", KEY: "a-secret-value", PLUGINS: folder("first") };
    const me = operator(text, env);
    await me.install(local(folder("lab"), true));
    await me.setEnabled(["lab", "first"], false);
    expect(me.config().plugins).toMatchObject({
      allow: ["${FIRST}", "lab"],
      entries: { lab: { enabled: false }, first: { enabled: false, config: { key: "${KEY}" } } },
    });
    await me.setEnabled(["first"], true);
    await me.uninstall(["lab"]);
    expect(me.read("chela.json5")?.replace(", enabled: true", "")).toBe(text);
  });

  it("is never written if it is OpenClaw's, and the error says which edits to make by hand", async () => {
    const dir = scratch({ "openclaw.json": "{}" });
    const file = join(dir, "openclaw.json");
    const me = operator(undefined, { OPENCLAW_CONFIG_PATH: file });
    const lab = local(folder("lab"));
    expect(await refusal(me.install(lab))).toMatchObject({
      code: "config_read_only",
      fix: expect.stringContaining("set plugins.entries.lab.enabled to true"),
    });
    expect([readFileSync(file, "utf8"), me.records(), me.folders()]).toEqual(["{}", [], []]);

    const byHand = "{ plugins: { entries: { lab: { enabled: true } } } }";
    writeFiles(dir, { "openclaw.json": byHand });
    await me.install(lab);
    expect(await refusal(me.setEnabled(["lab"], false))).toMatchObject({ code: "config_read_only" });
    expect(await refusal(me.uninstall(["lab"]))).toMatchObject({ code: "config_read_only" });
    expect(readFileSync(file, "utf8")).toBe(byHand);
    expect(await said(await me.host(), "lab")).toBe("1.0.0");
  });

  it("keeps an edit that was made while the install was under way", async () => {
    const me = operator();
    await me.install(local(folder("lab")), { progress: () => me.configure({ mine: 1 }) });
    expect(me.config()).toEqual({ mine: 1, plugins: { entries: { lab: { enabled: true } } } });
  });
});

describe("a new plugin", () => {
  it("is allowed and takes its slot, and each such change is told", async () => {
    const me = operator({ plugins: { allow: ["x"], deny: ["lab"] } });
    const { warnings } = await me.install(local(folder("lab", { manifest: { kind: "memory" } })));
    expect(me.config().plugins).toMatchObject({ allow: ["x", "lab"], deny: [], slots: { memory: "lab" } });
    expect(warnings).toHaveLength(3);
  });

  it("stays off if the config has it off", async () => {
    const me = operator({ plugins: { entries: { lab: { enabled: false } } } });
    expect((await me.install(local(folder("lab")))).plugin.enabled).toBe(false);
  });

  const manifest = { configSchema: { type: "object", required: ["key"], properties: { key: { type: "string" } } } };

  it("stays off until it has the settings that it requires", async () => {
    const me = operator();
    expect(await me.install(local(folder("lab", { manifest })))).toMatchObject({
      plugin: { enabled: false },
      warnings: [expect.stringMatching(/config\.key.*chela plugins enable lab/)],
    });
    expect((await me.setEnabled(["lab"], true))[0].warnings).toEqual([expect.stringContaining("will not load")]);
  });

  it("is refused if its settings are wrong, but not if only a secret is out of this command's reach", async () => {
    const withKey = (key) => operator({ plugins: { entries: { lab: { config: { key } } } } });
    const lab = local(folder("lab", { manifest }));
    expect(await refusal(withKey(1).install(lab))).toMatchObject({ code: "plugin_config_invalid" });
    const secret = { source: "env", provider: "default", id: "UNSET" };
    expect((await withKey(secret).install(lab)).plugin.enabled).toBe(true);
  });
});

describe("enabling and disabling", () => {
  it("changes all the plugins that are named, or none", async () => {
    const me = operator({ plugins: { load: { paths: [folder("one"), folder("two")] }, deny: ["two"] } });
    const before = me.everything();
    expect(await refusal(me.setEnabled(["one", "too"], false))).toMatchObject({
      code: "plugin_not_found",
      fix: 'Did you mean "two"?',
    });
    expect(await refusal(me.setEnabled(["one", "two"], true))).toMatchObject({ code: "plugin_not_allowed" });
    expect(me.everything()).toEqual(before);
  });

  it("frees a host that a missing required plugin keeps from starting", async () => {
    const me = operator({ plugins: { entries: { gone: { required: true } } } });
    expect(await refusal(me.host())).toMatchObject({ code: "plugin_required" });
    await me.setEnabled(["gone"], false);
    expect(await (await me.host()).tools.list()).toEqual([]);
  });
});

describe("uninstalling", () => {
  it("removes the plugin's files and settings, but none that another plugin reads", async () => {
    const other = folder("other", { manifest: { channels: ["shared"] } });
    const kept = { load: { paths: [other] }, entries: { other: { config: { a: 1 } } } };
    const me = operator({ plugins: { ...kept, allow: ["other"] }, channels: { own: {}, shared: {} } });
    const manifest = { kind: "memory", channels: ["own", "shared"] };
    await me.install(local(folder("lab", { manifest })));
    await me.install(local(folder("lab", { manifest: { ...manifest, legacyPluginIds: ["other"] } })), {
      replace: true,
    });
    const before = me.everything();
    const preview = await me.uninstall(["lab"], { dryRun: true });
    expect(me.everything()).toEqual(before);
    expect(await me.uninstall(["lab", "lab"])).toEqual(preview);
    expect(me.config()).toEqual({ plugins: { ...kept, allow: ["other"], slots: {} }, channels: { shared: {} } });
    expect([me.records(), me.folders()]).toEqual([[], []]);
  });

  it("does not empty plugins.allow, which would allow everything", async () => {
    const me = operator({ plugins: { allow: ["one", "two"] } });
    await me.install(local(folder("one")));
    await me.install(local(folder("two")));
    await me.uninstall(["one", "two"]);
    expect(me.config().plugins.allow).toEqual(["two"]);
  });

  it("does not start a copy that the install was hiding", async () => {
    const me = operator();
    await me.install(local(folder("lab")));
    writeFiles(join(me.stateDir, "extensions", "lab"), pluginFiles("lab"));
    await me.uninstall(["lab"]);
    expect(await (await me.host()).tools.list()).toEqual([]);
  });

  it("keeps the files when asked to, also through later changes", async () => {
    const me = operator();
    await me.install(local(folder("lab")));
    const [kept] = me.folders();
    await me.uninstall(["lab"], { keepFiles: true });
    await me.install(local(folder("next")));
    expect(me.folders()).toContain(kept);
  });

  it("refuses a plugin that was added by hand, before it removes any other", async () => {
    const me = operator({ plugins: { load: { paths: [folder("mine")] } } });
    await me.install(local(folder("lab")));
    expect(await refusal(me.uninstall(["lab", "mine"]))).toMatchObject({ code: "install_not_tracked" });
    expect(me.records()).toHaveLength(1);
  });
});
