import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Saves } from "../../../src/adapters/authoring/saves.js";
import { scratch, writeFiles } from "../../support/scratch.js";
import { author, freshManifest, packageWith, toolEntry } from "./support.js";

const develop = async (who: ReturnType<typeof author>, ...flags: string[]) => {
  const tmp = join(who.home, "tmp");
  mkdirSync(tmp);
  const run = who.start(["plugins", "dev", "p", ...flags], { TMPDIR: tmp });
  let heard = 0;
  /** Waits for output that comes after the last match. */
  const says = async (pattern: RegExp) => {
    const match = await run.sees(new RegExp(`^[^]{${heard}}[^]*?${pattern.source}`), "stdout");
    heard = match[0].length;
    return match;
  };
  const [, url, token] = await run.sees(
    /Call it at (http:\/\/127\.0\.0\.1:\d+):[\s\S]*--token "(.+)"[\s\S]*Watching/,
    "stdout",
  );
  const call = async (tool = "one", secret = token) => {
    const headers = { authorization: `Bearer ${secret}` };
    const response = await fetch(`${url}/tools/invoke`, { method: "POST", headers, body: JSON.stringify({ tool }) });
    return response.ok ? ((await response.json()) as any).result.details : response.status;
  };
  return { ...run, says, call, tmp };
};

it("serves the source, follows saves, outlasts broken ones, and leaves nothing behind", async () => {
  const who = author({
    "package.json": packageWith({ extensions: ["./dist/index.js"] }),
    "dist/index.js": toolEntry(["one"], { answer: '"built"' }),
  });
  const { says, call, child, ended, tmp } = await develop(who);
  await says(/Loaded p\. It registered:\s+registerTool\(one\)/);
  expect([await call(), await call("one", "wrong")]).toEqual(["v1", 401]);

  who.save({ "src/index.ts": `import { word } from "./new/word.js";${toolEntry(["one"], { answer: "word" })}` });
  await says(/last good version of p still serves\.\s+\S+index\.ts:1:/);
  who.save({ "src/new/word.ts": 'export const word = "v2";' });
  await says(/Reloaded p/);
  expect(await call()).toBe("v2");

  who.save({ "src/new/word.ts": "\nexport const word = ;" });
  await says(/word\.ts:2:/);
  who.save({ "openclaw.plugin.json": "{" });
  await says(/manifest_invalid/);
  expect(await call()).toBe("v2");

  who.save({ "openclaw.plugin.json": freshManifest, "src/word.tmp": 'export const word = "v3";' });
  renameSync(join(who.root, "src/word.tmp"), join(who.root, "src/new/word.ts"));
  await says(/Reloaded p/);
  expect(await call()).toBe("v3");

  child.kill("SIGINT");
  expect((await ended).code).toBe(0);
  expect([readdirSync(tmp), readdirSync(join(who.home, ".chela"))]).toEqual([[], ["chela.json5"]]);
});

it("starts with a guard whose manifest is broken, and gives it its settings and optional tools once mended", async () => {
  const who = author({
    "openclaw.plugin.json": "{ contracts: { trustedToolPolicies: [",
    "package.json": { ...packageWith({ extensions: ["./src/index.ts"] }), name: "other" },
    "src/index.ts": toolEntry(["one?"], { answer: "config.word" }),
  });
  const { says, call } = await develop(who, "--plugin-config", "{word: 'given'}");
  await says(/is not loaded\.\s+\S+openclaw\.plugin\.json:1:/);
  who.save({ "openclaw.plugin.json": { ...freshManifest, activation: { onStartup: false }, configSchema: {} } });
  await says(/oaded p\. It registered:/);
  expect(await call()).toBe("given");
});

it("takes a config when given one, and never shows its token or takes its port", async () => {
  const who = author({ "src/index.ts": toolEntry(["one"], { answer: "config.word" }) });
  who.save({ "openclaw.plugin.json": { ...freshManifest, configSchema: {} } });
  who.configure({
    gateway: { port: 1, bind: "lan", auth: { token: "a-real-token" } },
    plugins: { load: { paths: [who.root] }, entries: { p: { config: { word: "configured" } } } },
  });
  const { call, child, ended } = await develop(who, "--config", ".chela/chela.json5");
  expect(await call("one", "a-real-token")).toBe("configured");
  child.kill("SIGTERM");
  const { stdout, stderr } = await ended;
  expect(stdout + stderr).not.toMatch(/a-real-token|0\.0\.0\.0|127\.0\.0\.1:1\b|plugin_shadowed/);
});

it("stops watching a file that the plugin writes at each load", async () => {
  const write = 'import { appendFileSync } from "node:fs"; appendFileSync(new URL("loads", import.meta.url), ".");';
  const { says } = await develop(author({ "src/index.ts": write + toolEntry() }));
  expect((await says(/(\S+) changes after each reload/))[1]).toBe(join("src", "loads"));
});

it("counts a file as saved once it stands still, and leaves out what tools and editors make", () => {
  const dir = scratch({ "p/a.ts": "", "p/gone.ts": "", "shared.ts": "" });
  const saves = new Saves(join(dir, "p"), new Set([join(dir, "p/state")]));
  saves.follow([join(dir, "shared.ts")]);
  const unwatched = ["node_modules/x/i.js", "dist/i.js", ".git/HEAD", "state/db", ".a.ts.swp", "a.ts~", "out.log"];
  writeFiles(join(dir, "p"), Object.fromEntries([...unwatched, "a.ts", "../shared.ts"].map((name) => [name, "1"])));
  rmSync(join(dir, "p/gone.ts"));
  expect(saves.take()).toEqual([]);
  writeFiles(dir, { "p/a.ts": "12" });
  expect(saves.take().toSorted()).toEqual([join(dir, "p/gone.ts"), join(dir, "shared.ts")]);
  expect([saves.take(), saves.take()]).toEqual([[join(dir, "p/a.ts")], []]);
});
