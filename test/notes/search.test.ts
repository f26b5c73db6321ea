import { mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { BundledMemory } from "../../src/adapters/discovery/bundled-memory.js";
import { listActiveMemoryPublicArtifacts } from "../../src/adapters/plugin-sdk/memory-host-core.js";
import { getActiveMemorySearchManager } from "../../src/adapters/plugin-sdk/memory-host-search.js";
import { echoTool, inline, refusal, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { notesHost } from "./support.js";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, readdirSync: vi.fn(fs.readdirSync) };
});

const NOTE = { "memory/a.md": "The zebra lives in Oslo." };
const toolsOf = async (host) => (await host.tools.list()).map(({ name }) => name);

describe("the bundled memory plugin", () => {
  const rival = inline("rival", () => {}, { kind: "memory" });
  const others = {
    "AGENTS.md": "x",
    "skills/SKILL.md": "x",
    ".git/a.md": "x",
    "node_modules/a.md": "x",
    "a/b/c.md": "x",
  };

  it.each<any>([
    ["a note", NOTE, {}, true],
    ["MEMORY.md", { "MEMORY.md": "x" }, {}, true],
    ["its slot", {}, { config: { plugins: { slots: { memory: "memory-core" } } } }, true],
    ["its entry", {}, { config: { plugins: { entries: { "memory-core": { enabled: true } } } } }, true],
    ["plugins.allow", {}, { config: { plugins: { allow: ["idle", "memory-core"] } } }, true],
    ["search settings", {}, { search: { provider: "none" } }, true],
    ["an agent's older settings", {}, { config: { agents: { list: [{ id: "main", memorySearch: {} }] } } }, true],
    ["no note within two levels", others, {}, false],
    ["an empty slot", NOTE, { config: { plugins: { slots: { memory: "none" } } } }, false],
    ["plugins.deny", NOTE, { config: { plugins: { deny: ["memory-core"] } } }, false],
    ["an allow-list that lacks it", NOTE, { config: { plugins: { allow: ["idle"] } } }, false],
    ["another holder", NOTE, { plugins: [rival] }, false],
    ["search turned off", NOTE, { search: { enabled: false } }, false],
  ])("with %s", async (_what, files, options, isOn) => {
    const { host } = await notesHost(files, options);
    expect(await toolsOf(host)).toEqual(isOn ? ["memory_search", "memory_get"] : []);
    expect(host.logs.filter(({ level }) => level === "warn" || level === "error")).toEqual([]);
  });

  it("gives way to a user's plugin of its id", async () => {
    const stateDir = scratch();
    const own = writePlugin(stateDir, "memory-core", { manifest: { kind: "memory" } });
    const { host } = await notesHost(NOTE, { config: { plugins: { load: { paths: [own] } } } });
    expect(await toolsOf(host)).toEqual([]);
    expect(JSON.stringify(host.logs)).not.toContain("plugin_shadowed");
  });

  it("tells the config's watcher of a first note, once", () => {
    const [workspace, bundled] = [scratch(), new BundledMemory()];
    const stamps = () => [...new Set(Array.from({ length: 16 }, () => bundled.stamp()))];
    const offer = () => bundled.offer({ named: false, workspaces: [workspace] }, []);
    expect([offer(), stamps()]).toEqual([[], [""]]);
    writeFiles(workspace, NOTE);
    expect(stamps()).toHaveLength(2);
    expect(offer()).toMatchObject([{ origin: "bundled", manifest: { id: "memory-core" }, problem: undefined }]);
    expect(stamps()).toHaveLength(1);
  });

  it("reads no folder again while it waits for a first note, but for one that has changed", () => {
    const [workspace, bundled] = [scratch({ "a/x.txt": "", "b/x.txt": "" }), new BundledMemory()];
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    const look = () => {
      vi.mocked(readdirSync).mockClear();
      const stamp = Array.from({ length: 8 }, () => bundled.stamp()).at(-1);
      return [stamp, vi.mocked(readdirSync).mock.calls.map(([dir]) => dir)];
    };
    bundled.offer({ named: false, workspaces: [workspace] }, []);
    expect(look()).toEqual(["", []]);
    const changedAt = () => statSync(join(workspace, "b")).ctimeMs;
    // The file system's clock has to tick first.
    for (let [before, nth] = [changedAt(), 0]; changedAt() === before; )
      writeFiles(workspace, { [`b/${nth++}.md`]: "x" });
    expect(look()).toEqual(["notes\n", [join(workspace, "b")]]);
  });

  it("says how to get its tools where there was no note, and has them after a reload", async () => {
    const { host, workspace, find, paths } = await notesHost({});
    expect((await refusal(find("zebra"))).fix).toContain("chela plugins enable memory-core");
    writeFiles(workspace, NOTE);
    await host.plugins.reload();
    expect(await paths("zebra")).toEqual(["memory/a.md"]);
  });

  it("serves a turn, the host's search manager and public artifacts", async () => {
    const execute = async (_id, _params) => {
      const cfg = config();
      const { manager }: any = await getActiveMemorySearchManager({ cfg, agentId: "main" });
      const details = [await manager.search("zebra"), manager.status(), await listActiveMemoryPublicArtifacts({ cfg })];
      return { content: [], details };
    };
    let config;
    const plugin = inline("reader", (api) => {
      config = api.runtime.config.current;
      api.registerTool(echoTool("read", { execute }));
    });
    const model = [{ toolCalls: [{ name: "memory_search", arguments: { query: "zebra" } }] }, "In Oslo."];
    const { host } = await notesHost(NOTE, { plugins: [plugin], model });
    await host.chat.send("Where is the zebra?");
    expect(host.model.requests[0].systemPrompt).toContain("call memory_search first");
    expect(JSON.stringify(host.model.requests[1].messages)).toContain("lives in Oslo");
    expect((await host.tools.invoke("read", {})).details).toMatchObject([
      [{ path: "memory/a.md" }],
      { backend: "builtin", provider: "none", files: 1, chunks: 1 },
      [{ kind: "daily-note", relativePath: "memory/a.md" }],
    ]);
  });

  it("plans a flush into the user's note of the day, unless that is turned off", async () => {
    const { host } = await notesHost(NOTE);
    await host.tools.list();
    const [{ args }] = await host.plugins.registrations("registerMemoryCapability");
    const plan = (memoryFlush) =>
      args[0].flushPlanResolver({
        cfg: { agents: { defaults: { userTimezone: "Asia/Tokyo", compaction: { memoryFlush } } } },
        nowMs: Date.UTC(2026, 0, 1, 20),
      });
    expect(plan({ model: "lab/small", forceFlushTranscriptBytes: "1kb" })).toMatchObject({
      ...{ relativePath: "memory/2026-01-02.md", model: "lab/small", forceFlushTranscriptBytes: 1_024 },
      prompt: expect.stringContaining("memory/2026-01-02.md"),
    });
    expect(plan({ enabled: false })).toBeNull();
  });
});

