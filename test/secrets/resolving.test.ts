import { chmodSync, chownSync, linkSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { describe, expect, it, vi } from "vitest";
import { environmentLayer } from "../../src/adapters/config/environment.js";
import { secretsLayer } from "../../src/adapters/secrets/layer.js";
import { Secrets } from "../../src/services/ports/secrets.js";
import { scratch } from "../support/scratch.js";

const SECRET = "hunter2";

const resolving = (ref: any, section: unknown, dir = "/") =>
  Effect.flatMap(Secrets, (secrets) => secrets.resolve(ref, section)).pipe(
    Effect.provide(
      Layer.provide(
        secretsLayer,
        environmentLayer({ config: join(dir, "chela.json5"), env: { HOME: dir, KEY: SECRET, OTHER: "o", BLANK: " " } }),
      ),
    ),
  );
const through = (provider: any, id: string, dir?: string) =>
  resolving({ source: provider.source, provider: "p", id }, { providers: { p: provider } }, dir);
const value = Effect.runPromise;

/** The message and the fix, having checked that nothing in the error shows the secret. */
const refusal = async (effect: Effect.Effect<string, any>) => {
  const error = await Effect.runPromise(Effect.flip(effect));
  expect(error.code).toBe("secret_unresolved");
  expect(`${JSON.stringify(error)} ${error.stack}`).not.toContain(SECRET);
  return `${error.message} ${error.fix}`;
};

const withFile = (content: unknown, mode: number) => {
  const dir = scratch({ f: content });
  chmodSync(join(dir, "f"), mode);
  return dir;
};

describe("a reference", () => {
  it.each([
    ["env", "default", SECRET],
    ["env", "default", "A".repeat(129)],
    ["env", "Vault", "KEY"],
    ["file", "p", "no/slash"],
    ["file", "p", "/a~2"],
    ["exec", "p", "a/../b"],
    ["exec", "p", "a/."],
    ["exec", "p", "-flag"],
  ])("is refused when spelt %s:%s:%s", async (source, provider, id) => {
    expect(await refusal(resolving({ source, provider, id }, undefined))).toContain("is not valid");
  });

  it.each([
    [{ providers: {} }, /secrets.providers.p is not defined/],
    [{ providers: { p: { source: "env" } } }, /does not have source "exec"/],
    [{ providers: [] }, /wrong shape/],
    [{ providers: { p: { source: "exec" } } }, /p.command is not a path/],
    [{ providers: { p: { source: "exec", command: "/x", env: SECRET } } }, /p.env is not an object/],
    [{ providers: { p: { source: "exec", command: "/x", trustedDir: [] } } }, /p.trustedDir is not a setting/],
    [{ providers: { p: { source: "exec", pluginIntegration: {} } } }, /pluginIntegration is not supported/],
  ])("names what is wrong with %j", async (section, message) => {
    expect(await refusal(resolving({ source: "exec", provider: "p", id: "a" }, section))).toMatch(message);
  });

  it("goes to the provider in secrets.defaults when it names none", async () => {
    const section = { defaults: { file: "main" }, providers: { main: { source: "file", path: "f" } } };
    const ref = { source: "file", provider: "default", id: "/a" };
    expect(await value(resolving(ref, section, withFile({ a: SECRET }, 0o600)))).toBe(SECRET);
  });
});

describe("the env provider", () => {
  const ref = { source: "env", provider: "default", id: "KEY" };

  it("needs no entry under its default name", async () => {
    expect(await value(resolving(ref, undefined))).toBe(SECRET);
    expect(await value(resolving(ref, { providers: { default: { source: "file", path: "f" } } }))).toBe(SECRET);
    expect(await value(resolving({ ...ref, provider: "mine" }, { defaults: { env: "mine" } }))).toBe(SECRET);
    expect(await refusal(resolving({ ...ref, provider: "mine" }, undefined))).toContain("not defined");
  });

  it.each(["UNSET", "BLANK"])("fails on %s", async (id) => {
    expect(await refusal(resolving({ ...ref, id }, undefined))).toContain(`env:default:${id}`);
  });

  it("holds to its allowlist, even one in an entry that lacks its source", async () => {
    expect(await value(through({ source: "env", allowlist: ["KEY"] }, "KEY"))).toBe(SECRET);
    expect(await refusal(through({ source: "env", allowlist: [] }, "KEY"))).toContain("allowlist");
    expect(await refusal(resolving(ref, { providers: { default: { allowlist: [] } } }))).toContain("source");
  });
});

describe("the file provider", () => {
  const file = { source: "file", path: "~/f" };
  const single = { ...file, mode: "singleValue" };

  it("follows a JSON pointer", async () => {
    const dir = withFile(`\uFEFF${JSON.stringify({ "a/b": { "~1": [SECRET] } })}`, 0o600);
    expect(await value(through(file, "/a~1b/~01/0", dir))).toBe(SECRET);
  });

  it.each([
    ["a\r\n", "a"],
    ["\uFEFF a \n\n", " a \n"],
  ])("reads the single value %j as %j", async (content, expected) => {
    expect(await value(through(single, "value", withFile(content, 0o400)))).toBe(expected);
  });

  it.each([
    [file, "/b", { a: SECRET }, /nothing at that id/],
    [file, "/a", { a: { b: SECRET } }, /not a string/],
    [file, "/a", `{"a": ${SECRET}}`, /f:1:7/],
    [file, "value", SECRET, /does not suit/],
    [single, "/a", SECRET, /does not suit/],
    [single, "value", "\n", /empty/],
    [single, "value", Buffer.from(`\uFEFF${SECRET}`, "utf16le"), /not UTF-8/],
    [{ ...single, maxBytes: 6 }, "value", SECRET, /over 6 bytes/],
    [{ ...single, path: "absent" }, "value", SECRET, /absent does not exist/],
    [{ ...single, path: "." }, "value", SECRET, /not a regular file/],
  ])("refuses %j at %s", async (provider, id, content, message) => {
    expect(await refusal(through(provider, id, withFile(content, 0o600)))).toMatch(message);
  });

  it("takes a hard link", async () => {
    const dir = withFile(SECRET, 0o600);
    linkSync(join(dir, "f"), join(dir, "hard"));
    expect(await value(through(single, "value", dir))).toBe(SECRET);
  });

  it("takes a mounted secret, a link to a file that all may read, only when told to", async () => {
    const dir = withFile(SECRET, 0o644);
    symlinkSync("f", join(dir, "link"));
    expect(await refusal(through(single, "value", dir))).toMatch(/mode 644.*chmod 600.*allowInsecurePath/);
    expect(await refusal(through({ ...single, path: "link" }, "value", dir))).toMatch(
      /symbolic link.*allowInsecurePath/,
    );
    expect(await value(through({ ...single, path: "link", allowInsecurePath: true }, "value", dir))).toBe(SECRET);
  });

  it.runIf(process.getuid?.() === 0)("refuses another user's file", async () => {
    const dir = withFile(SECRET, 0o600);
    chownSync(join(dir, "f"), 1234, 1234);
    expect(await refusal(through(single, "value", dir))).toContain("another user");
  });
});

describe("the exec provider", () => {
  const exec = { source: "exec", command: "~/f", timeoutMs: 50_000 };
  const plain = { ...exec, jsonOnly: false };
  const script = (body: string, mode = 0o755) => withFile(`#!/bin/sh\n${body}\n`, mode);
  const answering = (answer: object) => `echo '${JSON.stringify({ protocolVersion: 1, ...answer })}'`;

  it("sends the request and reads the answer", async () => {
    const dir = script(`/bin/cat > request; echo noise >&2; ${answering({ values: { "a/b#c": SECRET } })}`);
    expect(await value(through(exec, "a/b#c", dir))).toBe(SECRET);
    const request = JSON.parse(readFileSync(join(dir, "request"), "utf8"));
    expect(request).toEqual({ protocolVersion: 1, provider: "p", ids: ["a/b#c"] });
  });

  it("passes arguments as they are, and only the variables that are named", async () => {
    vi.stubEnv("AMBIENT", "leaked");
    const provider = { ...plain, args: ["$KEY; a b"], passEnv: ["KEY", "UNSET"], env: { OWN: "own" } };
    const dir = script('echo "$1|$KEY|$OWN|$OTHER|$AMBIENT|${UNSET-none}"');
    expect(await value(through(provider, "a", dir))).toBe(`$KEY; a b|${SECRET}|own|||none`);
    vi.unstubAllEnvs();
  });

  it("hears every one of many commands that exit at once without reading", async () => {
    const effect = through(plain, "a", script(`echo ${SECRET}`));
    expect(await value(Effect.all(Array(50).fill(effect), { concurrency: 10 }))).toEqual(Array(50).fill(SECRET));
  });

  it.each([
    [exec, `echo ${SECRET}`, /jsonOnly: false/],
    [exec, answering({ protocolVersion: 2, values: { a: SECRET } }), /protocol version 1/],
    [exec, answering({ values: { b: SECRET } }), /no value/],
    [exec, answering({ values: {}, errors: { a: { code: "NOT_FOUND", message: SECRET } } }), /reported NOT_FOUND/],
    [exec, answering({ values: { a: "x" }, errors: { a: { code: SECRET } } }), /reported an error/],
    [plain, "true", /empty/],
    [{ ...plain, args: [SECRET] }, "echo $1; echo $1 >&2; exit 3", /status 3/],
    [{ ...plain, args: [SECRET] }, "kill -9 $$", /signal/],
    [{ ...plain, maxOutputBytes: 100 }, `while :; do echo ${SECRET}; done`, /over 100 bytes/],
    [{ ...plain, command: "f" }, "echo x", /not an absolute path/],
    [{ ...plain, trustedDirs: ["~/elsewhere"] }, "echo x", /outside the provider's trustedDirs/],
  ])("refuses %j running %s", async (provider, body, message) => {
    expect(await refusal(through(provider, "a", script(body)))).toMatch(message);
  });

  it("does not run what others may write, or what is not executable", async () => {
    expect(await refusal(through(plain, "a", script("echo x", 0o775)))).toContain("chmod go-w");
    expect(await refusal(through({ ...plain, args: [SECRET] }, "a", script("", 0o644)))).toContain("PermissionDenied");
  });

  it("runs a link only when told to, and judges it by where it leads", async () => {
    const target = script("echo x");
    const dir = scratch();
    symlinkSync(join(target, "f"), join(dir, "f"));
    const allowed = { ...plain, allowSymlinkCommand: true };
    expect(await refusal(through(plain, "a", dir))).toContain("allowSymlinkCommand");
    expect(await refusal(through({ ...allowed, trustedDirs: [dir] }, "a", dir))).toContain("trustedDirs");
    expect(await value(through({ ...allowed, trustedDirs: [target] }, "a", dir))).toBe("x");
  });

  it.each([
    [{ timeoutMs: undefined }, 5000, "took over 5000 ms"],
    [{ noOutputTimeoutMs: 2000 }, 2000, "silent for 2000 ms"],
  ])("ends a command that hangs and ignores SIGTERM, under %j", async (limits, elapsed, message) => {
    const dir = script("trap '' TERM; /bin/cat >/dev/null; echo $$ > pid; exec /bin/sleep 600");
    const started = () => Number(/^\d+\n/.exec(readFileSync(join(dir, "pid"), "utf8"))?.[0] ?? expect.fail());
    const hanging = Effect.gen(function* () {
      const fiber = yield* Effect.fork(through({ ...plain, ...limits }, "a", dir));
      yield* Effect.promise(() => vi.waitFor(started, { timeout: 30_000 }));
      yield* TestClock.adjust(elapsed);
      return yield* Fiber.join(fiber);
    });
    expect(await refusal(Effect.provide(hanging, TestContext.TestContext))).toContain(message);
    expect(() => process.kill(started(), 0)).toThrow("ESRCH");
  });
});
