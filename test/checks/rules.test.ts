import * as fc from "effect/FastCheck";
import { describe, expect, it } from "vitest";
import { allowForGaps, blame } from "../../src/domain/checks/blame.js";
import { onTarget } from "../../src/domain/checks/portability.js";
import { RELEASES, releaseNamed } from "../../src/domain/checks/releases.js";
import { asJUnit, asText } from "../../src/domain/checks/report.js";
import { PLUGIN_API_VERSION } from "../../src/domain/contract/api.js";
import { missHint, missingImport, usedMissing } from "../../src/domain/plugins/gaps.js";

describe("blame", () => {
  const judged = (code, message, hasPluginConfig = false) => {
    const found = blame({ level: "error", code, message, fix: "" }, { hasPluginConfig, notInstalled: ["@a/b"] });
    return found && `${found.level} ${found.code}`;
  };
  const asked = (name) => `register() failed: x is not a function${missHint([name])}`;

  it.each([
    ["plugin_register_failed", asked("api.runtime.channel"), "warn check_incomplete"],
    ["plugin_register_failed", asked("openclaw/plugin-sdk/core#x"), "warn check_incomplete"],
    ["plugin_register_failed", asked("api.registerTol"), "error plugin_register_failed"],
    ["plugin_crashed", `It threw: ${usedMissing("lab", "openclaw/plugin-sdk/core#x")}`, "warn check_incomplete"],
    ["plugin_import_failed", "Cannot find module '@a/b/c' imported from x", "warn check_incomplete"],
    ["plugin_import_failed", "Cannot find module '@a/bc' imported from x", "error plugin_import_failed"],
    ["plugin_incompatible", "It needs OpenClaw >=2027.1.1", "warn check_incomplete"],
    ["registration_inactive", "It restricts access", "warn registration_inactive"],
    ["tool_not_found", "The tool policy hides it", undefined],
  ])("%s: %s", (code, message, verdict) => expect(judged(code, message)).toBe(verdict));

  it("excuses a throw only in a file that got a whole subpath empty", () => {
    const at = (file, code): any => ({ level: "error", code, message: "", fix: "", location: { file } });
    const gaps = [
      missingImport("openclaw/plugin-sdk/x", { file: "a" }),
      missingImport("openclaw/plugin-sdk/x#y", { file: "b" }),
    ];
    const faults = [at("a", "plugin_crashed"), at("b", "plugin_crashed"), at("a", "hook_unknown")];
    const verdicts = allowForGaps([...faults, ...gaps]).map(({ code }) => code);
    expect(verdicts.slice(0, 3)).toEqual(["check_incomplete", "plugin_crashed", "hook_unknown"]);
  });

  it("fails a config only if one was given", () => {
    expect(judged("plugin_config_invalid", "", true)).toBe("error plugin_config_invalid");
    expect(judged("plugin_config_invalid", "", false)).toBe("warn check_incomplete");
  });
});

describe("a target", () => {
  const on = (line, manifest, method = "registerService", first = {}) =>
    onTarget(
      {
        manifest: { id: "lab", configSchema: {}, ...manifest },
        inManifest: () => undefined,
        dependencies: ["typebox"],
        imports: ["typebox/value", "@openclaw/plugin-sdk/core.js"].map((specifier) => ({
          specifier,
          location: { file: "" },
        })),
        registrations: [{ method, calledAs: method, args: [first], names: ["it"] }] as any,
        warnings: [],
      },
      RELEASES[line],
    ).map(({ message }) => message);
  const starting = { activation: { onStartup: true } };

  it("is known for the release that Chela serves", () => expect(releaseNamed(PLUGIN_API_VERSION)).toBeDefined());

  it.each([
    [{}, 1, 1],
    [{ activation: { onStartup: false } }, 1, 1],
    [starting, 0, 0],
    [{ activation: { onCapabilities: ["hook"] } }, 0, 0],
    [{ contracts: { trustedToolPolicies: ["gate"] } }, 0, 0],
    [{ contracts: { tools: ["ping"] } }, 1, 0],
  ])("starts the service of %j, or says that it would not", (manifest, old, current) =>
    expect([on("2026.7", manifest).length, on("2026.9", manifest).length]).toEqual([old, current]),
  );

  it("knows what each release asks of a worker provider", () => {
    expect(on("2026.7", starting, "registerWorkerProvider")).toEqual([expect.stringContaining("lacks it")]);
    expect(on("2026.9", starting, "registerWorkerProvider")).toEqual([expect.stringContaining("resolveAllocation")]);
    expect(on("2026.9", starting, "registerWorkerProvider", { resolveAllocation() {} })).toEqual([]);
  });
});

it("a plugin's text adds no markup to JUnit, and no line to the text", () => {
  const piece = fc.constantFrom(..."<>&\"'\n\r\0\x1b\ud800\uffff😀a", "]]>", "\udc00", "</failure>");
  const reportOf = (text): any => ({
    subject: text,
    steps: [{ name: text }, { name: "other", skipped: text }],
    findings: ["error", "warn"].map((level) => ({
      level,
      check: text,
      code: "hook_unknown",
      message: text,
      fix: text,
      counterexample: text,
    })),
  });
  const marks = (text) =>
    asJUnit(reportOf(text))
      .replace(/&#\d+;/g, "")
      .replace(/[^<>&"]/g, "");
  const lines = (text) => asText(reportOf(text)).join("\n").split("\n").length;
  const property = fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
    const text = pieces.join("");
    expect(marks(text)).toBe(marks("a"));
    expect(asJUnit(reportOf(text))).toMatch(/^[\t\n\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
    expect(lines(text)).toBe(lines("a"));
  });
  fc.assert(property, { seed: 6 });
});
