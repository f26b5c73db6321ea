import { expect, it } from "vitest";
import { imagesOf } from "../../src/domain/chat/attachments.js";
import { isWorthSending } from "../../src/domain/chat/coalescing.js";
import { cleanArgs, parseCommand } from "../../src/domain/chat/matching.js";
import { standingOf } from "../../src/domain/chat/standing.js";
import { fc } from "../support/property.js";

it("sends a bounded multiple of a long answer, however finely it comes", () =>
  fc.assert(
    fc.property(fc.integer({ min: 200_000, max: 2_000_000 }), fc.integer({ min: 40, max: 5_000 }), (total, step) => {
      let [sent, onWire] = [0, 0];
      for (let length = step; length <= total; length += step) {
        if (isWorthSending(sent, length)) [sent, onWire] = [length, onWire + length];
      }
      expect(onWire).toBeLessThan(total * 40);
    }),
  ));

it("gives a plugin short, whole arguments with no control character", () =>
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 6_000, size: "max" }), (text) => {
      const args = cleanArgs(parseCommand(`/go ${text}`)?.args ?? "\0") ?? "";
      expect([args.length <= 4_096, args.isWellFormed(), /(?![\n\t])\p{Cc}/u.test(args)]).toEqual([true, true, false]);
    }),
  ));

it("lets nobody past a list that does not name them, whatever else they hold", () =>
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.option(fc.constant(["operator.admin"])), (id, messageChannel, scopes) => {
      const sender = { id: `x${id}`, scopes: scopes ?? undefined };
      const standing = standingOf(
        { allowFrom: { "*": ["al"] }, ownerAllowFrom: [sender.id] },
        { sender, messageChannel },
      );
      expect(standing).toMatchObject({ isAuthorized: false, mayReset: false });
    }),
  ));

it("never throws on an attachment", () =>
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.record({ content: fc.oneof(fc.string(), fc.base64String()) })), (given) => {
      expect(imagesOf([given])._tag).toBe("Left");
    }),
  ));
