import * as Either from "effect/Either";
import { describe, expect, it } from "vitest";
import { FrameReader, toFrames } from "../../src/domain/storage/frames.js";
import { parseServerUrl, passwordsIn } from "../../src/domain/storage/server-url.js";
import { fc } from "../support/property.js";

describe("a database's URL", () => {
  const awkward = fc
    .array(fc.constantFrom(..."@/?#:%&=[] 1aé😀", "%41"), { maxLength: 6 })
    .map((parts) => parts.join(""));
  const password = fc.tuple(awkward, awkward).map(([before, after]) => `${before}sesame${after}`);

  it("gives back any password that is percent-encoded, in either place", () =>
    fc.assert(
      fc.property(password, (password) => {
        const encoded = encodeURIComponent(password);
        for (const url of [`postgres://u:${encoded}@[::1]/d`, `postgresql://u@[::1]:5432/d?password=${encoded}`]) {
          const expected = { user: "u", password, host: "::1", port: "5432", database: "d" };
          expect(Either.merge(parseServerUrl(url))).toEqual(expected);
          expect(passwordsIn(url)).toEqual(expect.arrayContaining([password, encoded]));
        }
      }),
    ));

  it("never takes an unescaped password for another part, nor quotes it", () =>
    fc.assert(
      fc.property(password, (password) => {
        const url = `postgres://u:${password}@h/d`;
        const parsed = parseServerUrl(url);
        if (Either.isRight(parsed)) expect(parsed.right).toMatchObject({ user: "u", host: "h", database: "d" });
        else expect(parsed.left.message).not.toContain("sesame");
        expect(passwordsIn(url)).toContain(password);
      }),
      { numRuns: 1_000 },
    ));

  it.each([
    ["host=h password=sesame", /does not start/],
    ["postgres://u:sesame", /has a port/],
    ["postgres://h:65536/d", /has a port/],
    ["postgres://a,b/d", /one host/],
    ["postgres:///d", /one host/],
    ["postgres://h", /no database/],
    ["postgres://h/d?password=a&sesame", /has a parameter/],
    ["postgres://h/d?sslmode=allow", /has an sslmode/],
    ["postgres://h/d?sslmode=require&sslrootcert=system", /needs sslmode=verify-full/],
    ["postgres://h/d?sslmode=require&channel_binding=yes", /has a channel_binding/],
    ["postgres://h/d?channel_binding=require", /needs an sslmode/],
    ["postgres://h/d?sslmode=verify-ca", /no sslrootcert/],
    ["postgres://h/d?sslrootcert=ca.pem", /no sslmode/],
    ["postgres://u:%00@h/d", /encodes no character/],
  ])("%s is refused", (url, cause) => expect((Either.merge(parseServerUrl(url)) as any).message).toMatch(cause));

  it("may name a socket's folder", () =>
    expect(Either.merge(parseServerUrl("postgres:///d?host=/run/postgresql"))).toMatchObject({
      host: "/run/postgresql",
    }));
});

describe("frames", () => {
  const run = fc.tuple(fc.constantFrom("a", "é", "😀", "\0", "\ud800", " \n"), fc.nat(5_000));
  const texts = fc.array(
    fc.array(run, { maxLength: 3 }).map((runs) => runs.map(([text, n]) => text.repeat(n)).join("")),
    { maxLength: 3 },
  );
  const readAll = (frames: string[]) => {
    const reader = new FrameReader();
    return frames.flatMap((frame) => reader.read(frame)?.texts ?? []);
  };

  it("fit a notification, and give back their messages", () =>
    fc.assert(
      fc.property(texts, (texts) => {
        const frames = toFrames("0123456789ab", Number.MAX_SAFE_INTEGER, texts);
        expect(
          frames.filter((frame) => Buffer.byteLength(frame) >= 8_000 || !frame.isWellFormed() || frame.includes("\0")),
        ).toEqual([]);
        expect(readAll(frames)).toEqual(texts);
      }),
    ));

  it("that lack one lose their own messages, and no others", () =>
    fc.assert(
      fc.property(texts, texts, fc.nat(), (first, second, lost) => {
        const frames = toFrames("a", 1, first);
        frames.splice(lost % frames.length, 1);
        expect(readAll([...frames, "no frame", ...toFrames("a", 2, second)])).toEqual(second);
      }),
    ));
});
