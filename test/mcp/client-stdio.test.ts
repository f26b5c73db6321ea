import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { scratch } from "../support/scratch.js";
import { CONNECT_MS, connect, dial, local, until } from "./clients.js";
import { fixture, isRunning, launchedServer, stdioServer } from "./servers.js";

const script = (code, more = {}) => local({ command: process.execPath, args: ["-e", code] }, more);

/** The fixture's server, after some code of the test's. */
const serverAfter = (code, more = {}) =>
  script(`${code}; import(${JSON.stringify(pathToFileURL(fixture("stdio-server.mjs")))})`, more);

describe("starting", () => {
  it("passes arguments as they are, and of the host's variables only the harmless ones", async () => {
    const cwd = scratch();
    const args = ["$HOME", "a b; echo c", "*"];
    const variables = { PATH: "/bin", HOME: "/home/me", LANG: "C", OPENAI_API_KEY: "host-secret", NODE_OPTIONS: "-x" };
    const client = await connect(local(stdioServer(...args), { cwd, env: { TOKEN: "own", HOME: cwd } }), { variables });
    const seen = await client.json("env");
    expect(seen).toMatchObject({ args, cwd, env: { PATH: "/bin", HOME: cwd, LANG: "C", TOKEN: "own" } });
    expect(JSON.stringify(seen)).not.toMatch(/host-secret|NODE_OPTIONS/);
  });

  it.each([
    ["a missing command", () => local({ command: join(scratch(), "absent") }), /absent" was not found/],
    ["a file that is no program", () => local({ command: join(scratch({ a: "" }), "a") }), /cannot be run \(EACCES\)/],
    ["a missing folder", () => script("", { cwd: join(scratch(), "gone") }), /directory .*gone does not exist/],
    ["a NUL in a variable", () => script("", { env: { A: "secret\0" } }), /cannot be run \(ERR_INVALID_ARG_VALUE\)\.$/],
    [
      "an exit, with its last words",
      () =>
        script("console.error('x'.repeat(9000), 'bad key', process.env.KEY); process.exitCode = 7", {
          env: { KEY: "sk-0123456789" },
        }),
      /exited with code 7, after writing: x{400,500} bad key \*\*\*\.$/,
    ],
    ["a command line", () => local({ command: "absent --token hush" }), /--token \*\*\*" .* belong in args/],
    [
      "an exit that repeats its arguments",
      () =>
        local({
          command: process.execPath,
          args: ["-e", "console.error(process.argv.join(' '))", "--", "--api-key", "hush"],
        }),
      /--api-key \*\*\*\.$/,
    ],
    ["a signal", () => script("process.kill(process.pid, 'SIGKILL')"), /was ended by SIGKILL/],
    ["a closed output", () => script("fs.closeSync(1); process.stdin.resume()"), /closed its output/],
  ])("names the cause: %s", async (_, endpoint, message) => {
    const { connected, heard } = dial(endpoint());
    expect(await connected).toMatchObject({ code: "mcp_connect_failed", message: expect.stringMatching(message) });
    expect(heard.losses).toEqual([]);
  });

  it("gives up on a silent server, and stops it before its scope closes", async () => {
    const { connected, heard, pass } = dial(script("console.error(process.pid); setTimeout(() => {}, 60000)"));
    await until(() => expect(heard.log).toHaveLength(1));
    await pass(CONNECT_MS);
    expect(await connected).toMatchObject({ code: "mcp_timeout" });
    expect(isRunning(Number(heard.log[0]))).toBe(false);
  });
});

describe("stopping", () => {
  it("lets a server end by itself at the end of its input", async () => {
    const file = join(scratch(), "ended");
    const client = await connect(
      serverAfter(`process.on("exit", () => fs.writeFileSync(${JSON.stringify(file)}, ""))`),
    );
    await client.close();
    expect(existsSync(file)).toBe(true);
  });

  it("leaves no child of a launcher, over 20 connections", async () => {
    const clients = await Promise.all(Array.from({ length: 20 }, () => connect(local(launchedServer()))));
    const pids = await Promise.all(clients.map((client) => client.json("pid")));
    expect(pids.filter(isRunning)).toHaveLength(20);
    await Promise.all(clients.map((client) => client.close()));
    await until(() => expect(pids.filter(isRunning)).toEqual([]));
  });

  it("stops the child of a launcher that died first", async () => {
    const client = await connect(local(launchedServer()));
    const [pid, { parent }] = [await client.json("pid"), await client.json("env")];
    process.kill(parent, "SIGKILL");
    await until(() => expect(client.heard.losses).toMatchObject([{ code: "mcp_connection_lost" }]));
    await client.close();
    await until(() => expect(isRunning(pid)).toBe(false));
  });

  it("kills what is still open when the host's process exits", async () => {
    const file = join(scratch(), "pid");
    const source = new URL("../../src/adapters/mcp/client/process-group.ts", import.meta.url);
    const code = `
      import { writeFileSync } from "node:fs";
      import { startGroup } from "${source}";
      const { child } = startGroup(process.execPath, ["-e", "setTimeout(() => {}, 60000)"], { env: {} });
      writeFileSync(${JSON.stringify(file)}, String(child.pid));
      process.exit();`;
    expect(spawnSync(process.execPath, ["--import=tsx", "--input-type=module", "-e", code]).status).toBe(0);
    await until(() => expect(isRunning(Number(readFileSync(file, "utf8")))).toBe(false));
  });
});

describe("a babbling server", () => {
  it("works despite a banner, stray JSON, a BOM and CRLF", async () => {
    const client = await connect(
      serverAfter(`
        console.log('Welcome!\\n\\n{"level":"info"}\\n{oops');
        const write = process.stdout.write.bind(process.stdout);
        process.stdout.write = (line) => write("\\ufeff" + line.replace("\\n", "\\r\\n"))`),
    );
    expect(await client.say("echo", { text: "hi" })).toBe("hi");
    expect(client.heard.log).toEqual(["Welcome!", '{"level":"info"}', "{oops"]);
  });

  it.each([
    ["lines that are no messages", "y\\n", /over 10000 lines that are not MCP/],
    ["a line without end", "yy", /more than 32 MiB/],
  ])("is cut off for %s", async (_, piece, message) => {
    const flood = `const more = (error) => error || process.stdout.write("${piece}".repeat(32768), more); more()`;
    expect((await dial(script(flood)).connected).message).toMatch(message);
  });

  it("has its standard error logged in plain, short lines without its secrets", async () => {
    const words = `console.error("\\u001b[31mkey " + process.env.KEY + "\\r\\n" + "z".repeat(100000) + "\\nend")`;
    const { heard } = await connect(serverAfter(words, { env: { KEY: "sk-0123456789" } }));
    await until(() => expect(heard.log).toEqual(["key ***", "z".repeat(2_000), "end"]));
  });

  it("goes on answering through a flood on its standard error, of which little is logged", async () => {
    const client = await connect(serverAfter(`process.stderr.write("noise\\n".repeat(100000) + "\\n")`));
    expect(await client.say("echo", { text: "hi" })).toBe("hi");
    await client.close();
    expect(client.heard.log[200]).toContain("left out");
    expect(client.heard.log.length).toBeLessThan(10_000);
  });
});
