import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import { describe, expect } from "vitest";
import {
  hasControlCommand,
  normalizeCommandBody,
  shouldComputeCommandAuthorized,
} from "../../../src/adapters/plugin-sdk/lib/commands/detection.js";
import { enterHost } from "../../../src/adapters/plugin-sdk/lib/host.js";
import { requireHost } from "../../../src/adapters/plugin-sdk/lib/require-host.js";
import { readAnswer } from "../../../src/domain/chat/approvals.js";
import { cleanArgs, matchCommand, parseCommand } from "../../../src/domain/chat/matching.js";
import { entry, testHost } from "../../support/kit.js";
import { expectProblem, fuzz } from "../harness.js";
import { joined, mutatedText, oneOf } from "../inputs.js";

const PIECES = [
  ..."/:@-_ \t\n\r\0\u001b\u00a0\uFEFFİK😀",
  "\ud800",
  "x",
  "bot",
  "deny",
  "constructor",
  "x".repeat(4095),
];
const SAMPLES = [
  "/new hello",
  "/RESET: a\n b",
  "/stop",
  "/approve id-1 deny",
  "/help@bot",
  "/my_cmd a b",
  "/my-cmd",
  "/constructor",
];
const COMMANDS = [{ name: "my-cmd", acceptsArgs: true }, { name: "my_cmd" }];

describe("command lines in chat", () => {
  fuzz("parse to a form that parses the same, and a channel never misses one that the host would run", {
    inputs: mutatedText(
      fc.tuple(oneOf(...SAMPLES), joined(PIECES, 4)).map((parts) => parts.join("")),
      PIECES,
    ),
    start: async () => {
      // The SDK knows the commands of the host that it runs in.
      let host: any;
      await testHost(
        entry(() => {
          host = requireHost("test");
        }),
      );
      enterHost(host, () => expect(hasControlCommand("/new")).toBe(true));
      return (line) =>
        enterHost(host, () => {
          const normal = normalizeCommandBody(line, { botUsername: "bot" });
          // In `/new:: a` the second colon is an argument, which the normal form cannot tell from the first.
          if (hasControlCommand(line, undefined, { botUsername: "bot" }) && !/^\S+ :/.test(normal))
            expect(normalizeCommandBody(normal, { botUsername: "bot" })).toBe(normal);

          const typed = parseCommand(line);
          expect(parseCommand(`\uFEFF${line}\r\n`)).toEqual(typed);
          if (!typed) return;
          expect(parseCommand(`/${typed.word} ${typed.args}`)).toEqual(typed);
          expect(shouldComputeCommandAuthorized(line)).toBe(true);

          const args = cleanArgs(typed.args) ?? "";
          expect([args.length <= 4096, args.isWellFormed(), cleanArgs(args) ?? ""]).toEqual([true, true, args]);
          expect(args).not.toMatch(/[^\P{Cc}\n\t]/u);

          const named = COMMANDS.find(({ name }) => name === typed.word);
          const wanted = named?.acceptsArgs || typed.args === "" ? named : undefined;
          expect(matchCommand(typed, "webchat", COMMANDS, (command) => command)).toBe(wanted);

          Either.match(readAnswer(typed.args), {
            onLeft: expectProblem,
            onRight: (answer) => expect(readAnswer(`${answer.decision} ${answer.id}`)).toEqual(Either.right(answer)),
          });
        });
    },
  });
});
