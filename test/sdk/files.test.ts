import { chmodSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  loadJsonFile,
  readJsonFileWithFallback,
  saveJsonFile,
  writeJsonFileAtomically,
} from "../../src/adapters/plugin-sdk/json-store.js";
import { readSecretFileSync, tryReadSecretFileSync } from "../../src/adapters/plugin-sdk/secret-file.js";
import {
  buildRandomTempFilePath,
  resolvePreferredOpenClawTmpDir,
  sanitizeTempFileName,
  withTempDownloadPath,
} from "../../src/adapters/plugin-sdk/temp-path.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";

describe("a secret file", () => {
  const folder = () => {
    const dir = scratch({ token: " hunter2\n", blank: "\n", twin: "hunter2" });
    symlinkSync(join(dir, "token"), join(dir, "link"));
    linkSync(join(dir, "twin"), join(dir, "twin2"));
    return dir;
  };

  it("is read trimmed, through a link unless that is refused", () => {
    expect(readSecretFileSync(join(folder(), "link"), "bot token")).toBe("hunter2");
  });

  it.each([
    ["blank", {}, "invalid-path"],
    [".", {}, "not-file"],
    ["link", { rejectSymlink: true }, "symlink"],
    ["twin", {}, "hardlink"],
    ["token", { maxBytes: 3 }, "too-large"],
  ])("%s with %j is refused as %s", (name, options, code) => {
    const file = join(folder(), name);
    expect(() => tryReadSecretFileSync(file, "bot token", options)).toThrow(
      expect.objectContaining({ code, message: expect.stringContaining("bot token") }),
    );
    expect(tryReadSecretFileSync(file, "bot token", options, { configPath: "a.tokenFile" })).toEqual({
      status: "configured_unavailable",
      diagnostic: { code: "CREDENTIAL_FILE_UNAVAILABLE", path: "a.tokenFile", reason: code },
    });
  });

  it("may be absent where it is only tried", () => {
    const file = join(folder(), "none");
    const report = vi.fn();
    expect([undefined, file].map((path) => tryReadSecretFileSync(path, "bot token"))).toEqual([undefined, undefined]);
    tryReadSecretFileSync(file, "bot token", { credentialDiagnostic: { configPath: "a", report } });
    expect(report.mock.calls).toMatchObject([[{ path: "a", reason: "not-found" }]]);
    expect(() => readSecretFileSync(file, "bot token")).toThrow("does not exist");
  });
});

describe("a JSON file", () => {
  it.each([
    ["at once", saveJsonFile],
    ["later", writeJsonFileAtomically],
  ])("written %s is private, and survives a write that fails", async (_, write) => {
    const file = join(scratch(), "cache", "state.json");
    await write(file, { a: 1 });
    await expect(async () => write(file, 1n)).rejects.toThrow("BigInt");
    expect(readFileSync(file, "utf8")).toBe('{\n  "a": 1\n}\n');
    expect([file, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
    expect(readdirSync(dirname(file))).toEqual(["state.json"]);
  });

  it("is told apart when good, damaged and missing", async () => {
    const dir = scratch({ good: [1], bad: "{" });
    const files = ["good", "bad", "none"].map((name) => join(dir, name));
    expect(files.map((file) => loadJsonFile(file))).toEqual([[1], undefined, undefined]);
    expect(await Promise.all(files.map((file) => readJsonFileWithFallback(file, 0)))).toEqual([
      { value: [1], exists: true },
      { value: 0, exists: true },
      { value: 0, exists: false },
    ]);
  });
});

describe("a temporary path", () => {
  it("stays in its folder, whatever it is called", () => {
    const name = fc.array(fc.constantFrom("..", ".", "/", "\\", "-", "a", " ", "\0")).map((parts) => parts.join(""));
    fc.assert(
      fc.property(name, name, (prefix, extension) => {
        expect(dirname(buildRandomTempFilePath({ prefix, extension, tmpDir: "files" }))).toBe("files");
        expect(dirname(join("files", sanitizeTempFileName(prefix)))).toBe("files");
      }),
    );
    expect(buildRandomTempFilePath({ prefix: "a b", extension: "png", tmpDir: ".", now: 5, uuid: "u" })).toBe(
      "a-b-5-u.png",
    );
  });

  it("is removed after a download that fails", async () => {
    const tmpDir = scratch();
    const download = withTempDownloadPath({ prefix: "chat", fileName: "../my photo.png", tmpDir }, async (path) => {
      writeFileSync(path, "half");
      throw new Error(path);
    });
    await expect(download).rejects.toThrow(/chat-\w+.my-photo\.png$/);
    expect(readdirSync(tmpDir)).toEqual([]);
  });

  it("is never in a folder that others can write to", () => {
    vi.stubEnv("TMPDIR", scratch());
    onTestFinished(() => void vi.unstubAllEnvs());
    const dir = resolvePreferredOpenClawTmpDir();
    expect(statSync(dir).mode & 0o777).toBe(0o700);
    chmodSync(dir, 0o777);
    expect(resolvePreferredOpenClawTmpDir).toThrow("others may write");
  });
});
