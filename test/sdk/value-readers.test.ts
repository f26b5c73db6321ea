import { Type } from "typebox";
import { Value } from "typebox/value";
import { describe, expect, it } from "vitest";
import * as accounts from "../../src/adapters/plugin-sdk/account-id.js";
import * as tools from "../../src/adapters/plugin-sdk/agent-runtime.js";
import * as errors from "../../src/adapters/plugin-sdk/error-runtime.js";
import * as media from "../../src/adapters/plugin-sdk/media-mime.js";
import * as numbers from "../../src/adapters/plugin-sdk/number-runtime.js";
import * as secrets from "../../src/adapters/plugin-sdk/secret-input.js";
import * as catalog from "../../src/adapters/plugin-sdk/session-catalog.js";
import * as coerce from "../../src/adapters/plugin-sdk/string-coerce-runtime.js";
import * as text from "../../src/adapters/plugin-sdk/text-utility-runtime.js";
import { fc } from "../support/property.js";

const sdk = { ...accounts, ...catalog, ...coerce, ...errors, ...media, ...numbers, ...secrets, ...text, ...tools };
const ref = { source: "env", provider: "default", id: "API_KEY" };

it.each([
  ["normalizeOptionalString", [" a "], "a"],
  ["normalizeOptionalString", [7], undefined],
  ["normalizeNullableString", [" "], null],
  ["normalizeLowercaseStringOrEmpty", [null], ""],
  ["normalizeBoundedOptionalString", [" abc ", 2], undefined],
  ["normalizeOptionalStringifiedId", [1.9], "1"],
  ["readNonBlankString", [" a "], " a "],
  ["normalizeHyphenSlug", [" .Café  #1/2! "], "café-#1-2"],
  ["normalizeAtHashSlug", ["#Dev_Team."], "dev-team"],
  ["normalizeStringEntries", [[" a", 1, null, ""]], ["a", "1", "null"]],
  ["normalizeStringifiedEntries", [[" a", 1, null, {}]], ["a", "1"]],
  ["normalizeSortedUniqueTrimmedStringList", [["b", " a", "B", "b ", 1]], ["B", "a", "b"]],
  ["normalizeSingleOrTrimmedStringList", [" a,b "], ["a,b"]],
  ["summarizeStringEntries", [{ entries: [..."abcd"], limit: 2 }], "a, b (+2)"],
  ["asRecord", [[1]], [1]],
  ["asNonArrayRecord", [[1]], {}],
  ["filterStringRecord", [{ a: "", b: 1 }], { a: "" }],
  ["parseBooleanValue", [" OFF "], false],
  ["parseBooleanValue", ["yes", { truthy: ["ja"] }], undefined],
  ["normalizeFastMode", ["Automatic"], "auto"],
  ["parseStrictFiniteNumber", [" -.5e1 "], -5],
  ["parseStrictFiniteNumber", ["0x10"], undefined],
  ["parseStrictInteger", ["1.0"], undefined],
  ["parseStrictPositiveInteger", ["9007199254740993"], undefined],
  ["asFiniteNumberInRange", [1, { max: 1, maxExclusive: true }], undefined],
  ["parseTcpPort", ["65536"], null],
  ["resolveIntegerOption", ["7", 2.9, { min: 1 }], 2],
  ["clampTimerTimeoutMs", [1e12], 2_147_000_000],
  ["resolvePositiveTimerTimeoutMs", [0, 500], 500],
  ["finiteSecondsToTimerSafeMilliseconds", [1.5, { floorSeconds: true }], 1000],
  ["resolveExpiresAtMsFromDurationSeconds", ["60", { nowMs: 1000, bufferMs: 5000 }], 56_000],
  ["resolveExpiresAtMsFromDurationMs", [10, { nowMs: 0, bufferMs: 50, minRemainingMs: 5 }], 5],
  ["timestampMsToIsoString", [9e15], undefined],
  ["normalizeAccountId", [" Work Phone! "], "work-phone"],
  ["normalizeAccountId", ["__proto__"], "default"],
  ["escapeHtml", [`<a b="&'">`], "&lt;a b=&quot;&amp;&#39;&quot;&gt;"],
  ["safeParseJson", ["{"], null],
  ["isSecretRef", [ref], true],
  ["isSecretRef", [{ source: "env", id: "API_KEY" }], false],
  ["coerceSecretRef", ["${API_KEY}"], ref],
  ["coerceSecretRef", [{ source: "env", id: "API_KEY" }, { env: "vault" }], { ...ref, provider: "vault" }],
  ["hasConfiguredSecretInput", [" "], false],
  ["normalizeResolvedSecretInputString", [{ value: " k ", path: "key" }], "k"],
  [
    "resolveSecretInputString",
    [{ value: "k", refValue: ref, path: "key", mode: "inspect" }],
    { status: "configured_unavailable", ref },
  ],
  ["normalizeSecretInput", [" sk\r\n-a│ b "], "sk-a b"],
  ["normalizeMimeType", ["Text/YAML; charset=utf-8"], "application/yaml"],
  ["getFileExtension", ["https://example.com/a%2EPNG?x=1.c"], ".png"],
  ["mimeTypeFromFilePath", ["voice.opus"], "audio/opus"],
  ["mimeTypeFromFilePath", ["index.ts"], undefined],
  ["extensionForMime", ["audio/mpeg"], ".mp3"],
  ["extensionForMime", ["image/jpeg"], ".jpg"],
  ["mediaKindFromMime", ["application/pdf"], "document"],
  ["extractErrorCode", [{ code: 404 }], "404"],
  [
    "sessionCatalogAdoptedSessionKey",
    ["p:", "abc"],
    "p:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
  ],
  ["isExternalUserText", [{ ownRecentUserTexts: ["a b"] }, " a\n b"], false],
  ["readStringParam", [{ http_url_id: " x " }, "HTTPUrlID"], "x"],
  ["readStringParam", [{ a: " " }, "a", { allowEmpty: true, required: true }], ""],
  ["readStringArrayParam", [{ a: [" x", 1, ""] }, "a"], ["x"]],
  ["readStringOrNumberParam", [{ a: 0 }, "a"], "0"],
  ["readNumberParam", [{ a: "2.7px" }, "a", { integer: true }], 2],
  ["readNumberParam", [{ a: "2px" }, "a", { strict: true }], undefined],
  ["readPositiveIntegerParam", [{ a: " " }, "a"], undefined],
  ["readNonNegativeIntegerParam", [{ max_results: "0" }, "maxResults"], 0],
  ["readBooleanParam", [{ a: " TRUE " }, "a"], true],
])("%s%j is %j", (name, args, expected) => {
  expect(sdk[name](...args)).toEqual(expected);
});

