import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { trace, traced, user } from "../support/cli.js";
import { writePlugin } from "../support/host.js";
import { writeFiles } from "../support/scratch.js";

const described = (name: string, more = {}) => ({ descriptors: [{ name, description: `About ${name}` }], ...more });

/** Source text that registers one command. `chain` goes on from `program.command(name)`. */
const command = (name: string, chain = `.action(() => console.log("ran ${name}"))`, options: any = described(name)) =>
  `api.registerCli(({ program, parentPath }) => {
    console.error("registrar ${name}");
    program.command("${name}")${chain};
  }, ${JSON.stringify(options)});`;

const plugin = (id: string, body: string, top = "") => ({ [id]: { source: traced(id, body, top) } });

describe("help", () => {
  it("shows descriptors without their registrars, runs eager ones, and starts no service", async () => {
    const odd = [
      { name: "loud", description: "\u001b]0;title\u0007Very \u001b[31mred\u001b[0m" },
      { name: "bad name", description: "Left out" },
      { name: "-dash", description: "Left out" },
    ];
    const { chela } = user(
      plugin(
        "lab",
        command("lazy") +
          command("eager", `.description("From the registrar")`, { commands: ["eager"] }) +
          command("loud", "", { descriptors: odd }) +
          command("tools") +
          `api.registerService({ id: "sync", start: () => console.error("service started") });`,
      ),
    );
    const [help, version] = await Promise.all([chela("--help"), chela("--version")]);
    expect(help.code).toBe(0);
    expect(help.stderr).toBe("imported lab\nmode lab cli-metadata\nregistrar eager\n");
    expect(help.stdout).toMatch(/lazy +About lazy\n +eager +From the registrar\n +loud +Very red\n/);
    expect(help.stdout).not.toMatch(/Left out|About tools/);
    expect(version).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(/^\d+\.\d+\.\d+ \(plugin API/),
    });
  });

  it("falls back to discovery mode for a plugin that needs api.runtime to register", async () => {
    const needy = `.description(api.runtime.state.resolveStateDir() && "Needs the runtime")`;
    const { chela } = user({
      ...plugin("early", `api.runtime.state.resolveStateDir(); ${command("early")}`),
      ...plugin("late", command("late", needy, { commands: ["late"] })),
    });
    const help = await chela("help");
    expect(help.stdout).toMatch(/early +About early\n +late +Needs the runtime/);
    expect(help.stderr).not.toMatch(/error|warn/);
  });

  it("imports, of 50 plugins, only those with no manifest commands and no fresh cache entry", async () => {
    const ids = Array.from({ length: 50 }, (_, index) => `p${index}`);
    const inManifest = (id) => ({ cliCommands: [{ name: id, description: `Listed ${id}`, hasSubcommands: false }] });
    const { chela, home, configure } = user({
      ...Object.fromEntries(
        ids.map((id, index) => [id, { source: traced(id, command(id)), manifest: index < 25 ? inManifest(id) : {} }]),
      ),
      p49: {
        source: traced("p49", "api.registerCli(() => {}, options);", 'import options from "./options.js";'),
        files: { "options.js": `export default ${JSON.stringify(described("p49"))};` },
      },
    });
    const [list, cold] = await Promise.all([chela("plugins list --json"), chela("--help")]);
    expect([list.json.plugins.length, list.stderr]).toEqual([50, ""]);
    expect(trace(cold, "imported")).toEqual(ids.slice(25));
    expect(cold.stdout).toMatch(/Listed p24.*About p49/s);

    const [warm, run] = await Promise.all([chela("--help"), chela("p30")]);
    expect(warm).toMatchObject({ code: 0, stdout: cold.stdout, stderr: "" });
    expect([run.stdout, trace(run, "mode")]).toEqual(["ran p30\n", ["p30 discovery"]]);

    writeFiles(home, { "plugins/p49/options.js": `export default ${JSON.stringify(described("renamed"))};` });
    configure({ plugins: { entries: { p40: { config: { level: 2 } }, p41: { enabled: false } } } });
    const changed = await chela("--help");
    expect(trace(changed, "imported")).toEqual(["p40", "p49"]);
    expect(changed.stdout).toContain("About renamed");
    expect(changed.stdout).not.toMatch(/About p4[19]/);

    writeFiles(home, { ".chela/cache/cli-metadata.json": '{"cut' });
    expect((await chela("--help")).stdout).toBe(changed.stdout);
  });
});

