import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { readTools } from "../../src/adapters/mcp/client/listing.js";
import { quote } from "../../src/adapters/mcp/client/quoting.js";
import { fc } from "../support/property.js";

const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });
const read = (page): any =>
  Effect.runSync(Effect.merge(readTools((cursor) => Effect.sync(() => page(Number(cursor ?? 0))))));

it("the good tools are the same, however they are paged and whatever stands between them", () =>
  fc.assert(
    fc.property(fc.array(fc.array(fc.jsonValue()), { minLength: 1 }), (junk) => {
      const { tools, skipped } = read((at) => ({
        tools: [...junk[at], tool(`t${at}`)],
        nextCursor: at + 1 < junk.length ? String(at + 1) : null,
      }));
      expect(tools).toEqual(junk.map((_, at) => tool(`t${at}`)));
      expect(skipped).toHaveLength(junk.flat().length);
    }),
  ));

it("a tool that nests too deeply costs only itself", () => {
  const deep = JSON.parse(`${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`);
  expect(read(() => ({ tools: [tool("deep", { inputSchema: deep }), tool("flat")] }))).toEqual({
    tools: [tool("flat")],
    skipped: ["deep"],
  });
});

it.each([
  ["a cursor that comes again", (at) => ({ tools: [], nextCursor: String((at + 1) % 3) }), /circle/],
  ["pages without end", (at) => ({ tools: [], nextCursor: String(at + 1) }), /1000 pages/],
  ["too many tools", (at) => ({ tools: Array(101).fill(tool("a")), nextCursor: String(at + 1) }), /10000 tools/],
  [
    "too much text",
    (at) => ({ tools: [tool(`t${at}`, { description: "x".repeat(2 ** 23) })], nextCursor: String(at + 1) }),
    /32 MiB/,
  ],
  ["no list", () => ({ tools: {} }), /without a list/],
])("a listing with %s is refused", (_, page, message) =>
  expect(read(page)).toMatchObject({ code: "mcp_reply_invalid", message: expect.stringMatching(message) }),
);

it("a quote is short and holds no secret, wherever a server repeats one", () => {
  const secret = fc.stringMatching(/^[A-Z0-9]{8,30}$/);
  fc.assert(
    fc.property(fc.tuple(secret, secret, secret, secret, secret, secret), fc.nat(600), (secrets, padding) => {
      const [user, password, segment, key, token, cookie] = secrets;
      const endpoint: any = {
        transport: "auto",
        url: `https://${user}:${password}@example.com/${segment}/mcp?key=${key}&v=1`,
        headers: { authorization: `Bearer ${token}`, cookie: `id=${cookie}; theme=dark` },
      };
      for (const one of secrets) {
        const quoted = quote(endpoint, `${"x".repeat(padding)}<${one}>`);
        expect(quoted).not.toMatch(/[A-Z0-9]/);
        expect(quoted.length).toBeLessThanOrEqual(501);
      }
    }),
  );
});
