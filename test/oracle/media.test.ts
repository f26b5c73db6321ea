import { inflateSync } from "node:zlib";
import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";

const one = (...values) => fc.constantFrom(...values);
const maybe = (value) => fc.option(value, { nil: undefined });
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const text = (...parts) => fc.array(one(...parts), { maxLength: 6 }).map((chosen) => chosen.join(""));
const args = fc.tuple;

const type = one(
  undefined,
  null,
  "",
  "image/gif",
  "IMAGE/PNG; a=b",
  "audio/ogg; codecs=opus",
  "audio/mp3",
  "audio/wav",
  "video/mp4",
  "text/plain",
  "x",
);
const name = one(undefined, "", "a.gif", "A.OGG", "b.m4a", "c.wav", "https://x.test/a.mp3?b", "d");
const count = one(undefined, -1, 0, 0.5, 1, 2, 2.7, 500, Number.NaN, Infinity);
const path = text("/", "/", "a", "b", "*", "..", ".", "c*");
const M = "media-runtime";
const I = "infra-runtime";

compare(M, "kindFromMime", args(type));
compare(M, "maxBytesForKind", args(one("image", "audio", "video", "document", "sticker", "unknown")));
for (const test of ["isGifMedia", "isVoiceMessageCompatibleAudio"])
  compare(M, test, args(some({ contentType: type, fileName: name })));
for (const test of ["canonicalizeBase64", "estimateBase64DecodedBytes"])
  compare(M, test, args(text("Q", "QQ", "UI", "=", " ", "\n", "-", "/w")));
compare(M, "parseMediaContentLength", args(fc.option(text("1", "0", ",", " ", "-", "99999999999"))));
compare(M, "parseFfprobeCodecAndSampleRate", args(text("Opus", ",", "\n", "48000", " ", "0")));
compare(M, "buildImageResizeSideGrid", args(fc.nat(3000), fc.nat(3000)));
// With no extension, OpenClaw takes the last dot of the name for one, and keeps the id.
compare(
  M,
  "extractOriginalFilename",
  args(text("/", "a", "b.c---719f9bbd-45b7-4572-bb4c-1ac19a092aa6").map((stem) => `${stem}.png`)),
);
compare(M, "normalizeInboundPathRoots", args(fc.array(path, { maxLength: 3 })));
compare(
  M,
  "isInboundPathAllowed",
  args(
    fc.record({
      filePath: path,
      roots: fc.array(one("/a", "/*", "/a/*", "b", "/"), { maxLength: 2 }),
      fallbackRoots: one(undefined, ["/b"]),
    }),
  ),
);
compare(M, "normalizePollDurationHours", args(count, one({ defaultHours: 24, maxHours: 48 })));
compare(
  M,
  "normalizePollInput",
  args(
    fc.record({
      question: one(" q ", "q", ""),
      options: fc.array(one("a", " b", "")),
      maxSelections: maybe(count),
      durationSeconds: maybe(count),
      durationHours: one(undefined, undefined, 2.5),
    }),
    some({ maxOptions: fc.nat(5) }),
  ),
);
compare(
  M,
  "buildAgentMediaPayload",
  args(
    fc.array(fc.record({ path: one("/a", "/b"), contentType: one(undefined, null, "image/png") }), { maxLength: 3 }),
  ),
);
const roots = one(undefined, [], ["/a"], ["/b"]);
compare(
  M,
  "buildOutboundMediaLoadOptions",
  args(
    some({
      maxBytes: one(5),
      optimizeImages: fc.boolean(),
      workspaceDir: one("/v"),
      mediaLocalRoots: fc.oneof(roots, one("any")),
      mediaReadFile: one("reader"),
      mediaAccess: some({ localRoots: roots, workspaceDir: one("/w") }),
    }),
  ),
);
// Ours is rounded down to whole bytes, so these are sizes that need no rounding.
const limit = some({ mediaMaxMb: one(1, 2.5, 0.25) });
compare(
  M,
  "createScopedChannelMediaMaxBytesResolver",
  args(limit, limit, limit, one(undefined, "A", "b")),
  (create, defaults, channel, a, accountId) =>
    create("c")({ cfg: { agents: { defaults }, channels: { c: { ...channel, accounts: { a } } } }, accountId }),
);
compare(
  M,
  "fillPixel",
  args(fc.integer({ min: -1, max: 3 }), fc.integer({ min: -1, max: 3 }), maybe(fc.nat(255))),
  (fill, x, y, alpha) => {
    const pixels = Buffer.alloc(16);
    fill(pixels, x, y, 2, 1, 2, 3, alpha);
    return pixels;
  },
);
compare(M, "encodePngRgba", args(fc.uint8Array({ minLength: 24, maxLength: 24 })), (encode, pixels) => {
  const png = encode(Buffer.from(pixels), 3, 2);
  return [png.subarray(0, 33), inflateSync(png.subarray(41, -16)), png.subarray(-12)];
});
// OpenClaw calls a body of exactly the limit truncated, and we do not. So bodies are even here, and limits odd.
const body = text("é", "a ", "  ", "\nb", "cdef");
const odd = one(1, 3, 5, 9);
compare(
  M,
  "readResponseTextSnippet",
  args(body, some({ maxBytes: odd, maxChars: fc.integer({ min: 1, max: 9 }) })),
  (read, given, options) => read(new Response(given), options),
);
for (const test of ["readResponseTextPrefix", "readResponseWithLimit"]) {
  compare("response-limit-runtime", test, args(body, odd), (read, given, max) => read(new Response(given), max));
}
compare(
  "media-store",
  "normalizeMediaReferenceForComparison",
  args(one("", " /a/../b ", "file:///a%20b", "file://other/a", "https://x.test/a/../b", "a/./b", "/a//b")),
);
compare(
  "outbound-media",
  "buildHostedOutboundMediaResponseHeaders",
  args(
    fc.record({
      byteLength: fc.nat(),
      contentType: one(undefined, "Text/html; a=b"),
      fileName: maybe(text("é", "a", "/", '"', "'", "(", " ", ".", "%")),
    }),
    some({ fallbackFileName: one("f.bin") }),
  ),
);