describe("finding the command", () => {
  it("runs only the registrar that is needed, with its context", async () => {
    const { chela, home } = user(
      plugin(
        "lab",
        `${command("other")}
        api.registerCli(async ({ program, parentPath, config, workspaceDir, logger }) => {
          await new Promise((done) => setImmediate(done));
          program.command("notes").command("show").description("Shows one").action(() => {
            logger.info("showing");
            console.log(JSON.stringify({ parentPath, workspaceDir, custom: config.custom }));
          });
        }, ${JSON.stringify(described("notes"))});`,
      ),
      { custom: 7 },
    );
    const [run, help] = await Promise.all([chela("notes show"), chela("help notes")]);
    expect(run.json).toEqual({ parentPath: [], workspaceDir: join(home, ".chela/workspace"), custom: 7 });
    expect(run.stderr).toContain("info [lab] showing");
    expect(run.stderr).not.toContain("registrar other");
    expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/show +Shows one/) });
  });

  it("nests under nodes, the host's groups and other plugins' commands", async () => {
    const action = `.action(() => console.log(program.name(), parentPath.join("/")))`;
    const under = (name, ...parentPath) => command(name, action, described(name, { parentPath }));
    const { chela } = user({
      ...plugin(
        "child",
        under("audit", "plugins") +
          under("export", "notes") +
          command("camera", action).replace("registerCli", "registerNodeCliFeature"),
      ),
      ...plugin("parent", command("notes", `.option("--level <n>")`)),
    });
    const runs = await Promise.all(
      ["nodes camera", "plugins audit", "notes --level 3 export", "plugins --help", "nodes --help"].map((line) =>
        chela(line),
      ),
    );
    expect(runs.map(({ stdout }) => stdout)).toEqual([
      "nodes nodes\n",
      "plugins plugins\n",
      "notes notes\n",
      expect.stringMatching(/doctor.*audit +About audit/s),
      expect.stringMatching(/camera +About camera/),
    ]);
  });

  it("reaches an alias, and a command that cli-metadata does not show, and suggests one for a typo", async () => {
    const { chela } = user(
      plugin(
        "lab",
        `${command("memory", `.alias("mem").action(() => console.log("ran memory"))`, { commands: ["memory"] })}
        if (api.registrationMode !== "cli-metadata") ${command("hidden")}`,
      ),
    );
    const [alias, hidden, typo] = await Promise.all([chela("mem"), chela("hidden"), chela("hiden")]);
    expect([alias.stdout, hidden.stdout]).toEqual(["ran memory\n", "ran hidden\n"]);
    expect(typo).toMatchObject({ code: 1, stderr: expect.stringContaining('Did you mean "hidden"?') });
  });

  it("leaves --config and --json after a command to its plugin, and looks there only for an unknown one", async () => {
    const own = `.option("--config [file]").option("--json").action((flags) => console.log(JSON.stringify(flags)))`;
    const timer = `console.log("a banner"); setInterval(() => {}, 1000);`;
    const { chela, home } = user(plugin("lab", command("own", own) + command("bare"), timer));
    writePlugin(home, "extra", { source: traced("extra", command("extra")) });
    const [valued, flag, refused, trailing] = await Promise.all([
      chela("own --config theirs.yml --json"),
      chela("own --config"),
      chela("bare --config other.json5"),
      chela("extra --plugin extra"),
    ]);
    expect([valued.json, flag.json]).toEqual([{ config: "theirs.yml", json: true }, { config: true }]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("before a plugin's command") });
    expect(trailing).toMatchObject({ code: 0, stdout: "ran extra\n" });
  });
});

