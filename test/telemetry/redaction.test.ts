import { describe, expect, it } from "vitest";
import { KnownSecrets } from "../../src/domain/telemetry/known-secrets.js";
import { maskShapes } from "../../src/domain/telemetry/secret-shapes.js";

/** Put together here, so that no scanner takes this file for a leak. */
const tail = "Ab1".repeat(12);

describe("what looks like a secret", () => {
  it.each([
    [`Authorization: Bearer ${tail}`, "Authorization: ***"],
    [`{"authorization":"Basic abc","n":1}`, `{"authorization":"***","n":1}`],
    ["Authorization: Basic dXNlcjpwYXNz", "Authorization: ***"],
    ["Map(1) { 'authorization' => 'Bearer abc' }", "Map(1) { 'authorization' => '***' }"],
    ["URLSearchParams { 'token' => 'abc' }", "URLSearchParams { 'token' => '***' }"],
    ["Set-Cookie: connect.sid=abc; Path=/", "Set-Cookie: ***"],
    ["/o?X-Amz-Signature=abc&auth=def", "/o?X-Amz-Signature=***&auth=***"],
    ["redis://:p@ss@db/0", "redis://:***@db/0"],
    [`hooks.slack.com/services/T0/B0/${tail}`, "hooks.slack.com/services/***"],
    [`discord.com/api/webhooks/12/${tail}`, "discord.com/api/webhooks/12/***"],
    ["Cookie: a=b; c=d", "Cookie: ***"],
    [`sent Bearer ${tail} twice`, "sent Bearer *** twice"],
    [`{"apiKey": "two words", "n": 1}`, `{"apiKey": "***", "n": 1}`],
    [String.raw`{\"client_secret\":\"abc\"}`, String.raw`{\"client_secret\":\"***\"}`],
    ["{ password: 'two words' }", "{ password: '***' }"],
    ["GET /x?access_token=abc&key=def&page=2", "GET /x?access_token=***&key=***&page=2"],
    [`x-api-key: ${tail}`, "x-api-key: ***"],
    [`run --api-key ${tail} now`, "run --api-key *** now"],
    ["postgres://app:hunter2@db/x", "postgres://app:***@db/x"],
    ...["sk-", "sk-ant-", "ghp_", "github_pat_", "xoxb-", "AIza", "AKIA", "npm_"].map((start) => [
      `(${start}${tail})`,
      "(***)",
    ]),
    [`eyJ${tail}.${tail}.${tail}`, "***"],
    [`/bot123456789:AA${tail}/getMe`, "/bot123456789:***/getMe"],
    [`-----BEGIN RSA PRIVATE KEY-----\n${tail}\n${tail}`, "-----BEGIN RSA PRIVATE KEY-----***"],
  ])("is masked in %s", (text, masked) => {
    expect(maskShapes(text)).toBe(masked);
    expect(maskShapes(masked)).toBe(masked);
  });

  it.each([
    "Set gateway.auth.token, or pass --token instead.",
    "gateway.auth.password: unresolved reference",
    "Send the header Authorization: Bearer <token>.",
    "sessionKey=agent:main:main maxTokens=4096",
    "npm_config_ignore_scripts and task-runner-for-all-2026",
    "http://127.0.0.1:4318/v1/traces",
  ])("is not seen in %s", (text) => expect(maskShapes(text)).toBe(text));
});

describe("known secrets", () => {
  it("leave no tail where they overlap or hold one another", () => {
    const known = new KnownSecrets();
    for (const secret of ["abcdef", "abcdefgh", "ghijkl"]) known.add(secret);
    expect(known.mask("<abcdefghijkl> <abcdef> <abcde>")).toBe("<***> <***> <abcde>");
  });

  it("are bounded: the first, the latest and those still in use stay, and the rest go", () => {
    const known = new KnownSecrets();
    const key = (index: number) => `${index}-rotated-key-`.padEnd(64, "x");
    for (let index = 0; index < 10_000; index++) {
      known.add(key(index));
      if (index > 3000) known.add("still-in-use");
    }
    const texts = [key(0), key(9999), "still-in-use", key(3000)];
    expect(texts.map((text) => known.mask(text))).toEqual(["***", "***", "***", key(3000)]);
  });
});
