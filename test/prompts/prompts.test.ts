import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { listRegisteredPluginAgentPromptGuidance } from "../../src/adapters/plugin-sdk/plugin-runtime.js";
import { frontMatterOf } from "../../src/adapters/prompts/front-matter.js";
import { skillsSection } from "../../src/domain/prompts/skills.js";
import { shorten } from "../../src/domain/prompts/workspace.js";
import { inline, refusal, writePlugin } from "../support/host.js";
import { fc } from "../support/property.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { agent, calling, textOf, trusted } from "../turns/support.js";

const start = async (options, script: any = () => "ok") => {
  const made = await agent(script, options);
  const system = async (given?) => {
    await made.send("hi", given);
    return textOf(made.model.requests.at(-1).messages[0]);
  };
  const tools = () => (made.model.requests.at(-1).tools ?? []).map((tool) => tool.function.name);
  const reported = async (code) => (await made.host.diagnostics()).filter((d) => d.code === code).map((d) => d.message);
  return { ...made, system, tools, reported };
};

const skill = (name: string, more = "", body = "Body.") =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}\n---\n${body}`;
const gated = (name: string, gates: object) => skill(name, `metadata: ${JSON.stringify({ openclaw: gates })}`);
const withSkills = (files, skills = ["./skills"], id = "p") =>
  writePlugin(scratch(), id, { manifest: { skills }, files });
const offered = (system: string) => [...system.matchAll(/^- ([\w-]+)/gm)].map(([, name]) => name);

it("gives the model the workspace's files as they are now, and creates none", async () => {
  const workspace = scratch({
    "SOUL.md": Buffer.from("\ufeffBe\r\nkind.", "utf16le"),
    "AGENTS.md": "\ufeffRules.",
    "USER.md/x": "",
  });
  const { system, reported } = await start({ defaults: { workspace } });
  const first = await system();
  expect(first).toMatch(/^You are.*## AGENTS.md\n\nRules.\n\n## SOUL.md\n\nBe\nkind.$/s);
  expect(await system()).toBe(first);
  writeFiles(workspace, { "AGENTS.md": "New rules." });
  expect(await system()).toContain("New rules.");
  expect(readdirSync(workspace)).toHaveLength(3);
  expect(await reported("prompt_file_unreadable")).toEqual([expect.stringContaining("USER.md")]);
});

it("needs no workspace, and offers no tool without skills", async () => {
  const workspace = join(scratch(), "none");
  const { system, tools } = await start({ defaults: { workspace } });
  expect(await system()).not.toContain("#");
  expect([tools(), existsSync(workspace)]).toEqual([[], false]);
});

it("keeps MEMORY.md out of a group's session, and every file out when told to", async () => {
  const workspace = scratch({ "MEMORY.md": "PRIVATE" });
  const { system } = await start({ defaults: { workspace } });
  expect(await system()).toContain("PRIVATE");
  expect(await system({ sessionKey: "agent:main:irc:group:7" })).not.toContain("PRIVATE");
  expect(await (await start({ defaults: { workspace, contextInjection: "never" } })).system()).not.toContain("PRIVATE");
});

it("lets agent:bootstrap change the files for one turn, within the limits", async () => {
  const listener = ({ context }) => {
    context.bootstrapFiles[0].content += "!";
    context.bootstrapFiles = [...context.bootstrapFiles, null, { name: "EXTRA.md", content: `A${"x".repeat(99)}Z` }];
  };
  const { system, reported } = await start({
    defaults: { workspace: scratch({ "AGENTS.md": "Rules" }), bootstrapMaxChars: 20 },
    plugins: [inline("p", (api) => api.registerHook("agent:bootstrap", listener, { name: "extra" }))],
  });
  await system();
  expect(await system()).toMatch(/Rules!\n\n## EXTRA.md\n\nAx{9}\n\[...\]\nxxZ$/);
  expect(await reported("prompt_truncated")).toEqual([expect.stringContaining("EXTRA.md")]);
});

it("adds commands' guidance for the run's surface", async () => {
  const only = (surface) => ({ text: `for ${surface}`, surfaces: [surface] });
  const agentPromptGuidance = ["for all", { text: "for all" }, ...["pi_main", "subagent", "cli_backend"].map(only)];
  const command = { name: "c", description: "C", handler: () => ({}), agentPromptGuidance };
  const { system } = await start({ plugins: [inline("p", (api) => api.registerCommand(command))] });
  expect((await system()).match(/^for .*/gm)).toEqual(["for all", "for pi_main"]);
});

it("gives the guidance for acp_backend to a plugin that asks for it, and to no run of the host's", async () => {
  const only = (surface) => ({ text: `for ${surface}`, surfaces: [surface] });
  const agentPromptGuidance = ["for all", only("acp_backend"), only("openclaw_main")];
  const plugin = inline("p", (api) => {
    api.registerCommand({ name: "c", description: "C", handler: () => ({}), agentPromptGuidance });
    const execute = () => ({
      content: [],
      details: listRegisteredPluginAgentPromptGuidance({ surface: "acp_backend" }),
    });
    api.registerTool({ name: "acp", parameters: { type: "object" }, execute });
  });
  const { host, system } = await start({ plugins: [plugin] });
  expect((await system()).match(/^for .*/gm)).toEqual(["for all", "for openclaw_main"]);
  expect((await host.tools.invoke("acp")).details).toEqual(["for all", "for acp_backend"]);
});

it("offers skills by name, and reads their files through the tool path, and nothing outside", async () => {
  const plugin = withSkills({
    "skills/group/tea/SKILL.md": skill("tea", "", "See {baseDir}/ref.md"),
    "skills/group/tea/ref.md": `${"x".repeat(12_000)}END`,
    "secret.txt": "SECRET",
  });
  const dir = join(plugin, "skills/group/tea");
  symlinkSync(join(plugin, "secret.txt"), join(dir, "link"));
  const heard: string[] = [];
  const watcher = inline("w", (api) => api.on("before_tool_call", ({ toolName }) => void heard.push(toolName)));
  const outside = ["../../../secret.txt", join(plugin, "secret.txt"), "link"].map((path) => ({ path }));
  const calls = [{}, { path: join(dir, "ref.md"), page: 2 }, ...outside, { name: "no" }];
  const script = [...calls.map((args) => calling("read_skill", { name: "tea", ...args })), "done"];
  const { host, system, sent } = await start({ plugins: [plugin, watcher] }, script);
  const prompt = await system();
  expect(prompt).toContain("- tea: About tea");
  expect(prompt).not.toContain("ref.md");
  const results = sent(-1).filter((line) => line.startsWith("tool: "));
  const expected = [`See ${dir}/ref.md`, "tool: END", ...outside.map(() => "leads out"), "The skills are: tea"];
  expect(results).toEqual(expected.map((part) => expect.stringContaining(part)));
  expect(heard).toHaveLength(calls.length);
  expect((await refusal(host.tools.invoke("read_skill", { name: "tea" }))).code).toBe("tool_not_found");
});

it.each([
  [{ config: { tools: { profile: "coding" } } }, ["a", "b"]],
  [{ config: { tools: { deny: ["read_skill"] } } }, []],
  [{ config: { skills: { entries: { a: { enabled: false } } } } }, ["b"]],
  [{ config: { plugins: { entries: { p: { enabled: false } } } } }, []],
  [{ defaults: { skills: ["a"] } }, ["a"]],
  [{ defaults: { skills: [] } }, []],
])("under %j offers %j", async (options, names) => {
  const plugin = withSkills({ "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b") });
  const { system, tools } = await start({ plugins: [plugin], ...options });
  expect(offered(await system())).toEqual(names);
  expect(tools()).toEqual(names.length > 0 ? ["read_skill"] : []);
});

it("offers only the skills whose requirements are met, and says what the others lack", async () => {
  const bin = scratch();
  symlinkSync(process.execPath, join(bin, "here"));
  const skills = {
    always: { always: true, requires: { bins: ["gone"] } },
    bins: { requires: { bins: "here", anyBins: ["gone", "here"], env: ["SET"], config: ["agents.defaults"] } },
    keyed: { skillKey: "k", primaryEnv: "KEY", requires: { env: ["KEY"] } },
    lacks: { requires: { bins: ["gone"], env: ["UNSET"], config: ["no.such"] } },
    system: { always: true, os: ["plan9"] },
  };
  const files = Object.fromEntries(
    Object.entries(skills).map(([name, gates]) => [`skills/${name}/SKILL.md`, gated(name, gates)]),
  );
  const { system, reported } = await start({
    plugins: [withSkills({ ...files, "skills/manual/SKILL.md": skill("manual", "disable-model-invocation: true") })],
    env: { PATH: bin, SET: "1" },
    config: { skills: { entries: { k: { apiKey: "given" } } } },
  });
  expect(offered(await system())).toEqual(["always", "bins", "keyed"]);
  expect(await reported("skill_unavailable")).toEqual([
    expect.stringContaining("the program gone, the variable UNSET, the setting no.such"),
    expect.stringContaining("the system plan9"),
  ]);
});

it("reports broken skills, offers the rest, and sees a repair at the next reload", async () => {
  const files = {
    "skills/a/SKILL.md": "No front matter",
    "skills/b/SKILL.md": skill("b"),
    "skills/c/SKILL.md": skill("b"),
    "skills/d/SKILL.md": skill("d", "metadata: { openclaw: {"),
  };
  const plugin = withSkills(files, ["skills", "skills/b/SKILL.md", "gone", ".."]);
  symlinkSync(scratch({ "SKILL.md": skill("outside") }), join(plugin, "skills/link"));
  const { host, system, reported } = await start({ plugins: [plugin] });
  expect(offered(await system())).toEqual(["b"]);
  const reasons = ["link: it leads out", "gone: it does not exist", "..: it leads out", "no description", "metadata"];
  expect(await reported("skill_invalid")).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
  expect(await reported("skill_shadowed")).toHaveLength(1);
  writeFiles(plugin, { "skills/a/SKILL.md": skill("a") });
  expect(offered(await system())).toEqual(["b"]);
  await host.plugins.reload();
  expect(offered(await system())).toEqual(["a", "b"]);
  expect(await reported("skill_invalid")).toHaveLength(4);
});

it.each([
  ["description: Use when: it rains\nmetadata:\n  a: 1", { description: "Use when: it rains", metadata: { a: 1 } }],
  ["description: >-\n  two\n  lines", { description: "two lines" }],
  ['description: "Quoted" and more', { description: '"Quoted" and more' }],
  ["description: [draft]", { description: "[draft]" }],
  ["metadata:\n  {\n    a: { b:1, }, // why\n  }", { metadata: { a: { b: 1 } } }],
  ["metadata: '{\"a\": 1}'", { metadata: { a: 1 } }],
  ["name: a\nname: b", { name: "b" }],
])("reads the front matter %j", (block, fields) => {
  expect(frontMatterOf(`---\n${block}\n---\nBody\n---\nname: no\n---`)).toMatchObject(fields);
});

it("never goes over a limit, splits a character, or cuts what fits", () => {
  const text = fc.fullUnicodeString({ minLength: 1, maxLength: 60 });
  fc.assert(
    fc.property(text, fc.nat(80), (given, limit) => {
      const shown = shorten(given, limit);
      expect([shown.length <= limit, shown.isWellFormed(), shown === given]).toEqual([
        true,
        true,
        given.length <= limit,
      ]);
    }),
  );
  fc.assert(
    fc.property(fc.array(fc.record({ name: text, description: text })), fc.nat(600), (skills, limit) => {
      const { text, isCut } = skillsSection(skills, limit);
      expect([text.length <= limit, text.isWellFormed()]).toEqual([true, true]);
      expect(isCut).toBe(text !== skillsSection(skills, Infinity).text);
    }),
  );
});

it("gives a subagent its own guidance, and of the files only AGENTS.md", async () => {
  const agentPromptGuidance = ["openclaw_main", "subagent"].map((name) => ({ text: `for ${name}`, surfaces: [name] }));
  let subagent;
  const plugin = trusted((api) => {
    subagent = api.runtime.subagent;
    api.registerCommand({ name: "c", description: "C", handler: () => ({}), agentPromptGuidance });
  });
  const workspace = scratch({ "AGENTS.md": "for agents", "SOUL.md": "for souls" });
  const { model } = await start({ plugins: [plugin], defaults: { workspace } });
  await subagent.waitForRun(await subagent.run({ sessionKey: "agent:main:subagent:a", message: "hi" }));
  expect(textOf(model.requests[0].messages[0]).match(/^for .*/gm)).toEqual(["for subagent", "for agents"]);
});