it.each([
  ["readStringParam", [{}, "constructor", { required: true }], "constructor required"],
  ["readStringArrayParam", [{ a: [] }, "a", { required: true, label: "tags" }], "tags required"],
  ["readPositiveIntegerParam", [{ a: 1.5 }, "a"], "a must be a positive integer"],
  ["readNonNegativeIntegerParam", [{ a: 11 }, "a", { max: 10 }], "a must be a non-negative integer, at most 10"],
  ["readFiniteNumberParam", [{ a: 0 }, "a", { min: 0, minExclusive: true }], "a must be a finite number, above 0"],
  ["readReactionParams", [{ emoji: "", remove: true }, { removeErrorMessage: "Which one?" }], "Which one?"],
])("%s%j is an input error: %s", (name, args, message) => {
  expect(() => sdk[name](...args)).toThrow(expect.objectContaining({ name: "ToolInputError", status: 400, message }));
});

it("refuses to read a secret that is still a reference", () => {
  expect(() => sdk.normalizeResolvedSecretInputString({ value: ref, path: "a.key" })).toThrow(
    'a.key still refers to the secret "env:default:API_KEY"',
  );
});

it("gates an action by its switch, else by the default", () => {
  const gate = sdk.createActionGate({ on: true, off: false, unset: undefined });
  expect([gate("on", false), gate("off"), gate("unset"), gate("unset", false)]).toEqual([true, false, true, false]);
});

