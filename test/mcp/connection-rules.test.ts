import { describe, expect, it } from "vitest";
import { toClose } from "../../src/domain/mcp/cache.js";
import { CLOSED, REVALIDATE_MS, step } from "../../src/domain/mcp/connection.js";
import { requesterKey } from "../../src/domain/mcp/requester.js";
import { KnownSecrets } from "../../src/domain/telemetry/known-secrets.js";
import { toolFilter, wholeServer } from "../../src/domain/tools/policy.js";
import { fc } from "../support/property.js";

describe("a connection's state", () => {
  const event = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({
        type: fc.constant("wanted"),
        by: fc.constantFrom(0, 1, -1, REVALIDATE_MS - 1, REVALIDATE_MS),
      }),
    },
    { weight: 2, arbitrary: fc.record({ type: fc.constant("resolved"), fingerprint: fc.constantFrom("a", "b") }) },
    { weight: 2, arbitrary: fc.constant({ type: "connected" }) },
    fc.record({ type: fc.constantFrom("revoked", "failed", "lost") }),
  );

  it("is used only on a transport for the last answer, within 5 minutes of the question, whatever comes in any order", () => {
    let uses = 0;
    fc.assert(
      fc.property(fc.array(event, { minLength: 30, maxLength: 80 }), (events: any[]) => {
        let [state, now, askedAt] = [CLOSED, 0, Number.NaN];
        let [answer, transport]: (string | undefined)[] = [];
        for (const given of events) {
          now += given.by ?? 0;
          const was = state.phase;
          const transition = step(state, { ...given, now, validForMs: REVALIDATE_MS });
          state = transition.state;
          if (transition.end) transport = undefined;
          if (transition.next === "resolve") {
            expect(was).not.toBe("resolving");
            [askedAt, answer] = [now, undefined];
          }
          if (given.type === "resolved" && was === "resolving") answer = given.fingerprint;
          if (given.type === "connected" && was === "connecting") transport = answer;
          if (given.type === "connected" && was !== "connecting") state = CLOSED;
          if (transition.next !== "use") continue;
          uses++;
          expect(transport).toBe(answer ?? "an answer");
          expect(now >= askedAt && now - askedAt < REVALIDATE_MS).toBe(true);
        }
      }),
    );
    expect(uses).toBeGreaterThan(50);
  });
});

it("closes nothing that is in use, all that has been idle too long, and no more of the rest than it must", () => {
  const usage = fc.record({ users: fc.nat(1), lastUsedAt: fc.nat(9) });
  fc.assert(
    fc.property(
      fc.array(usage),
      fc.integer({ min: -2, max: 5 }),
      fc.integer({ min: -1, max: 9 }),
      (given, excess, since) => {
        const open = given.toSorted((a, b) => a.lastUsedAt - b.lastUsedAt);
        const idle = open.filter(({ users }) => users === 0);
        const overdue = idle.filter(({ lastUsedAt }) => lastUsedAt <= since).length;
        expect(toClose(open, excess, since)).toEqual(idle.slice(0, Math.max(excess, overdue)));
      },
    ),
  );
});

it("gives two requesters one key only if they are the same", () => {
  const part = fc.constantFrom("a", "a,a", 'a","a', "null", "A");
  const requester = fc.record(
    { requesterSenderId: part, agentAccountId: part, messageChannel: part },
    { requiredKeys: ["requesterSenderId"] },
  );
  fc.assert(
    fc.property(fc.array(requester, { minLength: 40 }), (all) => {
      const identities = new Set(
        all.map((one) => [one.requesterSenderId, one.agentAccountId, one.messageChannel].join("\n")),
      );
      expect(new Set(all.map(requesterKey)).size).toBe(identities.size);
    }),
  );
});

it("hides a whole server only if the policy hides each of its tools", () => {
  const entries = fc.array(
    fc.constantFrom("*", "d*", "*a", "docs__*", "DOCS__a", "docs__a*", "x*", "*__b", "docs__", "bundle-mcp"),
    { maxLength: 2 },
  );
  fc.assert(
    fc.property(entries, entries, (allow, deny) => {
      const hidden = toolFilter({ tools: { allow, deny } }, undefined, false);
      const shown = ["a", "ab", "b"].filter((name) => !hidden({ ...wholeServer("docs"), name: `docs__${name}` }));
      if (hidden(wholeServer("docs"))) expect(shown).toEqual([]);
    }),
    { numRuns: 500 },
  );
});

it("masks a secret that is in use, however many others have come since", () => {
  const known = new KnownSecrets();
  const crowd = (round: number) =>
    Array.from({ length: 500 }, (_, index) => known.add(`${round}-${index}-`.padEnd(1000, "x")));
  crowd(1);
  const release = known.hold(["still-in-use"]);
  crowd(2);
  expect(known.mask("still-in-use")).not.toContain("still");
  release();
  crowd(3);
  expect(known.mask("still-in-use")).toBe("still-in-use");
});
