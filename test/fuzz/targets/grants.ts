import * as fc from "effect/FastCheck";
import { describe, expect } from "vitest";
import { takeGrants } from "../../../src/adapters/http/grant-cookies.js";
import { makeSigner } from "../../../src/adapters/ui/grants.js";
import { routeKey } from "../../../src/domain/gateway/paths.js";
import { grantsFor, sealGrant } from "../../../src/domain/ui/grant.js";
import { GRANT_COOKIE } from "../../../src/domain/ui/grant-cookie.js";
import { fuzz } from "../harness.js";
import { joined, mutatedText, oneOf } from "../inputs.js";
import { readingsOf, spellingsOf } from "../path-inputs.js";

const signer = makeSigner(Buffer.from("one key"));
const grant = { pluginId: "lab", key: "/lab/tab", match: "prefix", expiresAt: 1000 } as const;
const sealed = sealGrant(signer, grant);
const wider = sealGrant(makeSigner(Buffer.from("another")), { ...grant, key: "/" });
const held = (values: ReadonlyArray<string>, path = "/lab/tab") =>
  grantsFor(signer, values, { method: "GET", path, now: 0 });

describe("tab grants", () => {
  const spliced = `${wider.split(".")[0]}.${sealed.split(".")[1]}`;
  const others = joined(["a=1", ";", "; ", "=", '"', ",", "chela", "\t"]);
  fuzz("an altered one never passes, and none reaches a plugin among the other cookies", {
    inputs: fc.tuple(others, mutatedText(oneOf(sealed, sealed, wider, spliced), [...".=A_-+/%é", "%2E"]), others),
    start:
      () =>
      ([before, value, after]) => {
        const cookie = `${before};${GRANT_COOKIE}x=${value}; ${after}`;
        const request: any = { headers: { cookie }, rawHeaders: ["Cookie", cookie] };
        expect(held(takeGrants(request) ?? [])).toEqual(value === sealed ? [grant] : []);
        expect(JSON.stringify(request)).not.toContain(GRANT_COOKIE);
        expect(request.headers.cookie?.includes("a=1") ?? false).toBe(`${before};${after}`.includes("a=1"));
      },
  });

  fuzz("one opens no path that some parser takes out of its root", {
    inputs: spellingsOf("/lab/tab", "/lab/tab/x", "/lab/tab/x/y"),
    start: () => (path) => {
      if (held([sealed], path).length === 0) return;
      for (const reading of readingsOf(path)) expect(routeKey(reading)).toMatch(/^\/lab\/tab(\/|$)/);
    },
  });
});