it("makes flat string enums that TypeBox understands", () => {
  const schema = Type.Object({
    op: sdk.stringEnum(["get", "set"]),
    unit: sdk.optionalStringEnum(["s"], { title: "Unit" }),
  });
  expect(JSON.parse(JSON.stringify(schema))).toEqual({
    type: "object",
    required: ["op"],
    properties: { op: { type: "string", enum: ["get", "set"] }, unit: { type: "string", enum: ["s"], title: "Unit" } },
  });
  expect([{ op: "get" }, { op: "put" }].map((value) => Value.Check(schema, value))).toEqual([true, false]);
});

describe("for any text", () => {
  const anyText = fc.fullUnicodeString({ maxLength: 90 });

  it("a cut keeps as many whole characters as fit", () => {
    fc.assert(
      fc.property(anyText, fc.nat(20), (whole, limit) => {
        const kept = [...whole].filter((_, index, all) => all.slice(0, index + 1).join("").length <= limit);
        expect(sdk.truncateUtf16Safe(whole, limit)).toBe(kept.join(""));
      }),
    );
  });

  it("an account id is a short, plain key", () => {
    fc.assert(
      fc.property(fc.oneof(anyText, fc.string({ maxLength: 90, size: "max" })), (raw) =>
        /^[a-z0-9_][a-z0-9_-]{0,63}$/.test(sdk.normalizeAccountId(raw)),
      ),
    );
  });

  it("an escaped pattern matches the text itself", () => {
    fc.assert(fc.property(fc.string(), (raw) => new RegExp(`^${sdk.escapeRegExp(raw)}$`, "u").test(raw)));
  });
});

describe("errors", () => {
  it("are formatted with what their causes add, cycles included", () => {
    const refused = Object.assign(new Error("refused"), { code: "ECONNREFUSED" });
    const error = new Error("fetch failed", { cause: new AggregateError([refused], "fetch") });
    refused.cause = error;
    expect(sdk.formatErrorMessage(error)).toBe("fetch failed | refused | ECONNREFUSED");
  });

  it("are formatted without credentials", () => {
    const error = new Error("GET /v1?token=hunter2&page=1");
    expect(sdk.formatErrorMessage(error)).toBe("GET /v1?token=***&page=1");
    expect(sdk.formatUncaughtError(error)).toMatch(/token=\*\*\*&page=1\n\s+at /);
  });

  it("are made from thrown data, with its fields", () => {
    expect(sdk.toErrorObject({ status: 502 }, "upstream")).toMatchObject({
      message: "upstream",
      status: 502,
      cause: { status: 502 },
    });
  });
});

describe("detectMime", () => {
  const png = Buffer.from(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c4890000000a49444154789c6300",
    "hex",
  );
  const zip = Buffer.concat([Buffer.from("504b0304", "hex"), Buffer.alloc(60)]);
  const mp4 = Buffer.from("000000186674797069736f6d0000020069736f6d69736f32", "hex");

  it.each([
    ["believes the bytes first", { buffer: png, filePath: "a.jpg", headerMime: "text/html" }, "image/png"],
    ["then the name", { buffer: Buffer.from("hi"), filePath: "a.txt", headerMime: "text/html" }, "text/plain"],
    ["then the header", { filePath: "https://example.com/get.php", headerMime: "Text/CSV; q=1" }, "text/csv"],
    [
      "lets a name say what a zip holds",
      { buffer: zip, filePath: "a.docx" },
      expect.stringContaining("wordprocessingml"),
    ],
    [
      "never lets a zip pass as an image",
      { buffer: zip, filePath: "a.jpg", headerMime: "image/gif" },
      "application/zip",
    ],
    ["lets a header say that an MP4 is sound", { buffer: mp4, headerMime: "audio/mp4" }, "audio/mp4"],
    ["does not guess", { buffer: Buffer.alloc(0) }, undefined],
  ])("%s", async (_, source, expected) => {
    expect(await sdk.detectMime(source)).toEqual(expected);
  });
});