describe("memory_search", () => {
  it("ranks by words with no set-up, whatever the accents, script or line ends", async () => {
    const { find, paths } = await notesHost({
      "MEMORY.md": "\uFEFF# Facts\r\n\r\nThe wifi password is in the drawer.\r\n",
      "memory/2026-01-02.md": "The password of the safe is lost. The rest is the same.",
      "docs/deep/café.md": "We deployed the Crème Brûlée in the Straße.",
      "jp.md": "明日の会議は東京で開きます。猫も来る。",
      "kr.md": "회의는 서울에서 열립니다",
      "wide.md": Buffer.from("\uFEFFwalrus", "utf16le"),
    });
    expect(await find("What is the wifi password?", { maxResults: 1 })).toEqual({
      results: [
        {
          ...{ path: "MEMORY.md", startLine: 1, endLine: 3, source: "memory", corpus: "memory" },
          ...{ score: expect.any(Number), textScore: expect.any(Number), citation: "MEMORY.md#L1-L3" },
          snippet: "# Facts\n\nThe wifi password is in the drawer.\n\nSource: MEMORY.md#L1-L3",
        },
      ],
      ...{ provider: "none", mode: "fts-only", citations: "auto" },
    });
    for (const query of ["creme brulee", "STRASSE", "deploys", "cafe"])
      expect(await paths(query)).toEqual(["docs/deep/café.md"]);
    for (const query of ["東京", "会議", "猫"]) expect(await paths(query)).toEqual(["jp.md"]);
    expect([await paths("서울"), await paths("walrus")]).toEqual([["kr.md"], ["wide.md"]]);
    for (const query of ["giraffe", '"(*', " "]) expect(await paths(query)).toEqual([]);
    expect(await paths("wifi", { minScore: 0.99 })).toEqual([]);
    const inGroup = await find("wifi", {}, { sessionKey: "agent:main:irc:group:1" });
    expect(inGroup.results[0]).not.toHaveProperty("citation");
    expect((await refusal(find("x".repeat(5_000)))).code).toBe("tool_arguments_invalid");
  });

  it("reads back every note that it finds, however that is named or encoded", async () => {
    const files = {
      " lead.md": "zebra",
      "two\nlines.md": "zebra",
      "cafe\u0301.md": "zebra",
      "big-endian.md": Buffer.from("\uFEFFzebra", "utf16le").swap16(),
    };
    const { find, get } = await notesHost(files);
    const { results } = await find("zebra");
    expect(results.map(({ path }) => path).sort()).toEqual(Object.keys(files).sort());
    for (const path of [...Object.keys(files), "caf\u00e9.md", "big-endian.md#L1", " big-endian.md "])
      expect((await get(path)).text).toBe("zebra");
  });

  it.runIf(process.platform === "linux")("tells of a note whose name is not UTF-8", async () => {
    const { find, workspace } = await notesHost(NOTE);
    writeFileSync(Buffer.concat([Buffer.from(workspace), Buffer.from("/caf\xe9.md", "latin1")]), "zebra");
    expect((await find("zebra")).warning).toContain("its name is not UTF-8");
  });

  it("sees an edit, a new note and a removal at once", async () => {
    const { workspace, paths } = await notesHost(NOTE);
    expect(await paths("zebra")).toEqual(["memory/a.md"]);
    writeFiles(workspace, { "memory/a.md": "The tiger lives in Oslo.", "b.md": "A zebra." });
    expect([await paths("tiger"), await paths("zebra")]).toEqual([["memory/a.md"], ["b.md"]]);
    rmSync(join(workspace, "b.md"));
    expect(await paths("zebra")).toEqual([]);
  });

  it("shows the matching part of a long chunk", async () => {
    const { find } = await notesHost({ "a.md": `${"Nothing much happened.\n".repeat(50)}Then a zebra came.\n` });
    expect((await find("zebra")).results[0].snippet).toMatch(/^Then a zebra came/);
  });

  it("searches and reads only the agent's own notes and its extra paths, and says what it left out", async () => {
    const outside = scratch({ "secret.md": "zebra", "team/run/a.md": "zebra", "team/b.md": "zebra" });
    const hidden = ["SOUL.md", ".hidden/a.md", "node_modules/a.md", "skills/s/SKILL.md", "a.txt", "ops/MEMORY.md"];
    const { workspace, find, paths, get } = await notesHost(
      {
        ...Object.fromEntries([...hidden, "memory/skills/a.md"].map((name) => [name, "zebra"])),
        "big.md": "zebra ".repeat(400_000),
        "binary.md": "zebra\0",
      },
      {
        config: {
          agents: {
            list: [
              { id: "main", memorySearch: { extraPaths: [{ path: join(outside, "team"), pattern: "run/**/*.md" }] } },
              { id: "ops" },
            ],
          },
        },
      },
    );
    symlinkSync(join(outside, "secret.md"), join(workspace, "link.md"));
    symlinkSync(outside, join(workspace, "linked"));
    mkdirSync(join(workspace, "folder.md"));
    const [extra, own, ...rest] = (await paths("zebra")).sort();
    expect([extra, own, rest]).toEqual([expect.stringMatching(/^\.\.\/.*team\/run\/a\.md$/), "memory/skills/a.md", []]);
    expect((await find("zebra")).warning).toMatch(/^Not all was searched: link\.md is a link/);
    expect(await paths("zebra", {}, { agentId: "ops" })).toEqual(["MEMORY.md"]);

    expect(await get(extra)).toMatchObject({ status: "ok", text: "zebra" });
    for (const path of [...hidden, "link.md", "linked/secret.md", "folder.md", join(outside, "secret.md"), "../no.md"])
      expect(await get(path)).toMatchObject({ status: "error", code: "MEMORY_PATH_NOT_ALLOWED", text: "" });
    expect(await get("../MEMORY.md", {}, { agentId: "ops" })).toMatchObject({ status: "error" });
    expect((await get("big.md")).error).toContain("over 2 MiB");
    expect((await get("binary.md")).error).toContain("not text");
  });

  it("searches and reads other plugins' corpora, and survives one that fails", async () => {
    const asked: any[] = [];
    const hit = { corpus: "wiki", path: "zoo", score: 9, snippet: "zebra" };
    const wiki = inline("wiki", (api) =>
      api.registerMemoryCorpusSupplement({
        search: async (params) => asked.push(params) && [hit, { ...hit, path: "park", score: 8 }],
        get: async ({ lookup }) =>
          lookup === "zoo" ? { ...hit, content: "Stripes", fromLine: 1, lineCount: 1 } : null,
      }),
    );
    const fail = () => Promise.reject(new Error("down"));
    const broken = inline("broken", (api) => api.registerMemoryCorpusSupplement({ search: fail, get: fail }));
    const { find, paths, get } = await notesHost(NOTE, { plugins: [wiki, broken] });
    expect([await paths("zebra"), asked]).toEqual([["memory/a.md"], []]);
    expect(await paths("zebra", { corpus: "wiki" })).toEqual(["zoo", "park"]);
    expect(asked).toMatchObject([{ query: "zebra", agentId: "main", sandboxed: false }]);
    expect(await find("zebra", { corpus: "all", maxResults: 2 })).toMatchObject({
      results: [{ path: "zoo" }, { path: "memory/a.md" }],
      warning: expect.stringMatching(/"broken" failed.*down/),
    });
    expect(await get("zoo", { corpus: "all" })).toMatchObject({ status: "ok", corpus: "wiki", text: "Stripes" });
    expect(await get("none", { corpus: "wiki" })).toMatchObject({ status: "not_found" });
    expect((await find("zebra", { corpus: "sessions" })).warning).toContain("not indexed");
  });
});

it("memory_get reads a range of lines, and says where to go on", async () => {
  const { get } = await notesHost({ "a.md": "one\r\ntwo\r\nthree\r\n", "long.md": "x".repeat(20_000) });
  expect(await get("./a.md")).toEqual({ status: "ok", text: "one\ntwo\nthree", path: "a.md", from: 1, lines: 3 });
  expect(await get("a.md", { from: 2, lines: 1 })).toMatchObject({
    ...{ text: expect.stringMatching(/^two\n\n.*from=3/), lines: 1, truncated: true, nextFrom: 3 },
  });
  expect(await get("a.md", { from: 9 })).toMatchObject({ text: "", lines: 0 });
  expect(await get("memory/none.md")).toEqual({ status: "not_found", text: "", path: "memory/none.md" });
  expect(await get("long.md")).toMatchObject({ truncated: true, text: expect.stringMatching(/^x{12000}\n/) });
});