const retry = some({ attempts: count, minDelayMs: count, maxDelayMs: count, jitter: fc.oneof(count, one("full")) });
compare("retry-runtime", "resolveRetryConfig", args(one(undefined), retry));
compare(
  "retry-runtime",
  "retryAsync",
  args(
    some({
      attempts: fc.nat(5),
      minDelayMs: one(0, 100),
      maxDelayMs: one(150, 5000),
      jitter: one(0, 0.5),
      retryAfterMaxDelayMs: one(9000),
    }),
    one(undefined, 50, 1000, 20_000),
    one(0, 0.3, 0.9),
  ),
  async (run, options, asked, chance) => {
    const delays: number[] = [];
    const hooks = {
      retryAfterMs: () => asked,
      random: () => chance,
      sleep: async () => {},
      onRetry: ({ delayMs }) => delays.push(delayMs),
    };
    await run(() => Promise.reject(new Error()), { ...options, ...hooks }).catch(() => {});
    return delays;
  },
);
const code = one(undefined, "", "ECONNREFUSED", " epipe ", "EHOSTUNREACH", "EAI_AGAIN", "UND_ERR_SOCKET", "ENOENT");
const failure = some({
  code,
  name: one("Error", "AbortError"),
  message: one("fetch failed", "fetch failed: 400", "socket hang up", "timeout", "read ECONNRESET"),
});
compare("retry-runtime", "classifyTransientNetworkErrorCode", args(code));
compare(
  "retry-runtime",
  "isTransientNetworkError",
  args(fc.oneof(failure, some({ cause: failure, errors: fc.array(failure, { maxLength: 1 }) }))),
);
compare(
  "retry-runtime",
  "parseRetryAfterHeaderSeconds",
  args(
    one(
      null,
      "",
      " 5",
      "1.5",
      "-1",
      "9".repeat(30),
      "2030-01-01",
      "Sun, 06 Nov 1994 08:49:37 GMT",
      "Sunday, 06-Nov-94 08:49:37 GMT",
      "Sun Nov  6 08:49:37 1994",
    ),
    one(784111700000, 1e12),
  ),
);

const D = "persistent-dedupe";
compare(
  D,
  "resolvePersistentDedupePluginStateNamespace",
  args(
    fc.record({
      namespace: one("", " a ", "B"),
      namespacePrefix: maybe(text("A", " ", "_", ".", "-", "/", "x".repeat(30))),
    }),
  ),
);
compare(
  D,
  "createPersistentDedupeImportEntry",
  args(fc.record({ key: fc.string(), seenAt: fc.nat(), ttlMs: maybe(fc.nat()) })),
);
const seen = one(undefined, {}, { key: "a", seenAt: 1 }, { key: "a", seenAt: 2 });
compare(D, "shouldReplacePersistentDedupeEntry", args(fc.record({ existingValue: seen, incomingValue: seen })));
const steps = (...methods) =>
  fc.array(args(one(...methods), one("a", "b", " a", ""), some({ namespace: one("n") })), { maxLength: 12 });
