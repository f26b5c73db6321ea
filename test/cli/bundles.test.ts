import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { user } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";

const local = { command: "node" };
const mcpJson = (mcpServers) => ({ ".mcp.json": { mcpServers } });
const skill = { "skills/brew/SKILL.md": "---\nname: brew\ndescription: Make tea\n---\nBoil water." };

describe("bundles on the command line", () => {
  it("are listed and inspected in OpenClaw's shapes, with what is inactive and no secret", async () => {
    const { chela, home } = user();
    const web = { type: "http", url: "https://web.example", headers: { Authorization: "hunter22" } };
    writeFiles(join(home, ".chela/extensions/pack"), {
      ...skill,
      "hooks/hooks.json": {},
      ...mcpJson({ one: local, web, bad: {} }),
    });
    const [list, json, text] = await Promise.all(
      ["plugins list", "plugins inspect pack --runtime --json", "plugins inspect pack"].map((line) => chela(line)),
    );
    expect(list.stdout).toMatch(/^pack +enabled +bundle \(claude\)/m);
    expect(json.json).toMatchObject({
      plugin: { format: "bundle", bundleFormat: "claude", status: "loaded", imported: false, configSchema: false },
      bundleCapabilities: ["skills", "hooks", "mcpServers"],
      mcpServers: [
        { name: "one", hasStdioTransport: true },
        { name: "web", hasStdioTransport: false },
        { name: "bad", hasStdioTransport: false, unsupported: true },
      ],
    });
    expect(text.stdout).toMatch(/MCP servers +one, web, bad.*hooks are inactive: \w/s);
    expect(json.stdout + text.stdout).not.toContain("hunter22");
  });

  it("have their skills and servers diagnosed, beside the config's servers", async () => {
    const mcp = {
      maxConnections: 5,
      apps: { enabled: true },
      servers: { mine: { ...local, toolFilter: { exlude: ["x"] } } },
    };
    const { chela, home } = user({}, { mcp });
    writeFiles(join(home, ".chela/extensions"), {
      "a/.mcp.json": "{",
      "a/skills/brew/SKILL.md": skill["skills/brew/SKILL.md"],
    });
    writeFiles(join(home, ".chela/extensions/b"), skill);
    const { code, json } = await chela("plugins doctor --json");
    expect(code).toBe(1);
    expect(json.ignoredKeys).toEqual([]);
    expect(json.diagnostics.map(({ code, pluginId }) => `${code} ${pluginId}`).sort()).toEqual([
      "mcp_file_invalid a",
      "mcp_filter_invalid undefined",
      "skill_shadowed b",
    ]);
  });

  it("are installed from a folder, and from a tarball with or without a folder at its top", async () => {
    const { chela, home } = user();
    const files = { ...skill, ...mcpJson({ a: local }) };
    writeFiles(join(home, "Plain"), files);
    writeFiles(join(home, "src"), { ...files, ".codex-plugin/plugin.json": { name: "wrapped", version: "2.0.0" } });
    execFileSync("tar", ["czf", "flat.tgz", "-C", "Plain", "."], { cwd: home });
    execFileSync("tar", ["czf", "w.tgz", "src"], { cwd: home });
    for (const source of ["./Plain", "./flat.tgz", "./w.tgz"]) {
      const { code, stderr } = await chela(`plugins install ${source}`);
      expect(code, stderr).toBe(0);
    }
    const { json } = await chela("plugins inspect --all --json");
    expect(
      json.map(({ plugin, bundleCapabilities }) => `${plugin.id} ${plugin.status} ${bundleCapabilities}`).sort(),
    ).toEqual(["flat loaded skills,mcpServers", "plain loaded skills,mcpServers", "wrapped loaded skills,mcpServers"]);
  });

  it("are reloaded by a gateway when .mcp.json is edited", async () => {
    const { start, home } = user({}, { gateway: { auth: { mode: "none" } } });
    const root = writeFiles(join(home, ".chela/extensions/pack"), mcpJson({ a: local }));
    const gateway = start("gateway run --port 0");
    await gateway.sees(/listening/i);
    writeFiles(root, mcpJson({ b: local }));
    expect((await gateway.sees(/reload.*pack/i))[0]).toContain("pack");
  });
});