describe("how a command ends", () => {
  const acting = (action: string, top = "") =>
    user(plugin("lab", command("go", `.option("--json").action(${action})`), top));

  it.each([
    ["process.exitCode", "() => { process.exitCode = 3; }", 3],
    ["process.exit", "() => process.exit(4)", 4],
    ["Commander's error", `(_flags, self) => self.error("no", { exitCode: 5 })`, 5],
    ["a rejection after it returned", `() => { setTimeout(() => Promise.reject(new Error("late"))); }`, 1],
  ])("takes its exit code from %s", async (_name, action, code) => {
    expect((await acting(action).chela("go")).code).toBe(code);
  });

  it("tells where an action threw, without its secrets", async () => {
    const { chela, configure } = acting(`async () => { throw new Error("bad " + api.pluginConfig.token); }`);
    configure({ plugins: { entries: { lab: { config: { token: "very-secret" } } } } });
    const { code, json, stderr } = await chela("go --json");
    expect(code).toBe(1);
    expect(json.error).toMatchObject({
      type: "cli_error",
      code: "command_failed",
      message: expect.stringMatching(/index\.js:\d+:\d+: bad \*\*\*$/),
      fix: expect.stringContaining('"lab"'),
    });
    expect(stderr).not.toContain("very-secret");
  });

  it("fails with the cause when the registrar throws, or the plugin does not load", async () => {
    const { chela } = user({
      ...plugin("lab", `api.registerCli(() => { throw new Error("no luck"); }, { commands: ["go"] });`),
      broken: { source: `import "absent";`, manifest: { cliCommands: [{ name: "mend", description: "Mends" }] } },
    });
    const [registrar, load] = await Promise.all([chela("go --json"), chela("mend")]);
    expect([registrar.code, load.code]).toEqual([1, 1]);
    expect(registrar.json.error).toMatchObject({ code: "command_failed", message: expect.stringContaining("no luck") });
    expect(load.stderr).toMatch(/absent.*plugin_import_failed.*chela plugins doctor/s);
  });

  it("waits for work that the action left running, and not for what the plugin opened as it loaded", async () => {
    const top = `import { execFile, spawn } from "node:child_process";
      import { connect, createServer } from "node:net";
      const write = process.stdout.write.bind(process.stdout);
      const shortLived = [setTimeout(() => {}, 1e6), setTimeout(() => {}, 1e6), setTimeout(() => {}, 1e6)];
      setInterval(() => {}, 1000);
      (async () => { for (;;) await new Promise((done) => setTimeout(done, 2)); })();
      spawn(process.execPath, ["-e", "process.stdin.resume()"]);
      const server = createServer((socket) => socket.pipe(socket)).listen(0, "127.0.0.1");
      await new Promise((done) => server.on("listening", done));
      const client = connect(server.address().port, "127.0.0.1");
      const poll = setInterval(() => { if (globalThis.began) { clearInterval(poll); throw new Error("a leftover's"); } });`;
    const action = `async () => {
      globalThis.began = true;
      shortLived.forEach(clearTimeout);
      await new Promise((done) => client.once("data", done).write("ping"));
      execFile(process.execPath, ["-p", "6 * 7"], (_error, answer) => setTimeout(() => write(answer), 30));
    }`;
    const run = await acting(action, top).chela("go");
    expect(run).toMatchObject({ code: 0, stdout: "42\n", stderr: expect.stringContaining("a leftover's") });
  });

  it("lets all of a big output through", async () => {
    const { stdout } = await acting(`() => console.log("x".repeat(3_000_000))`).chela("go");
    expect(stdout.length).toBe(3_000_001);
  });

  it("waits for the answer to a prompt, and fails if none can come", async () => {
    const top = `import { createInterface } from "node:readline";
      import { stdin, stdout } from "node:process";
      const ask = (then) => {
        const lines = createInterface({ input: stdin, output: stdout });
        lines.question("Name? ", (name) => { lines.close(); setTimeout(() => then(name), 10); });
      };`;
    const { start, chela } = user(
      plugin(
        "lab",
        command("detached", `.action(() => ask((name) => console.log("Hello, " + name)))`) +
          command("awaited", ".action(() => new Promise(ask))"),
        top,
      ),
    );
    const unanswered = chela("awaited", { input: "" });
    const { child, sees, ended } = start("detached");
    await sees(/Name\? /, "stdout");
    child.stdin.write("Ada\n");
    expect(await ended).toMatchObject({ code: 0, stdout: "Name? Hello, Ada\n" });
    expect(await unanswered).toMatchObject({ code: 1, stderr: expect.stringContaining("standard input") });
  });
});
