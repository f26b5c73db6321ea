import * as Either from "effect/Either";
import { describe, expect, it } from "vitest";
import { checkAddress, secretsOf } from "../../src/domain/mcp/address.js";
import { fc } from "../support/property.js";

const url = "https://mcp.example/mcp";

describe("an address", () => {
  it.each([
    [null, "an object"],
    [{ url: 7 }, "must be a string"],
    [{ url: "file:///hunter22" }, "http or https"],
    [{ url: `${url}\n?k=hunter22` }, "http or https"],
    [{ url: url + "x".repeat(20_000) }, "over 16384"],
    [{ url, headers: new Headers({ a: "hunter22" }) }, "plain object"],
    [{ url, headers: { a: "hunter22", A: "b" } }, "twice"],
    [{ url, headers: { a: { b: "hunter22" } } }, "must be a string"],
    [{ url, headers: { a: "hunter22".repeat(10_000) } }, "over 65536"],
    [{ url, headers: { "Content-Length": "1" } }, "cannot be set"],
  ])("is refused with a reason that shows no value (%#)", (value, says) => {
    const reason = Either.getOrThrow(Either.flip(checkAddress(value)));
    expect(reason).toContain(says);
    expect(reason).not.toContain("hunter22");
  });

  it("is either one that fetch sends unchanged, or refused without its secret", () => {
    const odd = fc.constantFrom("", "", "", "-", " ", "\t", "\r\n", "\0", ":", "é", "☃", "\x7f");
    const outcomes = new Set();
    fc.assert(
      fc.property(odd, odd, odd, (inUrl, inName, inValue) => {
        const name = `X${inName}Key`;
        const value = `hunter22${inValue}x`;
        const checked = checkAddress({ url: `${url}?k=hunter22${inUrl}x`, headers: { [name]: value } });
        outcomes.add(checked._tag);
        if (Either.isLeft(checked)) expect(checked.left).not.toContain("hunter22");
        else expect(new Request(checked.right.url, { headers: checked.right.headers }).headers.get(name)).toBe(value);
      }),
    );
    expect(outcomes.size).toBe(2);
  });
});

describe("the secrets of an endpoint", () => {
  it("hold each credential, as it is written and as it is meant", () => {
    const secret = fc.stringMatching(/^[a-z][a-z0-9 +/=&%@:é]{4,12}[a-z]$/);
    fc.assert(
      fc.property(secret, secret, secret, secret, (password, key, token, login) => {
        const written = [password, key].map(encodeURIComponent);
        const found = secretsOf({
          url: `https://me:${written[0]}@mcp.example/mcp?key=${written[1]}`,
          headers: {
            Authorization: `Token ${token}`,
            "X-Up": `Basic ${Buffer.from(`me:${login}`).toString("base64")}`,
          },
        });
        expect(found).toEqual(expect.arrayContaining([password, key, token, login, ...written]));
      }),
    );
  });

  it("hold a key in the path, and not the path's ordinary words", () => {
    expect(secretsOf({ url: "https://mcp.example/servers/0123456789abcdef/mcp", headers: {} })).toEqual([
      "0123456789abcdef",
    ]);
  });

  it.each([
    ["x", ["--api-key", "hush"]],
    ["x", ["--token=hush"]],
    ["docker", ["-e", "GITHUB_PAT=hush"]],
    ["x", ["--header", "Authorization: Bearer hush"]],
    ["x", ["--header", "X-Api-Key:hush"]],
    ["x --password hush", []],
    ["x postgres://:hush@db", []],
  ])("hold the credential on the command line %s %j", (command, args) => {
    const found = secretsOf({ transport: "stdio", command, args: [...args, "--no-auth", "--port", "8080"], env: {} });
    expect(found).toContain("hush");
    expect(found.join()).not.toMatch(/port|8080/);
  });

  it("hold a program's credentials, and not its ordinary settings", () => {
    const env = { GITHUB_PAT: "one", API_KEY: "two", DB: "postgres://:three@db/x", LOG_LEVEL: "verbose", PATH: "/bin" };
    const found = secretsOf({ transport: "stdio", command: "x", args: ["redis://:four@db", "--stdio"], env });
    expect(found).toEqual(expect.arrayContaining(["one", "two", "three", "four"]));
    expect(found.join()).not.toMatch(/verbose|bin|stdio/);
    expect(secretsOf({ url, headers: { Accept: "application/json" } })).toEqual([]);
  });
});
