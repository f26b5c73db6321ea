import { describe, expect, it } from "vitest";
import { candidatesOf, ranked, wishOf } from "../../src/domain/capabilities/choice.js";
import { application } from "../../src/domain/tools/application.js";
import { fc } from "../support/property.js";

const id = fc.constantFrom("a", "b", "c", "d", "e");
const offers = fc
  .uniqueArray(fc.record({ id, order: fc.option(fc.integer({ min: 0, max: 3 }), { nil: undefined }) }), {
    selector: (provider) => provider.id,
  })
  .map((providers) => providers.map((provider) => ({ provider, owner: application })));
const wishes = fc.array(fc.record({ provider: id, model: fc.constantFrom("x", "y", undefined) }), { maxLength: 4 });

describe("the choice of a provider", () => {
  it("ranks by order and then by id, whatever the order of loading", () =>
    fc.assert(
      fc.property(offers, (given) => {
        const order = ranked(given, (provider) => provider.order);
        expect(ranked(given.toReversed(), (provider) => provider.order)).toEqual(order);
        const keys = order.map(({ provider }) => `${provider.order ?? 9}${provider.id}`);
        expect(keys).toEqual(keys.toSorted());
      }),
    ));

  it("tries only what is named, each once and in order, unless the family falls back", () =>
    fc.assert(
      fc.property(offers, wishes, (given, named) => {
        fc.pre(named.length > 0);
        const tried = candidatesOf(given, named, false);
        const label = (wish?: { provider: string; model?: string }) => `${wish?.provider}/${wish?.model}`;
        expect(tried.map(({ wish }) => label(wish))).toEqual([...new Set(named.map(label))]);
        for (const { offer, wish } of tried) expect(offer).toBe(given.find((o) => o.provider.id === wish?.provider));
      }),
    ));

  it("goes on to every other provider, once, when it falls back or nothing is named", () =>
    fc.assert(
      fc.property(offers, wishes, (given, named) => {
        const pinned = named.length > 0 ? candidatesOf(given, named, false) : [];
        const others = given.filter(({ provider }) => named.every((wish) => wish.provider !== provider.id));
        expect(candidatesOf(given, named, named.length > 0)).toEqual([
          ...pinned,
          ...others.map((offer) => ({ offer, wish: undefined })),
        ]);
      }),
    ));

  it("takes an id before another provider's alias, in any case", () => {
    const given = [{ id: "a", aliases: ["b", "Old"] }, { id: "b" }].map((provider) => ({
      provider,
      owner: application,
    }));
    const tried = candidatesOf(given, [{ provider: "B" }, { provider: "old" }, { provider: "a" }], false);
    expect(tried.map(({ offer }) => offer?.provider.id)).toEqual(["b", "a"]);
  });

  it("cuts a reference at its first slash", () => {
    expect(wishOf(" router/google/image-1 ")).toEqual({ provider: "router", model: "google/image-1" });
    expect(wishOf("router")).toEqual({ provider: "router" });
  });
});

it("an entry of a shared list that is meant for another family leaves auto-detection on", () => {
  const offer = { provider: { id: "a" }, owner: application };
  expect(candidatesOf([offer], [{ provider: "b", shared: true }], false)).toEqual([{ offer, wish: undefined }]);
});
