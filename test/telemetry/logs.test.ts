import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { jsonLine } from "../../src/adapters/log/json-line.js";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { HostConfig } from "../../src/services/host/host-config.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { echoTool, hostOptions, inline, refusal, startHost } from "../support/host.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";

const entriesOf = (file: string) =>
  readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

const logging = async (settings = {}, register = (_api) => {}, env = {}) => {
  const folder = join(scratch(), "logs");
  const file = join(folder, "chela.log");
  let logger: any;
  const plugin = inline("p", (api) => {
    logger = api.logger;
    register(api);
  });
  const host = await startHost({ plugins: [plugin], config: { logging: { file, ...settings } }, env });
  return { host, logger, folder, file };
};

describe("the log file", () => {
  it("has a line for each entry, with a diagnostic's fields and no secret in any", async () => {
    const execute = () => {
      throw new Error("refused hunter22");
    };
    const register = (api) => api.registerTool(echoTool("hunter22", { execute }));
    const { host, file } = await logging({}, register, { DB_PASSWORD: "hunter22" });
    await refusal(host.tools.invoke("hunter22"));
    expect(entriesOf(file)).toMatchObject([
      {
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        level: "error",
        source: "p",
        pluginId: "p",
        code: "tool_failed",
        registration: "tool ***",
        fix: expect.any(String),
        stack: expect.stringContaining("refused ***"),
      },
    ]);
    expect(readFileSync(file, "utf8") + JSON.stringify(host.logs)).not.toContain("hunter22");
  });

  it("has a level of its own", async () => {
    const { host, logger, file } = await logging({ level: "debug", consoleLevel: "warn" });
    logger.debug("detail");
    logger.warn("trouble");
    expect(entriesOf(file).map(({ message }) => message)).toEqual(["detail", "trouble"]);
    expect(host.logs.map(({ message }) => message)).toEqual(["trouble"]);
  });

  it.skipIf(process.platform === "win32")(
    "is made for its owner only, and keeps a mode that the operator gives it",
    async () => {
      const { logger, folder, file } = await logging();
      logger.info("one");
      expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
      chmodSync(file, 0o640);
      logger.info("two");
      expect(statSync(file).mode & 0o777).toBe(0o640);
    },
  );

  it.skipIf(process.platform === "win32")("that is a link is written through, and never moved", async () => {
    const { logger, folder, file } = await logging({ maxFileBytes: 1 });
    const target = join(scratch(), "elsewhere.log");
    mkdirSync(folder);
    symlinkSync(target, file);
    for (const message of ["one", "two"]) logger.info(message);
    expect([readdirSync(folder), entriesOf(target).length]).toEqual([["chela.log"], 2]);
  });

  it("rotates into five archives, and loses no line between them", async () => {
    const { logger, folder } = await logging({ maxFileBytes: 400 });
    for (let index = 0; index < 100; index++) logger.info(String(index));
    const files = readdirSync(folder).sort().reverse();
    expect(files).toEqual([".5", ".4", ".3", ".2", ".1", ""].map((age) => `chela.log${age}`));
    for (const name of files) expect(statSync(join(folder, name)).size).toBeLessThanOrEqual(400);
    const kept = files.flatMap((name) => entriesOf(join(folder, name))).map(({ message }) => Number(message));
    expect(kept).toEqual(kept.map((_, index) => 100 - kept.length + index));
  });

  it("that cannot be written is told of once, and is written again when it can be", async () => {
    const { host, logger, file } = await logging();
    mkdirSync(file, { recursive: true });
    logger.info("one");
    logger.info("two");
    expect(host.logs.map(({ message, diagnostic }) => diagnostic?.code ?? message)).toEqual([
      "one",
      "log_file_unwritable",
      "two",
    ]);
    rmSync(file, { recursive: true });
    logger.info("three");
    expect(entriesOf(file)).toMatchObject([{ message: "three" }]);
  });
});

it("no text makes more than one line, or drives a terminal", () => {
  const text = fc.array(fc.constantFrom(...'\n\r\u0085\u2028\u001b\u009b\ud800"\\}{a')).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (source, message) => {
      const line = jsonLine({ level: "info", source, message });
      expect(line).toMatch(/^[ -~]+\n$/);
      expect(JSON.parse(line)).toMatchObject({ level: "info", source, message });
    }),
  );
});

it("the config's patterns mask more, and never less", async () => {
  const { host, logger } = await logging({ redactPatterns: ["acct-\\d+", "/PIN \\d+/", "z*"] });
  logger.info("ACCT-12 acct-34 PIN 56 pin 78 token=abc");
  expect(host.logs).toMatchObject([{ message: "*** *** *** pin 78 token=***" }]);
});

it("a pattern that is no regular expression stops start-up, since its secrets would be logged", async () =>
  expect(await refusal(logging({ redactPatterns: ["("] }))).toMatchObject({
    code: "config_invalid",
    message: expect.stringContaining("logging.redactPatterns[0] must be a regular expression"),
  }));

it("the level, the patterns and the secrets follow a reload, and old secrets stay masked", async () => {
  const configPath = join(scratch(), "chela.json5");
  writeFileSync(configPath, JSON.stringify({ mine: { token: "first-one" } }));
  const { logs, options } = hostOptions({ config: configPath });
  const work = Effect.gen(function* () {
    const config = yield* HostConfig;
    const logger = (yield* Reporter).loggerFor("p");
    logger.debug("too early");
    const next = { logging: { level: "debug", redactPatterns: ["acct-\\d+"] }, mine: { token: "second-one" } };
    writeFileSync(configPath, JSON.stringify(next));
    config.adopt(yield* config.reread);
    logger.debug("first-one second-one acct-1");
  });
  await Effect.runPromise(Effect.provide(work, nodeHost(options)));
  expect(logs.filter(({ source }) => source === "p")).toMatchObject([{ level: "debug", message: "*** *** ***" }]);
});