const play = async (guard, moves) => {
  const results: unknown[] = [];
  for (const [method, key, options] of moves) {
    const result = await guard[method](key, options);
    result?.pending?.catch(() => {});
    results.push(result?.kind ?? result);
  }
  return results;
};
const inMemory = { ttlMs: 60_000, memoryMaxSize: 9 };
compare(D, "createClaimableDedupe", args(steps("claim", "commit", "release", "hasRecent", "forget")), (create, moves) =>
  play(create(inMemory), moves),
);
compare(D, "createChannelReplayGuard", args(steps("claim", "shouldProcess", "hasRecent", "forget")), (create, moves) =>
  play(create({ dedupe: inMemory, buildReplayKey: (key) => key }), moves),
);

const suffixes = fc.array(one("A.test", "*.b.test", ".c.test.", " ", "*"), { maxLength: 3 });
compare("ssrf-policy", "normalizeHostnameSuffixAllowlist", args(maybe(suffixes), maybe(suffixes)));
compare("ssrf-policy", "buildHostnameAllowlistPolicyFromSuffixAllowlist", args(maybe(suffixes)));
const url = one(
  "https://a.test/x",
  "https://x.A.test:8",
  "https://xa.test",
  "http://a.test",
  "https://a.test.",
  "nonsense",
);
compare("ssrf-policy", "isHttpsUrlAllowedByHostnameSuffixAllowlist", args(url, one([], ["a.test"], ["*"])));
const optIn = some({
  allowPrivateNetwork: one(true, false, "x", undefined),
  network: some({ dangerouslyAllowPrivateNetwork: one(true, false, "y"), other: one(1) }),
});
compare(
  "ssrf-policy",
  "createLegacyPrivateNetworkDoctorContract",
  args(optIn, some({ accounts: some({ a: optIn }) })),
  (create, own, rest) => {
    const { legacyConfigRules, normalizeCompatibilityConfig } = create({ channelKey: "c" });
    const { config, changes } = normalizeCompatibilityConfig({ cfg: { channels: { c: { ...own, ...rest } } } });
    return [
      config,
      changes.length,
      legacyConfigRules.map((rule, at) => [rule.path, rule.match(at ? rest.accounts : own)]),
    ];
  },
);

const span = fc.oneof(count, fc.nat(200_000), fc.nat(), one(999.6, 59_600, 86_460_000, 4e10));
compare(I, "formatDurationCompact", args(span, some({ spaced: fc.boolean(), showYears: fc.boolean() })));
compare(I, "formatDurationHuman", args(span));
compare(
  I,
  "isPathInside",
  args(
    one("/a", "/a/b/"),
    path.map((rest) => `/a${rest}`),
  ),
);
compare(I, "sanitizeUntrustedFileName", args(text("a", "/", "\\", ".", " ", "\n", "<", "é"), one("f")));
compare(I, "normalizeHostname", args(one("A.test.", " b ", "[::1]", "")));
compare(
  I,
  "safeFileURLToPath",
  args(
    one("file:///a%20b", "file://localhost/a", "file://other/a", "file:///a%2Fb", "file:///a%5Cb", "https://a.test"),
  ),
);
for (const test of ["isErrno", "hasErrnoCode"])
  compare(I, test, args(fc.oneof(failure, one(null, "x")), one("ENOENT")));
const proxy = one("", " ", "http://p.test", "http://q.test");
const env = some({
  HTTP_PROXY: proxy,
  http_proxy: proxy,
  HTTPS_PROXY: proxy,
  ALL_PROXY: proxy,
  NO_PROXY: one("*", "a.test", ".a.test:8", "b, xa.test"),
});
compare(I, "hasProxyEnvConfigured", args(env));
for (const test of ["resolveEnvHttpProxyUrl", "hasEnvHttpProxyConfigured"])
  compare(I, test, args(one("http", "https"), env));
for (const test of ["matchesNoProxy", "shouldUseEnvHttpProxyForUrl"]) compare(I, test, args(url, env));
compare(
  I,
  "runTasksWithConcurrency",
  args(fc.array(fc.nat(3), { maxLength: 5 }), one({ limit: 0 }, { limit: 9 }, { limit: 1, errorMode: "stop" })),
  (run, values, options) =>
    run({ ...options, tasks: values.map((value) => async () => value || Promise.reject("none")) }),
);
