import { expect, it } from "vitest";
import {
  codeFrom,
  knock,
  MAX_PENDING,
  namesOneSender,
  pendingAt,
  REQUEST_LIFE_MS,
} from "../../src/domain/channels/pairing.js";
import { fc } from "../support/property.js";

it("makes codes of capitals and digits that cannot be mistaken for each other, none more often than another", () => {
  const letters = [...codeFrom(Array(256).keys())];
  expect(letters.join("")).toMatch(/^[A-HJ-NP-Z2-9]+$/);
  expect(new Set(letters.map((letter) => letters.filter((other) => other === letter).length))).toEqual(new Set([8]));
});

it("keeps each account under its cap, each code unique and each request to its hour, whoever knocks when", () => {
  const step = fc.record({
    accountId: fc.constantFrom("a", "b"),
    id: fc.nat(5).map(String),
    wait: fc.nat(REQUEST_LIFE_MS / 4),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      let [stored, now, drawn]: any[] = [[], 0, 0];
      // So few codes that draws collide.
      const draw = () => ({ code: String(drawn++ % 7), requestId: String(drawn) });
      for (const { wait, ...who } of steps) {
        now += wait;
        const before = pendingAt(stored, now);
        const known = before.find(({ id, accountId }) => id === who.id && accountId === who.accountId);
        const hasRoom = before.filter(({ accountId }) => accountId === who.accountId).length < MAX_PENDING;
        const { ticket, requests = before } = knock(stored, { channel: "c", ...who }, now, draw);
        expect(ticket.created).toBe(!known && hasRoom);
        if (!ticket.created) expect(ticket.code).toBe(known?.code ?? "");
        expect(requests.slice(0, before.length)).toMatchObject(
          before.map(({ code, createdAt }) => ({ code, createdAt })),
        );
        expect(new Set(requests.map(({ code }) => code)).size).toBe(requests.length);
        stored = requests;
      }
    }),
  );
});

it("bounds what a stranger says of themselves, and does not let it name the account", () => {
  const meta = {
    accountId: "other",
    blank: " ",
    ...Object.fromEntries([...Array(99).keys()].map((n) => [`k${n}`, "x".repeat(9_999)])),
  };
  const { requests }: any = knock([], { channel: "c", accountId: "a", id: "1", meta }, 0, () => ({
    code: "C",
    requestId: "r",
  }));
  expect(requests[0].meta).toMatchObject({ accountId: "a", k0: "x".repeat(1_024) });
  expect(Object.keys(requests[0].meta)).toHaveLength(16);
});

it.each(["", " ", "*", " * ", "accessGroup:staff", "x".repeat(513), 7])("does not take %j for one sender", (entry) => {
  expect([namesOneSender(entry), namesOneSender("ann*")]).toEqual([false, true]);
});
